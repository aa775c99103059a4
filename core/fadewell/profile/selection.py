"""Choosing the clauses in which a speaker tells of themselves and their household."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from fadewell.classify.model import Classifier
from fadewell.embedding.base import Vectors
from fadewell.profile.clauses import (
    Span,
    clause_spans,
    names_speaker,
    points_back,
    stands_alone,
    trimmed,
)
from fadewell.profile.topics import ESSENTIAL, INSTRUCTION, SAFETY, TOPICS
from fadewell.text.authorship import Borrowed, Origin, merged, own_text, pasted_after
from fadewell.text.authorship_cues import ABOUT_ONESELF
from fadewell.text.sentences import sentence_spans

Embed = Callable[[list[str]], Vectors]

_CHOSEN = 0.5
_SURE = 0.7
_CLEAR_TOPIC = 0.25  # A text unlike any example has a small chance of every topic.
_NEWS = 0.35
_ASIDES = ("question", "task", "chatter", "handover", "passing")
_BEFORE_TEXT = re.compile(
    r"(?:(?P<strong>[ ?？.]*[:：\n]| [-–—]+ )|[.?!。？]*\s|(?<=[?？]))(?=\s*\w)"
)
_MOST_SENTENCES = 24  # Of a longer message, the first and the last are read.
_MOST_CLAUSES = 12  # A sentence with more is a list.
_LONGEST_SENTENCE = 1_500
_LONGEST_QUOTATION = 60
_LONGEST_ENTRY = 300


class Choice(NamedTuple):
    start: int
    stop: int
    topic: str
    tells_change: bool
    is_essential: bool  # It is on an essential topic, and the classifier is sure enough of that.


class Selection(NamedTuple):
    choices: list[Choice]
    borrowed: list[Borrowed]  # Those that were known, and any that the classifier found.


class _Clause(NamedTuple):
    """A span, and the chance of each label. A topic's includes that of its changes."""

    start: int
    stop: int
    chances: dict[str, float]

    @property
    def told(self) -> float:
        return sum(self.chances[topic] for topic in TOPICS)

    @property
    def topic(self) -> str:
        return max(TOPICS, key=self.chances.__getitem__)

    @property
    def is_chosen(self) -> bool:
        """A false instruction would be obeyed, so its own chance must be high enough."""
        if self.topic == INSTRUCTION:
            return self.chances[INSTRUCTION] >= _CHOSEN
        is_likely = self.told >= _CHOSEN or self.chances["change"] >= _NEWS
        return is_likely and self.chances[self.topic] >= _CLEAR_TOPIC

    @property
    def aside(self) -> float:
        """The chance that it asks for something, or is small talk."""
        return sum(self.chances[label] for label in _ASIDES)


class _Sentence(NamedTuple):
    whole: _Clause
    clauses: list[_Clause]


