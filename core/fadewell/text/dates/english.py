"""The English phrases that name a time, each with the days that it means.

Every pattern has a bounded length, which keeps a search linear.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from fadewell.text.dates import day_ranges
from fadewell.text.dates.day_ranges import DAY, DayRange

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: (number, number) for number, word in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {"a": (1, 1), "couple": (2, 3), "few": (2, 5), "several": (3, 7)}
_NAMED_DAYS = {"yesterday": -1, "last": -1, "tomorrow": 1}
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3}
_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_MONTH_TURNS = 20  # In "31/01", a day so much lower is in the next month.
_MOST_YEARS = 30
_UPCOMING = 60 * DAY  # A day with no year is in the past, unless it comes this soon.

# "May", "Sat", "Sun" and "Wed" are also ordinary words, so they need a capital or other evidence.
_MAY = r"(?-i:May|MAY)|may(?=,? \d{4}\b| \d\d?(?:st|nd|rd|th|,)|[.,?!]|$)|(?<=\d\w\w\s)may"
_MONTH = rf"(?:{day_ranges.MONTHS.replace('may', 'sept').replace(' ', '|')}|{_MAY}"
_MONTH += r"|jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)\b(?!['’]s)"
_WEEKDAY = (
    rf"(?:{day_ranges.WEEKDAYS.replace(' ', '|')}|mon|tues?|thu(?:rs?)?|fri|(?-i:Wed|Sat|Sun))\b"
)
_SEASON = rf"(?:{'|'.join(day_ranges.SEASONS)})\b"
_YEAR = r"(?:1[89]|2[01])\d\d\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_OF_YEAR = rf"(?:(?:\.?,? |,)(?P<year>{_YEAR}))?"
UP_TO = r"(?: (?:to|through|thru|until|till?) |\s?(?:[-–—]|\.\.)\s?)"
AS_WELL = r"(?:,? (?:and|or|&) |\s?/\s?)"
_NEXT_DAY = rf"(?:(?:{UP_TO}|{AS_WELL}|,\s?)(?:the )?{_DAY})"
_LAST_DAY = rf"(?:(?:{UP_TO}|{AS_WELL})(?:the )?{_DAY})"
_DAYS = rf"(?P<days>{_DAY}{_NEXT_DAY}{{0,6}}{_LAST_DAY})"
_UP_TO = re.compile(rf"{UP_TO}(?:the )?", re.IGNORECASE)
_STOP = r"(?:[.,;?!)](?!\d)|$)"
_ENDS_DATE = rf"(?:(?<=st|nd|rd|th)(?! (?:of )?{_MONTH})|(?={_STOP}| {_YEAR}))"  # Not "5 pm".
_COUNT = (
    rf"(?<!\d[.,])(?<!ty[-\s])(?:a (?=few|couple))?(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)?"
)
_AMOUNT = rf"{_COUNT} (?P<unit>day|week|month|year)s?\b"
_MEASURE = r"(?:words|steps|ms|seconds|minutes|hours|days|years|bytes|tokens|lines|rows|pieces)\b"

_PAST = re.compile(r"\b(?:was|were|did|had|went|got|met|saw|took|made|came|ran|\w{2,20}[^e\W]ed)\b")
_FUTURE = re.compile(r"\b(?:will|shall|won['’]t|going to|gonna|see you)\b|['’]ll\b")
_UNSETTLED = re.compile(r"\b(?:is|are|am|every|usually|always|booked|planned|scheduled|invited)\b")
_SENTENCE_END = re.compile(r"[.!?;\n]")
_TENSE_REACH = 100

Reader = Callable[[re.Match[str], date], DayRange | list[DayRange] | None]
Modifier = Callable[[re.Match[str], DayRange], DayRange]


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    read: Reader
    relative: bool
    needs_lead: bool  # "April" and "2022" are times only after words such as "in" or "early".


RULES: list[Rule] = []
MODIFIERS: list[tuple[re.Pattern[str], Modifier]] = []


def phrase(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that starts a word, and in which a space is any short gap."""
    return re.compile(r"\b" + pattern.replace(" ", r"[\s\xa0]{1,3}"), re.IGNORECASE | re.ASCII)


