"""Choosing the clauses in which a speaker tells of themselves and their household."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fadewell.classify.model import Classifier
from fadewell.embedding.base import Vectors
from fadewell.profile.clauses import Span, clause_spans, points_back, stands_alone, trimmed
from fadewell.profile.topics import INSTRUCTION, SAFETY, TOPICS
from fadewell.text.authorship import Borrowed, Origin, merged, own_text, pasted_after
from fadewell.text.sentences import sentence_spans

Embed = Callable[[list[str]], Vectors]

_CHOSEN = 0.5
_SURE = 0.7
_NEWS = 0.35
_ASKING = ("question", "task", "chatter", "handover")
_MOST_SENTENCES = 24  # Of a longer message, the first and the last are read.
_MOST_CLAUSES = 12  # A sentence with more is a list.
_LONGEST_ENTRY = 300


class Choice(NamedTuple):
    start: int
    stop: int
    topic: str
    tells_change: bool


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
        return (self.chances[INSTRUCTION] if self.topic == INSTRUCTION else self.told) >= _CHOSEN

    @property
    def asks(self) -> bool:
        return sum(self.chances[label] for label in _ASKING) >= _CHOSEN


class _Sentence(NamedTuple):
    whole: _Clause
    clauses: list[_Clause]


def tells_of_self(classifier: Classifier, vectors: Vectors, texts: Sequence[str]) -> Vectors:
    """The chance of each text that its speaker tells something lasting of themselves."""
    told = [label.removesuffix(" change") in TOPICS for label in classifier.labels]
    chances: Vectors = classifier.probabilities(vectors, texts)[:, told].sum(axis=1)
    return chances


def select(
    text: str, borrowed: Sequence[Borrowed], classifier: Classifier, embed: Embed
) -> Selection:
    sentences = _judged(own_text(text, borrowed), classifier, embed)
    borrowed = merged([*borrowed, *_introduced(text, borrowed, sentences)])
    own = own_text(text, borrowed)
    if own != own_text(text, ()):
        sentences = _judged(own, classifier, embed)
    choices: list[Choice] = []
    for before, sentence in zip([None, *sentences], sentences, strict=False):
        for choice in _choices(own, sentence):
            if before and points_back(own[choice.start :]) and choice.start == sentence.whole.start:
                choice = _with_antecedent(own, choice, before.whole.start, choices)
            choices.append(choice)
    return Selection([c for c in choices if c.stop - c.start <= _LONGEST_ENTRY], borrowed)


def _judged(own: str, classifier: Classifier, embed: Embed) -> list[_Sentence]:
    """Each sentence and each of its clauses, classified."""
    sentences = list(sentence_spans(own))
    if len(sentences) > _MOST_SENTENCES:
        sentences = sentences[: _MOST_SENTENCES // 2] + sentences[-_MOST_SENTENCES // 2 :]
    cuts = {each: list(clause_spans(own, each))[:_MOST_CLAUSES] for each in sentences}
    spans = [s for each, cut in cuts.items() for s in ([each, *cut] if cut[1:] else [each]) if cut]
    if not spans:
        return []
    texts = [own[slice(*span)] for span in spans]
    chances = dict(zip(spans, _by_label(classifier, embed(texts), texts), strict=True))
    return [
        _Sentence(
            _Clause(*trimmed(own, each), chances[each]),
            [_Clause(*span, chances[span if cut[1:] else each]) for span in cut],
        )
        for each, cut in cuts.items()
        if cut
    ]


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
    for sentence in sentences:
        for clause in sentence.clauses:
            following = text[clause.stop :].lstrip(" ?？.")
            if clause.chances["play"] >= _SURE:
                yield sentence.whole.start, len(text), Origin.PLAYED
            elif clause.chances["wish"] >= _SURE:
                yield clause.start, sentence.whole.stop, Origin.SUPPOSED
            elif clause.chances["handover"] >= _CHOSEN and following[:1] in (":", "：", "\n"):
                if not known:
                    yield pasted_after(text, len(text) - len(following) + 1)


def _choices(own: str, sentence: _Sentence) -> Iterator[Choice]:
    """A chosen clause takes in its neighbours, unless they ask or have a subject of their own."""
    whole, clauses = sentence
    chosen = [each for each in clauses if each.is_chosen]
    if all(each.topic == INSTRUCTION for each in chosen):
        # Only the whole tells a rule from a request: "Just this once, always round down".
        if whole.is_chosen and (whole.topic == INSTRUCTION or not chosen):
            yield _choice([whole], whole.start, whole.stop)
            return
        if whole.chances["one-off"] > whole.chances[INSTRUCTION]:
            return
    for run in _runs(own, clauses):
        if chosen := [each for each in run if each.is_chosen]:
            yield _choice(chosen, run[0].start, _with_bracket(own, run[0].start, run[-1].stop))


def _runs(own: str, clauses: list[_Clause]) -> Iterator[list[_Clause]]:
    run: list[_Clause] = []
    for clause in clauses:
        words = own[clause.start : clause.stop]
        is_aside = clause.asks and not clause.is_chosen
        # Nothing rides on an instruction, since all of that entry is obeyed.
        kinds = {each.topic == INSTRUCTION for each in (*run, clause) if each.is_chosen}
        if run and (is_aside or stands_alone(words) or len(kinds) > 1):
            yield run
            run = []
        if not is_aside:
            run.append(clause)
    if run:
        yield run


def _choice(chosen: list[_Clause], start: int, stop: int) -> Choice:
    best = max(chosen, key=lambda each: (each.topic in SAFETY, each.told))
    is_news = any(each.chances["change"] >= _NEWS * each.told for each in chosen)
    return Choice(start, stop, best.topic, is_news)


def _with_bracket(text: str, start: int, stop: int) -> int:
    return stop + (text[stop : stop + 1] == ")" and "(" in text[start:stop])


def _with_antecedent(own: str, choice: Choice, start: int, choices: list[Choice]) -> Choice:
    """Reach back over the sentence before, and take the place of the entry that it ended with."""
    if "\n" in own[start : choice.start] or choice.stop - start > _LONGEST_ENTRY:
        return choice
    if choices and choices[-1].start >= start:
        last = choices.pop()
        topic = min(last.topic, choice.topic, key=TOPICS.index)
        return choice._replace(start=last.start, topic=topic)
    return choice._replace(start=start)
