"""The second pass over an import: store it, so that a second import adds nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from functools import cache
from itertools import accumulate

from fadewell.calls.operation import Operation
from fadewell.history.removal import remove
from fadewell.records import Action, Note, Saved, Turn
from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import ScopeName, Tables
from fadewell.text.digest import digest
from fadewell.text.speakers import ME, OTHER
from fadewell.transfer import sessions
from fadewell.transfer.checking import ImportReader
from fadewell.transfer.detecting import APPS
from fadewell.transfer.formats.content import LONGEST_LABEL, FoundChat, FoundNote
from fadewell.transfer.job import Job
from fadewell.transfer.surveying import UserFor
from fadewell.transfer.updating import FiledNote, end_departed, note_files
from fadewell.writing.commit import commit
from fadewell.writing.drafts import draft_turn
from fadewell.writing.notes import add_notes, find_stored_once
from fadewell.writing.preparing import prepare
from fadewell.writing.replays import locate
from fadewell.writing.turns import add_turns

_PAGE = 256


def store(job: Job, reader: ImportReader, user_for: UserFor) -> None:
    """Conversations are stored as they are read. Notes are small, and are gathered first."""
    job.total = job.report.found
    notes: defaultdict[str, list[FoundNote]] = defaultdict(list)

    def operation(user: str) -> Operation:
        return job.operation(ScopeName(user, job.namespace or "default"))

    @cache
    def threads(user: str) -> set[int]:
        with operation(user).read() as tables:
            return set(tables.threads.names())

    for chat in _joined(_chats(reader, user_for, notes)):
        if not (user := chat.owner):
            continue
        project = sessions.project_for(job, operation(user), chat)
        sessions.end_rewound(project or operation(user), chat)
        if project:
            sessions.store_in_project(job, project, chat)
        else:
            _store_chat(job, operation(user), chat, threads(user), knows_me=bool(reader.request.me))
    for user, own in notes.items():
        _update_notes(job, operation(user), reader, own)


def _chats(
    reader: ImportReader, user_for: UserFor, notes: defaultdict[str, list[FoundNote]]
) -> Iterator[FoundChat]:
    """Each with its user. The notes that are met on the way are added to `notes`."""
    for format, content in reader:
        for found in content.notes:
            if user := user_for(format, found.owner):
                notes[user].append(found)
        for chat in content.chats:
            folder = sessions.folder_of(chat) if format in APPS else None
            yield replace(chat, owner=user_for(format, chat.owner), folder=folder)


def _joined(chats: Iterator[FoundChat]) -> Iterator[FoundChat]:
    """Join the small pieces of one thread, such as Slack's days, to keep the embedder busy."""
    held: FoundChat | None = None
    for chat in chats:
        if held and len(held.turns) < _PAGE and _continues(held, chat):
            held.turns += chat.turns
            held.rewound += chat.rewound
            continue
        if held:
            yield held
        held = chat
    if held:
        yield held


def _continues(earlier: FoundChat, later: FoundChat) -> bool:
    is_dated = all(turn.at for _, turn in [*earlier.turns, *later.turns])
    return (
        is_dated and bool(later.name) and (earlier.name, earlier.owner) == (later.name, later.owner)
    )


def _update_notes(job: Job, op: Operation, reader: ImportReader, found: list[FoundNote]) -> None:
    """Old lines end first, or a shortened line would count as a repeat of its longer self."""
    older, ids = _in_older_forms(op, found), find_stored_once(op, [each.note for each in found])
    notes = [FiledNote(e.note, e.file, older.get(n, ids[n])) for n, e in enumerate(found)]
    end_departed(op, reader, notes, job.report)
    if older:
        job.count(0, len(older))
    note_files(op, [notes[index] for index in older])
    _store_notes(job, op, [each for index, each in enumerate(notes) if index not in older])


