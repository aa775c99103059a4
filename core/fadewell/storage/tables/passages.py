"""Passages: what search runs on, with their keywords and vectors."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fadewell.models.embedding.base import Vectors
from fadewell.storage.database import Connection, Seqs
from fadewell.storage.filters import Filter, condition
from fadewell.storage.row import Row
from fadewell.storage.tables.scopes import Counters, Scope, Table
from fadewell.text.speakers import ASSISTANT

_OPENING_CHARS = 1_500  # How much of a long memory is read when it comes up only as a neighbour.
_IS_IDLE = "coalesce(m.intent IN ('chat', 'go_on', 'knowledge'), FALSE)"
_USERS_TURN = "(m.is_user = 1 AND m.turn_number IS NOT NULL)"


class Passage(NamedTuple):
    """A searchable piece of a memory: `text[start:stop]`. A memory's chunks cover all its text."""

    start: int
    stop: int
    is_sentence: int  # One sentence of a chunk, and not a chunk.
    is_personal: int  # The speaker's own words, in the first person.
    tells: float  # The chance that it holds a claim.
    asks: float  # The share of it that is questions.
    tells_time: int
    has_names: int
    has_number: int
    new_terms: int  # How many of its terms the thread had not lately used.
    about_from: float | None  # The period that it mentions.
    about_to: float | None
    terms: Sequence[int]
    vector: Vectors


class Owned(NamedTuple):
    """A passage's place, and a little of the memory that it belongs to."""

    id: str
    type: str
    is_user: int
    at: float
    start: int
    stop: int


_INSERT = (
    f"INSERT INTO passages (scope, memory, {', '.join(Passage._fields)}) "
    f"VALUES (?, ?, {', '.join('?' * len(Passage._fields))}) RETURNING seq"
)
_FEATURES = np.dtype(
    [
        ("seq", "i8"),
        ("memory", "i8"),
        ("turn_number", "i8"),  # -1 for a note.
        ("speaker_id", "i8"),
        ("at", "f8"),
        ("asks", "f8"),
        ("tells_time", "f8"),
        ("has_names", "f8"),
        ("new_terms", "f8"),
        ("about_from", "f8"),
        ("about_to", "f8"),
        ("is_sentence", "i8"),
        ("is_personal", "i8"),
        ("tells", "f8"),
        ("has_number", "f8"),
        ("is_idle", "?"),  # Its turn is small talk, or asks what anyone might.
        ("is_user", "?"),
        ("start", "i8"),
        ("stop", "i8"),
        ("wording", "i8"),  # Equal where one speaker uses the same words, of the same time.
    ]
)
_COLUMNS = (_FEATURES.names or ())[:-1]  # Those that a query gives.


class PassageBatch(NamedTuple):
    """Passages as arrays. `terms` is all their terms end to end, and `lengths` splits it."""

    features: NDArray[Any]
    vectors: Vectors
    terms: Seqs
    lengths: Seqs

    def joined(self, other: "PassageBatch") -> "PassageBatch":
        """Features are joined as bytes, since numpy would copy them field by field."""
        features = np.concatenate([self.features.view(np.uint8), other.features.view(np.uint8)])
        pairs: Iterator[Any] = zip(self[1:], other[1:], strict=True)
        return PassageBatch(features.view(_FEATURES), *map(np.concatenate, pairs))

    def taken(self, rows: NDArray[np.intp]) -> "PassageBatch":
        lengths = self.lengths[rows]
        shifts = self.lengths.cumsum()[rows] - lengths.cumsum()
        terms = self.terms[np.arange(lengths.sum()) + np.repeat(shifts, lengths)]
        return PassageBatch(self.features.take(rows), self.vectors[rows], terms, lengths)

    def by_memory(self) -> "PassageBatch":
        return self.taken(np.lexsort((self.features["start"], self.features["memory"])))


