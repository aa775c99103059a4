"""Search: gather candidates, rank them, and put sources before echoes and new facts before old."""

from functools import partial

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.fading.traces import Fading
from fadewell.history.standing import as_it_stood
from fadewell.recall import tuning
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.candidates import gather
from fadewell.recall.search.echoes import Sources, source_of
from fadewell.recall.search.keywords import Floats
from fadewell.recall.search.newest_first import newest_first
from fadewell.recall.search.pool import Pool
from fadewell.recall.search.ranked import Ranked, RatedPassage
from fadewell.recall.search.ranker import Ranker
from fadewell.recall.search.reranking import RERANKED, rerank
from fadewell.recall.search.signals import passage_amount, passage_personal
from fadewell.recall.tried import what_worked_first
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.text.speakers import ASSISTANT

_SPARE = 4  # Strength and newer versions can still change the order at the cut.
_SPARE_SOURCES = 3


def search(
    op: Operation,
    tables: Tables,
    fading: Fading,
    query: Query,
    wanted: Filter,
    count: int,
    most_replies: int | None = None,
) -> list[Ranked]:
    op.parts.embedder.check(tables.scope.store, query.vectors[0])
    ranker, considered = op.parts.ranker, max(count + _SPARE, RERANKED if op.parts.reranker else 0)
    pool, batch = gather(op, tables, query, wanted, considered)
    if not len(pool):
        return []
    ranked = _best(ranker, tables, pool, considered, most_replies)
    for hit in ranked:
        hit.why["strength"] = tuning.STRENGTH_WEIGHT * fading.strength(hit.row.trace)
    if op.parts.reranker:
        rerank(op.parts.reranker(), tables, query, ranked[:RERANKED])
    _lower_echoes(ranked, Sources(batch, query), query)
    ranked.sort(key=lambda hit: (-hit.total, -hit.row.at, -hit.row.seq))
    for hit in ranked:
        hit.row = as_it_stood(hit.row, wanted.as_of)
    return what_worked_first(tables, newest_first(tables, ranked, query, wanted), wanted)[:count]


def _best(
    ranker: Ranker, tables: Tables, pool: Pool, count: int, most_replies: int | None
) -> list[Ranked]:
    """The `count` best, plus the best few that are not the assistant's, which it may echo."""
    ranking = ranker.rank(pool)
    parts = np.array(list(ranking.parts.values())).T
    order = np.lexsort((-pool.features["memory"], -parts.sum(axis=1)))
    order = order[~np.isin(pool.features["memory"][order], [*pool.excluded])]
    if most_replies is not None:
        is_reply = pool.is_assistant[order]
        order = order[~is_reply | (is_reply.cumsum() <= most_replies)]
    sources = order[~pool.is_assistant[order]][:_SPARE_SOURCES]
    top = list(dict.fromkeys([*order[:count].tolist(), *sources.tolist()]))
    seqs = pool.features["memory"].tolist()
    rows = {row.seq: row for row in tables.memories.with_seqs(seqs[i] for i in top)}
    merits = _merits(pool).tolist()
    spans = pool.passages[["start", "stop", "is_sentence"]].tolist()
    chats = pool.small_talk.tolist()
    edges, terms = [*pool.starts.tolist(), len(spans)], pool.query.all_terms
    return [
        Ranked(
            row=rows[seqs[i]],
            why=dict(zip(ranking.parts, parts[i].tolist(), strict=True)),
            scale=ranker.score,
            match=float(ranking.match[i]),
            span=spans[pool.best_chunk[i]][:2],
            pieces=[
                RatedPassage._make((*spans[p], merits[p])) for p in range(edges[i], edges[i + 1])
            ],
            vector=pool.passage_vectors[pool.best_sentence[i]],
            held_terms=frozenset(terms[t] for t in np.flatnonzero(pool.held_terms[i])),
            is_small_talk=chats[i] > tuning.LIKELY,
        )
        for i in top
    ]


def _merits(pool: Pool) -> Floats:
    """How much each passage is worth showing, beside the others of its memory."""
    wants, tells = pool.query.plan.wants, np.maximum(passage_personal(pool), pool.passages["tells"])
    telling = tuning.TELLING_MERIT * (1 + wants.task) * tells
    amount = tuning.AMOUNT_MERIT * wants.tally * passage_amount(pool)
    return np.asarray(pool.passage_match + telling + amount)


def _lower_echoes(ranked: list[Ranked], sources: Sources, query: Query) -> None:
    by_seq = {hit.row.seq: hit for hit in ranked}
    for hit in ranked:
        if hit.row.speaker.id != ASSISTANT:
            continue
        hit.repeats = partial(sources.is_echo, hit.row)
        if (source := source_of(hit, sources, query)) is not None:
            hit.is_echo = True
            hit.lower("echo", below=by_seq.get(source, ranked[-1]))
