"""What a reader of text has to offer. The default one is in `spacy_reader`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fadewell.reading.grammar import Statement
from fadewell.text.entities import names_by_rule


class Reading(NamedTuple):
    """What a text says. With no statements, it outdates nothing and nothing outdates it."""

    names: Sequence[str] = ()
    quantities: Sequence[str] = ()
    statements: Sequence[Statement] = ()


class Reader(Protocol):
    @property
    def version(self) -> int:
        """Each memory records it, and upkeep reads again what a lower one read. At least 1."""

    def read(self, texts: Sequence[str], *, quickly: bool = False) -> list[Reading]:
        """One reading for each text. `quickly` may trade some names for speed."""

    def problems(self) -> list[str]:
        """What keeps it from reading at its best, each with its remedy."""


def read_by_rule(text: str) -> Reading:
    """Names alone, with no model."""
    return Reading(names=names_by_rule(text))
