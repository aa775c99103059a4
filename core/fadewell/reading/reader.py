"""What reading a text gives, and the one interface of a reader. The default is in `rules`."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

from fadewell.models.embedding.base import Vectors
from fadewell.reading.authorship import Borrowed
from fadewell.reading.grammar import Statement
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import Passage
from fadewell.text.spans import Span

Embed = Callable[[list[str]], Vectors]  # It embeds no text twice, so asking again is free.


class Claim(NamedTuple):
    """A span in which speakers tell of themselves. It becomes a profile entry."""

    span: Span
    topic: str
    tells_change: bool
    is_essential: bool  # It never fades.
    words: "Reading"  # Of the span's own text.


class Reading(NamedTuple):
    """All that a text says, and how it is found. An entry's one claim is the whole of it."""

    passages: tuple[Passage, ...]
    dates: Mapping[str, str] = MappingProxyType({})  # {"yesterday": "2022-03-09"}
    expires_at: float | None = None  # The end that it gives itself.
    borrowed: tuple[Borrowed, ...] = ()  # The spans that are not the speaker's own words.
    claims: tuple[Claim, ...] = ()
    statements: tuple[tuple[Span, Statement], ...] = ()  # With none, its grammar ends nothing.
    names: tuple[str, ...] = ()
    quantities: tuple[str, ...] = ()


class Texts(NamedTuple):
    """Texts of one user's memory, to be read together."""

    rows: Sequence[Row]
    before: Sequence[Row]  # The stored turns that lead up to them, oldest first.
    user_id: str
    embed: Embed


class Reader(Protocol):
    @property
    def version(self) -> int:
        """Each memory records it, and upkeep reads again what a lower one read. At least 1."""

    def read(self, given: Texts) -> list[Reading]:
        """One reading for each of its rows."""

    def problems(self) -> list[str]:
        """What keeps it from reading at its best, each with its remedy."""
