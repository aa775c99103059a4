"""A piece of a scope's graph, as Neo4j's nodes and relationships."""

from fadewell.inspection.network import Piece, Triple, entity_id, memory_attributes
from fadewell.runtime.clock import from_seconds
from fadewell.storage.ledger import ScopeName
from fadewell.storage.neo4j.copy import ENTITY, MEMORY, STATEMENT, Node, Ref, Relationship
from fadewell.storage.row import Row
from fadewell.text.digest import digest

_INDEXED_CHARS = 1_000


def elements_of(piece: Piece, name: ScopeName) -> tuple[list[Node], list[Relationship]]:
    nodes = [*map(_memory, piece.memories)]
    relationships = [
        Relationship(Ref(MEMORY, start), kind.upper(), Ref(MEMORY, end), weight)
        for start, end, kind, weight in piece.edges
    ]
    for row, entity in piece.mentions:
        nodes.append(mentioned := _entity(entity))
        relationships.append(Relationship(Ref(MEMORY, row.id), "MENTIONS", mentioned.ref))
    for triple in piece.triples:
        said, subject = _statement(triple), _unspelled_entity(triple.subject)
        nodes += [said, subject, value := _unspelled_entity(triple.statement.object)]
        relationships += [
            Relationship(Ref(MEMORY, triple.row.id), "STATES", said.ref),
            Relationship(said.ref, "SUBJECT", subject.ref),
            Relationship(said.ref, "OBJECT", value.ref),
        ]
    owner = {"user": name.user_id, "namespace": name.namespace}
    distinct: dict[Ref, Node] = {}
    for node in nodes:
        distinct.setdefault(node.ref, node._replace(properties=node.properties | owner))
    return list(distinct.values()), relationships


def _memory(row: Row) -> Node:
    """Strength and level are left out, since they change by the hour without any write."""
    properties = memory_attributes(row) | {
        "id": row.id,
        "type": row.type.value,
        "topic": row.findings.topic,
        "role": row.speaker.role,
        "source_id": row.source_id,
        "tags": list(row.tags),
        "pinned": bool(row.trace.pinned),
        "reason": row.standing.reason,
        "outdated": list(row.outdated),
        "at": row.moment,
        "valid_to": None if row.standing.valid_to is None else from_seconds(row.standing.valid_to),
        "expires": None if row.expires_at is None else from_seconds(row.expires_at),
    }
    return Node(Ref(MEMORY, row.id), properties, row.seq)


def _entity(name: str) -> Node:
    """A name can be longer than an index allows, so its key is a digest, and `lowercase` is cut."""
    properties: dict[str, object] = {"text": name, "lowercase": name.lower()[:_INDEXED_CHARS]}
    return Node(Ref(ENTITY, f"{digest(entity_id(name)):x}"), properties)


def _unspelled_entity(name: str) -> Node:
    """A statement has its words in lower case, which must not replace a mention's spelling."""
    spelled = _entity(name)
    return Node(spelled.ref, {}, if_new=spelled.properties)


def _statement(triple: Triple) -> Node:
    properties: dict[str, object] = {
        "text": triple.statement.text,
        "subject": triple.subject,
        "predicate": triple.statement.predicate,
        "object": triple.statement.object,
        "negated": triple.statement.negated,
        "current": triple.is_current,
    }
    return Node(Ref(STATEMENT, str(triple.seq)), properties, triple.row.seq)
