"""Numbers, dates and times: what kind of quantity a phrase is, whatever its amount."""

import re

from fadewell.reading.grammar.grammar import listed
from fadewell.text.terms import stem

WEEKDAYS = listed("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = listed("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
""")
_DURATIONS = listed("ms s sec second min minute h hr hour day week month year")
_PERIODS = listed("""
    morning afternoon evening night weekend weekday spring summer autumn fall winter time quarter
""")
_RELATIVE_DAYS = listed("today tonight yesterday tomorrow")
_RATES = listed("daily nightly weekly monthly yearly hourly annually")
DURATION = "<duration>"
_UNITS = {
    **dict.fromkeys(_DURATIONS, DURATION),
    **dict.fromkeys(listed("kb mb gb tb kib mib gib"), "<size>"),
    **dict.fromkeys(listed("k thousand million billion hundred"), ""),
}
_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*(?:st|nd|rd|th)?")
_CLOCK = re.compile(
    r"(?:\d\d?(?:[:.]\d\d)? ?(?:am|pm|o'clock)|\d\d?:\d\d|noon|midnight)(?: \w{2,3}t| utc)?"
)
_HOUR = re.compile(r"(\d\d?)(?:[:.]\d\d)? ?([ap]m)?")
_FAR_HOURS = 4
_NUMERIC_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_RECENT = re.compile(
    r"yesterday|today|recently|lately|(?:last|this) \w+|on \w+day|.*(?:day|week|month)s? ago"
)
_RELATIVE = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|ago|recently|(?:last|this|next) \w+)\b"
)

_MONTH = "|".join(sorted(MONTHS))
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (rf"\b({_MONTH}) (?:the )?(\d\d?)(?:st|nd|rd|th)?\b", r"\2 \1"),
        (rf"\b(\d\d?)(?:st|nd|rd|th)? (?:of )?({_MONTH})\b", r"\1 \2"),
        (r"\b(\d\d?)(?::00)? ?([ap]m)\b", r"\1\2"),
        (r"\b0(\d:\d\d)", r"\1"),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d)(kg|km|mg|cm|[kmgt]b|ms)\b", r" \1"),
        (r"(?<=\d) percent\b", "%"),
        (r"(?<![\d.])(\d+(?:\.\d+)?) dollars\b", r"$\1"),
        (r" an? (hour|day|week|month|year)$", r" per \1"),
    )
]

CLOCK, DATE, WEEKDAY, RATE, NUMBER = "<clock>", "<date>", "<weekday>", "<rate>", "#"
CALENDAR = frozenset({DATE, WEEKDAY})
TIMES = CALENDAR | {CLOCK}


def standard(phrase: str) -> str:
    """One spelling for a date, an hour or an amount, so that rewording it is no change."""
    if any(map(str.isdigit, phrase)):
        for pattern, spelling in _SPELLINGS:
            phrase = pattern.sub(spelling, phrase)
    return phrase


def shape(phrase: str, preposition: str = "") -> str:
    """A phrase less its amounts ("floor 2" gives "floor #"), or "" when it has none."""
    words = phrase.split()
    if _CLOCK.fullmatch(phrase) or (preposition == "at" and phrase.isdigit() and len(phrase) < 3):
        return CLOCK
    if calendar := _calendar_shape(words):
        return calendar
    if _is_rate(words):
        return RATE
    if not any(map(str.isdigit, phrase)):
        return ""
    parts = _NUMBER.sub(f" {NUMBER} ", phrase).split()
    units = (_UNITS.get(part, _UNITS.get(part.removesuffix("s"), stem(part))) for part in parts)
    return " ".join(unit for unit in units if unit and unit not in {"per", "a"})


def is_count(phrase: str) -> bool:
    """As in "600 pages"."""
    number, _, unit = phrase.partition(" ")
    return number.isdigit() and unit.isalpha() and unit.endswith("s")


def are_hours_apart(one: str, other: str) -> bool:
    """Whether two times of day are too far apart for one to be a shift of the other."""
    first, second = _HOUR.match(one), _HOUR.match(other)
    if not (first and second):
        return False
    gap = (_hour(first) - _hour(second)) % 24
    return _FAR_HOURS <= gap <= 24 - _FAR_HOURS


def _hour(time: re.Match[str]) -> int:
    hour = int(time[1])
    return hour % 12 + 12 * (time[2] == "pm") if time[2] else hour


def is_time_word(word: str) -> bool:
    return word in _RELATIVE_DAYS or any(
        word in words or (len(word) > 3 and word.removesuffix("s") in words)
        for words in (WEEKDAYS, MONTHS, _PERIODS, _DURATIONS)
    )


def opens_time(word: str, following: list[str]) -> bool:
    """Whether a time phrase starts here with no preposition: "every day", "two weeks ago"."""
    if word in _RELATIVE_DAYS or word in {"every", "twice", "once"}:
        return True
    if word in {"last", "next", "this", "each"}:
        return bool(following) and is_time_word(following[0])
    counts = word.isdigit() or word == "a"
    return counts and (following[:1] == ["times"] or "ago" in following)


def is_recent(phrase: str) -> bool:
    return _RECENT.fullmatch(phrase) is not None


def is_relative(phrase: str) -> bool:
    """Whether the phrase means another time on each day that it is said."""
    return _RELATIVE.search(phrase) is not None


def is_long_ago(phrase: str) -> bool:
    distant = phrase.endswith(" ago") or phrase in {"once", "as child", "as kid"}
    return (distant or _YEAR.search(phrase) is not None) and not is_recent(phrase)


def _calendar_shape(words: list[str]) -> str:
    named = [word for word in words if not _NUMBER.fullmatch(word) and word not in {"of", "next"}]
    if named and all(word in MONTHS or word in WEEKDAYS for word in named):
        return DATE if MONTHS.intersection(named) else WEEKDAY
    return DATE if len(words) == 1 and _NUMERIC_DATE.fullmatch(words[0]) else ""


def _is_rate(words: list[str]) -> bool:
    if not words:
        return False
    if words[0] == "every":
        return words[-1].removesuffix("s") in _DURATIONS
    counted = words[0] in {"once", "twice"} or words[1:2] == ["times"]
    return (counted and len(words) > 1) or (len(words) == 1 and words[0] in _RATES)
