"""A scope's graph: memories, entities, and the typed edges between them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fadewell.forgetting.fading import Fading
from fadewell.records import Link
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.memories import Row
from fadewell.text.statements import Aspect, Statement
from fadewell.text.terms import fold

if TYPE_CHECKING:
    import networkx as nx

_PAGE = 1_000
_MOST_LINKS = 200
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_TELLING_FIRST = ("supersedes", "conversation", "entity", "similar")


def links(tables: Tables, fading: Fading, row: Row) -> list[Link]:
    edges = tables.edges.around([row.seq], _MOST_LINKS)
    others = {r.seq: r for r in tables.memories.with_seqs(seq for e in edges for seq in e[:2])}
    found = [
        Link(others[e.target if e.source == row.seq else e.source].to_memory(fading), *e[2:])
        for e in edges
    ]
    versions = tables.memories.succeeded_by([row.id]) + tables.memories.with_ids(
        [row.successor or ""]
    )
    found += [Link(v.to_memory(fading), "supersedes", 1.0) for v in versions if not v.is_entry]
    return sorted(found, key=lambda link: -link.weight)


def one_per_neighbour(found: list[Link]) -> list[Link]:
    """The most telling link to each neighbour. Earlier wordings are history, not neighbours."""
    kept: dict[str, Link] = {}
    for link in sorted(found, key=lambda link: _MOST_TELLING_FIRST.index(link.kind)):
        if link.memory.edited_at is None:
            kept.setdefault(link.memory.id, link)
    return sorted(kept.values(), key=lambda link: -link.weight)


def whole_graph(tables: Tables, fading: Fading) -> "nx.MultiDiGraph":
    import networkx as nx

    graph = nx.MultiDiGraph()
    ids: dict[int, str] = {}
    for rows in _pages(tables):
        by_seq = {row.seq: row for row in rows}
        ids |= {row.seq: row.id for row in rows}
        for row in rows:
            graph.add_node(row.id, **_memory_attributes(row, fading))
        for edge in tables.edges.around(list(by_seq), 0):
            if edge.target in ids:
                graph.add_edge(
                    ids[edge.source], ids[edge.target], type=edge.kind, weight=edge.weight
                )
        for seq, name in tables.edges.mentions(list(by_seq)):
            graph.add_edge(ids[seq], _entity(graph, name), type="mentions")
        for stored in tables.statements.of(list(by_seq)):
            _add_statement(graph, by_seq[stored.memory], stored.body, stored.ended_at is None)
    for memory, successor in list(graph.nodes(data="superseded_by")):
        if successor in graph:
            graph.add_edge(successor, memory, type="supersedes")
    return graph


def _pages(tables: Tables) -> Iterator[list[Row]]:
    cursor = 0
    while rows := tables.memories.page(cursor, _PAGE):
        cursor = rows[-1].seq
        yield [row for row in rows if not row.is_entry]


def _memory_attributes(row: Row, fading: Fading) -> dict[str, object]:
    attributes = {
        "label": "Memory",
        "text": row.text,
        "kind": row.kind,
        "state": row.state,
        "level": fading.level(row).value,
        "strength": fading.strength(row),
        "speaker": row.speaker,
        "thread": row.thread,
        "at": row.moment.isoformat(),
        "superseded_by": row.successor,
    }
    return {name: value for name, value in attributes.items() if value is not None}


def _entity(graph: "nx.MultiDiGraph", name: str) -> str:
    node = "entity:" + NOT_XML.sub("\ufffd", fold(name))
    if node not in graph:
        graph.add_node(node, label="Entity", text=name)
    return node


def _add_statement(graph: "nx.MultiDiGraph", row: Row, body: str, is_open: bool) -> None:
    statement = Statement.from_json(body)
    if statement.opaque or not statement.object:
        return
    speaker = row.speaker or "user"
    subject = re.sub(r"^(?:I$|my\b)", lambda m: speaker + "'s" * (m[0] == "my"), statement.subject)
    graph.add_edge(
        _entity(graph, subject or speaker),
        _entity(graph, statement.object),
        type=statement.predicate,
        memory=row.id,
        negated=statement.negated,
        current=is_open and statement.aspect is not Aspect.PAST,
    )
