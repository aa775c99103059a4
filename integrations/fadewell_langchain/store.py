"""LangGraph's key-value store, kept in a memory bank."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    validate_op_namespace,
)
from langgraph.store.memory import InMemoryStore

from fadewell import (
    ConflictError,
    InvalidInputError,
    Memory,
    MemoryBank,
    Note,
    NotFoundError,
    UserMemory,
)
from fadewell_langchain.store_entries import (
    WHOLE_VALUE,
    Entry,
    checked_minutes,
    checked_paths,
    is_item,
    lookup,
    note_key,
    to_note,
)
from fadewell_langchain.store_filters import value_test

_SHARED_USER = "langgraph.shared"
_FIRST_HITS = 64


class FadewellStore(BaseStore):
    """A LangGraph store with ranked search. Items are kept as given, and never fade.

    The namespace label at position `user_label` is the id of the user who owns the item, so
    `bank.user(label).erase()` removes it. `fields` are the paths that search reads by default.
    """

    supports_ttl = True

    def __init__(
        self,
        bank: MemoryBank,
        *,
        user_label: int = 0,
        fields: Sequence[str] = (WHOLE_VALUE,),
        ttl: TTLConfig | None = None,
    ) -> None:
        if not isinstance(bank, MemoryBank):
            raise InvalidInputError(f"Pass a MemoryBank, not {type(bank).__name__}.")
        self.ttl_config = ttl
        self._bank = bank
        self._user_label = _count(user_label, "user_label")
        # Each position files items under other users, so each gets a namespace of its own.
        self._scope = f"langgraph-{user_label}" if user_label else "langgraph"
        self._fields = checked_paths(fields)
        interval = (ttl or {}).get("sweep_interval_minutes")
        self._sweep_interval = checked_minutes(interval, "sweep_interval_minutes")
        self._swept_at: datetime | None = None

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come first, and the last put to a key wins."""
        ops, now = list(ops), self._bank.now().astimezone(UTC)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op, now) for op in ops]
        if puts := {(tuple(op.namespace), op.key): op for op in ops if isinstance(op, PutOp)}:
            self._write(list(puts.values()), now)
            self._sweep_if_due(now)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def sweep_ttl(self) -> int:
        """Delete the expired items, which reads already pass over, and count them."""
        now, swept = self._bank.now(), 0
        for owner in self._owners({}):
            with_ttl = _oldest_first([owner], {"ttl": {"$gte": 0}})
            expired = [entry.memory for entry in with_ttl if entry.is_expired(now)]
            swept += _forget(owner, expired, if_unchanged=True)
        return swept

    def _read(self, op: Op, now: datetime) -> Result:
        match op:
            case GetOp():
                return self._get(op, now)
            case SearchOp():
                return self._search(op, now)
            case ListNamespacesOp():
                return self._list_namespaces(op, now)
            case PutOp():
                return None
        raise InvalidInputError(f"A batch takes LangGraph's operations, not {type(op).__name__}.")

    def _get(self, op: GetOp, now: datetime) -> Item | None:
        entry = self._find(op.namespace, op.key)
        if entry is None or entry.is_expired(now):
            return None
        if op.refresh_ttl:
            entry.refresh(now)
        return Item(**entry.item_fields())

    def _search(self, op: SearchOp, now: datetime) -> list[SearchItem]:
        passes, labels = value_test(op.filter), dict(enumerate(op.namespace_prefix))
        owners, where = self._owners(labels), lookup(labels, op.filter or {})
        if op.query and op.query.strip():
            entries = _best_first(owners, where, op.query)
        else:
            entries = _oldest_first(owners, where)
        live = (e for e in entries if not e.is_expired(now) and passes(e.value))
        page = sorted(islice(live, *_bounds(op)), key=_rank)
        if op.refresh_ttl:
            for entry in page:
                entry.refresh(now)
        return [SearchItem(**entry.item_fields(), score=entry.score) for entry in page]

    def _list_namespaces(self, op: ListNamespacesOp, now: datetime) -> Result:
        """LangGraph's own store is given the live namespaces, and applies the conditions."""
        _bounds(op)  # Refuses a negative limit or offset.
        prefixes = (each.path for each in op.match_conditions or () if each.match_type == "prefix")
        labels = {at: label for at, label in enumerate(next(prefixes, ())) if label != "*"}
        live = InMemoryStore()
        for owner in self._owners(labels):
            entries = _oldest_first([owner], lookup(labels, {}))
            live.batch([PutOp(e.namespace, "", {}) for e in entries if not e.is_expired(now)])
        return live.batch([op])[0]

    def _write(self, puts: list[PutOp], now: datetime) -> None:
        """Every value is encoded before any is stored, so a refused one changes nothing."""
        notes: defaultdict[str, list[Note]] = defaultdict(list)
        deleted: defaultdict[str, list[Memory]] = defaultdict(list)
        for op in puts:
            user_id, old = self._owner(op.namespace).user_id, self._find(op.namespace, op.key)
            if op.value is not None:
                live = old if old and not old.is_expired(now) else None
                notes[user_id].append(to_note(op, self._fields, live, now))
            elif old:
                deleted[user_id].append(old.memory)
        for user_id, added in notes.items():
            self._bank.user(user_id, self._scope).add_notes(added)
        for user_id, memories in deleted.items():
            _forget(self._bank.user(user_id, self._scope), memories)

    def _sweep_if_due(self, now: datetime) -> None:
        if self._sweep_interval is None:
            return
        last = self._swept_at
        if last is None or (now - last).total_seconds() >= self._sweep_interval * 60:
            self._swept_at = now
            self.sweep_ttl()

    def _find(self, namespace: Sequence[str], key: str) -> Entry | None:
        owner = self._owner(namespace)
        memory = owner.find(note_key(namespace, key))
        return Entry(owner, memory) if memory and is_item(memory) else None

    def _owner(self, namespace: Sequence[str]) -> UserMemory:
        """Labels cannot hold a full stop, though e-mail addresses do, so %2E stands for one."""
        with suppress(IndexError, InvalidInputError):  # No such label, or it can be nobody's id.
            return self._bank.user(namespace[self._user_label].replace("%2E", "."), self._scope)
        return self._bank.user(_SHARED_USER, self._scope)

    def _owners(self, labels: Mapping[int, str]) -> list[UserMemory]:
        """Who may own a namespace of which these labels are known."""
        if self._user_label in labels:
            return [self._owner([labels.get(at, "") for at in range(self._user_label + 1)])]
        return [user for user in self._bank.users() if user.namespace == self._scope]


