"""The date and time that open a line of a phone's chat log, in the phone's own language."""

import re
from datetime import date, datetime, time
from itertools import pairwise
from typing import NamedTuple

from fadewell.errors import InvalidInputError
from fadewell.transfer.formats.moments import DateOrder, numeric_date

_MARKS = "\u200b\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff"
_DAY = r"(?P<day>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?"
_WORDS = r"(?:[^\W\d]|[. ]){0,20}?"  # "klo", "p. m.", "下午", "da tarde"
_TIME = rf"(?P<before>{_WORDS})(?P<time>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?P<after>{_WORDS})"
_STYLES = {
    "[": re.compile(rf"\[{_DAY}[,،]? ?{_TIME}\] "),
    "-": re.compile(rf"{_DAY}[,،]? {_TIME} [-–] "),
    ":": re.compile(rf"{_DAY},? {_TIME}: "),
    "copied": re.compile(rf"\[{_TIME}, {_DAY}\] "),
}
_SPACES = str.maketrans({"\u202f": " ", "\xa0": " ", "\u200f": None})
_AM = re.compile(
    r"^(?:am|öö|ص|πμ|fm|sa)$|vorm|morg|morning|ma[nñ]|madrug|[上早]|凌晨|清晨|午前|오전"
)
_PM = re.compile(
    r"^(?:pm|ös|م|μμ|em|ch)$|nachm|mittag|abend|noon|evening|tarde|no[ic][th]e|[下中晚]|午後|오후"
)
_NIGHT = re.compile("nachts|night")  # Before midnight, or after it.
_NEITHER = ("", "klo", "kl", "à", "às", "um", "uhr", "h", "г", "at")


class Stamp(NamedTuple):
    style: str
    day: str
    time: str
    words: str  # All that stands beside the time, such as "pm".
    is_marked: bool  # The line opens with an invisible mark.
    rest: str

    @property
    def numbers(self) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", f"{self.day} {self.time}")]


def stamp_of(line: str) -> Stamp | None:
    plain = line.lstrip(_MARKS + " ").translate(_SPACES)
    for style, pattern in _STYLES.items():
        if found := pattern.match(plain):
            words = re.sub(r"[. ]", "", found["before"] + found["after"]).lower()
            is_marked = line.startswith("\u200e")
            return Stamp(style, found["day"], found["time"], words, is_marked, plain[found.end() :])
    return None


class StampReader:
    """Reads a chat's times, once all of them have shown the order of day and month."""

    def __init__(self, stamps: list[Stamp], stated: str | None) -> None:
        self.warnings: list[str] = []
        days = list(dict.fromkeys(stamp.day for stamp in stamps))
        self._order = stated or self._likeliest_order(days, stamps[0])
        for words in {stamp.words for stamp in stamps}.difference(_NEITHER):
            if not (_AM.search(words) or _PM.search(words) or _NIGHT.search(words)):
                self.warnings.append(f"{words!r} beside a time is unknown. It may be 12 hours off.")

    def moment(self, stamp: Stamp) -> datetime:
        hour, minute, second = [*stamp.numbers, 0][3:6]  # The seconds may be missing.
        if _PM.search(stamp.words) or (_NIGHT.search(stamp.words) and 6 < hour < 12):
            hour = hour % 12 + 12
        elif _AM.search(stamp.words) or _NIGHT.search(stamp.words):
            hour %= 12
        day = numeric_date(stamp.day, self._order)
        if day is None or hour > 24 or max(minute, second) > 59:
            raise InvalidInputError(
                f"'{stamp.day} {stamp.time}' is no time in {self._order} order."
            )
        return datetime.combine(day, time(hour % 24, minute, second))

    def _likeliest_order(self, days: list[str], first: Stamp) -> str:
        """The order that gives real dates; then one that runs forwards; then the shortest chat.

        Last comes the look of the date: only American phones write 2/1/24 with no leading zeros.
        """
        looks_american = re.fullmatch(r"[1-9]\d?/[1-9]\d?/\d\d", first.day)
        orders = (
            [DateOrder.MDY, DateOrder.DMY] if looks_american else [DateOrder.DMY, DateOrder.MDY]
        )
        read = {order: [d for day in days if (d := numeric_date(day, order))] for order in orders}
        most = max(map(len, read.values()))
        read = {order: dates for order, dates in read.items() if len(dates) == most}
        best = min(read, key=lambda order: _disorder(read[order]))
        if len({tuple(dates) for dates in read.values()}) > 1:
            self.warnings.append(
                f"No date shows whether the day or the month comes first. {first.day} was read "
                f"as {numeric_date(first.day, best)}. If that is wrong, set the date order."
            )
        return best


def _disorder(dates: list[date]) -> tuple[int, int]:
    steps = [(later - earlier).days for earlier, later in pairwise(dates)]
    return sum(step < 0 for step in steps), sum(map(abs, steps))
