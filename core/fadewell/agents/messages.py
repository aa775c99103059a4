"""A framework's messages in the core's terms, and how anything in them is made fit to store."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeVar, overload

from fadewell.calls import checks
from fadewell.records import Turn
from fadewell.text.digest import digest
from fadewell.text.envelope import strip_blocks
from fadewell.text.inlined import without_files
from fadewell.text.markup import spoken

M = TypeVar("M")  # A framework's own message.
Role = Literal["user", "assistant", "system", "tool"]

FORGOTTEN = "[forgotten]"
NOTHING_SAID = "[no reply]"  # For a message that had only thinking: providers refuse an empty one.
GO_ON = "[go on]"  # Opens a new turn, for a tool loop that had to lose its thinking.

_LABEL_HEAD = 100
_LAST_SPACE = re.compile(r"\s\S{0,4000}\Z")


@dataclass(frozen=True)
class Message:
    role: Role
    text: str
    id: object = None
    name: object = None
    calls: str = ""  # Its tool calls, written out, since they take room in a prompt.
    carried: str = ""  # So do its documents, and the results of tools that the provider ran.
    sealed_tokens: int = 0  # About what the encrypted part of those takes.
    words: str | None = None  # What it says, if not `text`: an answer without the steps to it.
    thinks: bool = False  # It has a thinking block, which is valid only after the same prompt.
    linked: bool = False  # It refers to what OpenAI holds of its prompt: reasoning, or a chain.
    notice: bool = False  # A framework wrote it or held it back, so nobody said it.
    stored: bool = False  # It was stored once. If no trace of it is left, its user was erased.

    @cached_property
    def speech(self) -> str:
        """Its own words, without reasoning, a harness's notes and what memory had recalled."""
        text = without_files(self.text if self.words is None else self.words)
        return spoken(strip_blocks(text), self.role)

    @property
    def is_bound(self) -> bool:
        """Whether an edit before it must change it too."""
        return self.thinks or self.linked

    @property
    def is_answer(self) -> bool:
        """Whether it ends an exchange."""
        return self.role == "assistant" and not self.calls

    def turns(self) -> list[Turn]:
        """Its words as memory takes them, split if they are too long."""
        if self.role == "system" or self.notice or self.text == FORGOTTEN:
            return []
        named = self.name and self.role != "tool"  # A tool called "user" is not the user.
        return [
            Turn(label(self.name) if named else self.role, piece, id=self._id(n), role=self.role)
            for n, piece in enumerate(_pieces(self.speech))
        ]

    def _id(self, number: int) -> str | None:
        return None if self.id is None else label(f"{self.id}#{number}" if number else self.id)


class History(Sequence[Message]):
    """A history that converts only the messages which are looked at, since most never are."""

    def __init__(self, length: int, read: Callable[[int], Message]) -> None:
        self._positions = range(length)
        self._read = read
        self._messages: dict[int, Message] = {}

    @classmethod
    def of(cls, messages: Sequence[M], read: Callable[[M], Message]) -> Self:
        return cls(len(messages), lambda i: read(messages[i]))

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Message: ...
    @overload
    def __getitem__(self, index: slice) -> list[Message]: ...
    def __getitem__(self, index: int | slice) -> Message | list[Message]:
        if isinstance(index, slice):
            return [self[position] for position in self._positions[index]]
        if (position := self._positions[index]) not in self._messages:
            self._messages[position] = self._read(position)
        return self._messages[position]


def label(value: object) -> str:
    """Any id or name as one that the core takes. Different ones stay different."""
    text = str(value)
    valid = text.encode(errors="backslashreplace").decode()
    if text == valid and text.strip() and len(text) <= checks.MAX_NAME_CHARS:
        return text
    return f"{valid.strip()[:_LABEL_HEAD]}~{digest(valid):x}"


def as_query(text: str) -> str:
    """What to search for. Of an overlong message that is both ends, where a question stands."""
    text, half = strip_blocks(text).strip(), checks.MAX_QUERY_CHARS // 2 - 1
    return text if len(text) <= checks.MAX_QUERY_CHARS else f"{text[:half]}\n{text[-half:]}"


def _pieces(text: str) -> Iterator[str]:
    while text:
        piece = text[: checks.MAX_TEXT_CHARS]
        if piece != text and (space := _LAST_SPACE.search(piece)):
            piece = piece[: space.start() + 1]
        text = text[len(piece) :]
        if piece.strip():
            yield piece
