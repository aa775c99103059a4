"""Python values as JSON text that reads back exactly, and builds only the types listed here.

A JSON object is a dict with string keys. A JSON array opens with the name of its type.
"""

import json
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from fadewell import InvalidInputError

MAX_DEPTH = 100

_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON would join two of them into one character.
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


def _split_moment(moment: datetime | time) -> list[Any]:
    zone = moment.tzinfo.key if isinstance(moment.tzinfo, ZoneInfo) else None
    return [moment.isoformat(), zone, moment.fold]


def _join_moment(kind: type[datetime | time]) -> Callable[..., Any]:
    def join(text: str, zone: str | None, fold: int) -> datetime | time:
        moment = kind.fromisoformat(text)
        return moment.replace(tzinfo=ZoneInfo(zone) if zone else moment.tzinfo, fold=fold)

    return join


# How to take each type apart, and how to put it together again.
_ATOMS: dict[type, tuple[Callable[[Any], list[Any]], Callable[..., Any]]] = {
    int: (lambda number: [hex(number)], lambda text: int(text, 16)),
    str: (
        lambda text: [text.encode(errors="surrogatepass").hex()],
        lambda text: bytes.fromhex(text).decode(errors="surrogatepass"),
    ),
    bytes: (lambda data: [data.hex()], bytes.fromhex),
    datetime: (_split_moment, _join_moment(datetime)),
    time: (_split_moment, _join_moment(time)),
    date: (lambda day: [day.isoformat()], date.fromisoformat),
    timedelta: (lambda span: [span.days, span.seconds, span.microseconds], timedelta),
    Decimal: (lambda number: [str(number)], Decimal),
    UUID: (lambda uuid: [str(uuid)], UUID),
}
_BUILDERS = {kind.__name__: build for kind, (_, build) in _ATOMS.items()}


def dumps(value: object) -> str:
    return json.dumps(_pack(value, 0), ensure_ascii=False, separators=(",", ":"))


def loads(text: str) -> Any:
    return _unpack(json.loads(text))


def _is_native(value: Any) -> bool:
    """Types are compared exactly, since a subclass would come back as its base."""
    if type(value) is str:
        return not _SURROGATE.search(value)
    if type(value) is int:
        return value.bit_length() <= 64
    return value is None or type(value) in (bool, float)


def _pack(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise InvalidInputError(
            f"The value contains itself, or is nested deeper than {MAX_DEPTH} levels. Flatten it."
        )
    kind = type(value)
    if _is_native(value):
        return value
    if kind in _ATOMS:
        return [kind.__name__, *_ATOMS[kind][0](value)]
    if kind in _COLLECTIONS.values():
        return [kind.__name__, *(_pack(member, depth + 1) for member in value)]
    if kind is dict and all(isinstance(key, str) and _is_native(key) for key in value):
        return {key: _pack(member, depth + 1) for key, member in value.items()}
    if kind is dict:
        return ["dict", *(_pack(part, depth + 1) for pair in value.items() for part in pair)]
    raise InvalidInputError(
        f"A {kind.__name__} would not come back from the store as it went in. Convert it to one "
        f"of: None, bool, float, dict, {', '.join([*_COLLECTIONS, *_BUILDERS])}."
    )


def _unpack(packed: Any) -> Any:
    if isinstance(packed, dict):
        return {key: _unpack(member) for key, member in packed.items()}
    if not isinstance(packed, list):
        return packed
    name, *parts = packed
    if name in _BUILDERS:
        return _BUILDERS[name](*parts)
    members = [_unpack(part) for part in parts]
    if name == "dict":
        return dict(zip(members[::2], members[1::2], strict=True))
    return _COLLECTIONS[name](members)
