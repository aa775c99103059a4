"""Storing notes and conversations from a file, so that a second import adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from fadewell import checks
from fadewell.errors import InvalidInputError
from fadewell.operation import Operation
from fadewell.records import Note, Turn
from fadewell.storage.ledger import Tables
from fadewell.text.digest import digest
from fadewell.transfer.decoding import located
from fadewell.transfer.formats.content import Chat, Content
from fadewell.transfer.job import Job
from fadewell.writing import conversation, noting
from fadewell.writing.drafts import draft_note, draft_turn

_PAGE = 256
_LONGEST_LABEL = checks.MAX_NAME_CHARS - 20


def check_content(op: Operation, content: Content) -> Content:
    """Refuse now whatever the store would refuse later, and drop what it would leave out."""
    for place, note in content.notes:
        with located(place):
            draft_note(op, note)
    for chat in content.chats:
        said = [(place, turn) for place, turn in chat.turns if _is_kept(op, place, turn)]
        content.skipped += len(chat.turns) - len(said)
        chat.turns = said
    content.chats = [chat for chat in content.chats if chat.turns]
    if not content.notes and not content.chats:
        raise InvalidInputError("there are no notes or messages in it.")
    return content


def store_content(job: Job, op: Operation, content: Content) -> None:
    job.total = len(content.notes) + sum(len(chat.turns) for chat in content.chats)
    job.report.skipped = content.skipped
    job.report.warnings += content.warnings
    _store_notes(job, op, [note for _, note in content.notes])
    _store_chats(job, op, content.chats)


def _store_notes(job: Job, op: Operation, notes: list[Note]) -> None:
    """`once` counts repeats within a batch, so a page takes along the earlier ones of its texts."""
    stored: defaultdict[str, list[Note]] = defaultdict(list)
    for start in range(0, len(notes), _PAGE):
        page = notes[start : start + _PAGE]
        earlier = [note for text in {note.text for note in page} for note in stored[text]]
        job.count_saved(noting.add_notes(op, earlier + page, once=True)[len(earlier) :])
        for note in page:
            stored[note.text].append(note)


def _store_chats(job: Job, op: Operation, chats: list[Chat]) -> None:
    with op.read() as tables:
        threads = set(tables.threads.names())
    for chat in chats:
        turns = list(_with_ids(chat))
        with op.read() as tables:
            thread = _thread_for(tables, threads, chat, turns)
        threads.add(digest(thread))
        for start in range(0, len(turns), _PAGE):
            job.count_saved(conversation.add_turns(op, turns[start : start + _PAGE], thread))


def _is_kept(op: Operation, place: int | str, turn: Turn) -> bool:
    """A tool's result is no more a turn here than it is in a running agent."""
    if turn.role == "tool" or not turn.text.strip():
        return False
    with located(place):
        return draft_turn(op, turn, "thread") is not None


def _with_ids(chat: Chat) -> Iterator[Turn]:
    """A file's own ids may be mere row numbers, so each turn is named after what it says."""
    seen: Counter[int] = Counter()
    for _, turn in chat.turns:
        said = digest(turn.speaker, turn.text, str(turn.at.timestamp() if turn.at else ""))
        seen[said] += 1
        yield replace(turn, id=f"{digest(str(said), str(seen[said])):x}")


def _thread_for(tables: Tables, threads: set[int], chat: Chat, turns: list[Turn]) -> str:
    """The thread that an earlier import of this conversation made, or else a new one.

    A thread is named after all that it first held. So a log that has grown since finds its
    thread by one of its own openings, and two logs that merely open alike stay apart.
    """
    ids = [turn.id or "" for turn in turns]
    label = chat.name[:_LONGEST_LABEL] if chat.name else None
    if label and all(turn.at for turn in turns):
        return label  # Dated turns cannot be mistaken for one another.
    openings = accumulate(ids, lambda opening, turn_id: f"{digest(opening, turn_id):x}")
    names = [f"{label or 'chat'}-{opening}" for opening in openings]
    for name in [*filter(None, [label]), *reversed(names)]:
        if digest(name) in threads and _agrees(tables, name, ids):
            return name
    return label if label and digest(label) not in threads else names[-1]


def _agrees(tables: Tables, thread_name: str, ids: list[str]) -> bool:
    stored = tables.threads.run(tables.threads.find(digest(thread_name)), 0, len(ids))
    return all(own.source == digest(turn_id) for own, turn_id in zip(stored, ids, strict=False))
