"""Between the ledger's rows and the export's records."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from fadewell.runtime.clock import from_seconds
from fadewell.storage.columns import COLUMNS, columns_of, row_of, with_columns
from fadewell.storage.row import Row
from fadewell.storage.tables.statements import StatementRow
from fadewell.transfer.archive import Linked, MemoryRecord, Stated

# These mean nothing elsewhere, or travel inside `at`.
_LOCAL = ("seq", "turn_number", "utc_offset")
_TIMES = (
    *("created_at", "valid_from", "valid_to", "reinforced_at", "ghosted_at", "expires_at"),
    *("stated_at", "ended_at"),
)


def to_record(
    row: Row, statements: list[StatementRow], mentions: list[str], links: list[Linked]
) -> MemoryRecord:
    fields = {name: value for name, value in columns_of(row).items() if name not in _LOCAL}
    fields |= {"at": row.moment, "memory_type": fields.pop("type")}
    return MemoryRecord(
        **_with_moments(fields),
        statements=[_to_stated(statement) for statement in statements],
        mentions=mentions,
        links=links,
    )


def to_row(record: MemoryRecord, aliases: Mapping[str, str]) -> Row:
    fields = _with_seconds({name: value for name, value in record if name in COLUMNS})
    return with_columns(
        row_of(fields | {"utc_offset": 0, "turn_number": None, "seq": 0}),
        type=record.memory_type,
        kind=record.kind.value,
        state=record.state.value,
        pinned=int(record.pinned),
        fades=int(record.fades),
        utc_offset=int((record.at.utcoffset() or timedelta()).total_seconds()),
        successor=aliases.get(record.successor or "", record.successor),
    )


def to_statement(stated: Stated, memory: int, aliases: Mapping[str, str]) -> StatementRow:
    return StatementRow(memory, **_with_seconds(dict(stated)))._replace(
        body=json.dumps(stated.body, ensure_ascii=False),
    )


def _to_stated(row: StatementRow) -> Stated:
    fields = {name: getattr(row, name) for name in Stated.model_fields}
    fields["body"] = json.loads(row.body)
    return Stated(**_with_moments(fields))


def _with_moments(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {n: from_seconds(fields[n]) for n in _TIMES if fields.get(n) is not None}


def _with_seconds(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {n: v.timestamp() for n, v in fields.items() if isinstance(v, datetime)}
