"""A ranked memory, and the scale of its score."""

import math
from dataclasses import dataclass

from fadewell.embedding.base import Vectors
from fadewell.forgetting.fading import Fading
from fadewell.records import Hit
from fadewell.storage.tables.memories import Row

_RELEVANT = 0.33
_OUTCLASSED = 8.0  # So far behind the best hit, a memory needs a match of its own.
_DIRECT_MATCH = 0.25
_HALFWAY = 7.8  # The sum of weighted signals that scores 0.5.
_SPREAD = 2.2


@dataclass
class Ranked:
    row: Row
    why: dict[str, float]
    match: float  # How directly the query cues it, apart from its neighbours.
    span: tuple[int, int]  # Its best passage.
    vector: Vectors
    held_terms: bytes  # Which of the query's terms it holds.

    @property
    def total(self) -> float:
        return sum(self.why.values())

    @property
    def score(self) -> float:
        """One fixed curve for all queries, so that scores can be compared and thresholded."""
        return 1 / (1 + math.exp((_HALFWAY - self.total) / _SPREAD))

    @property
    def passage(self) -> str:
        return self.row.text[slice(*self.span)]

    @property
    def is_direct(self) -> bool:
        """Whether recalling it counts as use. Filler and graph neighbours do not."""
        return self.match >= _DIRECT_MATCH and self.score >= 0.5 and not self.why.get("graph")

    def is_relevant(self, best: "Ranked") -> bool:
        """Whether it deserves a place in a context."""
        matches = self.match >= _DIRECT_MATCH or self.why.get("graph", 0) > 0
        return self.score >= _RELEVANT and (matches or best.total - self.total < _OUTCLASSED)

    def lift(self, reason: str, above: "Ranked") -> None:
        """Raise it just past another hit."""
        self.why[reason] = self.why.get(reason, 0.0) + max(0.0, above.total - self.total + 0.01)

    def to_hit(self, fading: Fading) -> Hit:
        why = {name: round(part, 3) for name, part in self.why.items() if abs(part) >= 0.005}
        return Hit(self.row.to_memory(fading), self.score, why)
