"""When words stop holding: "The permit runs until 30 June", or a cold that passes by itself."""

import re
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from fadewell.reading.labels import Lasts, Topic
from fadewell.reading.reader import Claim
from fadewell.runtime.clock import after
from fadewell.storage.row import Row
from fadewell.text.dates import find_periods
from fadewell.text.sentences import split_sentences
from fadewell.text.spans import Span

_ENDS = re.compile(
    r"\b(?:until|untill|till?|through|thru|(?:valid|good) (?:up )?to|expir(?:es|ing|y)"
    r"|(?:ends|lapses|runs out)(?= (?:on|in|at|next|this|tomorrow|\d)))\b"
    r"(?: (?:on|in|at|the|end of))*",
    re.IGNORECASE,
)
_LASTS = re.compile(
    r"\bfor (?:the next|another) (\d{1,3}|two|three|four|five|six)? ?(day|week|month|year)s?\b",
    re.IGNORECASE,
)
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_PAST_OR_HABIT = re.compile(
    r"\b(?:was|were|had|did|didn'?t|last|ago|every|each|usually|always|from (?:mon|tue|wed)\w*"
    r"|(?:mon|tue|wed)\w* (?:through|thru|till?|until))\b|\b(?:I|we) \w+ed\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\d{4}")
_LONGEST = 400
_WEEK = timedelta(days=7)
_LENGTHS = {Lasts.DAYS: timedelta(10), Lasts.WEEKS: timedelta(45), Lasts.MONTHS: timedelta(270)}


def told_end(row: Row) -> float | None:
    """The end that a fact, an entry or a person's turn gives itself."""
    may_end = row.speaker.is_person and not (row.is_document or row.findings.borrowed)
    end = end_date(row.text, row.moment) if may_end else None
    return end.timestamp() if end else None


def end_of_claim(row: Row, span: Span, claim: Claim) -> float | None:
    """The end that it names. Or else, if it passes, its usual length, or until a date ahead."""
    words, said_at = row.text[slice(*span)], row.moment
    if end := end_date(words, said_at):
        return end.timestamp()
    if claim.lasts is Lasts.ALWAYS or claim.topic is Topic.TODO:
        return None
    ends = [after(said_at, _LENGTHS[claim.lasts])]
    for phrase, (_, end), is_relative in find_periods(words, said_at):
        is_ahead = claim.topic is Topic.PLAN and not (is_relative or _YEAR.search(phrase))
        ends.append(after(end, relativedelta(years=int(is_ahead and end < said_at))))
    return max(ends).timestamp()


def end_date(text: str, said_at: datetime) -> datetime | None:
    """When a text of one sentence stops holding, if it says so."""
    if len(text) > _LONGEST or "?" in text or len(split_sentences(text)) > 1:
        return None
    if lasts := _LASTS.search(text):
        count = (lasts[1] or "1").lower()
        length = {f"{lasts[2].lower()}s": _NUMBERS.get(count) or int(count)}
        return after(said_at, relativedelta(**length))  # type: ignore[arg-type]
    for ends in _ENDS.finditer(text):
        if not _PAST_OR_HABIT.search(text) and (end := _date_at(text[ends.end() :], said_at)):
            return end
    return None


def _date_at(rest: str, said_at: datetime) -> datetime | None:
    """The end of the time with which `rest` opens. With no year, it is the next such time."""
    for lead in ("until ", "this "):  # The date rules know no bare "Friday".
        text = lead + rest.strip()
        for phrase, (start, end), _ in find_periods(text, said_at)[:1]:
            if text.index(phrase) > len(lead):
                continue
            if end > said_at or _YEAR.search(phrase):
                return end
            is_weekday = end - start < _WEEK and not re.search(r"\d", phrase)
            return after(end, _WEEK if is_weekday else relativedelta(years=1))
    return None