def _oldest_first(owners: list[UserMemory], where: dict[str, Any]) -> Iterator[Entry]:
    found = [Entry(o, m) for o in owners for m in o.memories(metadata=where) if is_item(m)]
    yield from sorted(found, key=lambda entry: entry.first_put)


def _best_first(owners: list[UserMemory], where: dict[str, Any], query: str) -> Iterator[Entry]:
    """The hits, and after them, with no score, the items that search does not read."""
    hits = (_hits(owner, where | {"indexed": True}, query) for owner in owners)
    yield from heapq.merge(*hits, key=_rank)
    yield from _oldest_first(owners, where | {"indexed": False})


def _hits(owner: UserMemory, where: dict[str, Any], query: str) -> Iterator[Entry]:
    """Search ever wider, in the same steps for every page, so that pages never overlap."""
    seen: set[str] = set()
    k, is_last = _FIRST_HITS, False
    while not is_last:
        hits = owner.search(query, k, reinforce=False, metadata=where)
        is_last = len(hits) < k
        for hit in hits:
            if hit.memory.id not in seen and is_item(hit.memory):
                seen.add(hit.memory.id)
                yield Entry(owner, hit.memory, hit.score)
        k *= 4


def _rank(entry: Entry) -> float:
    return 1 if entry.score is None else -entry.score


def _forget(owner: UserMemory, memories: list[Memory], *, if_unchanged: bool = False) -> int:
    """All in one step, unless someone else has just deleted or changed one of them."""
    ids, revisions = [each.id for each in memories], [e.revision for e in memories if if_unchanged]
    try:
        return owner.forget(*ids, wait=False, if_revision=revisions) if ids else 0
    except (ConflictError, NotFoundError):
        halves = [memories[::2], memories[1::2]] if len(memories) > 1 else []
        return sum(_forget(owner, half, if_unchanged=if_unchanged) for half in halves)


def _bounds(op: SearchOp | ListNamespacesOp) -> tuple[int, int]:
    return _count(op.offset, "offset"), op.offset + _count(op.limit, "limit")


def _count(value: object, what: str) -> int:
    if not isinstance(value, int) or value < 0:
        raise InvalidInputError(f"{what} must be a whole number of 0 or more, not {value!r}.")
    return value
