"""Choosing the part of a long text that the page shows."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

_CHARS = 700
_AROUND_CHARS = 60
_LONGEST_COMPARED = 50_000
_WORD = re.compile(r"(\w+)[^\w\s]*")  # With the punctuation that follows it.


class Piece(NamedTuple):
    text: str
    is_kept: bool


def around(text: str, part: str) -> str:
    at = max(text.find(part), 0)
    return _between(text, at - _AROUND_CHARS, at + len(part) + _AROUND_CHARS)


def from_match(text: str, query: str) -> str:
    """From just before the query's longest word that the text has, or else from its start."""
    for word in sorted(_WORD.findall(query), key=len, reverse=True):
        if match := re.search(rf"\b{word}", text, re.IGNORECASE):
            start = text.rfind(" ", 0, max(match.start() - _AROUND_CHARS, 0)) + 1
            start = max(start, match.start() - 2 * _AROUND_CHARS)  # It may have few spaces.
            return _between(text, start, start + _CHARS)
    return _between(text, 0, _CHARS)


def compared(original: str, shown: str) -> list[Piece]:
    """The original, split into the words that are shown and those that are left out.

    A text that is no excerpt of it, such as an LLM's summary, is one piece.
    """
    words, wanted = list(_WORD.finditer(original[:_LONGEST_COMPARED])), _WORD.findall(shown)
    matcher = SequenceMatcher(None, [word[1] for word in words], wanted, autojunk=False)
    *runs, _ = matcher.get_matching_blocks()
    if not wanted or sum(run.size for run in runs) < len(wanted):
        return [Piece(shown, True)]
    pieces, done = [], 0
    for first, _, size in runs:
        start, stop = words[first].start(), words[first + size - 1].end()
        pieces += [_left_out(original[done:start]), Piece(original[start:stop], True)]
        done = stop
    return [piece for piece in (*pieces, _left_out(original[done:])) if piece.text]


def _left_out(text: str) -> Piece:
    """A long stretch keeps only its two ends."""
    if len(text) > 3 * _AROUND_CHARS:
        start, end = text[:_AROUND_CHARS], text[-_AROUND_CHARS:]
        text = f"{start.rsplit(' ', 1)[0]} … {end.split(' ', 1)[-1]}"
    return Piece(text, False)


def _between(text: str, start: int, stop: int) -> str:
    return "…" * (start > 0) + text[max(start, 0) : stop] + "…" * (stop < len(text))
