"""Storing the turns of a thread. `replays` says which of them are stored already."""

from collections.abc import Collection, Sequence

from fadewell.calls.operation import Operation
from fadewell.reading.reader import LOOK_BACK, lead_of
from fadewell.records import Action, Saved, State, Turn
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.threads import Thread, TurnRow, Unkept
from fadewell.storage.task_names import ANALYSE
from fadewell.text.digest import digest
from fadewell.writing import replays
from fadewell.writing.commit import commit
from fadewell.writing.extraction.turns import queue_extraction
from fadewell.writing.paging import in_order, in_pages
from fadewell.writing.preparing import Prepared, prepare
from fadewell.writing.replays import Draft, Heard
from fadewell.writing.rereading import read_queued, up_to_request


def add_turns(
    op: Operation, turns: Sequence[Turn], thread_name: str, *, wait: bool = True
) -> list[Saved]:
    """Unless it is to `wait`, only the rows are stored, and their analysis is queued."""
    drafts = [draft for turn in turns if (draft := replays.draft(op, turn, thread_name))]
    name, twins = digest(thread_name), replays.twins(drafts)
    saved: dict[int, Saved] = {}
    checked_length = None  # Of the thread, when the batch was last compared with it.
    before: list[Row] = []
    has_person = any(draft.row.speaker.is_person for draft in drafts)
    # A replay is spared the model. A turn that is screened with its lead is not read twice.
    if drafts and (wait or has_person or op.config.privacy.never):
        with op.read() as tables:
            thread = tables.threads.find(name)
            saved, checked_length = _replayed(tables, thread, drafts), thread.length
            before = tables.memories.turns_before(drafts[0].row, LOOK_BACK)
    said = [*before, *(draft.row for draft in drafts)]
    unmasked: list[Row | Turn] = [*before, *(draft.turn for draft in drafts)]

    def store(page: dict[int, Row]) -> None:
        nonlocal checked_length
        for index, row in page.items():
            leading = slice(max(0, (n := len(before) + index) - LOOK_BACK), n)
            drafts[index] = drafts[index].after(drafts[index - 1].unkept if index else None)
            drafts[index] = drafts[index].masked_after(op, unmasked[leading])
            drafts[index] = drafts[index].screened(op, lead_of(row, said[leading]))
        kept = {index: drafts[index].row for index in page if drafts[index].is_kept}
        items = up_to_request(prepare(op, list(kept.values()))) if wait else []
        analysed = dict(zip(kept, items, strict=False))
        with op.write() as tables:
            thread = tables.threads.open(name)
            has_grown = thread.length != checked_length
            results = (_replayed(tables, thread, drafts) if has_grown else {}) | saved
            for index in [index for index in page if index not in results]:
                if index in twins:
                    results[index] = Saved(results[twins[index]].id, Action.UNCHANGED)
                else:
                    results[index], thread = _add(
                        op, tables, thread, drafts[index], analysed.get(index)
                    )
            checked_length = thread.length
        saved.update(results)
        if wait and len(analysed) < len(kept):
            read_queued(op)

    in_pages({i: draft.row for i, draft in enumerate(drafts) if i not in saved}, saved, store)
    return in_order(saved)


def add_heard(
    op: Operation,
    tables: Tables,
    thread_name: str,
    history: Sequence[Heard],
    *,
    elsewhere: Collection[str],
    due: int,
    after: str | None,
) -> list[str | None]:
    """The memory of each turn of an agent's history. See `replays.in_history`.

    New turns among the first `due` are stored, and their analysis is queued. Later ones get None.
    `after` is the memory of the message before them, which may not be the thread's last turn.
    """
    name = digest(thread_name)
    thread = tables.threads.open(name) if due else tables.threads.find(name)
    verdicts = replays.in_history(tables, thread, history, elsewhere)
    memories = [verdict.memory for verdict in verdicts]
    gone = _forgotten_questions(tables, thread, history[:due], memories)
    is_answering_gone = False
    for index, (heard, verdict) in enumerate(zip(history[:due], verdicts, strict=False)):
        draft = heard.draft
        if draft.row.speaker.is_person:
            is_answering_gone = verdict.memory in gone
        if verdict.memory is None:
            if after and not index:
                draft = draft._replace(row=_following(tables, thread, draft.row, after))
            if verdict.id_is_taken:
                draft = draft._replace(row=draft.row._replace(source_id=heard.spare_id))
            saved, thread = _add(
                op, tables, thread, draft.forgotten() if is_answering_gone else draft
            )
            memories[index] = saved.id
    return memories