def _rule(
    pattern: str, *, relative: bool = False, needs_lead: bool = False
) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        RULES.append(Rule(phrase(pattern), read, relative, needs_lead))
        return read

    return register


def _modifier(pattern: str) -> Callable[[Modifier], Modifier]:
    """Register words that narrow or move the time that comes right after them."""

    def register(modify: Modifier) -> Modifier:
        MODIFIERS.append((phrase(rf"(?:the )?{pattern}\Z"), modify))
        return modify

    return register


@_rule(r"(?<!\w-)(?P<year>[12]\d{3})([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)")
def _numeric_day(match: re.Match[str], today: date) -> DayRange:
    return day_ranges.days(date(int(match["year"]), int(match["month"]), int(match["day"])))


@_rule(
    r"(?<!\w-)(?P<year>[12]\d{3})-(?P<month>\d\d)-(?P<day>\d\d)"
    rf"(?:(?:/|–|\.\.|--)(?=\d\d\b)|(?P<link>{UP_TO}|{AS_WELL})(?=\d\d-|\d\d{_STOP}))"
    r"(?:(?P<to_month>\d\d)-)?(?P<to>\d\d)\b(?![-/:.]\w)"
)
def _numeric_days(match: re.Match[str], today: date) -> list[DayRange]:
    """As in "2026-03-03/04" and "2026-03-30/04-02", whose ends say only what differs."""
    first = date(*map(int, match.group("year", "month", "day")))
    with suppress(ValueError):  # Then the second number is no day.
        month = int(match["to_month"] or first.month)
        last = date(first.year + (month < first.month), month, int(match["to"]))
        if not match["to_month"] and last < first and first.day - last.day > _MONTH_TURNS:
            last = day_ranges.shifted("month", first, 1).start.replace(day=last.day)
        if first < last:
            ends = [day_ranges.days(first), day_ranges.days(last)]
            is_range = not match["link"] or _UP_TO.fullmatch(match["link"])
            return [day_ranges.cover(*ends)] if is_range else day_ranges.joined(ends)
    return [day_ranges.days(first)]


@_rule(rf"(?P<month>{_MONTH})\.? (?P<day>{_DAY})(?![:.]\d)(?:[-–](?P<to>{_DAY}))?{_OF_YEAR}")
@_rule(rf"(?<!\d[:.])(?P<day>{_DAY})(?:[-–](?P<to>{_DAY}))? (?:of )?(?P<month>{_MONTH}){_OF_YEAR}")
@_rule(rf"between (?P<day>{_DAY}) and (?P<to>{_DAY}) (?:of )?(?P<month>{_MONTH}){_OF_YEAR}")
@_rule(rf"between (?P<month>{_MONTH}) (?P<day>{_DAY}) and (?P<to>{_DAY})(?! {_MONTH}){_OF_YEAR}")
def _written_days(match: re.Match[str], today: date) -> DayRange:
    return _days_in_month(match, today, [_day_number(d) for d in match.group("day", "to") if d])


def _day_number(written: str) -> int:
    return int(written.lower().rstrip("stndrh"))


def _days_in_month(match: re.Match[str], today: date, ends: list[int]) -> DayRange:
    month = day_ranges.month_number(match["month"])
    horizon = today + _UPCOMING
    year = int(match["year"] or horizon.year - ((month, ends[0]) > (horizon.month, horizon.day)))
    return day_ranges.cover(*(day_ranges.days(date(year, month, day)) for day in ends))


