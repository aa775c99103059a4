"""Arguments are checked here, before any work is done."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from enum import StrEnum
from itertools import islice
from typing import Any, TypedDict, TypeVar

from fadewell.errors import InvalidInputError
from fadewell.records import Kind, MemoryType, State, Turn
from fadewell.runtime.clock import aware
from fadewell.runtime.zones import Calendar
from fadewell.storage.filters import Filter

MAX_TEXT_CHARS = 2_000_000
MAX_RECENT_TURNS = 8
MAX_QUERY_CHARS = 20_000
MAX_NAME_CHARS = 256
MAX_KEY_CHARS = 4_096
MAX_TAGS = 100
MAX_METADATA_CHARS = 4_000_000
MAX_METADATA_DEPTH = 16
MAX_METADATA_VALUES = 100_000
MAX_FILTER_VALUES = 10_000

T = TypeVar("T")

_SURROGATE = re.compile("[\ud800-\udfff]")
_YEARS = range(2, 9_999)


class Filters(TypedDict, total=False):
    """The keyword arguments that narrow `search`, `context` and `memories`."""

    kind: str | Iterable[str] | None
    type: str | Iterable[str] | None
    role: str | None
    speaker: str | None
    topic: str | None
    pinned: bool | None
    tags: Iterable[str] | None
    thread: str | None
    since: datetime | date | None
    until: datetime | date | None
    as_of: datetime | date | None
    metadata: Mapping[str, Any] | None


def text(value: object, what: str = "The text", limit: int = MAX_TEXT_CHARS) -> str:
    """A string with something in it. A lone surrogate has no encoding, and becomes U+FFFD."""
    if not isinstance(value, str):
        raise InvalidInputError(f"{what} must be a string, not {type(value).__name__}.")
    if len(value) > limit:
        raise InvalidInputError(
            f"{what} has {len(value):,} characters; the limit is {limit:,}. Split or shorten it."
        )
    if not value.strip():
        raise InvalidInputError(f"{what} is empty. Pass a string with something in it.")
    return _SURROGATE.sub("\ufffd", value)


def query(value: object) -> str:
    return text(value, "The query", MAX_QUERY_CHARS)


def recent(values: object) -> list[Turn]:
    """The turns before a query. A bare string is the user's, and a blank turn is passed over."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InvalidInputError("recent must be a list of strings or Turn objects, oldest first.")
    turns = [Turn("user", value) if isinstance(value, str) else value for value in values]
    for turn in turns:
        if not (isinstance(turn, Turn) and isinstance(turn.text, str)):
            raise InvalidInputError("Each entry of recent must be a string, or a Turn with text.")
    return [
        replace(turn, speaker=name(turn.speaker, "speaker"), text=query(said))
        for turn in turns[-MAX_RECENT_TURNS:]
        if (said := turn.text.strip()[:MAX_QUERY_CHARS])
    ]


def known(values: object) -> Mapping[str, str]:
    if values is None:
        return {}
    if not isinstance(values, Mapping) or not all(isinstance(v, str) for v in values.values()):
        raise InvalidInputError(
            "known must be a dict from a memory's id to the text that is shown."
        )
    return values


def batch(values: Iterable[T], item: type[T]) -> list[T]:
    listed = list(values) if isinstance(values, Iterable) else None
    if listed is None or not all(isinstance(value, item) for value in listed):
        raise InvalidInputError(f"Pass a list of {item.__name__} objects.")
    return listed


def name(value: object, what: str, limit: int = MAX_NAME_CHARS) -> str:
    """An identifier. It is never mended, since two different ones must not become one."""
    if (checked := text(value, what, limit)) != value:
        raise InvalidInputError(f"{what} holds a lone surrogate. Pass valid Unicode.")
    return checked


def revision(value: object) -> str | None:
    return _optional_name(value, "if_revision")


def revisions(value: object) -> list[str | None]:
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return list(map(revision, listed))


def page(limit: object, offset: object) -> slice:
    start = whole(offset, "offset")
    return slice(start, None if limit is None else start + whole(limit, "limit"))


def names(values: object, what: str, most: int | None = None) -> list[str]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InvalidInputError(f"{what} must be a list of strings, not {type(values).__name__}.")
    listed = list(islice(values, None if most is None else most + 1))
    if most is not None and len(listed) > most:
        raise InvalidInputError(f"Too many {what}: the limit is {most}. Pass fewer.")
    for value in listed:  # A long thread excludes thousands of ids, so plain ones pass at once.
        if not (type(value) is str and value.isalnum() and len(value) <= MAX_NAME_CHARS):
            name(value, f"An entry of {what}")
    return list(dict.fromkeys(listed))


def tags(values: object) -> list[str]:
    return names(() if values is None else values, "tags", MAX_TAGS)


def choice(value: object, options: type[StrEnum], what: str) -> str:
    if value not in list(options):
        raise InvalidInputError(f"Unknown {what} {value!r}. Use one of: {', '.join(options)}.")
    return str(value)


