"""A ranker that keeps what it was given, so that tuning can rank it again without a store."""

from dataclasses import dataclass, field

from fadewell.recall.search.pool import Pool
from fadewell.recall.search.ranker import LinearRanker, Ranking


@dataclass(frozen=True)
class RecordingRanker(LinearRanker):
    pools: list[Pool] = field(default_factory=list)

    def rank(self, pool: Pool) -> Ranking:
        self.pools.append(pool)
        return super().rank(pool)
