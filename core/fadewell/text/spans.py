"""Spans of a text: finding them, blanking them, and following them through an edit."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

Span = tuple[int, int]  # `text[start:stop]`

_WORD = re.compile(r"\w+")
_CLOSING_MARKS = re.compile(r"[.,;:!。！，]*")
_SPELT_ALIKE = 0.6
_LONGEST_RESPELT = 600  # Characters. Longer words are followed only if they stay the same.
_FARTHEST_SHIFT = 2_000


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text at its full length, so that other spans keep their places."""
    pieces, done = [], 0
    for start, stop in sorted(spans):
        if (start := max(start, done)) < stop:
            pieces += [text[done:start], filler * (stop - start)]
            done = stop
    return "".join([*pieces, text[done:]])


def close_gaps(text: str) -> str:
    """A blanked text, made fit to read."""
    return re.sub(r"(?<=\S) {2,}", " ", text).strip()


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def with_closing_marks(text: str, span: Span) -> Span:
    marks = _CLOSING_MARKS.match(text, span[1])
    return span[0], marks.end() if marks else span[1]


def locate(text: str, words: str, start: int = 0) -> Span | None:
    """Where the words stand, or else as many of the last ones as stand together."""
    for word in re.finditer(r"\S+", words):
        if (found := text.find(rest := words[word.start() :], start)) >= 0:
            return found, found + len(rest)
    return None


def carried(old: str, new: str, span: Span) -> Span | None:
    """Where a span's words stand after an edit, which may have mended their spelling."""
    if not has_words(words := old[slice(*span)]):
        return None
    same = [m.span() for m in re.finditer(rf"(?<!\d){re.escape(words)}(?!\d)", new)]
    if same:
        return min(same, key=lambda each: abs(each[0] - span[0]))
    if len(words) > _LONGEST_RESPELT:
        return None
    shift = min(abs(len(new) - len(old)), _FARTHEST_SHIFT) + _LONGEST_RESPELT
    nearby = list(_WORD.finditer(new, max(0, span[0] - shift), span[1] + shift))
    count = len(_WORD.findall(words))
    runs = (
        (first.start(), last.end())
        for length in (count, count + 1, count - 1)  # A typo may join two words, or split one.
        for first, last in zip(nearby, nearby[max(0, length - 1) :], strict=False)
    )
    found = next((run for run in runs if is_respelling(words, new[slice(*run)])), None)
    return with_closing_marks(new, found) if found and not words[-1].isalnum() else found


def is_respelling(old: str, new: str) -> bool:
    """Whether they differ only in case, punctuation and the spelling of some words."""
    before, after = _WORD.findall(old.casefold()), _WORD.findall(new.casefold())
    if max(len(old), len(new)) > 2 * _LONGEST_RESPELT:
        return before == after
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return all(
        _are_spelt_alike("".join(before[a:b]), "".join(after[c:d])) for _, a, b, c, d in changes
    )


def _are_spelt_alike(one: str, other: str) -> bool:
    same_digits = re.findall(r"\d", one) == re.findall(r"\d", other)
    return one == other or (
        same_digits and SequenceMatcher(None, one, other).ratio() >= _SPELT_ALIKE
    )
