"""Records as pandas DataFrames."""

from collections.abc import Iterable
from dataclasses import fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from fadewell.errors import InvalidInputError, require
from fadewell.records import Context, ContextItem, Hit, HitList, Memory, Stats, Tabular

if TYPE_CHECKING:
    import pandas as pd

_MEMORY_COLUMNS = [field.name for field in fields(Memory)]
_EXTRA_COLUMNS: dict[type, list[str]] = {
    HitList: ["score", "why"],
    Context: ["shown_level", "shown_text"],
}
_TIME_COLUMNS = ("at", "created_at", "valid_to", "edited_at", "expires")


def to_dataframe(records: Tabular | Iterable[Memory | Hit | ContextItem]) -> "pd.DataFrame":
    """One row for each memory, hit or item of a context, with times in UTC. Stats are one row."""
    pandas = require("pandas", "notebook")
    if isinstance(records, Stats):
        return pandas.json_normalize(vars(records))
    rows = [_row(record) for record in _members(records)]
    columns = [*_MEMORY_COLUMNS, *_EXTRA_COLUMNS.get(type(records), [])]
    frame = pandas.DataFrame(rows, columns=None if rows else columns)
    return frame.assign(**{c: pandas.to_datetime(frame[c], utc=True) for c in _TIME_COLUMNS})


def _members(records: object) -> Iterable[object]:
    if isinstance(records, Context):
        return records.items
    return records if isinstance(records, Iterable) else [records]


def _row(record: object) -> dict[str, Any]:
    match record:
        case Memory():
            return {k: str(v) if isinstance(v, StrEnum) else v for k, v in vars(record).items()}
        case Hit(memory, score, why):
            return _row(memory) | {"score": score, "why": why}
        case ContextItem(memory, level, text):
            return _row(memory) | {"shown_level": str(level), "shown_text": text}
    raise InvalidInputError(
        f"Cannot make a row of a {type(record).__name__}. Pass memories, hits, a context or stats."
    )