class Passages(Table):
    def __init__(self, db: Connection, scope: Scope) -> None:
        super().__init__(db, scope)
        self._counters = Counters(db, scope)
        self._width = scope.store.width
        self.added = self.removed = 0  # In this transaction.

    def insert(self, memory: int, passages: Sequence[Passage]) -> None:
        for passage in passages:
            packed = np.array(passage.terms, "<i8").tobytes()
            cells = (self._scope, memory, *passage[:-2], packed, passage.vector)
            [(seq,)] = self._db.run(_INSERT, *cells)
            self._db.add_keywords(seq, self._tokens(passage.terms))
        terms = sum(len(passage.terms) for passage in passages)
        self._counters.add_passages(len(passages), terms, head=seq)
        self.added += len(passages)

    def delete(self, memories: list[int]) -> None:
        rows = self._db.run("DELETE FROM passages WHERE memory IN ? RETURNING seq, terms", memories)
        if not rows:
            return
        self.removed += len(rows)
        for seq, terms in rows:
            self._db.remove_keywords(seq, self._tokens(_unpack(terms).tolist()))
        self._db.run_many("INSERT INTO removals VALUES (?, ?)", [(self._scope, r[0]) for r in rows])
        count, terms = len(rows), sum(len(_unpack(terms)) for _, terms in rows)
        self._counters.add(passages=-count, terms=-terms, removals=count, backlog=count)

    def postings(self, terms: list[int], limit: int) -> list[Seqs]:
        """For each term, the newest passages that hold it."""
        tokens = [token for term in terms for token in self._tokens([term])]
        return self._db.postings(tokens, limit) if tokens else []

    def with_seqs(self, seqs: list[int], wanted: Filter) -> PassageBatch:
        return self._batch("passages p CROSS JOIN memories m", "p.seq IN ?", [seqs], wanted)

    def of_user(self, seqs: list[int], wanted: Filter) -> PassageBatch:
        """Those of these passages that are sentences, or from the user's turns."""
        where = f"p.seq IN ? AND (p.is_sentence = 1 OR {_USERS_TURN})"
        return self._batch("passages p CROSS JOIN memories m", where, [seqs], wanted)

    def around(
        self,
        memories: list[int],
        turn_numbers: list[int],
        users_turns: list[int],
        known: list[int],
        wanted: Filter,
    ) -> PassageBatch:
        """The opening chunks and the sentences of these memories and turns, less the `known`.

        Of the numbers in `users_turns`, only the user's count.
        """
        return self._batch(
            "memories m CROSS JOIN passages p",
            "m.seq IN (SELECT seq FROM memories WHERE seq IN ? "
            "UNION SELECT seq FROM memories WHERE turn_number IN ? "
            "UNION SELECT seq FROM memories WHERE turn_number IN ? AND is_user = 1) "
            "AND NOT p.seq IN ? AND (p.start = 0 OR p.is_sentence = 1 "
            f"OR (p.start < {_OPENING_CHARS} AND m.speaker_id != {ASSISTANT}))",
            [memories, turn_numbers, users_turns, known],
            wanted,
        )

    def of_turns(self, turn_numbers: list[int], among: Sequence[str]) -> PassageBatch:
        """The passages of those of these turns whose id is listed."""
        where = "m.turn_number IN ? AND m.id || '' IN ?"
        return self._batch(
            "memories m CROSS JOIN passages p", where, [turn_numbers, [*among]], Filter()
        )

    def said_between(self, start: float, end: float, limit: int) -> tuple[Seqs, Vectors]:
        """The vectors of the first chunks that people said or noted in a period."""
        sql = (
            "SELECT p.seq, p.vector FROM memories m CROSS JOIN passages p WHERE p.memory = m.seq "
            f"AND m.scope = ? AND m.at >= ? AND m.at <= ? AND m.speaker_id != {ASSISTANT} "
            "AND p.is_sentence = 0 ORDER BY m.at LIMIT ?"
        )
        return self._vectors(sql, self._scope, start, end, limit)

    def matching(self, wanted: Filter, limit: int) -> list[int]:
        sql, values = condition(wanted, self._scope)
        led_by_filter = wanted.thread is not None or wanted.tags or wanted.metadata
        sql = (
            "SELECT p.seq FROM memories m CROSS JOIN passages p WHERE p.memory = m.seq "
            f"AND {'+' if led_by_filter else ''}m.scope = ? AND {sql} LIMIT ?"
        )
        return [seq for (seq,) in self._db.run(sql, self._scope, *values, limit)]

    def terms_between(self, first_number: int, last_number: int) -> set[int]:
        sql = (
            "SELECT p.terms FROM memories m CROSS JOIN passages p WHERE p.memory = m.seq "
            f"AND p.start < {_OPENING_CHARS} AND m.turn_number BETWEEN ? AND ?"
        )
        rows = self._db.run(sql, first_number, last_number)
        return set(_unpack(b"".join(terms for (terms,) in rows)).tolist())

    def vectors(self, seqs: list[int]) -> tuple[Seqs, Vectors]:
        return self._vectors("SELECT seq, vector FROM passages WHERE seq IN ?", seqs)

    def first_vectors(self, memories: list[int]) -> tuple[Seqs, Vectors]:
        """One vector for each memory, under the memory's `seq`."""
        return self._vectors(
            "SELECT memory, vector FROM passages "
            "WHERE memory IN ? AND start = 0 AND is_sentence = 0",
            memories,
        )

    def vectors_by_text(self, rows: Sequence[Row]) -> dict[str, Vectors]:
        """The stored vector of each passage of these memories, under the passage's text."""
        texts = {row.seq: row.text for row in rows if not (row.is_entry and row.findings.question)}
        found = self._db.run(
            "SELECT memory, start, stop, vector FROM passages WHERE memory IN ?", list(texts)
        )
        passages = [texts[memory][start:stop] for memory, start, stop, _ in found]
        return dict(zip(passages, self._matrix([row[-1] for row in found]), strict=True))

    def are_stored(self, memory: int, passages: Sequence[Passage]) -> bool:
        """Whether a memory has just these passages, read the same way."""
        stored = self._db.run(
            "SELECT start, stop, is_personal, tells, has_number, about_from, about_to, terms "
            "FROM passages WHERE memory = ?",
            memory,
        )
        return {(*row[:-1], *_unpack(row[-1]).tolist()) for row in stored} == {
            (
                p.start,
                p.stop,
                p.is_personal,
                p.tells,
                p.has_number,
                p.about_from,
                p.about_to,
                *p.terms,
            )
            for p in passages
        }

    def vectors_after(self, seq: int, limit: int) -> tuple[Seqs, Vectors]:
        sql = "SELECT seq, vector FROM passages WHERE scope = ? AND seq > ? ORDER BY seq LIMIT ?"
        return self._vectors(sql, self._scope, seq, limit)

    def nearest(self, vector: Vectors, count: int) -> tuple[Seqs, Vectors]:
        """pgvector's exact search, within the scope. Only PostgreSQL understands it."""
        sql = "SELECT seq, vector <#> ? AS distance FROM passages WHERE scope = ?"
        rows = self._db.run(f"{sql} ORDER BY distance LIMIT ?", vector, self._scope, count)
        return np.array([r[0] for r in rows], np.int64), np.array([-r[1] for r in rows], np.float32)

    def owners(self, seqs: list[int]) -> dict[int, Owned]:
        rows = self._db.run(
            "SELECT p.seq, m.id, m.type, m.is_user, m.at, p.start, p.stop "
            "FROM passages p CROSS JOIN memories m "
            "WHERE p.memory = m.seq AND p.seq IN ? AND +m.scope = ?",
            seqs,
            self._scope,
        )
        return {seq: Owned(*cells) for seq, *cells in rows}

    def count(self, after: int, through: int) -> int:
        return self._count("passages", "seq > ? AND seq <= ?", after, through)

    def removals(self, limit: int) -> list[int]:
        sql = "SELECT passage FROM removals WHERE scope = ? LIMIT ?"
        return [seq for (seq,) in self._db.run(sql, self._scope, limit)]

    def clear_removals(self, seqs: list[int]) -> None:
        self._db.run("DELETE FROM removals WHERE scope = ? AND passage IN ?", self._scope, seqs)

    def _tokens(self, terms: Sequence[int]) -> list[str]:
        """They carry their scope, so that one user's words never weigh on another's search."""
        return [f"{self._scope}x{term:x}" for term in dict.fromkeys(terms)]

    def _vectors(self, sql: str, *values: Any) -> tuple[Seqs, Vectors]:
        rows = self._db.run(sql, *values)
        return np.array([row[0] for row in rows], np.int64), self._matrix([r[1] for r in rows])

    def _matrix(self, cells: Sequence[bytes]) -> Vectors:
        return self._db.vectors(cells) if cells else np.empty((0, self._width), np.float32)

    def _batch(
        self, tables: str, where: str, lists: list[list[Any]], wanted: Filter
    ) -> PassageBatch:
        """A fact that a change outdated comes along, since it leads to its successor."""
        sql, values = condition(wanted, self._scope)
        if wanted.as_of is None and wanted.state is None:
            sql += " AND (m.state != 'superseded' OR m.reason != 'edited')"
        sql = (
            "SELECT p.seq, m.seq, coalesce(m.turn_number, -1), m.speaker_id, m.at, p.asks, "
            "p.tells_time, p.has_names, p.new_terms, p.about_from, p.about_to, p.is_sentence, "
            f"p.is_personal, p.tells, p.has_number, {_IS_IDLE}, m.is_user, p.start, p.stop, "
            f"p.terms, p.vector FROM {tables} "
            f"WHERE p.memory = m.seq AND {where} AND +m.scope = ? AND {sql}"
        )
        rows = self._db.run(sql, *lists, self._scope, *values)
        *columns, terms, vectors = zip(*rows, strict=True) if rows else [()] * (len(_COLUMNS) + 2)
        lengths = np.fromiter(map(len, terms), np.int64) // 8
        return PassageBatch(
            _features(columns, terms), self._matrix(vectors), _unpack(b"".join(terms)), lengths
        )


def _features(columns: Sequence[Sequence[Any]], terms: Sequence[bytes]) -> NDArray[Any]:
    named = dict(zip(_COLUMNS, columns, strict=True))
    features = np.empty(len(terms), _FEATURES)
    for name, column in named.items():
        features[name] = column
    sizes = (features["stop"] - features["start"]).tolist()
    wordings = zip(named["speaker_id"], named["about_from"], sizes, terms, strict=True)
    features["wording"] = list(map(hash, wordings))
    return features


def _unpack(terms: bytes) -> Seqs:
    return np.frombuffer(terms, "<i8")
