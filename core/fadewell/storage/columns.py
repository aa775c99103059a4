"""A `Row` and its parts, laid out as the flat columns of `memories`."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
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
    | {"told", "source_span"}
)
_SPANS: dict[str, Any] = {"ended": Ended, "newer": Followed, "withheld": Withheld}

COLUMNS = (*(name for _, names in _PARTS.values() for name in names), *_PLAIN)  # `seq` is last.

_PART_AND_FIELD = {
    name: (part, field)
    for part, (kind, names) in _PARTS.items()
    for name, field in zip(names, kind._fields, strict=True)
}
_TYPE_CELL = COLUMNS.index("type")
_JSON_CELLS = [(COLUMNS.index(name), _SPANS.get(name)) for name in _JSON]
_PART_CELLS = [(kind, itemgetter(*map(COLUMNS.index, names))) for kind, names in _PARTS.values()]
_FIELD_CELLS = itemgetter(*map([*_PARTS, *_PLAIN].index, Row._fields[:-1]))
_parse_json = json.JSONDecoder().raw_decode


def columns_of(row: Row) -> dict[str, Any]:
    cells = [cell for part in _PARTS for cell in getattr(row, part)]
    return dict(zip(COLUMNS, cells + [getattr(row, name) for name in _PLAIN], strict=True))


def column_of(row: Row, name: str) -> Any:
    if name not in _PART_AND_FIELD:
        return getattr(row, name)
    part, field = _PART_AND_FIELD[name]
    return getattr(getattr(row, part), field)


def row_of(columns: Mapping[str, Any]) -> Row:
    return _assembled([columns[name] for name in COLUMNS])


def with_columns(row: Row, **values: Any) -> Row:
    """The row with other values in some columns, whichever parts they belong to."""
    of_parts: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name in values.keys() & _PART_AND_FIELD.keys():
        part, field = _PART_AND_FIELD[name]
        of_parts[part][field] = values.pop(name)
    parts = {part: getattr(row, part)._replace(**fields) for part, fields in of_parts.items()}
    return row._replace(**values, **parts)


def decode_row(stored: Sequence[Any]) -> Row:
    """Most JSON cells are empty, and those skip the parser."""
    cells = list(stored)
    cells[_TYPE_CELL] = MemoryType(cells[_TYPE_CELL])
    for place, kind in _JSON_CELLS:
        if (cell := cells[place]) is not None:
            cells[place] = () if cell == "[]" else {} if cell == "{}" else _decoded(cell, kind)
    return _assembled(cells)


def encode_cells(values: Mapping[str, Any]) -> list[Any]:
    return [_encoded(name, value) for name, value in values.items()]


def _assembled(cells: list[Any]) -> Row:
    parts = [kind._make(own(cells)) for kind, own in _PART_CELLS]
    return Row(*_FIELD_CELLS(parts + cells[-len(_PLAIN) :]))


def _decoded(cell: str, kind: Any) -> Any:
    """A list comes back as tuples, which compare equal to those that were stored."""
    value, _ = _parse_json(cell)
    if not isinstance(value, list):
        return value
    is_nested = value and isinstance(value[0], list)
    return tuple(map(kind._make if kind else tuple, value) if is_nested else value)


def _encoded(name: str, value: Any) -> Any:
    if name in _JSON and value is not None:
        return "[]" if value == () else json.dumps(value)
    return str(value) if name == "type" else value
