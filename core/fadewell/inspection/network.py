"""A scope's graph: memories, entities, and the typed edges between them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fadewell.fading.traces import Fading
from fadewell.reading.grammar import Aspect, Statement
from fadewell.records import Link
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.statements import StatementRow
from fadewell.text.folding import fold

if TYPE_CHECKING:
    import networkx as nx

_PAGE = 1_000
_EVERY = 2**62
_MOST_LINKS = 200
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_TELLING_FIRST = ("supersedes", "conversation", "entity", "similar")


class GraphEdge(NamedTuple):
    """Between two memories, by their ids."""

    start: str
    end: str
    type: str
    weight: float | None = None


class Triple(NamedTuple):
    """A statement that joins two entities: its subject and its object."""

    row: Row
    seq: int
    subject: str  # With "I" and "my" spelled out as the speaker.
    statement: Statement
    is_current: bool


class Piece(NamedTuple):
    """Some memories, and all that they bring to the graph."""

    memories: list[Row]
    edges: list[GraphEdge]
    mentions: list[tuple[Row, str]]
    triples: list[Triple]


def links(tables: Tables, fading: Fading, row: Row) -> list[Link]:
    edges = tables.edges.around([row.seq], _MOST_LINKS)
    others = {r.seq: r for r in tables.memories.with_seqs(seq for e in edges for seq in e[:2])}
    found = [
        Link(others[e.target if e.source == row.seq else e.source].to_memory(fading), *e[2:])
        for e in edges
    ]
    versions = tables.memories.succeeded_by([row.id]) + tables.memories.with_ids(
        [row.standing.successor or ""]
    )
    found += [Link(v.to_memory(fading), "supersedes", 1.0) for v in versions if not v.is_copy]
    return sorted(found, key=lambda link: -link.weight)


def one_per_neighbour(found: list[Link]) -> list[Link]:
    """The most telling link to each neighbour. Earlier wordings are history, not neighbours."""
    kept: dict[str, Link] = {}
    for link in sorted(found, key=lambda link: _MOST_TELLING_FIRST.index(link.kind)):
        if link.memory.edited_at is None:
            kept.setdefault(link.memory.id, link)
    return sorted(kept.values(), key=lambda link: -link.weight)


def read_piece(tables: Tables, rows: list[Row], *, arriving: bool = False) -> Piece:
    """With `arriving`, it also has the edges that other memories have stored towards these."""
    by_seq, ids = {row.seq: row for row in rows}, [row.id for row in rows]
    seqs = list(by_seq)
    stored = dict.fromkeys(tables.edges.around(seqs, _EVERY if arriving else 0))
    others = tables.memories.with_seqs({seq for e in stored for seq in e[:2]} - by_seq.keys())
    id_of = {row.seq: row.id for row in rows + others}
    edges = [GraphEdge(id_of[e.source], id_of[e.target], e.kind, e.weight) for e in stored]
    related = (
        tables.memories.succeeded_by(ids) + tables.memories.derived_from(ids) if arriving else []
    )
    for row in {row.seq: row for row in rows + related}.values():
        if row.standing.successor and (row.seq in by_seq or row.standing.successor in ids):
            edges.append(GraphEdge(row.standing.successor, row.id, "supersedes"))
        if row.derived_from and (row.seq in by_seq or row.derived_from in ids):
            edges.append(GraphEdge(row.id, row.derived_from, "derived_from"))
    mentions = [(by_seq[seq], name) for seq, name in tables.edges.mentions(seqs)]
    triples = (_triple(by_seq[each.memory], each) for each in tables.statements.of(seqs))
    return Piece(rows, edges, mentions, [triple for triple in triples if triple])


def whole_graph(tables: Tables, fading: Fading) -> "nx.MultiDiGraph":
    import networkx as nx

    graph = nx.MultiDiGraph()
    edges = []
    for rows in _pages(tables):
        piece = read_piece(tables, rows)
        edges += piece.edges
        for row in rows:
            faded = {"level": fading.level(row.trace).value, "strength": fading.strength(row.trace)}
            graph.add_node(row.id, label="Memory", **_present(memory_attributes(row)), **faded)
        for row, name in piece.mentions:
            graph.add_edge(row.id, _entity(graph, name), type="mentions")
        for triple in piece.triples:
            graph.add_edge(
                _entity(graph, triple.subject),
                _entity(graph, triple.statement.object),
                type=triple.statement.predicate,
                memory=triple.row.id,
                negated=triple.statement.negated,
                current=triple.is_current,
            )
    for start, end, kind, weight in edges:
        if start in graph and end in graph:
            graph.add_edge(start, end, type=kind, **_present({"weight": weight}))
    return graph


def memory_attributes(row: Row) -> dict[str, object]:
    return {
        "text": row.readable(row.text),
        "kind": row.trace.kind,
        "state": row.state,
        "speaker": row.speaker.name,
        "thread": row.thread,
        "at": row.moment.isoformat(),
        "superseded_by": row.standing.successor,
    }


def entity_id(name: str) -> str:
    return "entity:" + NOT_XML.sub("\ufffd", fold(name))


def _pages(tables: Tables) -> Iterator[list[Row]]:
    cursor = 0
    while rows := tables.memories.page(cursor, _PAGE):
        cursor = rows[-1].seq
        yield [row for row in rows if not row.is_copy]


def _present(attributes: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in attributes.items() if value is not None}


def _entity(graph: "nx.MultiDiGraph", name: str) -> str:
    if (node := entity_id(name)) not in graph:
        graph.add_node(node, label="Entity", text=name)
    return node


def _triple(row: Row, stored: StatementRow) -> Triple | None:
    statement = Statement.from_json(stored.body)
    if statement.opaque or not statement.object:
        return None
    speaker = row.speaker.name or "user"
    subject = re.sub(r"^(?:I$|my\b)", lambda m: speaker + "'s" * (m[0] == "my"), statement.subject)
    is_current = row.standing.ended_at(stored.span) is None and statement.aspect is not Aspect.PAST
    return Triple(row, stored.seq, subject or speaker, statement, is_current)
