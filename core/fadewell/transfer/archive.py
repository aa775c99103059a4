"""The export format: one JSON record a line, from a header to an end mark.

A `user` record opens a scope. Its `thread` and `receipts` records follow, and then its memories in
the order that they were stored. What can be worked out again (passages, vectors, keywords, and how
each text stands) is left out.
"""

import json
import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from fadewell.calls import checks
from fadewell.errors import InvalidInputError
from fadewell.reading.authorship import Origin
from fadewell.reading.grammar import Statement
from fadewell.reading.labels import Act, Intent
from fadewell.records import Kind, MemoryType, State
from fadewell.storage.migrations.exports import upgraded
from fadewell.storage.row import Via
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.storage.tables.threads import Unkept
from fadewell.transfer.decoding import Fault, TextFile

VERSION = 3

# Written in hex, since JSON tools would round them.
_DIGESTS = {"name", "source", "content", "speaker_id", "fingerprint", "digest"}
_SIGNATURE = re.compile(r'"type"\s*:\s*"fadewell-export"')


def _from_hex(value: object) -> object:
    return int(value, 16) if isinstance(value, str) else value


def _from_iso(value: object) -> object:
    """Pydantic's own parser refuses an offset with seconds, which old dates have."""
    return datetime.fromisoformat(value) if isinstance(value, str) else value


def _statement(body: dict[str, Any]) -> dict[str, Any]:
    try:
        Statement.from_json(json.dumps(body)).keys  # noqa: B018
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"not a statement ({error})") from error
    return body


def _metadata(value: dict[str, Any]) -> dict[str, Any]:
    checks.metadata(value)
    return value


Count = Annotated[int, Field(ge=0, lt=2**63)]
Digest = Annotated[Count, BeforeValidator(_from_hex)]
Stability = Annotated[float, Field(gt=0)]
Name = Annotated[str, AfterValidator(lambda value: checks.name(value, "It"))]
Key = Annotated[str, AfterValidator(lambda value: checks.name(value, "It", checks.MAX_KEY_CHARS))]
Text = Annotated[str, AfterValidator(checks.text)]
Words = Annotated[str, Field(max_length=checks.MAX_TEXT_CHARS)]
Moment = Annotated[AwareDatetime, BeforeValidator(_from_iso)]


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def to_line(self) -> bytes:
        line = json.dumps(self, ensure_ascii=False, default=_encodable)
        return f"{line}\n".encode(errors="backslashreplace")  # A lone surrogate's JSON escape.


def _encodable(value: date | _Record) -> object:
    if isinstance(value, date):
        return value.isoformat()
    fields = {name: inner for name, inner in value if inner is not None}
    return fields | {n: f"{fields[n]:x}" for n in _DIGESTS if isinstance(fields.get(n), int)}


class Header(_Record):
    type: Literal["fadewell-export"] = "fadewell-export"
    version: int = VERSION


class UserRecord(_Record):
    type: Literal["user"] = "user"
    user_id: Name
    namespace: Name
    active_days: list[date]
    pruned_at: Moment
    llm_calls: Count
    llm_tokens: Count


class Place(_Record):
    """A turn's place in its thread. If no memory has that id, this is a tombstone."""

    memory: Name
    source: Digest | None = None
    content: Digest
    unkept: Unkept | None = None


class ThreadRecord(_Record):
    """A stretch of a thread. A long one takes several records."""

    type: Literal["thread"] = "thread"
    name: Digest
    turns: list[Place]


class Receipt(_Record):
    digest: Digest
    memory: Name


class ReceiptsRecord(_Record):
    """Notes that an import has stored once, and will not store again."""

    type: Literal["receipts"] = "receipts"
    receipts: list[Receipt]


class _OnSpan(_Record):
    """It is about `text[start:stop]` of its memory."""

    start: Count
    stop: Count


class StatementRecord(_OnSpan):
    body: Annotated[dict[str, Any], AfterValidator(_statement)]
    stated_at: Moment


class LinkRecord(_OnSpan):
    """What a later memory, or a person, did to the words. See `LinkRow`."""

    effect: Effect
    made_by: MadeBy
    reason: Words
    at: Moment
    source: Name | None = None
    claim: Name | None = None
    weight: float


class EdgeRecord(_Record):
    to: Name
    kind: Name
    weight: float


