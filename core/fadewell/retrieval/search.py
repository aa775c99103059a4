"""Search: understand the query, gather candidates, rank them, and put the current fact first."""

import numpy as np

from fadewell.forgetting.fading import Fading
from fadewell.retrieval.candidates import gather
from fadewell.retrieval.currency import current_first, newer_first
from fadewell.retrieval.query import Query
from fadewell.retrieval.ranked import Ranked
from fadewell.retrieval.reranking import RERANKED, rerank
from fadewell.retrieval.signals import WEIGHTS, signals
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Book
from fadewell.workspace import Call

_SPARE = 4  # Strength and newer versions can still change the order at the cut.


def search(
    call: Call, book: Book, fading: Fading, query: Query, wanted: Filter, count: int
) -> list[Ranked]:
    call.parts.check_embedder(book.scope.store, query.vector)
    considered = max(count + _SPARE, RERANKED if call.parts.reranker else 0)
    ranked = _rank(call, book, query, wanted, considered)
    for hit in ranked:
        hit.why["strength"] = WEIGHTS["strength"] * fading.strength(hit.row)
    if call.parts.reranker and ranked:
        rerank(call.parts.reranker(), book, query, ranked[:RERANKED])
    ranked.sort(key=lambda hit: (-hit.total, -hit.row.at, -hit.row.seq))
    newer_first(ranked)
    if wanted.as_of is None:
        ranked = current_first(book, ranked, query, wanted)
    return ranked[:count]


def _rank(call: Call, book: Book, query: Query, wanted: Filter, count: int) -> list[Ranked]:
    pool, reach = gather(call, book, query, wanted, count)
    found = signals(pool, reach, query, call.config.search.without)
    parts = np.array([WEIGHTS[name] * values for name, values in found.items()]).T
    top = np.lexsort((-pool.features["memory"], -parts.sum(axis=1)))[:count]
    features = pool.features[top]
    rows = {row.seq: row for row in book.memories.with_seqs(features["memory"].tolist())}
    return [
        Ranked(
            row=rows[memory],
            why=dict(zip(found, why, strict=True)),
            match=match,
            span=(start, stop),
            vector=vector,
            held_terms=held.tobytes(),
        )
        for (memory, start, stop), why, match, vector, held in zip(
            features[["memory", "start", "stop"]].tolist(),
            parts[top].tolist(),
            pool.match[top].tolist(),
            pool.vectors[top],
            pool.term_scores[top] > 0,
            strict=True,
        )
    ]
