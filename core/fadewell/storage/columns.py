"""A `Row` and its parts, laid out as the flat columns of `memories`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from fadewell.fading.traces import Trace
from fadewell.records import MemoryType
from fadewell.storage.row import Ended, Findings, Followed, Gist, Row, Speaker, Standing, Withheld

_PARTS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "trace": (Trace, Trace._fields),
    "speaker": (Speaker, ("speaker", "role", "speaker_id", "is_user")),
    "standing": (Standing, Standing._fields),
    "findings": (Findings, Findings._fields),
    "gist": (Gist, Gist._fields),
}
_PLAIN = [name for name in Row._fields if name not in (*_PARTS, "shared_from")]
_JSON = frozenset(
    {"tags", "recalls", "ended", "newer", "withheld", "borrowed", "passing", "metadata", "dates"}
    | {"told"}
)
_SPANS: dict[str, Any] = {"ended": Ended, "newer": Followed, "withheld": Withheld}

COLUMNS = (*(name for _, names in _PARTS.values() for name in names), *_PLAIN)  # `seq` is last.


def columns_of(row: Row) -> dict[str, Any]:
    cells = [cell for part in _PARTS for cell in getattr(row, part)]
    return dict(zip(COLUMNS, cells + [getattr(row, name) for name in _PLAIN], strict=True))


def row_of(columns: Mapping[str, Any]) -> Row:
    parts = {
        part: kind._make(map(columns.__getitem__, names)) for part, (kind, names) in _PARTS.items()
    }
    return Row(**parts, **{name: columns[name] for name in _PLAIN})


def with_columns(row: Row, **values: Any) -> Row:
    """The row with other values in some columns, whichever parts they belong to."""
    return row_of(columns_of(row) | values)._replace(shared_from=row.shared_from)


def decode_row(cells: Sequence[Any]) -> Row:
    """Most JSON cells are empty, and those skip the parser."""
    columns = dict(zip(COLUMNS, cells, strict=True))
    columns["type"] = MemoryType(columns["type"])
    for name in _JSON:
        cell = columns[name]
        columns[name] = () if cell == "[]" else {} if cell == "{}" else _decoded(cell)
    for name, kind in _SPANS.items():
        columns[name] = tuple(map(kind._make, columns[name]))
    if columns["source_span"] is not None:
        columns["source_span"] = _decoded(columns["source_span"])
    return row_of(columns)


def _decoded(cell: str) -> Any:
    """A list comes back as tuples, which compare equal to those that were stored."""
    value = json.loads(cell)
    if isinstance(value, list):
        return tuple(tuple(each) if isinstance(each, list) else each for each in value)
    return value


def encode_cells(values: Mapping[str, Any]) -> list[Any]:
    return [_encoded(name, value) for name, value in values.items()]


def _encoded(name: str, value: Any) -> Any:
    if name in _JSON or isinstance(value, tuple):
        return json.dumps(value)
    return str(value) if name == "type" else value
