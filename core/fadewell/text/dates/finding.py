"""Finding the times that a text mentions, by rule, so that it is cheap on every query."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from fadewell.text.dates import day_ranges
from fadewell.text.dates.day_ranges import DayRange
from fadewell.text.dates.english import MODIFIERS, RULES, Rule, phrase
from fadewell.text.dates.other_languages import relative_days

# No rule matches without one of these, and most texts have none.
_CUE = re.compile(
    r"\d{4}|day|night|tomorrow|week|month|year|morning|afternoon|evening|spring|summer|autumn|fall"
    r"|winter|\b(?:jan|feb|ma(?:rch|r\b|y\b)|apr|ju[nl]|aug|sep|oct|nov|dec(?:\b|em)"
    r"|(?:mon|tues?|wed|thu|thurs?|fri|sat|sun)\b)",
    re.ASCII,
)
_PREPOSITION = phrase(r"(?:in|during|throughout|since|until) \Z")
_RANGE_OPENER = phrase(r"(?:(?P<between>between)|from) \Z")
_RANGE_LINK = phrase(r"(?: (?:(?P<and>and)|to|until|through|[-–]) |–)")
_LONGEST_LEAD = 40
_IMPOSSIBLE_DATE = (ValueError, OverflowError)


class Period(NamedTuple):
    """A stretch of time. The end is exclusive."""

    start: datetime
    end: datetime


class Mention(NamedTuple):
    """A phrase as written, and its time. "Yesterday" is relative; "in May" is not."""

    phrase: str
    period: Period
    relative: bool


class _Found(NamedTuple):
    start: int
    end: int
    span: DayRange
    relative: bool


def find_periods(text: str, anchor: datetime) -> list[Mention]:
    """The times in a text written at `anchor`, in order, as whole days in the anchor's zone."""
    zone, today = anchor.tzinfo or UTC, anchor.date()
    english = list(_find(text, today)) if _CUE.search(text.lower()) else []
    return [
        Mention(
            text[found.start : found.end],
            Period(*(datetime.combine(day, time(), zone) for day in found.span)),
            found.relative,
        )
        for found in sorted([*english, *_foreign(text, today, english)])
    ]


def describe(period: Period) -> str:
    """The shortest ISO form: a day, a month, a year, or "first..last" with both days included."""
    first = period.start.date()
    last = (max(period.end, period.start + timedelta.resolution) - timedelta.resolution).date()
    if first == last:
        return first.isoformat()
    if first.day == 1 == period.end.day and first.year == last.year:
        if first.month == last.month:
            return first.isoformat()[:7]
        if (first.month, last.month) == (1, 12):
            return first.isoformat()[:4]
    return f"{first}..{last}"


_Hit = tuple[re.Match[str], Rule]


def _find(text: str, today: date) -> Iterator[_Found]:
    hits = list(_longest_hits(text))
    done = 0
    for hit, after in zip(hits, [*hits[1:], None], strict=False):
        if hit[0].start() < done:
            continue
        with suppress(*_IMPOSSIBLE_DATE):
            if found := (after and _range(hit, after, today, done)) or _single(hit, today, done):
                done = found.end
                yield found


def _foreign(text: str, today: date, english: list[_Found]) -> list[_Found]:
    taken = {place for found in english for place in range(found.start, found.end)}
    with suppress(*_IMPOSSIBLE_DATE):
        days = relative_days(text, today)
        return [_Found(*day, relative=True) for day in days if day.start not in taken]
    return []


def _longest_hits(text: str) -> Iterator[_Hit]:
    """Every rule's matches, leaving out those that overlap an earlier or longer one."""
    hits = [(match, rule) for rule in RULES for match in rule.pattern.finditer(text)]
    done = 0
    for match, rule in sorted(hits, key=lambda hit: (hit[0].start(), -hit[0].end())):
        if match.start() >= done:
            done = match.end()
            yield match, rule


def _single(hit: _Hit, today: date, floor: int) -> _Found | None:
    """One time, with the words before it that change its meaning."""
    match, rule = hit
    if not (span := rule.read(match, today)):
        return None
    for pattern, modify in MODIFIERS:
        if lead := _lead(pattern, match, floor):
            return _Found(lead.start(), match.end(), modify(lead, span), rule.relative)
    lead = _lead(_PREPOSITION, match, floor) if rule.needs_lead else match
    return _Found(lead.start(), match.end(), span, rule.relative) if lead else None


def _range(first: _Hit, second: _Hit, today: date, floor: int) -> _Found | None:
    """Two times joined as in "between A and B". If A has no year, it takes B's."""
    (opening, opening_rule), (closing, closing_rule) = first, second
    opener = _lead(_RANGE_OPENER, opening, floor)
    link = _RANGE_LINK.fullmatch(opening.string, opening.end(), closing.start())
    if not opener or not link or bool(opener["between"]) != bool(link["and"]):
        return None
    if not (end := closing_rule.read(closing, today)):
        return None
    start = opening_rule.read(opening, today if opening_rule.relative else end.start)
    if start and start.start >= end.end and not opening_rule.relative:
        start = opening_rule.read(opening, day_ranges.shifted("month", end.start, -6).start)
    if not start or start.start >= end.end:
        return None
    relative = opening_rule.relative or closing_rule.relative
    return _Found(opener.start(), closing.end(), DayRange(start.start, end.end), relative)


def _lead(pattern: re.Pattern[str], match: re.Match[str], floor: int) -> re.Match[str] | None:
    """The pattern's match just before `match`, no earlier than `floor`."""
    return pattern.search(match.string, max(floor, match.start() - _LONGEST_LEAD), match.start())