def _in_older_forms(op: Operation, found: list[FoundNote]) -> dict[int, str]:
    """The ids of the notes that an older store took in another form, by their index."""
    known: dict[int, str] = {}
    for forms in ([each.as_written for each in found], [each.untitled for each in found]):
        older = {  # Format 1 took a time with no zone as UTC.
            index: replace(note, at=note.at and note.at.replace(tzinfo=note.at.tzinfo or UTC))
            for index, note in enumerate(forms)
            if note and note != found[index].note
        }
        ids = find_stored_once(op, list(older.values()))
        known |= {index: id for index, id in zip(older, ids, strict=True) if id}
    return known


def _new_turns(job: Job, tables: Tables, chat: FoundChat, threads: set[int]) -> list[Turn]:
    """Leave out the turns that a store of format 1 holds under other names."""
    known: set[tuple[str, str]] = set()
    for thread in {thread for thread, _ in chat.earlier.values() if digest(thread) in threads}:
        ids = [id for _, id in chat.earlier.values()]
        known |= {(thread, id) for id in locate(tables, thread, ids)}
    turns = [turn for place, turn in chat.turns if chat.earlier.get(place) not in known]
    if known:
        job.count(0, len(chat.turns) - len(turns))
    return turns


def _store_notes(job: Job, op: Operation, notes: list[FiledNote]) -> None:
    """`once` counts repeats within a batch, so a page takes along the earlier ones of its texts."""
    stored: defaultdict[str, list[Note]] = defaultdict(list)
    for start in range(0, len(notes), _PAGE):
        filed = notes[start : start + _PAGE]
        page = [each.note for each in filed]
        earlier = [note for text in {note.text for note in page} for note in stored[text]]
        saved = add_notes(op, earlier + page, once=True)[len(earlier) :]
        note_files(op, [each._replace(id=one.id) for each, one in zip(filed, saved, strict=True)])
        job.count_saved(saved)
        for note in page:
            stored[note.text].append(note)


def _store_chat(
    job: Job, op: Operation, chat: FoundChat, threads: set[int], *, knows_me: bool
) -> None:
    with op.read() as tables:
        if not (turns := _new_turns(job, tables, chat, threads)):
            return
        thread = _thread_for(tables, threads, chat, turns)
    threads.add(digest(thread))
    for start in range(0, len(turns), _PAGE):
        page = turns[start : start + _PAGE]
        saved = add_turns(op, page, thread)
        job.count_saved(_mend_roles(op, thread, page, saved) if knows_me else saved)


def _mend_roles(op: Operation, thread: str, turns: list[Turn], saved: list[Saved]) -> list[Saved]:
    """Store anew the turns that an earlier import, with no `me` or another, gave the wrong role."""
    known = {
        one.id: turn
        for turn, one in zip(turns, saved, strict=True)
        if one.action is Action.UNCHANGED and turn.role in (ME, OTHER)
    }
    with op.read() as tables:
        mistaken = [
            row for row in tables.memories.with_ids(known) if row.speaker.role != known[row.id].role
        ]
    drafts = [
        with_columns(
            draft,
            id=old.id,
            turn_number=old.turn_number,
            pinned=old.trace.pinned,
            fades=old.trace.fades,
        )
        for old in mistaken
        if (draft := draft_turn(op, replace(known[old.id], text=old.text), thread))
    ]
    if not drafts:
        return saved
    batch = prepare(op, drafts)
    with op.write() as tables:
        alive = tables.memories.existing([row.id for row in drafts])
        remove(tables, tables.memories.with_ids(alive))
        again = {item.row.id: commit(op, tables, item) for item in batch if item.row.id in alive}
    return [again.get(one.id, one) for one in saved]


def _thread_for(tables: Tables, threads: set[int], chat: FoundChat, turns: list[Turn]) -> str:
    """The thread that an earlier import of this conversation made, or else a new one.

    A thread is named after all that it first held. So a log that has grown since finds its
    thread by one of its own openings, and two logs that merely open alike stay apart.
    """
    ids = [turn.id or "" for turn in turns]
    label = chat.name[:LONGEST_LABEL] if chat.name else None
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
