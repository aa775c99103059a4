"""A framework's messages, and how anything in them is made fit for the core."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fadewell import checks
from fadewell.records import Turn
from fadewell.text.digest import digest
from fadewell.text.envelope import strip_blocks

Role = Literal["user", "assistant", "system", "tool"]

FORGOTTEN = "[forgotten]"

_LABEL_HEAD = 100
_LAST_SPACE = re.compile(r"\s\S{0,4000}\Z")


@dataclass(frozen=True)
class Message:
    role: Role
    text: str
    id: object = None
    name: object = None
    calls: str = ""  # Its tool calls, written out, since they take room in a prompt.
    speech_from: int = 0  # Text before this is reasoning, which is not stored.
    stored: bool = False  # It was stored once. If no trace of it is left, its user was erased.

    @property
    def speech(self) -> str:
        """Its own words, without reasoning and without what memory had recalled."""
        return strip_blocks(self.text[self.speech_from :])

    def turns(self) -> list[Turn]:
        """What memory keeps of it: the words of a user or an assistant, split if too long."""
        if self.role not in ("user", "assistant") or self.text == FORGOTTEN:
            return []
        speaker = label(self.name) if self.name else self.role
        return [
            Turn(speaker, piece, id=self._turn_id(number), role=self.role)
            for number, piece in enumerate(_pieces(self.speech))
        ]

    def _turn_id(self, number: int) -> str | None:
        return None if self.id is None else label(f"{self.id}#{number}" if number else self.id)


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
