"""Between the ledger's rows and the export's records."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from fadewell.history.standing import with_links
from fadewell.records import State
from fadewell.runtime.clock import from_seconds
from fadewell.storage.columns import columns_of, row_of
from fadewell.storage.row import Row, Standing
from fadewell.storage.tables.links import LinkRow
from fadewell.storage.tables.statements import StatementRow
from fadewell.transfer.archive import EdgeRecord, LinkRecord, MemoryRecord, StatementRecord

_TIMES = ("created_at", "valid_from", "reinforced_at", "ghosted_at", "expires_at")
_FLAGS = ("pinned", "fades", "edited", "is_user")


def to_record(
    row: Row,
    statements: list[StatementRow],
    links: list[LinkRow],
    edges: list[EdgeRecord],
    mentions: list[str],
) -> MemoryRecord:
    fields = {n: value for n, value in columns_of(row).items() if n in MemoryRecord.model_fields}
    fields |= {name: from_seconds(fields[name]) for name in _TIMES if fields[name] is not None}
    fields |= {"type": "memory", "memory_type": row.type, "text": row.full_text, "at": row.moment}
    return MemoryRecord(
        **fields,
        statements=list(map(_statement_record, statements)),
        links=list(map(_link_record, links)),
        edges=edges,
        mentions=mentions,
    )


def to_row(record: MemoryRecord, aliases: Mapping[str, str], turn_number: int | None) -> Row:
    """The row as its own links leave it, so that its withheld words are blank from the start."""
    fields = _with_seconds(record) | Standing()._asdict()
    fields |= {name: int(fields[name]) for name in _FLAGS}
    fields |= {
        "type": record.memory_type,
        "kind": record.kind.value,
        "intent": record.intent and record.intent.value,
        "via": record.via and record.via.value,
        "act": record.act and record.act.value,
        "state": (State.DORMANT if record.state is State.DORMANT else State.ACTIVE).value,
        "utc_offset": int((record.at.utcoffset() or timedelta()).total_seconds()),
        "turn_number": turn_number,
        "seq": 0,
    }
    return with_links(row_of(fields), to_links(record, 0, aliases))


def to_links(record: MemoryRecord, target: int, aliases: Mapping[str, str]) -> list[LinkRow]:
    """`aliases` has the store's own id for each memory that it knows under another."""
    links = (LinkRow(**_with_seconds(each), target=target) for each in record.links)
    return [
        link._replace(
            source=aliases.get(link.source or "", link.source),
            claim=aliases.get(link.claim or "", link.claim),
        )
        for link in links
    ]


def to_statement(record: StatementRecord, memory: int) -> StatementRow:
    body = json.dumps(record.body, ensure_ascii=False)
    return StatementRow(memory, body, record.stated_at.timestamp(), record.start, record.stop)


def _statement_record(row: StatementRow) -> StatementRecord:
    return StatementRecord(
        body=json.loads(row.body),
        stated_at=from_seconds(row.stated_at),
        start=row.start,
        stop=row.stop,
    )


def _link_record(link: LinkRow) -> LinkRecord:
    fields = {name: getattr(link, name) for name in LinkRecord.model_fields}
    return LinkRecord.model_validate(fields | {"at": from_seconds(link.at)})


def _with_seconds(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {n: value.timestamp() if isinstance(value, datetime) else value for n, value in fields}
