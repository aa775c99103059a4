"""The records of an export of version 1 or 2, as version 3 has them.

A memory and its kin may lie far apart in the file. So the records go into a temporary database
that is shaped like a ledger of format 2, and are converted as a ledger's rows are.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, ValidationError

from fadewell.errors import InvalidInputError, StorageError
from fadewell.storage.migrations.format_1.entries import Clause
from fadewell.storage.migrations.format_1.exports import from_version_1
from fadewell.storage.migrations.format_3.converting import UNREAD, converted_pages
from fadewell.storage.migrations.format_3.memories import COLUMNS, Memory, OldStore
from fadewell.storage.migrations.format_3.standing import withheld_spans

Line = tuple[int, Any]  # Its number, and its record.

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_THREAD_STRIDE = 2**32
_TABLES = f"""
    CREATE TABLE lines (number INTEGER PRIMARY KEY, record, memory);
    CREATE INDEX lines_by_memory ON lines (memory);
    CREATE TABLE memories (seq INTEGER PRIMARY KEY, {", ".join(COLUMNS[1:])});
    CREATE INDEX memories_by_id ON memories (scope, id);
    CREATE INDEX memories_by_source ON memories (derived_from);
    CREATE INDEX memories_by_successor ON memories (successor);
    CREATE INDEX memories_by_turn ON memories (turn_number);
    CREATE TABLE statements (seq INTEGER PRIMARY KEY, memory, body, ended_at, ended_by, reason);
    CREATE INDEX statements_by_memory ON statements (memory);
    CREATE TABLE receipts (scope, memory, digest);
    CREATE INDEX receipts_by_memory ON receipts (memory);
    CREATE TABLE turns (scope, memory, number);
    CREATE INDEX turns_by_memory ON turns (scope, memory);
"""

# The fields that the conversion reads. The importer checks the others afterwards.
_Number = Annotated[int, Field(ge=0, lt=2**63)]
_Digest = Annotated[_Number, BeforeValidator(lambda v: int(v, 16) if isinstance(v, str) else v)]
_Moment = Annotated[
    AwareDatetime, BeforeValidator(lambda v: datetime.fromisoformat(v) if isinstance(v, str) else v)
]


class _Statement(BaseModel):
    body: Clause
    stated_at: Any
    ended_at: _Moment | None = None
    ended_by: str | None = None
    reason: str | None = None


class _Memory(BaseModel):
    id: str
    memory_type: str
    text: str
    state: str
    pinned: bool
    fades: bool
    at: _Moment
    valid_from: _Moment
    valid_to: _Moment | None = None
    successor: str | None = None
    reason: str | None = None
    derived_from: str | None = None
    speaker: str | None = None
    role: str | None = None
    speaker_id: _Digest
    reader_version: _Number
    borrowed: list[tuple[_Number, _Number, str]] = []
    metadata: dict[Any, Any]
    statements: list[_Statement]
    links: Any


class _Place(BaseModel):
    memory: str
    digest: _Digest | None = None


class _Places(BaseModel):
    """A stretch of a thread, or receipts."""

    name: _Digest | None = None
    turns: list[_Place] = []
    receipts: list[_Place] = []


def upgraded(lines: Iterable[Line], version: int) -> Iterator[Line]:
    try:
        with closing(sqlite3.connect("")) as raw:  # A private file, which is gone once closed.
            spool = _Spool(raw)
            for number, record in lines:
                spool.add(number, from_version_1(record) if version == 1 else record)
            yield from spool.converted()
    except sqlite3.OperationalError as error:
        raise StorageError(
            f"Cannot upgrade the export: {error}. It needs room in the folder for temporary files."
        ) from error


class _Spool:
    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw
        self._scope = self._turn = 0
        self._thread: int | None = None
        raw.executescript(_TABLES)

    def add(self, number: int, record: Any) -> None:
        seq = None
        try:
            match record:
                case {"type": "user"}:
                    self._scope, self._thread = number, None
                case {"type": "thread" | "receipts"}:
                    self._add_places(number, _Places.model_validate(record))
                case {"type": "memory"}:
                    seq = self._add_memory(_Memory.model_validate(record))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, [record["type"], *first["loc"]]))
            raise InvalidInputError(f"line {number}: {field}: {first['msg']}.") from None
        self._run("INSERT INTO lines VALUES (?, ?, ?)", number, json.dumps(record), seq)

    def converted(self) -> Iterator[Line]:
        self._run(
            "UPDATE memories AS m SET turn_number = "
            "(SELECT number FROM turns WHERE scope = m.scope AND memory = m.id)"
        )
        for page in converted_pages(OldStore(self._run)):
            for memory in page:
                [(old,)] = self._run("SELECT record FROM lines WHERE memory = ?", memory.seq)
                new = json.dumps(_record(json.loads(old), memory))
                self._run("UPDATE lines SET record = ? WHERE memory = ?", new, memory.seq)
        for number, record in self._raw.execute("SELECT number, record FROM lines ORDER BY number"):
            yield number, json.loads(record)

    def _add_places(self, number: int, places: _Places) -> None:
        if places.name != self._thread:
            self._thread, self._turn = places.name, number * _THREAD_STRIDE
        for each in places.turns:
            self._turn += 1
            self._run("INSERT INTO turns VALUES (?, ?, ?)", self._scope, each.memory, self._turn)
        for each in places.receipts:
            self._run(
                "INSERT INTO receipts VALUES (?, ?, ?)", self._scope, each.memory, each.digest
            )

    def _add_memory(self, memory: _Memory) -> int:
        cells = dict(memory) | {"scope": self._scope, "type": memory.memory_type}
        cells |= {"edited": 0, "is_user": 0}
        seq: int = self._run(
            f"INSERT INTO memories VALUES ({', '.join('?' * len(COLUMNS))}) RETURNING seq",
            *map(cells.get, COLUMNS),
        )[0][0]
        for each in memory.statements:
            ending = (each.ended_at, each.ended_by, each.reason)
            sql = "INSERT INTO statements VALUES (NULL, ?, ?, ?, ?, ?)"
            self._run(sql, seq, each.body._asdict(), *ending)
        return seq

    def _run(self, sql: str, *values: Any) -> list[Any]:
        sql = sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")
        return self._raw.execute(sql, list(map(_cell, values))).fetchall()


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.timestamp()
    return json.dumps(value) if isinstance(value, list | dict) else value


def _record(old: dict[str, Any], memory: Memory) -> dict[str, Any]:
    ending = ("valid_to", "successor", "reason", "outdated")
    new = {name: value for name, value in old.items() if name not in ending}
    for name in ("source_span", "edited", "is_user", "pinned", "fades"):
        new[name] = getattr(memory, name)
    if memory.derived_from and memory.edited:
        zone = datetime.fromisoformat(old["at"]).tzinfo
        new["at"] = _moment(memory.at).astimezone(zone).isoformat()
        new["valid_from"] = _moment(memory.valid_from).isoformat()
    new["edges"] = old["links"]
    new["links"] = [link._asdict() | {"at": _moment(link.at).isoformat()} for link in memory.links]
    new["statements"] = [
        {"body": was["body"], "stated_at": was["stated_at"], "start": start, "stop": stop}
        for was, each in zip(old["statements"], memory.statements, strict=True)
        if each.is_kept
        for start, stop in [each.span]
    ]
    return new | UNREAD | {"mentions": []} if withheld_spans(memory) else new


def _moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)
