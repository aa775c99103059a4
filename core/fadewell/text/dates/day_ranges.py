"""Calendar arithmetic on runs of whole days. Weeks start on Monday; seasons are northern."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

DAY = timedelta(days=1)
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS.split(), 1)}
_WEEKDAY_NUMBERS = {name[:3]: number for number, name in enumerate(WEEKDAYS.split())}


class DayRange(NamedTuple):
    """The days from `start` up to, but not including, `end`."""

    start: date
    end: date


def days(start: date, count: int = 1) -> DayRange:
    return DayRange(start, start + count * DAY)


def months(year: int, month: int, count: int = 1) -> DayRange:
    """A run of months. A `month` outside 1 to 12 rolls over into another year."""
    start, end = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count))
    return DayRange(date(start[0], start[1] + 1, 1), date(end[0], end[1] + 1, 1))


def month_number(name: str) -> int:
    return _MONTH_NUMBERS[name[:3].lower()]


def shifted(name: str, day: date, steps: int) -> DayRange:
    """The day, week, weekend, Friday, May, summer... that is `steps` cycles from that of `day`."""
    name = name.lower()
    if name == "day":
        return days(day + steps * DAY)
    if name == "month":
        return months(day.year, day.month + steps)
    if name == "year":
        return months(day.year + steps, 1, 12)
    if name in SEASONS:
        new_year_winter = name == "winter" and day.month < SEASONS["summer"]
        return months(day.year + steps - new_year_winter, SEASONS[name], 3)
    if name[:3] in _MONTH_NUMBERS:
        return months(day.year + steps, month_number(name))
    monday = day + (7 * steps - day.weekday()) * DAY
    if name == "week":
        return days(monday, 7)
    if name == "weekend":
        return days(monday + 5 * DAY, 2)
    return days(monday + _WEEKDAY_NUMBERS[name[:3]] * DAY)


def previous(name: str, day: date) -> DayRange:
    """The latest such span that is over when `day` begins."""
    return _first(name, day, (0, -1, -2), lambda span: span.end <= day)


def latest(name: str, day: date) -> DayRange:
    """The latest such span that has begun by `day`."""
    return _first(name, day, (0, -1), lambda span: span.start <= day)


def following(name: str, day: date) -> DayRange:
    """The first such span that begins after `day`."""
    return _first(name, day, (0, 1, 2), lambda span: span.start > day)


def around(unit: str, day: date, steps: int) -> DayRange:
    """What "three weeks from `day`" can mean: a time that is only as exact as its unit."""
    if unit.lower() == "week":
        return days(day + (7 * steps - 3) * DAY, 7)
    return shifted(unit, day, steps)


def third(span: DayRange, index: int) -> DayRange:
    """The early (0), middle (1) or late (2) part of a span."""
    length = (span.end - span.start).days
    first, last = length * index // 3, length * (index + 1) // 3
    return days(span.start + first * DAY, max(1, last - first))


def cover(*spans: DayRange) -> DayRange:
    return DayRange(min(span.start for span in spans), max(span.end for span in spans))


def joined(spans: list[DayRange]) -> list[DayRange]:
    """In order, with those that touch as one."""
    runs: list[DayRange] = []
    for span in sorted(spans):
        runs.append(cover(runs.pop(), span) if runs and span.start <= runs[-1].end else span)
    return runs


def _first(
    name: str, day: date, steps: tuple[int, ...], fits: Callable[[DayRange], bool]
) -> DayRange:
    return next(filter(fits, (shifted(name, day, step) for step in steps)))
