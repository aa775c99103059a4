"""Search: understand the query, gather candidates, rank them, and put the current fact first."""

import numpy as np

from fadewell.forgetting.fading import Fading
from fadewell.operation import Operation
from fadewell.records import State
from fadewell.retrieval.candidates import gather
from fadewell.retrieval.changed_facts import current_first, newer_first
from fadewell.retrieval.query import Query
from fadewell.retrieval.ranked import Ranked
from fadewell.retrieval.reranking import RERANKED, rerank
from fadewell.retrieval.signals import WEIGHTS, signals
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables

_SPARE = 4  # Strength and newer versions can still change the order at the cut.


def search(
    op: Operation, tables: Tables, fading: Fading, query: Query, wanted: Filter, count: int
) -> list[Ranked]:
    op.parts.check_embedder(tables.scope.store, query.vector)
    considered = max(count + _SPARE, RERANKED if op.parts.reranker else 0)
    ranked = _rank(op, tables, query, wanted, considered)
    for hit in ranked:
        hit.why["strength"] = WEIGHTS["strength"] * fading.strength(hit.row)
    if op.parts.reranker and ranked:
        rerank(op.parts.reranker(), tables, query, ranked[:RERANKED])
    ranked.sort(key=lambda hit: (-hit.total, -hit.row.at, -hit.row.seq))
    newer_first(ranked)
    if wanted.as_of is None and wanted.state != State.SUPERSEDED:
        ranked = current_first(tables, ranked, query, wanted)
    return ranked[:count]


def _rank(op: Operation, tables: Tables, query: Query, wanted: Filter, count: int) -> list[Ranked]:
    pool, reach = gather(op, tables, query, wanted, count)
    found = signals(pool, reach, query, op.config.search.without)
    parts = np.array([WEIGHTS[name] * values for name, values in found.items()]).T
    top = np.lexsort((-pool.features["memory"], -parts.sum(axis=1)))[:count]
    features = pool.features[top]
    rows = {row.seq: row for row in tables.memories.with_seqs(features["memory"].tolist())}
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
