"""A scope's changes go to Neo4j in pages, as large as it takes them.

Once it refuses a page, every change that waits is first *trimmed*: what the memory has lost is
deleted, and nothing is added. So no forget waits behind what the server has no room for.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from fadewell.inspection.neo4j_elements import elements_of
from fadewell.inspection.network import read_piece
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Ledger, ScopeName
from fadewell.storage.neo4j.copy import GraphCopy, Node, Relationship
from fadewell.storage.neo4j.server import RefusedError

_PAGE = 200
_MOST_MISSES = 3


@dataclass
class _Size:
    most: int = _PAGE

    def shrink(self, refused: int) -> None:
        self.most = max(1, refused // 2)

    def grow(self) -> None:
        self.most = min(_PAGE, self.most + self.most // 8 + 1)


@dataclass
class _Pace:
    """What refusals have taught about one scope."""

    sending: _Size = field(default_factory=_Size)
    trimming: _Size = field(default_factory=_Size)
    is_refused: bool = False
    misses: int = 0  # Pages of one memory that were refused in a row.


class _Page(NamedTuple):
    ledger: Ledger
    name: ScopeName
    scope: int
    changed: dict[int, int]
    nodes: list[Node]
    relationships: list[Relationship]


class PageSender:
    def __init__(self, copy: GraphCopy) -> None:
        self._copy = copy
        self._paces: dict[int, _Pace] = {}

    def send(self, ledger: Ledger, scope: int) -> bool:
        """One page, so that the job's lease is renewed. Says whether there may be more."""
        if (name := ledger.name_of(scope)) is None:
            self._paces.pop(scope, None)
            self._copy.erase(scope)
            return False
        pace = self._paces.setdefault(scope, _Pace())
        with ledger.open(name, Mode.READ) as tables:
            if tables.scope.seq != scope:
                return True  # The user was erased just now.
            changes = tables.graph_changes
            untrimmed = changes.not_put_off(pace.trimming.most) if pace.is_refused else {}
            changed = untrimmed or changes.oldest(pace.sending.most)
            piece = read_piece(tables, tables.memories.with_seqs(changed), arriving=True)
        page = _Page(ledger, name, scope, changed, *elements_of(piece, name))
        if untrimmed:
            self._trim(page, pace)
            return True
        is_last = len(changed) < pace.sending.most
        if changed and not (self._replace(page, pace) and is_last):
            return True
        self._paces.pop(scope, None)
        return False

    def _replace(self, page: _Page, pace: _Pace) -> bool:
        """Says whether the server took it."""
        try:
            self._copy.replace(page.scope, list(page.changed), page.nodes, page.relationships)
        except RefusedError:
            if _gives_up(page, pace):
                raise
            return False
        pace.sending.grow()
        pace.misses = 0
        with page.ledger.open(page.name, Mode.TOUCH) as tables:
            tables.graph_changes.clear(page.changed)
        if tables.scope.store.graph is None:  # It was detached during the send.
            self._copy.erase(page.scope)
        return True

    def _trim(self, page: _Page, pace: _Pace) -> None:
        memories = list(page.changed)
        try:
            self._copy.trim(page.scope, memories, page.nodes, page.relationships)
        except RefusedError:
            pace.trimming.shrink(len(memories))
            if len(memories) > 1:
                return
            self._copy.trim(page.scope, memories, [], [])  # Its old text must not stay.
        pace.trimming.grow()
        alive = {node.memory for node in page.nodes}
        with page.ledger.open(page.name, Mode.TOUCH) as tables:
            tables.graph_changes.clear({m: r for m, r in page.changed.items() if m not in alive})
            tables.graph_changes.put_off(page.changed)


def _gives_up(page: _Page, pace: _Pace) -> bool:
    """Take note of a refusal, and say whether nothing is left to try for now."""
    is_trimmed, pace.is_refused = pace.is_refused, True
    pace.sending.shrink(len(page.changed))
    if len(page.changed) > 1 or not is_trimmed:
        return False
    pace.misses += 1
    with page.ledger.open(page.name, Mode.TOUCH) as tables:
        tables.graph_changes.put_off(page.changed)  # The others get their turn.
        return pace.misses >= _MOST_MISSES and not tables.graph_changes.not_put_off(1)
