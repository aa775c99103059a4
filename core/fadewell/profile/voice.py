"""Whose "I" a message holds, judged from the whole of it.

In "my brother is a duke, or so the letter claims", no break or mark sets the borrowed words apart.
Three weak signs are added up: the message's likeness to those in `classify/examples/voice.txt`,
the clause that most sounds like a lead-in, and a change in the style of typing.
"""

import re
from collections.abc import Iterator

from fadewell.classify.model import Classifier
from fadewell.embedding.base import Vectors
from fadewell.profile.clauses import names_speaker
from fadewell.profile.judging import Clause, Sentence
from fadewell.profile.topics import INSTRUCTION
from fadewell.text.authorship import Borrowed, Origin
from fadewell.text.authorship_cues import ABOUT_ONESELF
from fadewell.text.chunks import chunk_spans
from fadewell.text.sentences import sentence_spans

_ENOUGH_TO_BORROW = 0.8  # Sums of signs, of which none exceeds 1.
_ENOUGH_TO_PLAY = 1.1  # A game silences the rest of its thread, so it takes more.
_STYLE = 0.45
_OPENING = re.compile(r"[^\n:]{1,40}:")
_OPENS_HASTILY = re.compile(r"(?:i|im|ive|me|we)\b")


def ends_of(text: str) -> list[str]:
    """The first and last chunk, where a writer says what a text is. Search embeds them anyway."""
    spans = chunk_spans(text)
    return [text[start:stop] for start, stop in dict.fromkeys([spans[0], spans[-1]])]


def voiced_spans(
    text: str, sentences: list[Sentence], classifier: Classifier, vectors: Vectors
) -> Iterator[Borrowed]:
    """The sentences that seem to tell of the speaker, if they are another's or made up.

    `vectors` are those of `ends_of(text)`.
    """
    opening = _OPENING.match(text)
    if opening and ABOUT_ONESELF.search(opening[0]):  # "Remember this:" says whose it is.
        return
    means = classifier.probabilities(vectors, ends_of(text)).mean(axis=0).tolist()
    voice = dict(zip(classifier.labels, means, strict=True))
    clauses = [clause for whole, own in sentences for clause in (whole, *own)]
    if voice[Origin.PLAYED] + max(each.chances["play"] for each in clauses) >= _ENOUGH_TO_PLAY:
        yield 0, len(text), Origin.PLAYED
        return
    telling = [whole for whole, own in sentences if any(map(_claims, (whole, *own)))]
    if not telling:
        return
    lead_in = max(clauses, key=lambda each: each.frame - each.told)
    signs = 1 - voice["own"] + max(lead_in.frame - lead_in.told / 2, 0) + _STYLE * _style(text)
    if signs >= _ENOUGH_TO_BORROW:
        pasted = voice[Origin.PASTED] + lead_in.chances["handover"]
        made_up = voice[Origin.SUPPOSED] + lead_in.chances["wish"] + lead_in.chances["play"]
        origin = Origin.PASTED if pasted >= made_up else Origin.SUPPOSED
        yield telling[0].start, telling[-1].stop, origin


def _claims(clause: Clause) -> bool:
    """Only an "I" or an order can be mistaken for the speaker's."""
    return clause.is_chosen and (names_speaker(clause.text) or clause.topic == INSTRUCTION)


def _style(text: str) -> int:
    """1 if two hands seem to have typed it, and -1 if it opens with its speaker's hasty "i"."""
    if _OPENS_HASTILY.match(text):
        return -1
    sentences = [text[start:stop] for start, stop in sentence_spans(text)]
    has_hasty_end = sentences[0][0].islower() or sentences[-1][0].islower()
    return int(has_hasty_end and any(each[0].isupper() and each[-1] == "." for each in sentences))
