"""Borrowed spans: the "I" of a pasted mail, of a sentence to translate or of a game."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import accumulate

from fadewell.storage.row import Row
from fadewell.text.folding import fold
from fadewell.text.note_titles import TITLE, is_own_notes
from fadewell.text.spans import blank


class Origin(StrEnum):
    PASTED = "pasted"
    CODE = "code"
    PLAYED = "played"
    SUPPOSED = "supposed"


Borrowed = tuple[int, int, str]  # A span's start, its stop and its `Origin`.

_MOST_SPANS = 24
_SHOWN_LEAD_IN = 80
_MARKED = re.compile(r"(?P<code>```(?s:.*?)(?:```|\Z))|(?P<pasted>^> .*(?:\n>.*)*)", re.MULTILINE)
_LABELS = {Origin.PLAYED: "role play or exercise", Origin.SUPPOSED: "hypothetical"}


def marked_spans(text: str) -> list[Borrowed]:
    """What Markdown marks beyond doubt: fenced code, and quoted lines."""
    return [(*mark.span(), str(mark.lastgroup)) for mark in _MARKED.finditer(text)]


def is_from_document(note: Row, user_id: str) -> bool:
    """Whether it is from a file about something else, whose "I" may be anyone."""
    title = note.metadata.get(TITLE)
    is_titled = note.is_fact and isinstance(title, str)
    return is_titled and fold(str(title)) != fold(user_id) and not is_own_notes(str(title))


def own_text(text: str, spans: Iterable[Borrowed]) -> str:
    """The text at its full length, with line breaks in place of what is borrowed."""
    return blank(text, ((start, stop) for start, stop, _ in spans), "\n")


def lead_in(text: str, spans: Sequence[Borrowed], position: int) -> str:
    """What to put before an excerpt that starts at `position`. Nothing, for own words."""
    for start, stop, origin in spans:
        if start <= position < stop:
            if label := _LABELS.get(Origin(origin)):
                return f"({label})"
            own = own_text(text, spans)
            before, after = own[:start].split(), own[stop:].split()
            said = " ".join(_first_words(before[::-1])[::-1] or _first_words(after))
            return f"({origin}, with: {said})" if said else f"({origin})"
    return ""


def _first_words(words: list[str]) -> list[str]:
    """Text with no spaces is cut anywhere."""
    count = bisect_right([*accumulate(len(word) + 1 for word in words)], _SHOWN_LEAD_IN)
    return words[:count] or [word[:_SHOWN_LEAD_IN] for word in words[:1]]


def merged(text: str, spans: Iterable[Borrowed]) -> list[Borrowed]:
    """In order. A span takes in those that overlap it, and its like with no word in between."""
    result: list[Borrowed] = []
    for start, stop, origin in sorted(spans, key=lambda span: (span[0], -span[1])):
        first, end, sort = result[-1] if result else (0, 0, "")
        if start < end or (sort == origin and not any(map(str.isalnum, text[end:start]))):
            result[-1] = (first, max(stop, end), sort)
        else:
            result.append((start, stop, str(origin)))
    if len(result) > _MOST_SPANS:  # So many make a document.
        return [(result[0][0], result[-1][1], str(Origin.PASTED))]
    return result
