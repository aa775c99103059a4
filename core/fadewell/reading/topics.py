"""Which of a message's words are claims on a product's own topics.

The reader was not trained on them. So it files such a claim elsewhere, or misses it, and then the
grammar or the question before must show that the words tell something.
"""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from fadewell.config import TopicConfig
from fadewell.errors import ConfigError
from fadewell.reading.labels import (
    CONVENTION,
    ESSENTIAL,
    KEEPING_OUT,
    ORDERING,
    SAFETY,
    Act,
    Flag,
    Lasts,
    OwnTopic,
    Topic,
    topic_named,
)
from fadewell.reading.likeness import Likeness
from fadewell.reading.messages import read_message
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network
from fadewell.reading.parser import Parser
from fadewell.reading.phrasing import (
    is_aside,
    is_remote,
    is_wish,
    may_answer,
    opens_with_speaker,
    tells_state,
    unclaimed_clauses,
)
from fadewell.reading.reader import Claim, Sense
from fadewell.text.spans import Span
from fadewell.text.terms import terms

# Cosines, set on `benchmarks.topics tune`.
_UNRELATED, _ALIKE = 0.15, 0.34  # Between these, the chance that words are on a topic rises to 1.
_CLEARLY_A_VALUE = 0.38  # From here a claim ends the last one on a topic that holds one value.
_PLAINLY_ALIKE = 0.45  # From here a claim is taken from health, diet or the instructions.
_KNOWN_QUESTION, _SURE_OF_VALUE = "Which phone do you have?", 0.9

_RESERVED = {*ESSENTIAL, CONVENTION, Topic.OTHER, Topic.TODO}
_KEPT_ACTS = (Act.ANSWER, Act.REMEMBER, Act.CORRECT)
_TAKEN_ACTS = (*_KEPT_ACTS, Act.TELL, Act.DECIDE)
_MISHEARD_ACTS = (Act.CLOSE, Act.INSTRUCT, Act.STOP)  # "we bought Premium" is no finished task.
_MOST_CLAUSES = 12


def check_names(topics: Mapping[str, TopicConfig]) -> None:
    """Any other built-in name, such as "plan", passes to the product's topic."""
    if taken := sorted(topics.keys() & _RESERVED):
        raise ConfigError(f"topics: {taken[0]!r} is built in. Give your topic another name.")


class OwnTopics:
    def __init__(
        self, topics: Mapping[str, TopicConfig], reader: Network, plain: Network, parser: Parser
    ) -> None:
        self._topics, self._network, self._parser = topics, reader, parser
        self._likeness = Likeness(topics, plain, reader)
        self._terms = {name: {*terms(" ".join([name, *e.examples]))} for name, e in topics.items()}

    def chances(self, text: str, *, is_news: bool) -> dict[OwnTopic, float]:
        """That a text is about each, whoever says it and whatever it does."""
        return {
            topic: float(np.interp(max(subject, likeness), (_UNRELATED, _ALIKE), (0, 1)))
            for topic, subject, likeness, _ in self._likeness.matches(text, is_news=is_news)
        }

    def claims(self, text: str, sense: Sense, question: str = "") -> tuple[Claim, ...]:
        """The reader's claims, each on its right topic, and those that it missed."""
        if any(claim.act in KEEPING_OUT for claim in sense.claims):
            return tuple(map(self._without_namesake, sense.claims))
        found = [self._moved(text, each) or self._without_namesake(each) for each in sense.claims]
        clauses = islice(unclaimed_clauses(text, sense), _MOST_CLAUSES)
        missed = (self._missed(text, span, question) for span in clauses)
        return tuple(sorted([*found, *filter(None, missed)], key=lambda claim: claim.span))

    def of_entry(self, claim: Claim, topic: str | None) -> Claim:
        """An entry that a person rewords stays on its `topic`."""
        if topic not in self._topics:
            return self._without_namesake(claim)
        act = Act.ANSWER if claim.question else Act.TELL
        return claim._replace(act=act, topic=topic_named(topic, self._topics))

    def _without_namesake(self, claim: Claim) -> Claim:
        """A trip is no longer filed under "plan" once a product has that name for its own."""
        return claim._replace(topic=Topic.OTHER) if claim.topic in self._topics else claim

    def _moved(self, text: str, claim: Claim) -> Claim | None:
        """What is serious keeps its topic, and so does an order, unless it is worded as a fact."""
        words = text[slice(*claim.span)]
        is_misheard = claim.act in _MISHEARD_ACTS and opens_with_speaker(words)
        if Flag.SERIOUS in claim.flags or not (claim.act in _TAKEN_ACTS or is_misheard):
            return None
        is_guarded = claim.topic in SAFETY or claim.act in ORDERING
        moved = self._on_topic(words, claim, _PLAINLY_ALIKE if is_guarded else _ALIKE)
        would_fade = moved and claim.is_essential and not moved.is_essential
        return None if would_fade and claim.topic in SAFETY else moved

    def _missed(self, text: str, span: Span, question: str) -> Claim | None:
        words = text[slice(*span)]
        if span[0] == 0 and may_answer(words, question):
            found = self._on_topic(words, Claim(span, Act.ANSWER, Topic.OTHER, question=question))
            if found and self._is_value(words, found.topic):
                return found
        if not (found := self._on_topic(words, Claim(span, Act.TELL, Topic.OTHER))):
            return None
        said, *examples = self._parser.parse(
            [words, *self._topics[found.topic].examples], quickly=True
        )
        usual = [each for parsed in examples for each in parsed.statements]
        if not any(tells_state(each, usual) for each in said.statements):
            return None
        is_unlike = self._terms[found.topic].isdisjoint(terms(words))  # "I'm on the pricing page"
        return found._replace(is_vague=found.is_vague or is_unlike)

    def _is_value(self, answer: str, topic: str) -> bool:
        """The reader tells "starter" from "one sec", if it is asked a question that it knows."""
        if {*terms(answer)} <= self._terms[topic]:
            return True
        told = read_message(self._network, answer, Lead(_KNOWN_QUESTION), 2).told
        return any(each.chance >= _SURE_OF_VALUE for each in told)

    def _on_topic(self, words: str, claim: Claim, least: float = _ALIKE) -> Claim | None:
        question, is_news = claim.question or "", Flag.NEWS in claim.flags
        best = self._likeness.matches(f"{question} {words}".lstrip(), is_news=is_news)[0]
        if best.likeness < least or best.lead < 0:
            return None
        examples = self._topics[best.topic].examples
        if is_remote(words) and not any(map(is_remote, examples)):
            return None
        gives_none = is_wish(question) or (not is_news and is_aside(words, self._terms[best.topic]))
        return claim._replace(
            act=claim.act if claim.act in _KEPT_ACTS else Act.TELL,
            topic=best.topic,
            lasts=Lasts.ALWAYS if is_news or question else claim.lasts,
            is_vague=best.likeness < _CLEARLY_A_VALUE or gives_none,
        )
