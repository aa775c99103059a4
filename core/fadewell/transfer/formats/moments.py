"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import StrEnum

from dateutil import parser

from fadewell.errors import InvalidInputError
from fadewell.runtime.clock import from_seconds
from fadewell.transfer.decoding import Fault, Place


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_SPELLED = re.compile(r"\b(\d\d?)(?:\.|er)? (?:de )?([^\W\d]+)\.? (?:de )?(\d{4})\b")
_MONTH_NAMES = (  # In German, French, Spanish, Italian, Portuguese and Dutch.
    "januar jänner janvier janv enero ene gennaio janeiro januari",
    "februar février févr febrero febbraio fevereiro februari",
    "märz mär mrz mars marzo março maart",
    "avril avr abril abr aprile",
    "mai mayo maggio maio mei",
    "juni juin junio giugno junho",
    "juli juillet juil julio luglio julho",
    "août agosto ago augustus",
    "septembre septiembre settembre setembro",
    "oktober okt octobre octubre ottobre outubro",
    "novembre noviembre novembro",
    "dezember dez décembre déc diciembre dic dicembre dezembro",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()}
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)")  # dateutil would turn the sign around.
_BRACKETED_ZONE = re.compile(r" ?(?:\([A-Za-z ]+\)|\[[\w/+-]+\])$")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
_SPREADSHEET_DAYS = (10_000, 80_000)  # 1927 to 2119
_DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
_HOURS_EAST = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS_EAST |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "UTC": 0, "GMT": 0, "Z": 0}


def settle_order(values: Iterable[tuple[Place, object]], stated: str | None) -> str:
    """The order of day and month, as stated or as the file's own dates prove it."""
    if stated:
        return stated
    found = [(place, m) for place, value in values if (m := _NUMERIC.search(str(value)))]
    orders = list(DateOrder)
    for place, match in found:
        fitting = [order for order in DateOrder if _is_usual(match, order) and _day(match, order)]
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
        if len(days := {_day(match, order) for order in orders}) > 1:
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


def _day(match: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) <= 2:
        year += 1900 if year > 68 else 2000
    try:
        return date(year, int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None


def _from_number(text: str) -> datetime:
    """20240201, a spreadsheet's count of days, or seconds since 1970 and their fractions."""
    if text.isdigit() and len(text) in (8, 12, 14) and text.startswith(("19", "20")):
        return parser.parse(text)
    number = float(text.replace(",", "."))
    if _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 1e10:
            return from_seconds(number / unit)
    raise ValueError(text)


def _from_words(text: str, order: str) -> datetime:
    if match := _NUMERIC.search(text):
        if (day := _day(match, order)) is None:
            raise ValueError(text)
        text = text.replace(match[0], day.isoformat())
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _EAST_ASIAN.sub(r"\1-\2-\3 ", _NAMED_OFFSET.sub("", _BRACKETED_ZONE.sub("", text)))
        text = _SPELLED.sub(_in_numbers, text)
    # A part that the text leaves out is taken from the default, and so comes out twice.
    first, second = (parser.parse(text, default=day, tzinfos=_zone) for day in _DEFAULTS)
    if first != second:
        raise ValueError(text)
    return first


def _in_numbers(spelled: re.Match[str]) -> str:
    day, name, year = spelled.groups()
    month = _MONTHS.get(name.lower())
    return f"{year}-{month}-{day}" if month else spelled[0]


def _zone(name: str | None, offset: int | None) -> int | None:
    """CST, IST and BST each name several zones, and are refused with all unknown ones."""
    if offset is None and name and name not in _HOURS_EAST:
        raise ValueError(name)
    return _HOURS_EAST[name] * 3_600 if offset is None and name else offset
