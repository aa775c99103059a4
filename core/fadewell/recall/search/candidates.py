"""Gathering the few memories worth ranking. The work does not grow with the store."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fadewell.calls.operation import Operation
from fadewell.models.embedding.products import dots
from fadewell.recall import tuning
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.graph import Reach, expand
from fadewell.recall.search.keywords import Keywords, frequencies
from fadewell.recall.search.pool import Flags, Indexes, Pool
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.passages import PassageBatch
from fadewell.storage.vectors.exact import best
from fadewell.text.digest import digest
from fadewell.text.speakers import ASSISTANT

_SEEDS = 30
_TALLY_SEEDS = 150
_DEEPER = 4  # The assistant says nine words in ten, so the user's are sought further down.
_FEWEST_SEEDS = 15
_SMALL_SCOPE = 8  # Passages for each memory that is wanted.
_MOST_REPEATS = 100
_DATED_SEEDS = 20
_DATED_SCANNED = 500
_READ_WHOLE = 50
_NEIGHBOURED_SEEDS = 20
_NEIGHBOURS = (-2, -1, 1, 2)
_WORKED_THREADS = 8
_GRAPH_SEEDS = 3
_SCANNED_UP_TO = 2_000
_WIDEST = 8_000


def gather(
    op: Operation, tables: Tables, query: Query, wanted: Filter, count: int
) -> tuple[Pool, PassageBatch]:
    """Direct matches, then the rest of their text, the turns around them and the graph's finds.

    The batch holds the pool's passages, in the same order.
    """
    keywords = Keywords.look_up(tables, query)
    batch = _seeds(op, tables, query, keywords, wanted, count).by_memory()
    pool = _pool(tables, query, keywords, batch, {})
    if not len(pool):
        return pool, batch
    order = np.argsort(-pool.match, kind="stable")
    leading = pool.features[order]
    matches = zip(leading["memory"].tolist(), pool.match[order].tolist(), strict=True)
    reach = expand(tables, dict(islice(matches, _GRAPH_SEEDS)))
    turns = leading["turn_number"][pool.is_turn[order]][:_NEIGHBOURED_SEEDS]
    unfinished = leading["memory"][~pool.is_assistant[order]][:_READ_WHOLE]
    replies = leading["turn_number"][pool.is_assistant[order]][:_NEIGHBOURED_SEEDS]
    more = tables.passages.around(
        memories=[*reach, *unfinished.tolist()],
        turn_numbers=np.unique(turns[:, None] + _NEIGHBOURS).tolist(),
        users_turns=_of_same_work(pool, order),
        known=batch.features["seq"].tolist(),
        wanted=wanted,
    )
    batch, excluded = batch.joined(more), frozenset[int]()
    if wanted.exclude and len(replies) and query.plan.wants.quote > tuning.WANTS_QUOTE_RANGE[0]:
        # A reply is found by its question, also when the prompt holds that question already.
        questions = tables.passages.of_turns((replies - 1).tolist(), among=wanted.exclude)
        batch, excluded = batch.joined(questions), frozenset(questions.features["memory"].tolist())
    batch = batch.by_memory()
    return replace(_pool(tables, query, keywords, batch, reach), excluded=excluded), batch


def repeats_before(features: NDArray[Any], merit: NDArray[Any]) -> Indexes:
    """For each row, how many with the same wording have more merit, or as much and are newer."""
    order = np.lexsort((-features["memory"], -merit, features["wording"]))
    wordings = features["wording"][order]
    counts = np.empty_like(order)
    counts[order] = np.arange(len(order)) - np.searchsorted(wordings, wordings)
    return counts


def _of_same_work(pool: Pool, order: Indexes) -> list[int]:
    """The numbers of the turns around those in which the user names what is to be worked on."""
    wants = pool.query.plan.wants
    if wants.task + wants.work < tuning.LIKELY:
        return []
    turns = pool.position[order[pool.naming[order] > 0][:_WORKED_THREADS]]
    around = np.arange(-tuning.WORK_TURNS, tuning.WORK_TURNS + 1)
    numbers: list[int] = np.unique(turns[:, None] + around).tolist()
    return numbers


def _first_width(available: int, count: int) -> int:
    """A small scope is read whole, since it would mostly take several rounds to get there."""
    is_small = available <= min(_SMALL_SCOPE * max(count, _FEWEST_SEEDS), _SCANNED_UP_TO)
    return max(_SEEDS, count + count // 4, available if is_small else 0)


def _seeds(
    op: Operation, tables: Tables, query: Query, keywords: Keywords, wanted: Filter, count: int
) -> PassageBatch:
    among = None
    if wanted.narrows:
        matching = tables.passages.matching(wanted, _SCANNED_UP_TO + 1)
        among = matching if len(matching) <= _SCANNED_UP_TO else None
    dated = [seq for period in query.periods for seq in _dated(tables, query, *period)]
    available = tables.scope.passages if among is None else len(among)
    width = max(_first_width(available, count), _TALLY_SEEDS * query.plan.is_tally)
    while True:
        depth = width + _DEEPER * min(width, 2 * _SEEDS)
        lists = [keywords.best((width + depth) // 2, among)]
        if among is None:
            lists += [s.tolist() for s, _ in op.parts.index.nearest(tables, query.vectors, depth)]
        elif among:
            lists.append(_closest(tables, query, among, depth))
        first = {*dated, *(seq for found in lists for seq in found[:width])}
        batch = tables.passages.with_seqs(list(first), wanted)
        if (batch.features["speaker_id"] == ASSISTANT).any():
            further = {seq for found in lists for seq in found[width:]} - first
            batch = batch.joined(tables.passages.of_user(list(further), wanted))
        # One long text, a filter, or a pile of old versions or repeats can take all the places.
        memories, wordings = (len(set(batch.features[f].tolist())) for f in ("memory", "wording"))
        enough = memories >= max(count, _FEWEST_SEEDS) and wordings >= _FEWEST_SEEDS
        if enough or width >= min(available, _WIDEST):
            return _with_few_repeats(batch, max(count, _MOST_REPEATS))
        width *= 4


def _dated(tables: Tables, query: Query, start: float, end: float) -> list[int]:
    seqs, vectors = tables.passages.said_between(start, end + tuning.TOLD_WITHIN, _DATED_SCANNED)
    found: list[int] = best(seqs, vectors @ query.vectors[0], _DATED_SEEDS)[0].tolist()
    return found


def _closest(tables: Tables, query: Query, passages: list[int], count: int) -> list[int]:
    seqs, vectors = tables.passages.vectors(passages)
    found: list[int] = best(seqs, dots(query.vectors, vectors).max(axis=0), count)[0].tolist()
    return found


def _with_few_repeats(batch: PassageBatch, most: int) -> PassageBatch:
    if len(batch.lengths) <= most:
        return batch
    return batch.taken(np.flatnonzero(repeats_before(batch.features, batch.features["at"]) < most))


def _pool(
    tables: Tables, query: Query, keywords: Keywords, batch: PassageBatch, reach: Reach
) -> Pool:
    term_scores = keywords.scores(batch)
    baseline = tuning.FOREIGN_BASELINE if query.is_foreign else tables.scope.store.baseline
    meaning = query.similarity_to(batch.vectors, baseline)
    if query.is_foreign:  # Shared words say more than the vectors can.
        meaning = np.maximum(meaning, 1 - (1 - (term_scores > 0) @ keywords.weights) ** 2)
    return Pool(
        query=query,
        passages=batch.features,
        passage_vectors=batch.vectors,
        passage_meaning=meaning,
        passage_terms=term_scores,
        passage_names_speaker=np.asarray(_holds(batch, query.names).any(axis=1)),
        passage_spells_date=np.asarray(_holds(batch, query.date_terms).all(axis=1))
        & bool(query.date_terms),
        passage_flow=np.array([reach.get(m, 0.0) for m in batch.features["memory"].tolist()]),
        term_weights=keywords.weights,
    )


def _holds(batch: PassageBatch, terms: list[str]) -> Flags:
    return frequencies(batch, np.array([digest(term) for term in terms], np.int64)) > 0
