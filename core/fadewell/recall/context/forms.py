"""The forms in which one memory can be shown, from one sentence to all of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from fadewell.fading.condense.extractive import (
    ESSENCE_CHARS,
    Condensed,
    condense,
    in_order,
    shorten,
)
from fadewell.recall.context.excerpts import Excerpts
from fadewell.recall.context.lines import split_title
from fadewell.recall.marks import has_part_of
from fadewell.recall.search.ranked import Ranked
from fadewell.records import Level
from fadewell.storage.row import Row
from fadewell.text.sentences import split_sentences
from fadewell.text.speakers import ASSISTANT

PINNED, PROFILE, RECALLED = "pinned", "profile", "recalled"

_SENTENCE_CHARS = 320
_CONDENSED_CHARS = 4_000
_SIFTED_CHARS = 20_000
_NO_STOPS = str.maketrans(".,;!。！", " " * 6)


def plain_form(text: str) -> str:
    """With no case or stops, and a space on each side, so that `in` finds only whole words."""
    return f" {' '.join(text.casefold().translate(_NO_STOPS).split())} "


class Detail(IntEnum):
    """How much of a memory shows, in finer steps than `Level`."""

    GHOST = 0
    AMOUNT = 1  # The clause that a tally counts. It has no key, which would add half again.
    ESSENCE = 2
    SENTENCE = 3
    SUMMARY = 4
    FULL = 5


class Wording(NamedTuple):
    level: Level
    text: str  # Empty if the prompt has all of it already.


@dataclass(eq=False)
class Candidate:
    """A memory that a context may show. Its wordings are made on demand."""

    row: Row
    fidelity: float
    worth: float = 0.0  # In log odds, against the other candidates.
    section: str = RECALLED
    hit: Ranked | None = None
    query_terms: Sequence[str] = ()
    most_detail: Detail = Detail.FULL
    wanted_whole: bool = True  # False for a chat turn, of which one sentence is mostly enough.
    is_tallied: bool = False  # One of the many turns that a tally may count.
    is_listed: bool = False  # The answer is incomplete without it.
    edges: int = 0  # Counted only if it may show as a ghost.
    newer: list[tuple["Candidate", str]] = field(default_factory=list)  # Each with `Newer.than`.
    is_tied: bool = False  # It has a newer statement or is one, and the two stand together.
    ended_words: Sequence[str] = ()  # Left out, since the message is not about them.

    def stands_under_day(self, level: Level) -> bool:
        """Whether its line stands among the turns of its day. Any other carries its own date."""
        is_plain_turn = self.row.is_turn and self.row.standing.holds and not self.is_tied
        return is_plain_turn and not self.row.standing.outcome and level is not Level.GHOST

    @property
    def is_excerpted(self) -> bool:
        """Whether it is packed by sentence: a hit that the user or the assistant said."""
        pieces = self.hit.pieces if self.hit and self.row.is_turn else []
        return any(piece.is_sentence or self.row.speaker.id == ASSISTANT for piece in pieces)

    @cached_property
    def sentences(self) -> list[str]:
        """Empty for a very long text, which is not searched for repeats."""
        return split_sentences(self.row.text) if len(self.row.text) <= _SIFTED_CHARS else []

    @cached_property
    def plain(self) -> str:
        return plain_form(self.row.text)

    def needs(self, form_text: str) -> list["Candidate"]:
        """The newer statements without which these words of it are never shown."""
        if form_text is self.row.text or not self.newer:
            return [each for each, _ in self.newer]
        touched = {words for words in {w for _, w in self.newer} if has_part_of(form_text, words)}
        return [each for each, than in self.newer if than in touched]

    def wording(self, detail: Detail, is_needless: Callable[[str], bool]) -> Wording:
        """Without the sentences that are needless, because they repeat others."""
        if detail is Detail.FULL:
            return self._whole(is_needless)
        excerpts = self._excerpts
        if excerpts is None:
            level = Level.SUMMARY if detail is Detail.SUMMARY else Level.ESSENCE
            text = getattr(self._condensed, level)
            return Wording(level, "" if all(map(is_needless, split_sentences(text))) else text)
        if detail is Detail.SUMMARY:
            return Wording(Level.SUMMARY, excerpts.several(is_needless))
        limit = ESSENCE_CHARS if detail is Detail.ESSENCE else _SENTENCE_CHARS
        text = (excerpts.amount if detail is Detail.AMOUNT else excerpts.best)(limit, is_needless)
        return Wording(Level.ESSENCE if len(text) <= ESSENCE_CHARS else Level.SUMMARY, text)

    def _whole(self, is_needless: Callable[[str], bool]) -> Wording:
        text, sentences = self.row.text, self.sentences
        kept = {index: each for index, each in enumerate(sentences) if not is_needless(each)}
        if len(kept) == len(sentences):
            return Wording(Level.FULL, text)
        return Wording(Level.SUMMARY, in_order(kept) if kept else "")

    @cached_property
    def _excerpts(self) -> Excerpts | None:
        has_title = split_title(self.row, self.row.text[:_CONDENSED_CHARS])[0]
        if self.hit is None or not self.hit.pieces or has_title:
            return None
        return Excerpts(self.hit, self.query_terms)

    @cached_property
    def _condensed(self) -> Condensed:
        row = self.row
        title, body = split_title(row, row.text[:_CONDENSED_CHARS])
        if title:
            return Condensed(title + shorten(body, self.query_terms).summary, title.strip())
        if row.gist.condenser is None:
            return condense(body, ())
        return Condensed(row.gist.summary or row.text, row.gist.essence or row.text)
