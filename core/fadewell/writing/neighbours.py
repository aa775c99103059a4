"""Edges from a new memory to earlier ones."""

import math

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.models.embedding.encoder import similarity
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.edges import Edge
from fadewell.storage.vectors.exact import best
from fadewell.text.digest import digest
from fadewell.text.terms import fold
from fadewell.writing.analysis import Analysed

_MOST_SIMILAR = 3
_PASSAGES_EACH = 3  # A memory's sentences and entries lie as near as it does.
_LEAST_SIMILARITY = 0.35
_MOST_ENTITIES = 8
_EDGES_PER_ENTITY = 4
_TOO_COMMON = 50
_CONVERSATION_WEIGHT = 0.5


def find_similar(op: Operation, batch: list[Analysed]) -> None:
    """Note each item's nearest memories, stored or earlier in the batch, before any lock."""
    vectors = np.array([item.passages[0].vector for item in batch])
    with op.read() as tables:
        store = tables.scope.store
        op.parts.check_embedder(store, vectors)
        nearest = op.parts.index.nearest(tables, vectors, _MOST_SIMILAR * _PASSAGES_EACH)
        owners = tables.passages.owner_ids([seq for seqs, _ in nearest for seq in seqs.tolist()])
    for index, (item, (seqs, cosines)) in enumerate(zip(batch, nearest, strict=True)):
        if not op.parts.encoder.can_read(item.row.text):
            continue
        ids = [owners.get(seq) for seq in seqs.tolist()] + [peer.row.id for peer in batch[:index]]
        cosines = np.concatenate([cosines, vectors[:index] @ vectors[index]])
        top, weights = best(
            np.arange(len(ids)), similarity(cosines, store.baseline), len(seqs) + _MOST_SIMILAR
        )
        for place, weight in zip(top.tolist(), weights.tolist(), strict=True):
            has_room = len(item.similar) < _MOST_SIMILAR
            if has_room and (memory_id := ids[place]) and weight >= _LEAST_SIMILARITY:
                item.similar.setdefault(memory_id, weight)


def link(tables: Tables, row: Row, item: Analysed) -> None:
    edges = [
        Edge(row.seq, other.seq, "similar", item.similar[other.id])
        for other in tables.memories.with_ids(item.similar)
        if other.seq != row.seq
    ]
    names = _linking_names(tables, item)
    for name in names:
        earlier = tables.edges.mentioning(name, _TOO_COMMON)
        if 0 < len(earlier) < _TOO_COMMON:
            weight = 0.9 / (1 + 0.25 * math.log(len(earlier)))  # A rare name binds more closely.
            edges += [Edge(row.seq, seq, "entity", weight) for seq in earlier[:_EDGES_PER_ENTITY]]
    if row.turn_number is not None:
        previous = tables.threads.memories_in([row.turn_number - 1])
        edges += [Edge(row.seq, seq, "conversation", _CONVERSATION_WEIGHT) for seq in previous]
    tables.edges.insert(sorted(edges, key=lambda edge: -edge.weight))
    tables.edges.mention(row.seq, names)


def _linking_names(tables: Tables, item: Analysed) -> list[str]:
    """That two turns greet the same speaker does not relate them."""
    names = {digest(fold(name)): name for name in item.reading.names[: 2 * _MOST_ENTITIES]}
    speakers = tables.threads.speakers(names) if names and item.row.is_turn else {}
    return [name for word, name in names.items() if word not in speakers][:_MOST_ENTITIES]
