"""Bringing a project's notes in line with its files."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from fadewell.calls import checks
from fadewell.calls.operation import Operation
from fadewell.codebase import walking
from fadewell.codebase.describing import describe, key_prefix
from fadewell.codebase.project import printable, project_namespace
from fadewell.privacy import erasure
from fadewell.records import Note, State
from fadewell.runtime.decoding import WINDOWS
from fadewell.storage.row import Row
from fadewell.upkeep.reindexing import Progress
from fadewell.writing.notes import add_notes

_PAGE = 256
_GUESSED = "The text was read as Windows-1252. If its letters look wrong, save it as UTF-8."


@dataclass
class IndexReport:
    """How many files `index_code` read, and what became of their notes."""

    files: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0  # A note whose line alone has moved counts here.
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # Why each of these was not read.
    warnings: list[str] = field(default_factory=list)


class _Changes(NamedTuple):
    written: list[Note]
    moved: dict[str, dict[str, Any]]  # New metadata by memory id.


def index_code(op: Operation, root: Path, progress: Progress | None) -> IndexReport:
    op.check_writable()
    project = project_namespace(root)
    report, changes = IndexReport(), _Changes([], {})
    stored = _stored_notes(op, key_prefix(project))
    paths = list(walking.walk(root))
    for done, path in enumerate(paths, start=1):
        name = printable(path.relative_to(root).as_posix())
        try:
            text, encoding = walking.read(path)
        except walking.Skipped as reason:
            report.skipped[name] = str(reason)
        else:
            report.files += 1
            if encoding == WINDOWS:
                report.warnings.append(f"{name}: {_GUESSED}")
            for note in describe(project, name, text):
                _compare(note, stored.pop(note.key, None), changes, report)
        if len(changes.written) >= _PAGE or done == len(paths):
            _apply(op, changes)
        if progress:
            progress(done, len(paths))
    if stored:
        report.removed = erasure.forget_ids(op, [row.id for row in stored.values()])
    return report


def _stored_notes(op: Operation, prefix: str) -> dict[str | None, Row]:
    stored = {}
    after = 0
    with op.read() as tables:
        while rows := tables.memories.page(after, _PAGE):
            after = rows[-1].seq
            for row in rows:
                own = row.is_document and (row.source_id or "").startswith(prefix)
                if own and row.state != State.SUPERSEDED:
                    stored[row.source_id] = row
    return stored


def _compare(note: Note, old: Row | None, changes: _Changes, report: IndexReport) -> None:
    """A pin or a priority that the user has given a note outlasts changes to the code."""
    if old is None:
        report.added += 1
        changes.written.append(note)
    elif old.text != note.text:
        report.updated += 1
        changes.written.append(
            replace(note, pinned=bool(old.trace.pinned), priority=old.trace.priority)
        )
    else:
        report.unchanged += 1
        own = dict(old.metadata)
        if (metadata := own | dict(note.metadata or {})) != own:
            changes.moved[old.id] = checks.metadata(metadata)


def _apply(op: Operation, changes: _Changes) -> None:
    if changes.written:
        add_notes(op, changes.written, once=False)
    if changes.moved:
        with op.write() as tables:
            for row in tables.memories.with_ids(changes.moved):
                tables.memories.update(row, metadata=changes.moved[row.id])
    changes.written.clear()
    changes.moved.clear()
