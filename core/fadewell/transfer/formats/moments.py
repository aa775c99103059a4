"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import StrEnum

from fadewell.errors import InvalidInputError
from fadewell.runtime.clock import from_seconds
from fadewell.transfer.decoding import Fault, FilePlace


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"\d{4}([./-])\d\d?\1\d\d?(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_BRACKETED_ZONE = re.compile(r" ?(?:\([A-Za-z ]+\)|\[[\w/+-]+\])$")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
_SPREADSHEET_DAYS = (10_000, 80_000)  # 1927 to 2119
_AMBIGUOUS_ZONE = re.compile(r"\b(?:AST|BST|CST|GST|IST)\b")  # Each names several zones.
_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "ja", "zh", "ko"]
_WHOLE_DATES = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}


def settle_order(values: Iterable[tuple[FilePlace, object]], stated: str | None) -> str:
    """The order of day and month, as stated or as the file's own dates prove it."""
    if stated:
        return stated
    found = [(place, m) for place, value in values if (m := _NUMERIC.search(str(value)))]
    orders = list(DateOrder)
    for place, match in found:
        fitting = [o for o in DateOrder if _is_usual(match, o) and numeric_date(match[0], o)]
        if not fitting:
            raise Fault(place, f"{match[0]!r} is not a date.")
        if not (orders := [order for order in orders if order in fitting]):
            raise Fault(
                place,
                f"{match[0]!r} has its day and month in another order than the dates before it. "
                "Write them all alike, best as 2024-02-01.",
            )
    if DateOrder.DMY in orders and all(match[2] == "." for _, match in found):
        return DateOrder.DMY  # Where dates are written with full stops, the day comes first.
    for place, match in found:
        if len(days := {numeric_date(match[0], order) for order in orders}) > 1:
            raise Fault(
                place,
                f"{match[0]!r} could be {' or '.join(sorted(map(str, days)))}. "
                f"Set the date order to {' or '.join(orders)}.",
            )
    return orders[0]


def to_moment(value: object, order: str, zone: tzinfo | None = UTC) -> datetime:
    """A time that names no zone is given `zone`. None leaves that to the importer."""
    text = " ".join(str(value).split()).lstrip("'")
    try:
        moment = _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text, order)
    except (ValueError, OverflowError):
        raise InvalidInputError(
            f"{text[:60]!r} is not a whole date that can be read. "
            "Write it like 2024-02-01 or 2024-02-01T14:30:00+01:00."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def lone_moment(value: object, stated: str | None, zone: tzinfo | None = None) -> datetime | None:
    """A date that has no others beside it to show the order of day and month."""
    if value is None or value == "":
        return None
    try:
        order = settle_order([(1, value)], stated)
    except Fault as fault:
        raise InvalidInputError(fault.cause) from None
    return to_moment(value, order, zone)


def _is_usual(match: re.Match[str], order: str) -> bool:
    """Hardly anyone writes 24/02/01 with the year first, but 24-02-01 is seen."""
    return order != DateOrder.YMD or match[2] == "-"


def numeric_date(written: str, order: str) -> date | None:
    """Three numbers, such as 13.02.24, as a date. Four digits at the start are always the year."""
    numbers = re.findall(r"\d+", written)
    parts = dict(zip("ymd" if len(numbers[0]) == 4 else order, map(int, numbers), strict=True))
    century = 0 if parts["y"] > 99 else 1900 if parts["y"] > 68 else 2000
    try:
        return date(century + parts["y"], parts["m"], parts["d"])
    except ValueError:
        return None


def _from_number(text: str) -> datetime:
    """20240201, a spreadsheet's count of days, or seconds since 1970 and their fractions."""
    if text.isdigit() and len(text) in (8, 12, 14) and text.startswith(("19", "20")):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = float(text.replace(",", "."))
    if _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 1e10:
            return from_seconds(number / unit)
    raise ValueError(text)


def _from_words(text: str, order: str) -> datetime:
    if match := _YEAR_FIRST.match(text) or _NUMERIC.search(text):
        if (day := numeric_date(match[0], order)) is None:
            raise ValueError(text)
        text = text.replace(match[0], day.isoformat())
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    import dateparser  # type: ignore[import-untyped]

    text = _BRACKETED_ZONE.sub("", text)
    order = "YMD" if re.match(r"\d{4}", text) else "DMY"
    settings = _WHOLE_DATES | {"DATE_ORDER": order}
    moment: datetime | None = dateparser.parse(text, languages=_LANGUAGES, settings=settings)
    if moment is None or _AMBIGUOUS_ZONE.search(text):
        raise ValueError(text)
    return moment
