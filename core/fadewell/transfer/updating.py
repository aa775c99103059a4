"""Notes follow their files: a line that has left its file ends, and holds again if it returns.

An imported note has its file's path as its `source_id`.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from fadewell.calls import checks
from fadewell.calls.operation import Operation
from fadewell.history.links import LEFT_FILE, endings_of, link, undo
from fadewell.records import Note, State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row, Via
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.text.note_titles import is_own_notes
from fadewell.transfer.checking import ImportReader
from fadewell.transfer.detecting import ChosenFiles
from fadewell.transfer.formats import obsidian, prose
from fadewell.transfer.formats.note_files import without_copy_number
from fadewell.transfer.report import ImportReport, warn

_PROSE = (prose.FORMAT, obsidian.MARKDOWN, obsidian.FORMAT)
# A lone file that loses more notes, and keeps none, may be another of its name, such as an upload.
_MOST_REWRITTEN = 2


class FiledNote(NamedTuple):
    note: Note
    file: PurePath | None  # None in an app's export, which is not edited.
    id: str | None  # Under which it is stored, if it is.


def end_departed(
    op: Operation, reader: ImportReader, notes: Sequence[FiledNote], report: ImportReport
) -> None:
    """End the notes that these files no longer have."""
    if not (notes := [each for each in notes if each.file]):
        return
    by_id, by_text = {e.id: e.file for e in notes}, {e.note.text: e.file for e in notes}
    with op.write() as tables:
        rows = tables.memories.from_files()
        now_in = {row.id: by_id.get(row.id) or by_text.get(row.full_text) for row in rows}
        departed, unrelated = _missing(reader, rows, now_in)
        report.ended += _end(op, tables, departed)
        for row in unrelated:
            tables.memories.update(row, source_id=None)
        _revive(tables, [each.id for each in notes if each.id], {row.id for row in departed})
    if kept := sum(row.state != State.SUPERSEDED for row in unrelated):
        warning = (
            f"{kept} earlier note(s) from this path still hold: none of them is in it now, so it "
            "was taken for another of the same name. Forget them if it replaces them."
        )
        warn(report, [warning])


def end_emptied(op: Operation, selection: ChosenFiles) -> int:
    """End the notes of a file or folder that has none left. Returns how many."""
    read = {file.path for file, _ in selection.chosen}
    with op.read() as tables:
        ids = [
            row.id
            for row in tables.memories.from_files()
            if (file := _place(row, [selection.path]))
            if file in read or _is_gone(file, selection)
        ]
    if not ids:
        return 0
    with op.write() as tables:
        return _end(op, tables, tables.memories.with_ids(ids))


def note_files(op: Operation, notes: Sequence[FiledNote]) -> None:
    """Give stored notes their files. One that was first told in another way belongs to none."""
    if files := {each.id: _name(each.file) for each in notes if each.id and each.file}:
        with op.write() as tables:
            for row in tables.memories.with_ids(files):
                if row.is_fact and row.via == Via.IMPORT and row.source_id != files[row.id]:
                    tables.memories.update(row, source_id=files[row.id])


def _end(op: Operation, tables: Tables, departed: list[Row]) -> int:
    ending = LinkRow(Effect.ENDS, MadeBy.PERSON, LEFT_FILE, op.moment.timestamp())
    holding = [row for row in departed if row.state != State.SUPERSEDED]
    for row in holding:  # With no file, one that a person restores stays.
        tables.memories.update(row, source_id=None)
    link(tables, [(ending, row, row.span) for row in holding])
    return len(holding)


def _missing(
    reader: ImportReader, rows: list[Row], now_in: dict[str, PurePath | None]
) -> tuple[list[Row], list[Row]]:
    """The notes that were taken out, and those of a folder or file that has only the same name.

    Of such a folder no file is left, and of such a table or lone file no note.
    """
    selection = reader.selection
    read = {file.path: how for file, how in selection.chosen if file not in reader.refused}
    roots = [selection.path, *_earlier_roots(selection.path, rows, now_in)]
    places = {row.id: place for row in rows if (place := _place(row, roots))}
    continued = {place for id, place in places.items() if now_in[id]}
    files = set(places.values())
    gone = {file for file in files - read.keys() if _is_gone(file, selection)}
    is_lone = files == {selection.path} and not is_own_notes(selection.path.stem)
    is_replaced = is_lone and len(places) > _MOST_REWRITTEN
    texts = {file for file in files & read.keys() if read[file] in _PROSE and not is_replaced}
    edited = texts | (continued & read.keys())
    followed = edited | gone if continued or edited else set()
    missing = [row for row in rows if row.id in places and not now_in[row.id]]
    others = (gone | read.keys()) - followed
    return (
        [row for row in missing if places[row.id] in followed],
        [row for row in missing if places[row.id] in others],
    )


def _is_gone(file: PurePath, selection: ChosenFiles) -> bool:
    """It may only have been left out, or be hidden, or lie in a zip that was not opened."""
    is_listed = any(path in selection.files for path in (file, *file.parents))
    return not (is_listed or os.path.lexists(file))


def _place(row: Row, roots: list[PurePath]) -> PurePath | None:
    """Where a note's file would be now. The first root is the present one."""
    file = PurePath(row.source_id or "")
    return next((roots[0] / file.relative_to(r) for r in roots if file.is_relative_to(r)), None)


def _earlier_roots(
    root: PurePath, rows: list[Row], now_in: dict[str, PurePath | None]
) -> Iterator[PurePath]:
    """Where the same notes were before they were moved, or downloaded again as "notes (1)"."""
    shared: Counter[PurePath] = Counter()
    for row in rows:
        if file := now_in[row.id]:
            before = PurePath(row.source_id or "")
            ancestors = (before, *before.parents)
            shared.update(ancestors[len(file.relative_to(root).parts) :][:1])
    for earlier, count in shared.items():
        is_replaced = _original(earlier) == _original(root) or not os.path.lexists(earlier)
        held = (_place(row, [earlier]) is not None for row in rows)
        if earlier != root and is_replaced and 2 * count >= sum(held):
            yield earlier


def _original(path: PurePath) -> PurePath:
    return path.parent / (without_copy_number(path.stem) + path.suffix)


def _revive(tables: Tables, present: list[str], departed: Collection[str]) -> None:
    """What a file has holds again, if it had left, or was ended by a line that has left."""
    rows = tables.memories.with_ids(present)
    rows += tables.memories.derived_from(present)
    endings = {e for row in rows if not row.standing.holds for e in endings_of(tables, row)}
    enders = tables.memories.with_ids({each.source for each in endings if each.source})
    left = {*departed, *(row.id for row in enders if row.standing.reason == LEFT_FILE)}
    undo(tables, [each for each in endings if each.reason == LEFT_FILE or each.source in left])


def _name(file: PurePath) -> str:
    return os.fsencode(file).decode(errors="replace")[: checks.MAX_KEY_CHARS]
