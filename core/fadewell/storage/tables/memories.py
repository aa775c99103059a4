"""Reading and writing the table of memories."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from fadewell.errors import NotFoundError
from fadewell.fading.traces import Trace
from fadewell.records import MemoryType, State
from fadewell.storage.columns import (
    COLUMNS,
    column_of,
    columns_of,
    decode_row,
    encode_cells,
    with_columns,
)
from fadewell.storage.database import Connection
from fadewell.storage.filters import Filter, Sql, condition, labels_of
from fadewell.storage.row import Row, Speaker, View
from fadewell.storage.tables.prompts import wipe_blocks
from fadewell.storage.tables.scopes import Scope, Table
from fadewell.storage.task_names import ANALYSE

_ALL = 2**62
_WHOLE = slice(0, None)
_SCANNED = 1_000
_IN_USE = "state || '' IN ('active', 'dormant')"
_PARTLY_WITHHELD = (  # The links of erased words have that reason.
    "withheld != '[]' AND EXISTS (SELECT 1 FROM links l WHERE l.target = m.seq "
    "AND l.effect = 'withholds' AND l.reason != 'forgotten')"
)
_ON_CURVE = "kind, priority, pinned, fades, stability, reinforced_at"  # An index covers these.
_SHORT_KEY = re.compile(r"m[0-9]{6}(?:[0-9]{3})?")
_ID_CHARS = 13
_NOT_IN_GRAPH = {"stability", "reinforced_at", "recalls", "ghosted_at", "newer"}
_COLUMNS = ", ".join(COLUMNS)
_INSERT = (
    f"INSERT INTO memories (scope, {', '.join(COLUMNS[:-1])}) "
    f"VALUES ({', '.join('?' * len(COLUMNS))})"
)


class Memories(Table):
    """`+scope` in a query checks the scope, but keeps the planner off that column's indexes."""

    def __init__(self, db: Connection, scope: Scope, view: View | None = None) -> None:
        super().__init__(db, scope)
        self._view = view
        self.deleted = 0  # In this transaction.

    def insert(self, row: Row) -> Row:
        cells = encode_cells(columns_of(row))[:-1]
        [(seq,)] = self._db.run(f"{_INSERT} RETURNING seq", self._scope, *cells)
        self.changed.add(seq)
        self._label(row := row._replace(seq=seq))
        return row

    def update(self, row: Row, if_same: Sequence[str] = (), **values: Any) -> Row:
        """With `if_same`, only if those columns still hold what the row has."""
        columns = ", ".join(f"{name} = ?" for name in values)
        where = " AND ".join(f"{name} = ?" for name in ("seq", *if_same))
        cells = [*encode_cells(values), row.seq, *(column_of(row, name) for name in if_same)]
        self._db.run(f"UPDATE memories SET {columns} WHERE {where}", *cells)
        changed = with_columns(row, **values)
        if any(column_of(row, name) != values[name] for name in values.keys() - _NOT_IN_GRAPH):
            self.changed.add(row.seq)
        if "tags" in values or "metadata" in values:
            self._db.run("DELETE FROM labels WHERE memory = ?", row.seq)
            self._label(changed)
        return changed

    def delete(self, seqs: list[int]) -> None:
        self._db.run("DELETE FROM memories WHERE seq IN ? AND +scope = ?", seqs, self._scope)
        self.deleted += len(seqs)
        if seqs:
            wipe_blocks(self._db)
        self.changed.update(seqs)

    def get(self, memory_id: str) -> Row:
        """By its id, or by the start of it, which is the short key of an excerpt."""
        rows = self.with_ids([memory_id])
        if not rows and _SHORT_KEY.fullmatch(memory_id):
            bounds = (memory_id.ljust(_ID_CHARS, digit) for digit in "09")
            rows = self._select("scope = ? AND id BETWEEN ? AND ? LIMIT 5", *bounds)
        if len(rows) > 1:
            ids = " and ".join(row.id for row in rows)
            raise NotFoundError(f"The key {memory_id!r} fits {ids}. Pass one of those.")
        if rows:
            return rows[0]
        raise NotFoundError(
            f"No memory has the id {memory_id!r} for this user and namespace. "
            "Take an id from a search or a listing."
        )

    def with_ids(self, ids: Iterable[str]) -> list[Row]:
        return self._select("scope = ? AND id IN ?", listed) if (listed := list(ids)) else []

    def existing(self, ids: Iterable[str]) -> set[str]:
        sql = "SELECT id FROM memories WHERE scope = ? AND id IN ?"
        return {memory_id for (memory_id,) in self._db.run(sql, self._scope, list(ids))}

    def with_seqs(self, seqs: Iterable[int]) -> list[Row]:
        return self._select("+scope = ? AND seq IN ?", listed) if (listed := list(seqs)) else []

    def queued(self, limit: int) -> list[Row]:
        """The latest of those that wait to be read, and that no search would find yet."""
        waiting = "SELECT subject FROM jobs WHERE scope = ? AND task = ? ORDER BY seq DESC LIMIT ?"
        return self._select(f"scope = ? AND id IN ({waiting})", self._scope, ANALYSE, limit)

    def with_fingerprint(self, fingerprint: int) -> list[Row]:
        rows = self._select("scope = ? AND fingerprint = ? AND " + _IN_USE, fingerprint)
        return sorted(rows, key=lambda row: row.seq)

    def withheld_with_fingerprint(self, fingerprint: int) -> list[Row]:
        """Those of which any words are withheld or erased."""
        return self._select("scope = ? AND fingerprint = ? AND withheld != '[]'", fingerprint)

    def from_files(self) -> list[Row]:
        """The imported notes that follow a file, as long as no person has reworded them."""
        where = "scope = ? AND type = 'fact' AND via = 'import' AND edited = 0"
        return self._select(f"{where} AND source_id IS NOT NULL")

    def in_thread(self, thread: str) -> list[Row]:
        sql, values = condition(Filter(thread=thread), self._scope)
        return self._select(f"+scope = ? AND {sql}", *values)

    def turns_before(self, turn: Row, count: int) -> list[Row]:
        """The turns that lead up to one, oldest first. One with no number comes after all."""
        sql, values = condition(Filter(thread=turn.thread), self._scope)
        where = f"+scope = ? AND {sql} AND turn_number <= ? ORDER BY turn_number DESC LIMIT ?"
        found: list[Row] = []
        for row in self._select(where, *values, turn.follows, count):
            found.insert(0, row)
            if row.skipped:
                return self.turns_before(row, count - len(found)) + found
        return found

    def turns_after(self, numbers: list[int]) -> list[Row]:
        """The turns that follow these, on any branch."""
        next_ones = self._select("+scope = ? AND turn_number IN ?", [n + 1 for n in numbers])
        where = "+scope = ? AND skipped > 0 AND turn_number - 1 - skipped IN ?"
        return [row for row in next_ones if not row.skipped] + self._select(where, numbers)

    def speakers_between(self, first: int, last: int) -> dict[int, Speaker]:
        """Who said each of the turns with these numbers."""
        rows = self._db.run(
            "SELECT turn_number, speaker, role, speaker_id, is_user FROM memories "
            "WHERE turn_number BETWEEN ? AND ?",
            first,
            last,
        )
        return {number: Speaker(*cells) for number, *cells in rows}

    def succeeded_by(self, ids: Iterable[str]) -> list[Row]:
        return (
            self._select("+scope = ? AND successor IN ?", listed) if (listed := list(ids)) else []
        )

    def derived_from(self, ids: Iterable[str]) -> list[Row]:
        where = "+scope = ? AND derived_from IN ?"
        return self._select(where, listed) if (listed := list(ids)) else []

    def passes(self, row: Row, wanted: Filter) -> bool:
        sql, values = condition(wanted, self._scope)
        return bool(
            self._db.run(f"SELECT 1 FROM memories m WHERE seq = ? AND {sql}", row.seq, *values)
        )

    def pinned(self, wanted: Filter, limit: int) -> list[Row]:
        return self._first(wanted, "pinned = 1 AND state = 'active'", "seq DESC", limit)

    def current_facts(self, min_priority: int, limit: int) -> list[Row]:
        """The newest first."""
        facts = f"scope = ? AND type IN ('fact', 'extracted') AND {_IN_USE} AND reason IS NULL"
        where = f"{facts} AND priority >= ? ORDER BY seq DESC LIMIT ?"
        return self._select(where, min_priority, limit)

    def likely_strongest(self, wanted: Filter, limit: int) -> list[Row]:
        """The last used and the longest lasting: the strongest are among these."""
        recent = self._first(wanted, "state = 'active'", "reinforced_at DESC", limit)
        lasts = "state = 'active' AND (fades = 0 OR priority > 5)"
        lasting = self._first(wanted, lasts, "priority DESC, reinforced_at DESC", limit)
        return list({row.seq: row for row in recent + lasting}.values())

    def latest(self, type: MemoryType, wanted: Filter, limit: int) -> list[Row]:
        return self._first(wanted, f"type = '{type}' AND {_IN_USE}", "at DESC, seq DESC", limit)

    def listed(
        self, wanted: Filter, state: str | None, page: slice = _WHOLE, *, newest_first: bool = False
    ) -> list[Row]:
        where, values = self._listing(wanted, state)
        order = f"ORDER BY seq {'DESC' if newest_first else 'ASC'} LIMIT ? OFFSET ?"
        limit = _ALL if page.stop is None else page.stop - page.start
        return self._select(f"{where} {order}", *values, limit, page.start)

    def listed_if(
        self,
        test: Callable[[str], bool],
        wanted: Filter,
        state: str | None,
        page: slice,
        *,
        newest_first: bool,
    ) -> list[Row]:
        """Those whose text passes a test. Withheld words count only in the list of the withheld."""
        if state == State.WITHHELD:
            rows = self.listed(wanted, state, newest_first=newest_first)
            return [row for row in rows if test(row.full_text)][page]
        seqs = (seq for seq, text in self._texts(wanted, state, newest_first) if test(text))
        rows = self.with_seqs(islice(seqs, page.start, page.stop))
        return sorted(rows, key=lambda row: row.seq, reverse=newest_first)

    def with_endings(self) -> list[Row]:
        return self._select("scope = ? AND ended != '[]'")

    def expired(self, now: float) -> list[Row]:
        """Notes and entries that would hold but for their age. A pin keeps one in force."""
        where = f"scope = ? AND expires_at <= ? AND {_IN_USE} AND pinned = 0 AND type != 'turn'"
        return self._select(where, now)

    def page(self, after: int, limit: int) -> list[Row]:
        """Rows of every state and sort, in the order that they were stored."""
        return self._select("scope = ? AND seq > ? ORDER BY seq LIMIT ?", after, limit)

    def older_than(self, moment: float, after: int, limit: int) -> list[Row]:
        """What was worded before a moment, but for pins and what was taken from others."""
        where = "scope = ? AND seq > ? AND (at < ? OR created_at < ?) AND pinned = 0"
        where += " AND (edited = 0 OR valid_from < ?) AND derived_from IS NULL ORDER BY seq LIMIT ?"
        return self._select(where, after, moment, moment, moment, limit)

    def prunable(self, after: int, limit: int, states: list[str]) -> dict[int, Trace]:
        return self._traces(
            "seq > ? AND state || '' IN ? AND fades = 1 ORDER BY seq LIMIT ?", after, states, limit
        )

    def put_to_sleep(self, seqs: list[int]) -> None:
        self._db.run("UPDATE memories SET state = 'dormant' WHERE seq IN ?", seqs)
        self.changed.update(seqs)

    def count(self, state: str) -> int:
        return self._count("memories", "state = ? AND type != 'profile'", state)

    def count_withheld(self) -> int:
        """Wholly or in part."""
        where, values = self._listing(Filter(), State.WITHHELD)
        sql = f"SELECT count(*) FROM memories m WHERE {where}"
        return int(self._db.run(sql, self._scope, *values)[0][0])

    def count_read_before(self, reader_version: int) -> int:
        where = "reader_version BETWEEN 1 AND ? AND state != 'withheld'"  # That is never read.
        return self._count("memories", where, reader_version - 1)

    def traces(self, state: str) -> dict[int, Trace]:
        return self._traces("state = ? AND type != 'profile'", state)

    def _listing(
        self, wanted: Filter, state: str | None, *, with_reworded_entries: bool = False
    ) -> Sql:
        sql, values = condition(wanted, self._scope)
        sql += "" if wanted.types or with_reworded_entries else " AND type != 'profile'"
        states = [state] if state else ["active", "dormant"]
        if wanted.as_of is not None and not state:
            states.append("superseded")
        where = f"scope = ? AND {sql} AND (state || '' IN ?"
        where += f" OR {_PARTLY_WITHHELD})" if state == State.WITHHELD else ")"
        return where, [*values, states]

    def _texts(
        self, wanted: Filter, state: str | None, newest_first: bool
    ) -> Iterator[tuple[int, str]]:
        """A batch at a time, so that a scan can stop early and never holds a whole scope."""
        order = f"ORDER BY seq {'DESC' if newest_first else 'ASC'} LIMIT {_SCANNED}"
        while True:
            where, values = self._listing(wanted, state, with_reworded_entries=True)
            sql = f"SELECT seq, text FROM memories m WHERE {where} {order}"
            if not (batch := self._db.run(sql, self._scope, *values)):
                return
            yield from batch
            wanted = wanted.beyond(batch[-1][0], newest_first=newest_first)

    def _traces(self, where: str, *values: Any) -> dict[int, Trace]:
        sql = f"SELECT seq, {_ON_CURVE} FROM memories WHERE scope = ? AND {where}"
        return {seq: Trace(*cells) for seq, *cells in self._db.run(sql, self._scope, *values)}

    def _first(self, wanted: Filter, where: str, order: str, limit: int) -> list[Row]:
        sql, values = condition(wanted, self._scope)
        where = f"scope = ? AND {where} AND {sql} ORDER BY {order} LIMIT ?"
        return self._select(where, *values, limit)

    def _select(self, where: str, *values: Any) -> list[Row]:
        sql = f"SELECT {_COLUMNS} FROM memories m WHERE {where}"
        return self._decoded(self._db.run(sql, self._scope, *values))

    def _decoded(self, rows: Iterable[Sequence[Any]]) -> list[Row]:
        decoded = map(decode_row, rows)
        return list(map(self._view, decoded) if self._view else decoded)

    def _label(self, row: Row) -> None:
        labels = labels_of(row.tags, row.metadata, self._scope)
        self._db.run_many(
            "INSERT INTO labels VALUES (?, ?, ?, ?)", [(row.seq, *label) for label in labels]
        )
