"""What a reader finds in a file. Each item keeps its place there, for error messages."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fadewell.records import Note, Turn

Place = int | str  # A line, perhaps with more: "12, message 3".


class Item(NamedTuple):
    """A row of a table or an object of a JSON file, under the file's own names."""

    place: Place
    fields: dict[str, Any]


@dataclass
class Chat:
    name: str | None
    turns: list[tuple[Place, Turn]] = field(default_factory=list)


@dataclass
class Content:
    notes: list[tuple[Place, Note]] = field(default_factory=list)
    chats: list[Chat] = field(default_factory=list)
    skipped: int = 0
    warnings: list[str] = field(default_factory=list)
