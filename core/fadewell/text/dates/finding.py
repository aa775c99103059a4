"""Finding the times that a text mentions, by rule, so that it is cheap on every query."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from fadewell.text.dates import day_ranges
from fadewell.text.dates.day_ranges import DayRange
from fadewell.text.dates.english import AS_WELL, MODIFIERS, RULES, UP_TO, Rule, phrase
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
_RANGE_LINK = phrase(rf"(?:{UP_TO}|/|(?P<and>{AS_WELL}))")
_LONGEST_LEAD = 40
_HALF_YEAR = timedelta(days=183)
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
            if found := (after and _pair(hit, after, today, done)) or _single(hit, today, done):
                done = found[-1].end
                yield from found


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


def _spans(hit: _Hit, today: date) -> list[DayRange]:
    match, rule = hit
    read = rule.read(match, today) or []
    return [read] if isinstance(read, DayRange) else read


def _single(hit: _Hit, today: date, floor: int) -> list[_Found]:
    """One phrase, with the words before it that change its meaning."""
    match, rule = hit
    if not (spans := _spans(hit, today)):
        return []
    for pattern, modify in MODIFIERS:
        if lead := _lead(pattern, match, floor):
            span = modify(lead, day_ranges.cover(*spans))
            return [_Found(lead.start(), match.end(), span, rule.relative)]
    lead = _lead(_PREPOSITION, match, floor) if rule.needs_lead else match
    return [_Found(lead.start(), match.end(), s, rule.relative) for s in spans] if lead else []


def _pair(first: _Hit, second: _Hit, today: date, floor: int) -> list[_Found]:
    """Two times joined as in "between A and B", "A to B" or "in A and B"."""
    (opening, opening_rule), (closing, closing_rule) = first, second
    if not (link := _RANGE_LINK.fullmatch(opening.string, opening.end(), closing.start())):
        return []
    opener = _lead(_RANGE_OPENER, opening, floor)
    if opener and bool(opener["between"]) != bool(link["and"]):
        opener = None
    lead = opener or _bare_lead(first, second, floor)
    if not lead or not (spans := _in_order(first, second, today)):
        return []
    if not opener and spans[0] not in _spans(first, today) and _is_far(spans):
        return []  # In "9 March and 3 March", the first is not of the year before.
    if opener or not link["and"]:
        spans = [day_ranges.cover(*spans)]
    relative = opening_rule.relative or closing_rule.relative
    return [_Found(lead.start(), closing.end(), s, relative) for s in day_ranges.joined(spans)]


def _bare_lead(first: _Hit, second: _Hit, floor: int) -> re.Match[str] | None:
    """Where a pair starts that has no "from" or "between", if it is a pair at all."""
    (opening, opening_rule), (_, closing_rule) = first, second
    is_modified = any(_lead(pattern, opening, floor) for pattern, _ in MODIFIERS)
    if opening_rule.relative or closing_rule.relative or is_modified:
        return None
    if not closing_rule.needs_lead:
        return opening
    return _lead(_PREPOSITION, opening, floor) if opening_rule.needs_lead else None


def _is_far(spans: list[DayRange]) -> bool:
    return spans[-1].start - spans[0].start > _HALF_YEAR


def _in_order(first: _Hit, second: _Hit, today: date) -> list[DayRange]:
    """The spans of both, if the first comes first. If it has no year, it takes the second's."""
    if not (ends := _spans(second, today)):
        return []
    last, is_relative = ends[-1], first[1].relative
    starts = _spans(first, today if is_relative else last.start)
    if starts and starts[0].start >= last.end and not is_relative:
        starts = _spans(first, day_ranges.shifted("month", last.start, -6).start)
    return starts + ends if starts and starts[0].start < last.end else []


def _lead(pattern: re.Pattern[str], match: re.Match[str], floor: int) -> re.Match[str] | None:
    """The pattern's match just before `match`, no earlier than `floor`."""
    return pattern.search(match.string, max(floor, match.start() - _LONGEST_LEAD), match.start())
