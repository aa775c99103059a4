"""Whose "I" a message holds, judged from the whole of it.

In "my brother is a duke, or so the letter claims", no break or mark sets the borrowed words apart.
So three signs are added up: the message's likeness to borrowed ones in
`classify/examples/voice.txt`, a clause that sounds like a lead-in, and a message before it that
sets up a game or an exercise.
"""

import re
from typing import NamedTuple, Self

from fadewell.models.embedding.base import Vectors
from fadewell.reading.authorship import Origin
from fadewell.reading.authorship_cues import ABOUT_ONESELF
from fadewell.reading.classify.model import Classifier
from fadewell.reading.profile.clauses import opens_with_speaker
from fadewell.reading.profile.judging import LIKELY, POSSIBLE, Clause
from fadewell.text.chunks import chunk_spans
from fadewell.text.language import is_english

# From a logistic regression, scaled so that the first sign has a weight of 1.
_LEAD_IN, _SET_UP, _ENOUGH_TO_BORROW = 0.55, 1.2, 0.6
_SUPPOSING_GOES_ON = 0.4
_OPENING = re.compile(r"[^\n:]{1,40}:")


class Voice(NamedTuple):
    """A message's chance of each label in `voice.txt`."""

    own: float
    plain: float
    pasted: float
    supposed: float
    game: float
    exercise: float

    @classmethod
    def of(cls, classifier: Classifier, vectors: Vectors, texts: list[str]) -> Self:
        means = classifier.probabilities(vectors, texts).mean(axis=0).tolist()
        return cls(**dict(zip(classifier.labels, means, strict=True)))

    @property
    def sets_up(self) -> float:
        """The chance that the speaker's next message is pasted or made up."""
        return self.game + self.exercise + _SUPPOSING_GOES_ON * self.supposed

    @property
    def origin(self) -> Origin:
        """Where its words come from, if they are borrowed."""
        is_pasted = self.pasted + self.exercise >= self.supposed + self.game
        return Origin.PASTED if is_pasted else Origin.SUPPOSED


def ends_of(text: str) -> list[str]:
    """The first and last chunk, where a writer says what a text is. Search embeds them anyway."""
    spans = chunk_spans(text)
    return [text[start:stop] for start, stop in dict.fromkeys([spans[0], spans[-1]])]


def is_declared_own(text: str) -> bool:
    """Whether it opens like "Remember this:" or "About me:"."""
    opening = _OPENING.match(text)
    return bool(opening and ABOUT_ONESELF.search(opening[0]))


def opens_game(text: str, voice: Voice, clauses: list[Clause]) -> bool:
    """A game silences the rest of its thread, so both classifiers must see it."""
    least = POSSIBLE if is_english(text) else LIKELY  # The examples are English.
    return min(voice.game, max(each.chances["play"] for each in clauses)) >= least


def is_borrowed(voice: Voice, clauses: list[Clause], set_up: float) -> bool:
    """`set_up` is the `sets_up` of the speaker's last message."""
    likeness = 1 - voice.own - voice.plain
    others = (each for each in clauses if not opens_with_speaker(each.text))
    lead_in = max([0, *(each.frame - each.told / 2 for each in others)])  # Not "I loved this post".
    return likeness + _LEAD_IN * lead_in + _SET_UP * set_up >= _ENOUGH_TO_BORROW
