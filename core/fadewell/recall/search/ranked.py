"""A ranked memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from fadewell.models.embedding.base import Vectors
from fadewell.recall.tuning import DIRECT_MATCH, DIRECT_SCORE
from fadewell.storage.row import Row

_STEP = 0.01


class RatedPassage(NamedTuple):
    """A passage of a hit, and how much it is worth showing."""

    start: int
    stop: int
    is_sentence: bool
    merit: float


@dataclass(eq=False)
class Ranked:
    row: Row
    why: dict[str, float]
    scale: Callable[[float], float]  # From a total to a score.
    match: float  # How directly the query cues it, apart from its neighbours.
    span: tuple[int, int]  # Its best chunk.
    pieces: list[RatedPassage]
    vector: Vectors  # Of its best sentence.
    held_terms: frozenset[str]  # Those of the query.
    is_small_talk: bool = False  # A user's small talk or general question, that tells nothing.
    is_echo: bool = False  # It matches only by what it repeats.
    repeats: Callable[[str], bool] = lambda _: False  # Whether one of its sentences is an echo.

    @property
    def total(self) -> float:
        return sum(self.why.values())

    @property
    def score(self) -> float:
        return self.scale(self.total)

    @property
    def passage(self) -> str:
        return self.row.text[slice(*self.span)]

    @property
    def is_direct(self) -> bool:
        """Whether recalling it counts as use. Filler, echoes and graph neighbours do not."""
        is_own = not (self.is_echo or self.why.get("graph"))
        return is_own and self.match >= DIRECT_MATCH and self.score >= DIRECT_SCORE

    def lift(self, reason: str, above: "Ranked") -> None:
        """Raise it just above another hit."""
        self.why[reason] = self.why.get(reason, 0.0) + max(0.0, above.total - self.total + _STEP)

    def lower(self, reason: str, below: "Ranked") -> None:
        self.why[reason] = self.why.get(reason, 0.0) + min(0.0, below.total - self.total - _STEP)
