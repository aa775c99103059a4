"""Storing conversations, so that a replay adds nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.records import Action, Saved, State, Turn
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.threads import Thread, TurnRow
from fadewell.storage.task_names import ANALYSE
from fadewell.text.digest import digest
from fadewell.writing.commit import commit, in_order, in_pages
from fadewell.writing.drafts import draft_turn
from fadewell.writing.extraction.turns import queue_extraction
from fadewell.writing.preparing import Prepared, prepare


class _Mark(NamedTuple):
    """How a turn is recognised: by its id if it has one, else by its content and place."""

    source: int | None
    content: int
    timed: bool


def add_turns(
    op: Operation, turns: Sequence[Turn], thread_name: str, *, wait: bool = True
) -> list[Saved]:
    """Unless it is to `wait`, only the rows are stored, and their analysis is queued."""
    drafts = [(turn, row) for turn in turns if (row := draft_turn(op, turn, thread_name))]
    marks = [_mark(turn, row) for turn, row in drafts]
    name = digest(thread_name)
    saved: dict[int, Saved] = {}
    checked_length = None  # Of the thread, when the batch was last compared with it.
    if wait:  # A replay is spared the analysis.
        with op.read() as tables:
            thread = tables.threads.find(name)
            saved, checked_length = _already_stored(tables, thread, marks), thread.length

    def store(page: dict[int, Row]) -> None:
        nonlocal checked_length
        analysed = dict(zip(page, prepare(op, list(page.values())), strict=True)) if wait else {}
        with op.write() as tables:
            thread = tables.threads.open(name)
            has_grown = thread.length != checked_length
            results = (_already_stored(tables, thread, marks) if has_grown else {}) | saved
            for index in [index for index in page if index not in results]:
                if twin := twins.get(marks[index].source):
                    results[index] = Saved(twin, Action.UNCHANGED)
                    continue
                row = _append(tables, thread, marks[index], page[index])
                results[index] = _store(op, tables, row, analysed.get(index))
                thread = thread._replace(length=thread.length + 1)
                if marks[index].source is not None:
                    twins[marks[index].source] = row.id
            checked_length = thread.length
        saved.update(results)

    twins: dict[int | None, str] = {}  # An id that the batch uses twice stands for its first turn.
    in_pages({i: row for i, (_, row) in enumerate(drafts) if i not in saved}, saved, store)
    return in_order(saved)


def locate(tables: Tables, thread_name: str, turn_ids: list[str]) -> dict[str, str | None]:
    """The memory id of each turn that was ever stored, or None if it has been forgotten."""
    sources = {digest(turn_id): turn_id for turn_id in turn_ids}
    stored = tables.threads.with_sources(tables.threads.find(digest(thread_name)), sources)
    alive = tables.memories.existing(stored.values())
    return {sources[s]: memory if memory in alive else None for s, memory in stored.items()}


def stored_alike(op: Operation, turns: Sequence[Turn], thread_name: str) -> list[list[str]]:
    drafts = [(turn, draft_turn(op, turn, thread_name)) for turn in turns]
    contents = [_mark(turn, row).content if row else 0 for turn, row in drafts]
    with op.read() as tables:
        threads, thread = tables.threads, tables.threads.find(digest(thread_name))
        alike = {
            content: [
                threads.run(thread, position, 1)[0].memory
                for position in threads.positions_of(thread, content)
            ]
            for content in set(contents)
        }
    return [alike[content] for content in contents]


def last_turns(tables: Tables, thread_name: str, step: int) -> list[Row]:
    """At least `step` turns, and fewer than twice as many: the first is the same for a while."""
    thread = tables.threads.find(digest(thread_name))
    start = max(0, thread.length // step - 1) * step
    ids = [turn.memory for turn in tables.threads.run(thread, start, 2 * step)]
    alive = {row.id: row for row in tables.memories.with_ids(ids) if row.state != State.WITHHELD}
    return [alive[each] for each in ids if each in alive]


def _mark(turn: Turn, row: Row) -> _Mark:
    return _Mark(
        source=None if row.source_id is None else digest(row.source_id),
        content=digest(turn.speaker, row.text, str(row.at if turn.at else "")),
        timed=turn.at is not None,
    )


def _append(tables: Tables, thread: Thread, mark: _Mark, row: Row) -> Row:
    """Give a turn the next place in its thread."""
    tables.threads.append(thread, TurnRow(thread.length, mark.source, mark.content, row.id))
    return row._replace(turn_number=thread.turn_number(thread.length))


def _store(op: Operation, tables: Tables, row: Row, item: Prepared | None) -> Saved:
    if item:
        return commit(op, tables, item._replace(row=item.row._replace(turn_number=row.turn_number)))
    op.parts.check_embedder(tables.scope.store)
    tables.memories.insert(row)
    tables.jobs.add(ANALYSE, row.id, at=op.now)
    queue_extraction(op, tables, row)  # The process that analyses it may have no LLM.
    return Saved(row.id, Action.ADDED)


def _already_stored(tables: Tables, thread: Thread, marks: list[_Mark]) -> dict[int, Saved]:
    if not thread.length:
        return {}
    sources = [mark.source for mark in marks if mark.source is not None]
    by_id = tables.threads.with_sources(thread, sources) if sources else {}
    unnamed = len(sources) < len(marks)
    replayed = dict(enumerate(_overlap(tables, thread, marks))) if unnamed else {}
    found = {
        index: replayed.get(index) if mark.source is None else by_id.get(mark.source)
        for index, mark in enumerate(marks)
    }
    return {index: Saved(memory, Action.UNCHANGED) for index, memory in found.items() if memory}


def _overlap(tables: Tables, thread: Thread, marks: list[_Mark]) -> list[str]:
    """The memories of the longest stored run with which the batch opens.

    The run must reach the end of the thread or of the batch. A lone, undated "yes" repeats only
    the thread's last turn: anywhere else, it is a second yes.
    """
    longest: list[TurnRow] = []
    for start in tables.threads.positions_of(thread, marks[0].content):
        run = tables.threads.run(thread, start, len(marks))
        matches = all(old.content == new.content for old, new in zip(run, marks, strict=False))
        convincing = len(run) > 1 or marks[0].timed or start == thread.length - 1
        if matches and convincing and len(run) > len(longest):
            longest = run
    return [turn.memory for turn in longest]