class MemoryRecord(_Record):
    """A row of the ledger's `memories`, with what hangs on it."""

    type: Literal["memory"] = "memory"
    id: Name
    memory_type: MemoryType
    text: Text  # With its withheld words, which its links mark.
    kind: Kind
    priority: Annotated[int, Field(ge=0, le=10)]
    pinned: bool
    fades: bool
    state: State
    at: Annotated[Moment, AfterValidator(lambda value: checks.moment(value, "It"))]
    tags: Annotated[list[str], AfterValidator(checks.tags)]
    metadata: Annotated[dict[str, Any], AfterValidator(_metadata)]
    speaker: Name | None = None
    role: Name | None = None
    thread: Name | None = None
    source_id: Key | None = None
    skipped: Count = 0
    derived_from: Name | None = None
    source_span: tuple[Count, Count] | None = None
    edited: bool
    via: Via | None = None
    created_at: Moment
    valid_from: Moment
    stability: Stability
    reinforced_at: Moment
    ghosted_at: Moment | None = None
    recalls: list[tuple[float, Stability]]  # Seconds since 1970, and the stability from then on.
    dates: dict[str, str]
    condenser: Words | None = None
    summary: Words | None = None
    essence: Words | None = None
    expires_at: Moment | None = None
    borrowed: list[tuple[Count, Count, Origin]] = []
    passing: list[tuple[Count, Count, float]] = []
    told: list[tuple[Count, Count, Annotated[float, Field(ge=0, le=1)]]] = []
    question: Words | None = None
    intent: Intent | None = None
    act: Act | None = None
    topic: Name | None = None
    tells_change: Annotated[int, Field(ge=0, le=1)] = 0
    is_serious: Annotated[int, Field(ge=0, le=1)] = 0
    speaker_id: Digest
    is_user: bool
    reader_version: Count
    fingerprint: Digest | None = None
    awaits_extraction: Literal[True] | None = None  # A turn that the LLM has yet to read.
    statements: list[StatementRecord]
    links: list[LinkRecord]
    edges: list[EdgeRecord]
    mentions: list[Words]

    @property
    def is_entry(self) -> bool:
        return self.memory_type is MemoryType.PROFILE

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.memory_type is MemoryType.TURN and None in (self.thread, self.speaker):
            raise ValueError("a turn needs a speaker and a thread")
        if self.memory_type is MemoryType.DOCUMENT and self.source_id is None:
            raise ValueError("a document needs a key")
        if not all(e.start <= e.stop <= len(self.text) for e in (*self.statements, *self.links)):
            raise ValueError("a link or a statement lies outside the text")
        return self


class End(_Record):
    type: Literal["end"] = "end"
    records: int  # How many stand between the header and this one.


Record = UserRecord | ThreadRecord | ReceiptsRecord | MemoryRecord

_ANY_RECORD: TypeAdapter[Record | End] = TypeAdapter(
    Annotated[Record | End, Field(discriminator="type")]
)


def is_export(file: TextFile) -> bool:
    return _SIGNATURE.search(file.head()) is not None


def read_records(file: TextFile) -> Iterator[tuple[int, Record]]:
    """Each record with its line. Only a reader who gets to the end knows that the file is whole."""
    lines: Iterator[tuple[int, Any]] = ((n, _json(n, line)) for n, line in file.lines())
    number, header = next(lines, (1, None))
    if (version := _version(number, header)) < VERSION:
        lines = upgraded(lines, version)
    for count, (number, fields) in enumerate(lines):
        record = _validated(number, fields)
        if not isinstance(record, End):
            yield number, record
        elif record.records != count:
            raise Fault(number, f"the export had {record.records} records, and has {count} now.")
        elif extra := next(lines, None):
            raise Fault(extra[0], "this follows the export's end. Import one export at a time.")
        else:
            return
    raise Fault(number, "the export stops here, before its end mark. Copy or export it again.")


def _version(number: int, header: Any) -> int:
    if not isinstance(header, dict) or header.get("type") != Header().type:
        raise Fault(number, "this is not the header of a Fadewell export.")
    if (version := str(header.get("version"))) not in map(str, range(1, VERSION + 1)):
        raise InvalidInputError(
            f"this export has format version {version}, and this Fadewell reads up to version "
            f"{VERSION}. Upgrade Fadewell."
        )
    return int(version)


def _json(number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise Fault(
            number, "the export is cut short or damaged. Copy or export it again."
        ) from None


def _validated(number: int, fields: Any) -> Record | End:
    try:
        return _ANY_RECORD.validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "record"
        raise Fault(number, f"{field}: {first['msg'].rstrip('.')}.") from None
