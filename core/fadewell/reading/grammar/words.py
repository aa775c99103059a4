"""spaCy's tokens as words: "stg-1" and "$20" in one piece, contractions spelled out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from fadewell.reading.grammar.grammar import CLIPPED, CONTRACTIONS, NUMERALS, SPELLINGS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_MARKS = frozenset([*",;:.!?…()[]\"'“”‘’`—–-", "...", "--"])
_DASHES = frozenset({"—", "–", "--"})
_INNER_HYPHEN = re.compile(r"(?<=[a-z]{2})-(?=[a-z]+$)")
_LONGEST_IDIOM = 4


class Word(NamedTuple):
    norm: str
    lemma: str
    tag: str
    start: int
    end: int
    capital: bool

    @property
    def is_mark(self) -> bool:
        return self.norm in _MARKS or unicodedata.category(self.norm[0]) == "So"

    @property
    def is_finite(self) -> bool:
        return self.tag in {"VBZ", "VBP", "VBD", "MD"}


def read_words(doc: Doc) -> list[Word]:
    return [_word(piece) for run in _runs(doc) for piece in _pieces(run)]


def norms(words: Iterable[Word]) -> list[str]:
    return [word.norm for word in words]


def idiom_length(words: Sequence[Word], start: int, idioms: frozenset[str]) -> int:
    """How many words from `start` make one of the idioms, at most; 0 when none do."""
    ahead = norms(words[start : start + _LONGEST_IDIOM])
    return next((n for n in range(len(ahead), 0, -1) if " ".join(ahead[:n]) in idioms), 0)


def _runs(doc: Doc) -> Iterator[list[Token]]:
    """Tokens that were written with no space between them."""
    run: list[Token] = []
    for token in doc:
        apart = token.is_space or token.text in _DASHES or _is_clitic(token, run)
        if apart and run:
            yield run
            run = []
        if not token.is_space:
            run.append(token)
        if run and (token.whitespace_ or token.text in _DASHES):
            yield run
            run = []
    if run:
        yield run


def _is_clitic(token: Token, before: list[Token]) -> bool:
    if not before:
        return False
    text = token.lower_.replace("’", "'")
    after_i = before[-1].lower_ == "i" and text in CLIPPED
    return after_i or text in CONTRACTIONS or text in {"'s", "not"}


def _pieces(run: list[Token]) -> list[list[Token]]:
    """A run as one word, with each mark at its edges apart."""
    first, last = 0, len(run)
    while first < last and run[first].text in _MARKS:
        first += 1
    while first < last and run[last - 1].text in _MARKS:
        last -= 1
    if 0 < first < last and run[first - 1].text in {"-", "."}:
        first -= 1  # A sign or a dot belongs to its word: "-5", ".env".
    pieces = [[token] for token in run[:first]] + [run[first:last]]
    return [piece for piece in pieces if piece] + [[token] for token in run[last:]]


def _word(tokens: list[Token]) -> Word:
    first, last = tokens[0], tokens[-1]
    text = "".join(token.text for token in tokens)
    norm, lemma, tag = text.lower().replace("’", "'"), last.lemma_.lower(), last.tag_
    if len(tokens) > 1:
        norm = lemma = _INNER_HYPHEN.sub("", norm)
        tag = tag if tag.startswith(("NN", "JJ", "CD")) else "NN"
    elif norm in CLIPPED and tag.startswith(("VB", "MD")):
        norm = CLIPPED[norm]
    elif norm == "'s" and tag != "POS":
        norm = "is"
    norm = CONTRACTIONS.get(norm) or SPELLINGS.get(norm) or NUMERALS.get(norm) or norm
    if norm not in _MARKS:
        norm = norm.rstrip(".") or "."
    return Word(norm, lemma, tag, first.idx, last.idx + len(last), text != text.lower())