@_rule(rf"(?<!\d[:./-]){_DAYS} (?:of )?(?P<month>{_MONTH}){_OF_YEAR}")
@_rule(rf"(?P<month>{_MONTH})\.? {_DAYS}{_ENDS_DATE}{_OF_YEAR}")
@_rule(rf"(?P<month>{_MONTH})\.? (?P<days>{_DAY}/{_DAY})(?![/:.]\d){_OF_YEAR}")
def _linked_days(match: re.Match[str], today: date) -> list[DayRange]:
    """As in "3 to 6 March" and "3, 4 and 9 March". In "10 to 4 March", only the 4th counts."""
    numbers = [int(number) for number in re.findall(r"\d+", match["days"])]
    if numbers != sorted(numbers) or numbers[-1] > 31:
        nearest = numbers[0 if match.start() == match.start("month") else -1]
        return [_days_in_month(match, today, [nearest])]
    start = _days_in_month(match, today, numbers).start
    spans = [day_ranges.days(start)]
    for link, number in zip(re.split(_DAY, match["days"].lower())[1:], numbers[1:], strict=False):
        day = day_ranges.days(start.replace(day=number))
        spans.append(day_ranges.cover(spans[-1], day) if _UP_TO.fullmatch(link) else day)
    return day_ranges.joined(spans)


@_rule(rf"(?P<name>{_MONTH}|{_SEASON})(?:\.?,? | of |,)(?P<year>{_YEAR})")
def _part_of_year(match: re.Match[str], today: date) -> DayRange:
    return day_ranges.shifted(match["name"], date(int(match["year"]), 7, 1), 0)


@_rule(_MONTH, needs_lead=True)
def _month(match: re.Match[str], today: date) -> DayRange:
    return day_ranges.latest(match[0], today)


@_rule(rf"{_YEAR}(?![-/.,]\d| {_MEASURE})", needs_lead=True)
def _year(match: re.Match[str], today: date) -> DayRange:
    return day_ranges.months(int(match[0]), 1, 12)


@_rule(r"(?P<year>(?:1[89]|2[01])\d\d)[-–/](?P<to>\d\d|\d{4})\b(?![-/.,]\d)", needs_lead=True)
def _years(match: re.Match[str], today: date) -> DayRange | None:
    """As in "2024/25" and "2018-2020". "2026-03" is a month."""
    first, to = int(match["year"]), int(match["to"])
    last = to if to > 99 else first + (to - first) % 100
    if last != first + 1 and 1 <= to <= 12:
        return day_ranges.months(first, to)
    count = last - first + 1
    return day_ranges.months(first, 1, 12 * count) if 1 < count <= _MOST_YEARS else None


@_rule(r"(?:yesterday|today|tonight|tomorrow|last night)\b", relative=True)
@_rule(r"this (?:morning|afternoon|evening)\b", relative=True)
def _named_day(match: re.Match[str], today: date) -> DayRange:
    return day_ranges.shifted("day", today, _NAMED_DAYS.get(match[0].lower().split()[0], 0))


@_rule(r"the other (?:day|night)\b", relative=True)
def _other_day(match: re.Match[str], today: date) -> DayRange:
    return DayRange(today - 7 * DAY, today)


@_rule(
    r"(?<!\bthe\s)(?<!\bmy\s)(?<!\bhis\s)(?<!\bour\s)(?<!\btheir\s)"
    r"(?:this (?=past|coming))?(?P<which>last|(?<=this\s)(?:past|coming)|this|next) "
    rf"(?P<name>weekend|week|month|year|{_SEASON}|{_WEEKDAY}|{_MONTH})\b(?! of\b)",
    relative=True,
)
def _neighbour(match: re.Match[str], today: date) -> DayRange:
    which = match["which"].lower()
    if which == "this":
        return day_ranges.shifted(match["name"], today, 0)
    step = day_ranges.previous if which in ("last", "past") else day_ranges.following
    return step(match["name"], today)


@_rule(
    rf"the (?:last|past) (?:{_COUNT} )?(?P<unit>day(?=s)|week|month|year)s?\b(?! of\b)",
    relative=True,
)
def _stretch_until_now(match: re.Match[str], today: date) -> DayRange:
    length = {"day": 1, "week": 7, "month": 31, "year": 366}[match["unit"].lower()]
    return DayRange(today - length * _count(match)[1] * DAY, today + DAY)


@_rule(rf"{_AMOUNT} (?:ago|back)\b", relative=True)
def _ago(match: re.Match[str], today: date) -> DayRange:
    return _away(match, today, -1)


