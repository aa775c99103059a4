"""One store's nodes in Neo4j.

Every query names one of our labels and a key of this store, so it meets no other node. Only our own
names are written into the Cypher; all else is a parameter. No variable is named as one of Cypher's
keywords (`node`, `row`, `key`), which Neo4j advises against. Each node carries:

- `store`, the store's name, and `scope`, which adds the scope's number to that;
- `key`, which is unique;
- `ledger_row`, which adds to `scope` the number of its memory. An entity has none.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fadewell.storage.neo4j.server import RefusedError, Run, Server

MEMORY, ENTITY, STATEMENT = "FadewellMemory", "FadewellEntity", "FadewellStatement"

_LABELS = (MEMORY, STATEMENT, ENTITY)
_OF_ONE_MEMORY = (MEMORY, STATEMENT)
_INDEXED = {  # What our own queries start from, and then those in the manual.
    MEMORY: ("store", "scope", "ledger_row", "user", "id"),
    STATEMENT: ("store", "scope", "ledger_row", "user"),
    ENTITY: ("store", "scope", "lowercase"),
}
_SCHEMA = [
    *(f"CONSTRAINT {n}_key IF NOT EXISTS FOR (n:{n}) REQUIRE n.key IS UNIQUE" for n in _LABELS),
    *(
        f"INDEX {n}_{name.removeprefix('ledger_')} IF NOT EXISTS FOR (n:{n}) ON (n.{name})"
        for n, names in _INDEXED.items()
        for name in names
    ),
]
_UNUSED = "OPTIONAL MATCH (n)<-[r {fadewell: true}]-() WITH n, count(r) AS uses WHERE uses = 0"
_OURS = "UNWIND $rows AS k MATCH (n:{} {{ledger_row: k}})-[r {{fadewell: true}}]-"
_MERGE = "MERGE (n:{} {{key: item.always.key}}) ON CREATE SET n += item.if_new"
_MATCH = "MATCH (n:{} {{key: item.always.key}})"
_NO_WORD = re.compile(r"\W")
_DELETED_AT_ONCE = 5_000


class Ref(NamedTuple):
    label: str
    id: str  # Unique for its label, within a scope.


class Node(NamedTuple):
    ref: Ref
    properties: dict[str, object]  # None removes one.
    memory: int | None = None  # The `seq` of the memory that it comes and goes with.
    if_new: Mapping[str, object] = {}  # Properties that only a new node gets.


class Relationship(NamedTuple):
    start: Ref
    type: str
    end: Ref
    weight: float | None = None


class GraphCopy:
    def __init__(self, server: Server, store: str) -> None:
        self._server = server
        self._store = store
        self._has_schema = False

    def replace(
        self,
        scope: int,
        memories: Sequence[int],
        nodes: Sequence[Node],
        relationships: Sequence[Relationship],
    ) -> None:
        """Make this all that the graph has of these memories, in one transaction."""
        prefix = self._prefix(scope)
        rows = [f"{prefix}/{memory}" for memory in memories]

        def work(run: Run) -> None:
            self._write_nodes(run, prefix, nodes, _MERGE)
            entities = _detach(run, rows)
            _delete_others(run, rows, [_key(prefix, node.ref) for node in nodes])
            _connect(run, prefix, relationships)
            _delete_unused(run, entities)

        if not self._has_schema:
            self._create_schema()
        self._server.transact(work)

    def trim(
        self,
        scope: int,
        memories: Sequence[int],
        nodes: Sequence[Node],
        relationships: Sequence[Relationship],
    ) -> None:
        """As `replace`, but it only rewrites and deletes, which a full database still allows."""
        prefix = self._prefix(scope)
        rows = [f"{prefix}/{memory}" for memory in memories]
        kept = [
            f"{_key(prefix, each.start)} {_key(prefix, each.end)}"
            for each in relationships
            if each.end.label == ENTITY
        ]

        def work(run: Run) -> None:
            self._write_nodes(run, prefix, nodes, _MATCH)
            entities = _detach_from_entities(run, rows, kept)
            _delete_others(run, rows, [_key(prefix, node.ref) for node in nodes])
            _delete_unused(run, entities)

        self._server.transact(work)

    def erase(self, scope: int) -> None:
        self._delete_where("scope", self._prefix(scope))

    def erase_all(self) -> None:
        self._delete_where("store", self._store)

    def tidy(self) -> None:
        """Mend what was changed by hand: missing indexes, and entities that nothing mentions."""
        self._create_schema()
        self._delete(f"MATCH (n:{ENTITY} {{store: $wanted}}) {_UNUSED}", self._store)

    def scopes(self) -> set[int]:
        cypher = "MATCH (n:{} {{store: $store}}) RETURN DISTINCT n.scope"
        return self._numbers(cypher, store=self._store)

    def memories(self, scope: int) -> set[int]:
        cypher = "MATCH (n:{} {{scope: $scope}}) RETURN DISTINCT n.ledger_row"
        return self._numbers(cypher, scope=self._prefix(scope))

    def _delete_where(self, name: str, value: str) -> None:
        for label in _LABELS:
            self._delete(f"MATCH (n:{label} {{{name}: $wanted}})", value)

    def _delete(self, match: str, wanted: str) -> None:
        """In batches, which shrink if the server refuses one."""
        most = _DELETED_AT_ONCE
        while True:
            cypher = f"{match} WITH n LIMIT {most} DETACH DELETE n RETURN count(*)"
            try:
                if self._run(cypher, wanted=wanted) != [most]:
                    return
            except RefusedError:
                if most == 1:
                    raise
                most = max(1, most // 4)

    def _numbers(self, cypher: str, **values: str) -> set[int]:
        """The numbers at the end of a property, for each label that belongs to a memory."""
        found = [path for n in _OF_ONE_MEMORY for path in self._run(cypher.format(n), **values)]
        return {int(path.rpartition("/")[2]) for path in found if path}

    def _create_schema(self) -> None:
        for definition in _SCHEMA:  # Neo4j allows no other write in their transactions.
            self._run(f"CREATE {definition}")
        self._has_schema = True

    def _write_nodes(self, run: Run, prefix: str, nodes: Sequence[Node], find: str) -> None:
        by_label = defaultdict(list)
        for ref, properties, memory, if_new in nodes:
            place = {"store": self._store, "scope": prefix, "key": _key(prefix, ref)}
            row = {} if memory is None else {"ledger_row": f"{prefix}/{memory}"}
            by_label[ref.label].append({"always": properties | place | row, "if_new": if_new})
        for label, group in by_label.items():
            run(f"UNWIND $nodes AS item {find.format(label)} SET n += item.always", nodes=group)

    def _run(self, cypher: str, **values: str) -> list[Any]:
        return self._server.transact(lambda run: run(cypher, **values))

    def _prefix(self, scope: int) -> str:
        return f"{self._store}/{scope}"


def _key(prefix: str, ref: Ref) -> str:
    return f"{prefix}/{ref.id}"


def _detach(run: Run, rows: list[str]) -> list[str]:
    """Delete our relationships of these memories, and return the entities that they led to."""
    entities = _detach_from_entities(run, rows, kept=[])
    for label in _OF_ONE_MEMORY:
        run(f"{_OURS.format(label)}() WITH DISTINCT r DELETE r", rows=rows)
    return entities


def _detach_from_entities(run: Run, rows: list[str], kept: list[str]) -> list[str]:
    """Returns those that lost a relationship. Each of `kept` has the keys of a pair of ends."""
    entities = set()
    for label in _OF_ONE_MEMORY:
        cypher = (
            f"{_OURS.format(label)}>(e:{ENTITY}) WHERE NOT (n.key + ' ' + e.key) IN $kept "
            "DELETE r RETURN e.key"
        )
        entities |= set(run(cypher, rows=rows, kept=kept))
    return sorted(entities)


def _delete_unused(run: Run, entities: list[str]) -> None:
    run(f"UNWIND $keys AS k MATCH (n:{ENTITY} {{key: k}}) {_UNUSED} DETACH DELETE n", keys=entities)


def _delete_others(run: Run, rows: list[str], kept: list[str]) -> None:
    for label in _OF_ONE_MEMORY:
        run(
            f"UNWIND $rows AS k MATCH (n:{label} {{ledger_row: k}}) "
            "WHERE NOT n.key IN $kept DETACH DELETE n",
            rows=rows,
            kept=kept,
        )


def _connect(run: Run, prefix: str, relationships: Sequence[Relationship]) -> None:
    """One whose other end has yet to arrive is passed over. That end will bring it along."""
    by_shape = defaultdict(list)
    for start, kind, end, weight in relationships:
        by_shape[start.label, _NO_WORD.sub("_", kind), end.label].append(
            {"source": _key(prefix, start), "target": _key(prefix, end), "weight": weight}
        )
    for (source, kind, target), group in by_shape.items():
        run(
            f"UNWIND $edges AS item MATCH (a:{source} {{key: item.source}}) "
            f"MATCH (b:{target} {{key: item.target}}) "
            f"CREATE (a)-[:`{kind}` {{fadewell: true, weight: item.weight}}]->(b)",
            edges=group,
        )
