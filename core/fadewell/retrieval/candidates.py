"""Gathering the few memories worth ranking. The work does not grow with the store."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fadewell.clock import DAY
from fadewell.embedding.encoder import similarity
from fadewell.operation import Operation
from fadewell.retrieval.graph import Reach, expand
from fadewell.retrieval.keywords import Floats, Keywords, frequencies
from fadewell.retrieval.query import Query
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.passages import PassageBatch
from fadewell.storage.vectors.exact import best
from fadewell.text.digest import digest

TOLD_WITHIN = 7 * DAY  # People tell of an event up to about a week after it.

_SEEDS = 30
_FEWEST_SEEDS = 15
_MOST_REPEATS = 100
_DATED_SEEDS = 15
_NEIGHBOURED_SEEDS = 20
_NEIGHBOURS = (-2, -1, 1, 2)
_GRAPH_SEEDS = 3
_SCANNED_UP_TO = 2_000
_WIDEST = 8_000
_FOREIGN_BASELINE = 0.65


@dataclass(frozen=True)
class Pool:
    """The candidates, one row for each memory. A memory scores by its best passage."""

    features: NDArray[Any]
    vectors: NDArray[np.float32]
    meaning: Floats
    term_scores: Floats  # Memories by terms.
    term_weights: Floats
    names_speaker: NDArray[np.bool_]  # Its text holds the name that the query asks about.
    spells_date: Floats  # The share of the query's date words that its text holds.

    @property
    def coverage(self) -> Floats:
        """The share of the query's keyword weight that a memory holds."""
        return (self.term_scores > 0) @ self.term_weights

    @property
    def match(self) -> Floats:
        """How directly the query cues each memory, from 0 to 1."""
        return np.maximum(self.meaning, 0.6 * self.meaning + 0.4 * self.coverage)


def gather(
    op: Operation, tables: Tables, query: Query, wanted: Filter, count: int
) -> tuple[Pool, Reach]:
    """Direct matches, then the turns around them and what the graph leads to."""
    without = op.config.search.without
    keywords = Keywords.look_up(tables, [] if "keywords" in without else query.terms)
    seeds = _seeds(op, tables, query, keywords, wanted, count)
    pool = _pool(op, tables, query, keywords, seeds)
    order = np.argsort(-pool.match, kind="stable")
    memories, turn_numbers = pool.features["memory"][order], pool.features["turn_number"][order]
    reach: Reach = {}
    if "graph" not in without:
        starts = zip(memories[:_GRAPH_SEEDS].tolist(), pool.match[order].tolist(), strict=False)
        reach = expand(tables, dict(starts))
    more = set(reach)
    if "conversation" not in without:
        around = turn_numbers[turn_numbers >= 0][:_NEIGHBOURED_SEEDS, None] + _NEIGHBOURS
        more.update(tables.threads.memories_in(around.ravel().tolist()))
    if more := more - set(memories.tolist()):
        others = tables.passages.of_memories(list(more), wanted)
        pool = _pool(op, tables, query, keywords, seeds.joined(others))
    return pool, reach


def _seeds(
    op: Operation, tables: Tables, query: Query, keywords: Keywords, wanted: Filter, count: int
) -> PassageBatch:
    among = None
    if wanted.narrows:
        matching = tables.passages.matching(wanted, _SCANNED_UP_TO + 1)
        among = matching if len(matching) <= _SCANNED_UP_TO else None
    dated = [
        seq
        for start, end in query.periods
        for seq in _closest(
            tables,
            query,
            tables.passages.matching(
                Filter(since=start, until=end + TOLD_WITHIN), _SCANNED_UP_TO // 8
            ),
            _DATED_SEEDS,
        )
    ]
    width = max(_SEEDS, count)
    available = tables.scope.passages if among is None else len(among)
    while True:
        seqs = dated + keywords.best(width, among)
        if "vectors" not in op.config.search.without and among is None:
            seqs += op.parts.index.nearest(tables, query.vector[None], width)[0][0].tolist()
        elif "vectors" not in op.config.search.without and among:
            seqs += _closest(tables, query, among, width)
        batch = tables.passages.with_seqs(list(set(seqs)), wanted)
        # One long text, a filter, or a pile of old versions or repeats can take all the places.
        memories, wordings = (len(set(batch.features[f].tolist())) for f in ("memory", "wording"))
        enough = memories >= max(count, _FEWEST_SEEDS) and wordings >= _FEWEST_SEEDS
        if enough or width >= min(available, _WIDEST):
            return _with_few_repeats(batch, max(count, _MOST_REPEATS))
        width *= 4


def repeats_before(features: NDArray[Any], merit: NDArray[Any]) -> NDArray[np.intp]:
    """For each row, how many with the same wording have more merit, or as much and are newer."""
    order = np.lexsort((-features["memory"], -merit, features["wording"]))
    wordings = features["wording"][order]
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(wordings, wordings)
    return places


def _with_few_repeats(batch: PassageBatch, most: int) -> PassageBatch:
    if len(batch.lengths) <= most:
        return batch
    return batch.where(repeats_before(batch.features, batch.features["at"]) < most)


def _closest(tables: Tables, query: Query, passages: list[int], count: int) -> list[int]:
    seqs, vectors = tables.passages.vectors(passages)
    found: list[int] = best(seqs, vectors @ query.vector, count)[0].tolist()
    return found


def _pool(
    op: Operation, tables: Tables, query: Query, keywords: Keywords, batch: PassageBatch
) -> Pool:
    term_scores = keywords.scores(batch)
    baseline = _FOREIGN_BASELINE if query.is_foreign else tables.scope.store.baseline
    meaning = similarity(batch.vectors @ query.vector, baseline).astype(float)
    if query.is_foreign:  # Shared words say more than the vectors can.
        meaning = np.maximum(meaning, 1 - (1 - (term_scores > 0) @ keywords.weights) ** 2)
    if "vectors" in op.config.search.without:
        meaning[:] = 0
    order = np.lexsort((-meaning - term_scores @ keywords.weights, batch.features["memory"]))
    top = order[np.diff(batch.features["memory"][order], prepend=-1) != 0]
    return Pool(
        features=batch.features[top],
        vectors=batch.vectors[top],
        meaning=meaning[top],
        term_scores=term_scores[top],
        term_weights=keywords.weights,
        names_speaker=_share_held(batch, query.names)[top] > 0,
        spells_date=_share_held(batch, query.date_terms)[top],
    )


def _share_held(batch: PassageBatch, terms: list[str]) -> Floats:
    if not terms:
        return np.zeros(len(batch.lengths))
    share: Floats = (frequencies(batch, np.array([digest(t) for t in terms])) > 0).mean(axis=1)
    return share
