"""Sentence splitting by rule, so that reading needs no language model."""

import re
from collections.abc import Iterator

from fadewell.text.language import is_english

_BOUNDARY = re.compile(
    r"""
      [.!?…] (?<![.!?…].) [.!?…]*+ ["'”’)\]]*+ (?=\s)   # a stop before white space
    | [。！？] [。！？]*+ [」』”’）]*+                       # CJK stops need no space
    | [।॥؟۔։] [।॥؟۔։]*+                                 # nor do Indic, Arabic and Armenian ones
    | \n
    """,
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|approx|e\.g|i\.e|tp|ths|ts)|(?-i:\b[A-HJ-Z])|^\s*\d+)\.$",
    re.IGNORECASE,
)
_BARE_QUESTION = re.compile(
    r"(?:what|when|where|which|who|why|how|did|does|are|is|can|could|would)(?:'?s)?\b[^.!]{0,80}$",
    re.IGNORECASE,
)
_I_OR_MY = re.compile(r"\b(?:i|me|my|mine)\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(rf"{_I_OR_MY.pattern}|\b(?:im|ive|we|our)\b", re.IGNORECASE)
_LONGEST_ABBREVIATION = 8


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence, without the white space around it."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.end()
        tail = text[max(start, end - _LONGEST_ABBREVIATION) : end]
        if boundary.group() == "." and _ABBREVIATION.search(tail):
            continue
        yield from _trimmed(text, start, end)
        start = end
    yield from _trimmed(text, start, len(text))


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    piece = text[start:end]
    if stripped := piece.strip():
        first = start + len(piece) - len(piece.lstrip())
        yield first, first + len(stripped)


def question_share(text: str) -> float:
    """How much of a text is questions, counting those typed in a hurry with no mark."""
    asked = (
        s for s in split_sentences(text) if s.endswith(("?", "？", "؟")) or _BARE_QUESTION.match(s)
    )
    return sum(map(len, asked)) / max(len(text), 1)


def says_i_or_my(text: str) -> bool:
    """Whether it is plainly about its speaker alone. "We" may take in other people."""
    return bool(_I_OR_MY.search(text))


def speaks_of_self(text: str) -> bool:
    """Whether it is in the first person. Other languages get the benefit of the doubt."""
    return bool(_FIRST_PERSON.search(text)) or not is_english(text)
