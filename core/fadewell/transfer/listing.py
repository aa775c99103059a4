"""What an import holds, one message or note at a time, for a caller that stores it by itself."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from fadewell.records import Note, Turn
from fadewell.transfer.archive import MemoryRecord, UserRecord, read_records
from fadewell.transfer.checking import ImportReader
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats.content import LONGEST_LABEL
from fadewell.transfer.surveying import UserFor


class Found(NamedTuple):
    user: str
    thread: str | None  # None for a note.
    said: Turn | Note


def in_files(reader: ImportReader, user_for: UserFor) -> Iterator[Found]:
    """Two chats of one name are one thread only if their dates can put them in order."""
    numbers = count(1)
    for format, content in reader:
        for each in content.notes:
            if user := user_for(format, each.owner):
                yield Found(user, None, each.note)
        for chat in content.chats:
            thread = (chat.name or "")[:LONGEST_LABEL]
            if not (thread and all(turn.at for _, turn in chat.turns)):
                thread = f"{thread}#{next(numbers)}"
            if user := user_for(format, chat.owner):
                yield from (Found(user, thread, turn) for _, turn in chat.turns)


def in_export(file: TextFile, user_id: str | None) -> Iterator[Found]:
    """Only each memory's words, and when it was stored."""
    user = ""
    for _, record in read_records(file):
        if isinstance(record, UserRecord):
            user = user_id or record.user_id
        elif isinstance(record, MemoryRecord) and not record.is_entry:
            yield Found(user, None, Note(record.text, at=record.created_at))
