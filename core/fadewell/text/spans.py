"""Spans of a text: comparing, finding and blanking them."""

import re
from collections.abc import Iterable, Sequence

Span = tuple[int, int]  # `text[start:stop]`

_WORD = re.compile(r"\w+")


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def are_much_the_same(one: Span, other: Span) -> bool:
    """Whether they share most of the longer one."""
    shared = min(one[1], other[1]) - max(one[0], other[0])
    return 2 * shared > max(one[1] - one[0], other[1] - other[0])


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text at its full length, so that other spans keep their places."""
    pieces, done = [], 0
    for start, stop in sorted(spans):
        if (start := max(start, done)) < stop:
            pieces += [text[done:start], filler * (stop - start)]
            done = stop
    return "".join([*pieces, text[done:]])


def joined(spans: Iterable[Span], apart_from: Sequence[Span]) -> list[Span]:
    """In order. Each takes in the next, unless one of `apart_from` stands between them."""
    result: list[Span] = []
    for start, stop in sorted(spans):
        if result and not any(overlap((result[-1][1], start), each) for each in apart_from):
            first, last = result.pop()
            result.append((first, max(last, stop)))
        else:
            result.append((start, stop))
    return result


def close_gaps(text: str) -> str:
    """A blanked text, made fit to read."""
    return re.sub(r"(?<=\S) {2,}", " ", text).strip()


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def locate(text: str, words: str, start: int = 0) -> Span | None:
    """Where the words stand, or else as many of the last ones as stand together."""
    for word in re.finditer(r"\S+", words):
        if (found := text.find(rest := words[word.start() :], start)) >= 0:
            return found, found + len(rest)
    return None