def whole(value: object, what: str, least: int = 0, most: int = 2**53) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        bounds = f"of {least} or more" if most == 2**53 else f"from {least} to {most}"
        raise InvalidInputError(f"{what} must be a whole number {bounds}, not {value!r}.")
    return value


def number(value: object, what: str, most: float = 1) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= most:
        raise InvalidInputError(f"{what} must be a number from 0 to {most}, not {value!r}.")
    return float(value)


def days(value: object) -> float:
    return number(value, "days", 36_500)


def flag(value: object, what: str) -> int:
    """1 or 0. A string is refused, since "no" would count as true."""
    if value not in (True, False):
        raise InvalidInputError(f"{what} must be True or False, not {value!r}.")
    return int(bool(value))


def priority(value: object) -> int:
    return whole(value, "priority", 0, 10)


def moment(value: object, what: str) -> datetime:
    if (checked := aware(value, what)).year not in _YEARS:
        raise InvalidInputError(f"{what} must lie between the years 2 and 9998.")
    return checked


def metadata(value: object, most_values: int = MAX_METADATA_VALUES) -> dict[str, Any]:
    """A copy in JSON's own types. Whatever would not come back as it went in is refused."""
    if value is not None and not isinstance(value, Mapping):
        raise InvalidInputError(f"metadata must be a dict, not {type(value).__name__}.")
    chars = 0
    for count, each in enumerate(_values_in(value or {}, depth=0), start=1):
        chars += _own_chars(each)
        if count > most_values:
            raise InvalidInputError(f"metadata holds over {most_values:,} values. Make it smaller.")
        if chars > MAX_METADATA_CHARS:
            raise InvalidInputError(
                f"metadata holds over {MAX_METADATA_CHARS:,} characters. Make it smaller."
            )
    return dict(json.loads(json.dumps(value or {}, default=dict)))


def _values_in(value: object, depth: int) -> Iterator[object]:
    """A value and all within it, one at a time, so that a huge one is refused early."""
    if depth > MAX_METADATA_DEPTH:
        raise InvalidInputError(
            f"metadata is nested deeper than {MAX_METADATA_DEPTH} levels. Make it smaller."
        )
    yield value
    if isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _values_in(inner, depth + 1)


def _own_chars(value: object) -> int:
    """The length of a string, or of a dict's keys. What JSON cannot hold is refused."""
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        if any(len(key) > MAX_KEY_CHARS for key in value):
            raise InvalidInputError(f"A metadata key is over {MAX_KEY_CHARS:,} characters.")
        return sum(map(len, value))
    if isinstance(value, str | list | tuple | None) or _is_finite(value):
        return len(value) if isinstance(value, str) else 0
    raise InvalidInputError(
        "metadata takes strings, finite numbers, booleans, None, lists and dicts with string "
        f"keys. Convert this {type(value).__name__} first."
    )


def _is_finite(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= sys.float_info.max


def filters(
    given: Filters, calendar: Calendar, exclude: object = (), state: object = None
) -> Filter:
    if unknown := sorted(given.keys() - Filters.__annotations__.keys()):
        known = ", ".join(Filters.__annotations__)
        raise InvalidInputError(f"Unknown argument {unknown[0]!r}. The filters are: {known}.")
    role = _optional_name(given.get("role"), "role")
    return Filter(
        kinds=_choices(given.get("kind"), Kind, "kind"),
        types=_choices(given.get("type"), MemoryType, "type"),
        role=role and role.lower(),
        speaker=_optional_name(given.get("speaker"), "speaker"),
        topic=_optional_name(given.get("topic"), "topic"),
        pinned=None if given.get("pinned") is None else flag(given["pinned"], "pinned"),
        tags=tuple(tags(given.get("tags"))),
        thread=_optional_name(given.get("thread"), "thread"),
        since=_seconds(given.get("since"), "since", time.min, calendar),
        until=_seconds(given.get("until"), "until", time.max, calendar),
        since_day=_day(given.get("since"), time.min, calendar),
        until_day=_day(given.get("until"), time.max, calendar),
        as_of=_seconds(given.get("as_of"), "as_of", time.max, calendar),
        metadata=metadata(given.get("metadata"), MAX_FILTER_VALUES),
        exclude=tuple(names(exclude, "exclude")),
        state=None if state is None else choice(state, State, "state"),
    )


def _optional_name(value: object, what: str) -> str | None:
    return None if value is None else name(value, what)


def _choices(given: object, options: type[StrEnum], what: str) -> tuple[str, ...]:
    """One of the options, or a list of them."""
    listed = [given] if given and isinstance(given, str) else names(given or (), what)
    return tuple(choice(each, options, what) for each in listed)


def _seconds(value: object, what: str, time_of_day: time, calendar: Calendar) -> float | None:
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time_of_day, calendar.zone)
    return None if value is None else aware(value, what).timestamp()


def _day(value: object, time_of_day: time, calendar: Calendar) -> float | None:
    if calendar.is_chosen or isinstance(value, datetime) or not isinstance(value, date):
        return None
    return datetime.combine(value, time_of_day, UTC).timestamp()