def pass_over(op: Operation, turn: Turn, thread_name: str, *, with_replies: bool) -> None:
    """Give a turn its place in the thread and store none of it, so that a replay is known."""
    if draft := replays.draft(op, turn, thread_name):
        how = Unkept.WITH_REPLIES if with_replies else Unkept.ALONE
        with op.write() as tables:
            thread = tables.threads.open(digest(thread_name))
            if not _replayed(tables, thread, [draft]):
                _add(op, tables, thread, draft._replace(is_kept=False, unkept=how))


def last_turns(tables: Tables, thread_name: str, step: int) -> list[Row]:
    """At least `step` turns, and fewer than twice as many: the first is the same for a while."""
    thread = tables.threads.find(digest(thread_name))
    start = max(0, thread.length // step - 1) * step
    ids = [turn.memory for turn in tables.threads.run(thread, start, 2 * step)]
    alive = {row.id: row for row in tables.memories.with_ids(ids) if row.state != State.WITHHELD}
    return [alive[each] for each in ids if each in alive]


def _replayed(tables: Tables, thread: Thread, drafts: list[Draft]) -> dict[int, Saved]:
    found = replays.in_batch(tables, thread, drafts)
    return {index: Saved(memory, Action.UNCHANGED) for index, memory in found.items()}


def _following(tables: Tables, thread: Thread, row: Row, memory_id: str) -> Row:
    last = thread.turn_number(thread.length - 1)
    numbers = (each.turn_number for each in tables.memories.with_ids([memory_id]))
    return row._replace(skipped=last - (next(numbers, None) or last))


def _forgotten_questions(
    tables: Tables, thread: Thread, history: Sequence[Heard], memories: Sequence[str | None]
) -> set[str]:
    """People's turns that were deleted before their reply came. It must not bring them back."""
    said = [
        (heard.draft.row.speaker.is_person, id)
        for heard, id in zip(history, memories, strict=False)
    ]
    ids = {id for is_person, id in said if is_person and id}
    if not (ids and (False, None) in said):
        return set()
    return ids - tables.memories.existing(ids) - tables.threads.unkept(thread, ids)


def _add(
    op: Operation, tables: Tables, thread: Thread, draft: Draft, item: Prepared | None = None
) -> tuple[Saved, Thread]:
    """Give a turn the next place in its thread."""
    draft = draft.after(thread.last_unkept)
    row = draft.row._replace(turn_number=thread.turn_number(thread.length))
    place = TurnRow(thread.length, draft.source, draft.content, row.id, draft.unkept)
    tables.threads.append(thread, place)
    saved = _store(op, tables, row, item) if draft.is_kept else Saved(row.id, Action.NOT_KEPT)
    return saved, Thread(thread.seq, thread.length + 1, draft.unkept)


def _store(op: Operation, tables: Tables, row: Row, item: Prepared | None) -> Saved:
    if item:
        return commit(op, tables, item._replace(row=item.row._replace(turn_number=row.turn_number)))
    op.parts.embedder.check(tables.scope.store)
    tables.memories.insert(row)
    tables.jobs.add(ANALYSE, row.id, at=op.now)
    queue_extraction(op, tables, row)  # The process that analyses it may have no LLM.
    return Saved(row.id, Action.ADDED)
