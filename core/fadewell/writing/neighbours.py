"""What lies near a new text, and the graph's edges from it to earlier ones."""

import math
from collections.abc import Sequence

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.history.numbers import Neighbour, numbered
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.records import MemoryType
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.edges import Edge
from fadewell.storage.tables.passages import Owned, Passage
from fadewell.storage.vectors.exact import best
from fadewell.text.digest import digest
from fadewell.text.folding import fold

_NEAR = 12  # Passages. A memory's sentences and entries lie as near as it does.
_NEAR_NEWS = 100  # What news changes may be far behind the assistant's words on its topic.
_NUMBERED_SENTENCES = 3
_MOST_SIMILAR = 3
_LEAST_SIMILARITY = 0.35
_MOST_ENTITIES = 8
_EDGES_PER_ENTITY = 4
_TOO_COMMON = 50
_CONVERSATION_WEIGHT = 0.5

Text = tuple[Row, Sequence[Passage]]


def find_neighbours(op: Operation, texts: Sequence[Text]) -> dict[str, list[Neighbour]]:
    """By id, each text's nearest passages, stored or earlier in the batch. The nearest lead."""
    peers = [
        Owned(row.id, row.type, row.speaker.is_user, row.at, passage.start, passage.stop)
        for row, passages in texts
        for passage in passages
    ]
    vectors = np.array([passage.vector for _, passages in texts for passage in passages])
    firsts = {peer.id: place for place, peer in reversed(list(enumerate(peers)))}
    probes = [
        (row, v)
        for row, own in texts
        if (row.findings.tells_change or not row.is_entry) and op.parts.encoder.can_read(row.text)
        for v in _probes(row, own)
    ]
    found: dict[str, list[Neighbour]] = {row.id: [] for row, _ in texts}
    with op.read() as tables:
        op.parts.embedder.check(store := tables.scope.store, vectors)
        for of_entries, count in ((False, _NEAR), (True, _NEAR_NEWS)):
            group = [(row, vector) for row, vector in probes if row.is_entry == of_entries]
            stored = _stored_near(op, tables, [vector for _, vector in group], count)
            for (row, vector), (owners, cosines) in zip(group, stored, strict=True):
                earlier = firsts[row.id]
                owners, cosines = (
                    owners + peers[:earlier],
                    np.append(cosines, vectors[:earlier] @ vector),
                )
                top, alike = best(
                    np.arange(len(owners)), similarity(cosines, store.baseline), count
                )
                found[row.id] += map(Neighbour, (owners[i] for i in top.tolist()), alike.tolist())
    return {
        id: sorted((n for n in near if n.passage.id != id), key=lambda n: -n.similarity)
        for id, near in found.items()
    }


def add_edges(tables: Tables, row: Row, near: Sequence[Neighbour], names: Sequence[str]) -> None:
    similar: dict[str, float] = {}
    for passage, weight in near:
        is_close = weight >= _LEAST_SIMILARITY and passage.type != MemoryType.PROFILE
        if is_close and len(similar) < _MOST_SIMILAR:
            similar.setdefault(passage.id, weight)
    edges = [
        Edge(row.seq, e.seq, "similar", similar[e.id]) for e in tables.memories.with_ids(similar)
    ]
    names = _linking_names(tables, row, names)
    for name in names:
        earlier = tables.edges.mentioning(name, _TOO_COMMON)
        if 0 < len(earlier) < _TOO_COMMON:
            weight = 0.9 / (1 + 0.25 * math.log(len(earlier)))  # A rare name binds more closely.
            edges += [Edge(row.seq, seq, "entity", weight) for seq in earlier[:_EDGES_PER_ENTITY]]
    if row.turn_number is not None:
        previous = tables.threads.memories_in([row.turn_number - 1])
        edges += [Edge(row.seq, seq, "conversation", _CONVERSATION_WEIGHT) for seq in previous]
    tables.edges.insert(sorted((e for e in edges if e.target != row.seq), key=lambda e: -e.weight))
    tables.edges.mention(row.seq, names)


def _probes(row: Row, passages: Sequence[Passage]) -> list[Vectors]:
    """A text is compared by its opening, and by a few sentences that give something a number."""
    sentences = (p for p in passages if p.is_sentence and numbered(row.text[p.start : p.stop]))
    return [each.vector for each in [passages[0], *sentences][: 1 + _NUMBERED_SENTENCES]]


def _stored_near(
    op: Operation, tables: Tables, vectors: list[Vectors], count: int
) -> list[tuple[list[Owned], Vectors]]:
    nearest = op.parts.index.nearest(tables, np.array(vectors), count) if vectors else []
    seqs = {seq for found, _ in nearest for seq in found.tolist()}
    owners = tables.passages.owners(list(seqs)) if seqs else {}
    return [
        (
            [owners[seq] for seq in found.tolist() if seq in owners],
            cosines[[seq in owners for seq in found.tolist()]],
        )
        for found, cosines in nearest
    ]


def _linking_names(tables: Tables, row: Row, names: Sequence[str]) -> list[str]:
    """That two turns greet the same speaker does not relate them."""
    by_word = {digest(fold(name)): name for name in names[: 2 * _MOST_ENTITIES]}
    speakers = tables.threads.speakers(by_word) if by_word and row.is_turn else {}
    return [name for word, name in by_word.items() if word not in speakers][:_MOST_ENTITIES]