@_rule(rf"in {_AMOUNT}", relative=True)
@_rule(rf"{_AMOUNT} from (?:now|today)\b", relative=True)
def _ahead(match: re.Match[str], today: date) -> DayRange | None:
    """In the past tense, "in three days" is how long something took."""
    return None if _tense(match) < 0 else _away(match, today, 1)


@_rule(rf"on (?P<name>{_WEEKDAY})(?!,? (?:the )?\d|,? {_MONTH}| last| next)", relative=True)
def _weekday(match: re.Match[str], today: date) -> DayRange | None:
    if not (tense := _tense(match)):
        return None
    return (day_ranges.previous if tense < 0 else day_ranges.following)(match["name"], today)


@_rule(
    rf"(?P<which>on|last|next) (?P<name>{_WEEKDAY})(?:(?P<up_to>{UP_TO})|{AS_WELL})"
    rf"(?P<to>{_WEEKDAY})(?!,? (?:the )?\d|,? {_MONTH}| last| next)",
    relative=True,
)
def _weekdays(match: re.Match[str], today: date) -> list[DayRange] | None:
    if not (tense := {"last": -1, "next": 1}.get(match["which"].lower()) or _tense(match)):
        return None
    if tense < 0:
        last = day_ranges.previous(match["to"], today)
        first = day_ranges.previous(match["name"], last.start)
    else:
        first = day_ranges.following(match["name"], today)
        last = day_ranges.following(match["to"], first.start)
    return [day_ranges.cover(first, last)] if match["up_to"] else day_ranges.joined([first, last])


@_modifier(rf"(?P<nth>{'|'.join(_ORDINALS)}|last) (?P<name>weekend|week|day|{_WEEKDAY}) (?:of|in) ")
def _nth_within(match: re.Match[str], span: DayRange) -> DayRange:
    name, nth = match["name"].lower(), _ORDINALS.get(match["nth"].lower())
    if name == "week":
        return day_ranges.days(span.end - 7 * DAY if nth is None else span.start + 7 * nth * DAY, 7)
    if nth is None:
        return day_ranges.latest(name, span.end - DAY)
    return day_ranges.shifted(name, day_ranges.following(name, span.start - DAY).start, nth)


@_modifier(rf"(?P<part>{'|'.join(_THIRDS)})(?:-| (?:of |in )?)")
def _third_of(match: re.Match[str], span: DayRange) -> DayRange:
    return day_ranges.third(span, _THIRDS[match["part"].lower()])


@_modifier(
    rf"(?<!\ba\s)(?<!\bone\s)(?P<name>weekend|week|month|day|night|{_WEEKDAY}) "
    r"(?P<side>before|after) "
)
def _next_to(match: re.Match[str], span: DayRange) -> DayRange:
    name, before = match["name"].lower(), match["side"].lower() == "before"
    if length := {"day": 1, "night": 1, "week": 7, "month": 30}.get(name):
        return day_ranges.days(span.start - length * DAY if before else span.end, length)
    return (
        day_ranges.previous(name, span.start)
        if before
        else day_ranges.following(name, span.end - DAY)
    )


@_modifier(rf"{_AMOUNT} (?P<side>before|after) ")
def _away_from(match: re.Match[str], span: DayRange) -> DayRange:
    if match["side"].lower() == "before":
        return _away(match, span.start, -1)
    return _away(match, span.end - DAY, 1)


def _away(match: re.Match[str], day: date, direction: int) -> DayRange:
    return day_ranges.cover(
        *(day_ranges.around(match["unit"], day, direction * n) for n in _count(match))
    )


def _count(match: re.Match[str]) -> tuple[int, int]:
    """The least and the most that the matched count can mean."""
    word = (match["count"] or "a").lower()
    return _COUNTS.get(word) or (int(word), int(word))


def _tense(match: re.Match[str]) -> int:
    """-1 if the sentence around a match is plainly past, 1 if plainly future, else 0."""
    text, (start, end) = match.string, match.span()
    before = _SENTENCE_END.split(text[max(0, start - _TENSE_REACH) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _TENSE_REACH])[0]
    sentence = f"{before} {after}".lower()
    future, past = bool(_FUTURE.search(sentence)), bool(_PAST.search(sentence))
    return future - (past and not _UNSETTLED.search(sentence))