@dataclass(frozen=True)
class Selector:
    classifier: Classifier
    embed: Embed
    by_clause: bool = True  # Whole sentences are quicker to judge.
    name: str | None = None  # Given for a note, where the user's name is read as "User".

    def select(self, text: str, borrowed: Sequence[Borrowed]) -> Selection:
        own = _readable(text, borrowed)
        sentences = self._judged(own)
        if found := list(_introduced(text, borrowed, sentences)):
            borrowed = merged([*borrowed, *found])
            sentences = self._judged(own := _readable(text, borrowed))
        choices: list[Choice] = []
        for before, sentence in zip([None, *sentences], sentences, strict=False):
            for choice in _choices(own, sentence) if self._may_tell(own, sentence.whole) else ():
                if (
                    before
                    and choice.start == sentence.whole.start
                    and points_back(own, choice.start)
                ):
                    choice = _with_antecedent(own, choice, before.whole.start, choices)
                choices.append(choice)
        return Selection([c for c in choices if c.stop - c.start <= _LONGEST_ENTRY], [*borrowed])

    def texts_in(self, own: str) -> dict[Span, str]:
        """What is embedded to judge a text: each sentence, and its clauses if it has several."""
        cuts = self._cuts(own)
        spans = [*cuts, *(span for cut in cuts.values() if len(cut) > 1 for span in cut)]
        return {span: self._as_read(own[slice(*span)]) for span in spans}

    def topic_of(self, entry: str) -> Choice:
        """The likeliest topic of a text that is known to be an entry."""
        [chances] = _by_label(self.classifier, self.embed([entry]), [entry])
        return _choice([_Clause(0, len(entry), chances)], 0, len(entry))

    def _as_read(self, text: str) -> str:
        if not self.name:
            return text
        return re.sub(rf"^{re.escape(self.name)}\b", "User", text, flags=re.IGNORECASE)

    def _may_tell(self, own: str, sentence: _Clause) -> bool:
        """Most notes are about things. One that names no person needs the classifier to be sure."""
        if self.name is None or names_speaker(self._as_read(own[sentence.start : sentence.stop])):
            return True
        return sentence.told >= _SURE and sentence.chances[sentence.topic] >= _CHOSEN

    def _cuts(self, own: str) -> dict[Span, list[Span]]:
        sentences = list(sentence_spans(own))
        if len(sentences) > _MOST_SENTENCES:
            sentences = sentences[: _MOST_SENTENCES // 2] + sentences[-_MOST_SENTENCES // 2 :]
        cuts = {each: list(islice(clause_spans(own, each), _MOST_CLAUSES)) for each in sentences}
        return {
            each: cut if self.by_clause and len(cut) < _MOST_CLAUSES else [trimmed(own, each)]
            for each, cut in cuts.items()
            if cut and each[1] - each[0] <= _LONGEST_SENTENCE
        }

    def _judged(self, own: str) -> list[_Sentence]:
        if not (spans := self.texts_in(own)):
            return []
        texts = list(spans.values())
        chances = dict(
            zip(spans, _by_label(self.classifier, self.embed(texts), texts), strict=True)
        )
        return [
            _Sentence(
                _Clause(*trimmed(own, each), chances[each]),
                [_Clause(*span, chances[span if len(cut) > 1 else each]) for span in cut],
            )
            for each, cut in self._cuts(own).items()
        ]


def _readable(text: str, borrowed: Sequence[Borrowed]) -> str:
    """The own words. A short quotation leaves its sentence whole: 'sign off with "it"'."""
    own = own_text(text, borrowed)
    for start, stop, _ in borrowed:
        is_inline = re.fullmatch(r"\w [\"'“‘`]", text[max(0, start - 2) : start + 1])
        if is_inline and stop - start <= _LONGEST_QUOTATION:
            own = own[:start] + '"it'.ljust(stop - start - 1) + '"' + own[stop:]
    return own


def _by_label(
    classifier: Classifier, vectors: Vectors, texts: list[str]
) -> Iterator[dict[str, float]]:
    for row in classifier.probabilities(vectors, texts).astype(np.float64):
        chances = dict.fromkeys(["change", *TOPICS], 0.0)
        for label, chance in zip(classifier.labels, row, strict=True):
            for part in label.split():
                chances[part] = chances.get(part, 0.0) + chance
        yield chances


def _introduced(
    text: str, known: Sequence[Borrowed], sentences: list[_Sentence]
) -> Iterator[Borrowed]:
    """Games and pasted text whose lead-in no rule knew, as in another language."""
    for whole, clauses in sentences:
        for clause in clauses:
            if max(clause.chances["play"], whole.chances["play"]) >= _SURE:
                yield whole.start, len(text), Origin.PLAYED
            elif clause.chances["wish"] >= _SURE:
                sets_scene = clause is sentences[0].clauses[0]
                is_frame = sets_scene and not names_speaker(text[clause.start : clause.stop])
                yield clause.start, len(text) if is_frame else whole.stop, Origin.SUPPOSED
    if not known:
        yield from islice(_handed_over(text, sentences), 1)


def _handed_over(text: str, sentences: list[_Sentence]) -> Iterator[Borrowed]:
    """A request to work on a text has that text after it or, if it comes last, before it."""
    for place, (whole, clauses) in enumerate(sentences):
        for clause in (*clauses, whole):
            mark = _BEFORE_TEXT.match(text, clause.stop)
            if not mark or clause.chances["handover"] < _CHOSEN:
                continue
            if ABOUT_ONESELF.search(text[whole.start : clause.stop]):
                return
            is_request = not stands_alone(text[clause.start :])  # Unlike "I loved this article."
            if mark["strong"] or (is_request and clause.chances["handover"] >= _SURE):
                yield pasted_after(text, mark.end())
        is_last = place == len(sentences) - 1 > 0
        if is_last and any(each.chances["handover"] >= _CHOSEN for each in (*clauses, whole)):
            stop = len(text[: whole.start].rstrip())
            if place > 1 or "\n" in text[stop : whole.start]:
                yield 0, stop, Origin.PASTED


def _choices(own: str, sentence: _Sentence) -> Iterator[Choice]:
    """A chosen clause takes in its neighbours, unless they ask or have a subject of their own."""
    whole, clauses = sentence
    chosen = [each for each in clauses if each.is_chosen]
    if all(each.topic == INSTRUCTION for each in chosen):
        # Only the whole tells a rule from a request: "Just this once, always round down".
        if whole.is_chosen and (whole.topic == INSTRUCTION or not chosen):
            yield _choice([whole], whole.start, whole.stop)
            return
        requests = (each.chances["one-off"] + each.chances["task"] for each in clauses)
        if whole.chances["one-off"] > whole.chances[INSTRUCTION] and max(requests) >= _CHOSEN:
            return
    for run in _runs(own, sentence):
        if chosen := [each for each in run if each.is_chosen]:
            yield _choice(chosen, run[0].start, _with_bracket(own, run[0].start, run[-1].stop))


def _runs(own: str, sentence: _Sentence) -> Iterator[list[_Clause]]:
    whole, clauses = sentence
    least_aside = _SURE if whole.told >= _SURE else _CHOSEN
    run: list[_Clause] = []
    for clause in clauses:
        is_own_matter = clause.is_chosen or whole.told < _SURE
        stands_apart = is_own_matter and stands_alone(own[clause.start : clause.stop])
        is_aside = clause.aside >= least_aside and not clause.is_chosen
        # Nothing rides on an instruction, since all of that entry is obeyed.
        kinds = {each.topic == INSTRUCTION for each in (*run, clause) if each.is_chosen}
        if run and (is_aside or stands_apart or len(kinds) > 1):
            yield run
            run = []
        if not is_aside:
            run.append(clause)
    if run:
        yield run


def _choice(chosen: list[_Clause], start: int, stop: int) -> Choice:
    best = max(chosen, key=lambda each: each.chances[each.topic] + (each.topic in SAFETY) / 3)
    is_news = any(each.chances["change"] >= _NEWS * each.told for each in chosen)
    kindred = SAFETY if best.topic in SAFETY else ESSENTIAL
    is_essential = (
        best.topic in ESSENTIAL and sum(map(best.chances.__getitem__, kindred)) >= _CHOSEN
    )
    return Choice(start, stop, best.topic, is_news, is_essential)


def _with_bracket(text: str, start: int, stop: int) -> int:
    return stop + (text[stop : stop + 1] == ")" and "(" in text[start:stop])


def _with_antecedent(own: str, choice: Choice, start: int, choices: list[Choice]) -> Choice:
    """Reach back over the sentence before, and take the place of the entry that it ended with."""
    if "\n" in own[start : choice.start] or choice.stop - start > _LONGEST_ENTRY:
        return choice
    if choices and choices[-1].start >= start:
        last = choices.pop()
        topic = min(last.topic, choice.topic, key=TOPICS.index)
        is_essential = last.is_essential or choice.is_essential
        return choice._replace(start=last.start, topic=topic, is_essential=is_essential)
    return choice._replace(start=start)
