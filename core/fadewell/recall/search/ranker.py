"""A ranker turns a pool of candidates into scores. Benchmarks swap it, through `ranker=`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, Self

import numpy as np

from fadewell.config import Part
from fadewell.recall.search import signals
from fadewell.recall.search.keywords import Floats
from fadewell.recall.search.pool import Pool
from fadewell.recall.tuning import HALFWAY, SPREAD, WEIGHTS
from fadewell.text.speakers import USER


class Ranking(NamedTuple):
    """Both have a value for each memory of the pool."""

    parts: Mapping[str, Floats]  # Each signal's part of the total, in log odds: `Hit.why`.
    match: Floats  # How directly the query cues it, apart from its neighbours, from 0 to 1.


class Ranker(Protocol):
    def rank(self, pool: Pool) -> Ranking: ...

    def score(self, total: float) -> float:
        """A sum of parts, on the scale of `Hit.score`."""


@dataclass(frozen=True)
class LinearRanker:
    """A weighted sum of signals, which one fixed curve maps to a score from 0 to 1."""

    weights: Mapping[str, Sequence[float]] = field(default_factory=WEIGHTS.copy)
    signals: Callable[[Pool], Mapping[str, Floats]] = signals.measure
    halfway: float = HALFWAY
    spread: float = SPREAD
    blind_to: tuple[Part, ...] = ()

    def without(self, *parts: Part) -> Self:
        """The same ranker, blind to some of the evidence, which shows what that earns."""
        return replace(self, blind_to=(*self.blind_to, *parts))

    def rank(self, pool: Pool) -> Ranking:
        for part in self.blind_to:
            pool = BLINDS[part](pool)
        blended = np.dot(list(self.weights.values()), pool.aims)
        weights = dict(zip(self.weights, blended.tolist(), strict=True))
        parts = {name: weights[name] * found for name, found in self.signals(pool).items()}
        total = np.sum(list(parts.values()), axis=0)
        for name, signal in signals.BY_BETTER_HITS.items():
            parts[name] = weights[name] * signal(pool, total)
        return Ranking(parts, pool.match)

    def score(self, total: float) -> float:
        return (1 + math.tanh((total - self.halfway) / self.spread / 2)) / 2


def _as_notes(pool: Pool) -> Pool:
    passages = pool.passages.copy()
    passages["turn_number"], passages["speaker_id"], passages["is_user"] = -1, USER, True
    return replace(pool, passages=passages, query=replace(pool.query, names=[], speaker_ids=[]))


BLINDS: dict[Part, Callable[[Pool], Pool]] = {
    "vectors": lambda pool: replace(
        pool, passage_meaning=0 * pool.passage_meaning, passage_vectors=0 * pool.passage_vectors
    ),
    "keywords": lambda pool: replace(pool, passage_terms=0 * pool.passage_terms),
    "graph": lambda pool: replace(pool, passage_flow=0 * pool.passage_flow),
    "conversation": _as_notes,
    "dates": lambda pool: replace(
        pool,
        query=replace(pool.query, periods=[]),
        passage_spells_date=pool.passage_spells_date & False,
    ),
}
