"""The one interface of all formats: what a reader is given, and what it finds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import PurePath
from typing import Any, NamedTuple

from fadewell.calls import checks
from fadewell.errors import InvalidInputError
from fadewell.records import Note, Turn
from fadewell.text.digest import digest
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats.moments import lone_moment
from fadewell.transfer.formats.people import People

LONGEST_LABEL = checks.MAX_NAME_CHARS - 20  # Of a chat's name, in its thread's.


class FoundNote(NamedTuple):
    place: FilePlace
    note: Note
    owner: str | None = None  # The user whom the file names for it.
    # Older stores know a note in another form, and it must not come back if it was forgotten.
    as_written: Note | None = None  # In format 1: untidied and unmasked.
    untitled: Note | None = None  # In format 2: without its file's name.
    file: PurePath | None = None  # Set by the importer, if it is a file that people edit.


@dataclass
class FoundChat:
    name: str | None
    turns: list[tuple[FilePlace, Turn]] = field(default_factory=list)
    owner: str | None = None
    # The thread and the id under which a store of format 1 holds a turn, where those differ.
    earlier: dict[FilePlace, tuple[str, str]] = field(default_factory=dict)
    folder: str | None = None  # Where a coding agent's session began.
    rewound: list[Turn] = field(default_factory=list)  # Taken back, but perhaps stored by then.

    def sort_by_time(self) -> None:
        self.turns.sort(key=lambda pair: pair[1].at.timestamp() if pair[1].at else 0)


def turn_key(speaker: str, text: str, at: datetime | None) -> str:
    """What a turn is recognised by, whatever the user's zone."""
    seconds = "" if at is None else str(at.replace(tzinfo=at.tzinfo or UTC).timestamp())
    return str(digest(speaker, text, seconds))


def tidied_turn(
    role: str, written: str, text: str, at: datetime | None, metadata: dict[str, Any]
) -> Turn:
    """Its id comes from what was `written`, so that another way of tidying makes no new turn."""
    return Turn(role, text, at, id=turn_key(role, written, at), role=role, metadata=metadata)


def turn_id(key: str, seen: Counter[str]) -> str:
    """Counts the key in `seen`, since a second "yes" is another turn."""
    seen[key] += 1
    return f"{digest(key, str(seen[key])):x}"


@dataclass
class Content:
    """A file's notes and conversations, or some of them. A time may still lack its zone."""

    notes: list[FoundNote] = field(default_factory=list)
    chats: list[FoundChat] = field(default_factory=list)
    skipped: int = 0
    warnings: list[str] = field(default_factory=list)

    def skip(self, place: FilePlace, cause: object) -> None:
        """Leave out a record that may have mattered, and say why."""
        self.skipped += 1
        self.warnings.append(f"Skipped line {place}: {cause}")

    @contextmanager
    def skipping_damage(self, place: FilePlace) -> Iterator[None]:
        """One record that is not as its app writes it must not cost the whole export."""
        try:
            yield
        except InvalidInputError as error:
            self.skip(place, error)
        except KeyError as error:
            self.skip(place, f"this record has no {error}.")
        except (AttributeError, IndexError, TypeError):
            self.skip(place, "this record is not shaped like the others of its format.")

    def add_chat(
        self,
        name: object,
        messages: list[tuple[FilePlace, Any]],
        to_turn: Callable[[Any], Turn | None],
        owner: object = None,
    ) -> None:
        """Add a conversation. `to_turn` gives None for what nobody said, such as a service line."""
        chat = FoundChat(str(name) if name else None, owner=str(owner) if owner else None)
        self.chats.append(chat)
        for place, message in messages:
            with self.skipping_damage(place):
                if turn := to_turn(message):
                    chat.turns.append((place, turn))
                else:
                    self.skipped += 1


@dataclass
class ImportSource:
    """What the files of one format share while they are read."""

    files: Mapping[PurePath, TextFile]  # All in the folder or zip, whatever their format.
    date_order: str | None
    mask: Callable[[str], str]
    has_folder: bool  # A folder or a zip was given, and not one file.
    format_is_stated: bool
    people: People
    cache: dict[object, Any] = field(default_factory=dict)  # What a reader needs again.

    def moment(self, value: object, zone: tzinfo | None = None) -> datetime | None:
        return lone_moment(value, self.date_order, zone)


class Glance(NamedTuple):
    """What a format is recognised by."""

    path: PurePath
    head: str
    keys: frozenset[str]  # Of the JSON in the head, as paths such as "chat.messages".

    def has(self, *keys: str) -> bool:
        return self.keys.issuperset(keys)


class Format(NamedTuple):
    name: str
    read: Callable[[TextFile, ImportSource], Iterator[Content]]
    recognises: Callable[[Glance], object] = lambda glance: False
    suffixes: tuple[str, ...] = ()  # For a format that is told by the file's name.
    # A pattern for the path of such a file within an export as downloaded. The export's other
    # files are account data and attachments, and are left out.
    layout: str | None = None
    is_streamed: bool = False
    names_users: bool = False  # Its owners are user ids, and not an app's account numbers.
