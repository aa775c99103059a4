"""Which of a message's words are claims on a product's own topics.

The reader was not trained on them. So it files such a claim elsewhere, or misses it, and then the
grammar or the question before must show that the words tell something.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from fadewell.config import TopicConfig
from fadewell.errors import ConfigError
from fadewell.reading.grammar import Statement
from fadewell.reading.labels import (
    CONVENTION,
    ESSENTIAL,
    KEEPING_OUT,
    ORDERING,
    SAFETY,
    Act,
    Flag,
    Intent,
    Lasts,
    OwnTopic,
    Topic,
    topic_named,
)
from fadewell.reading.likeness import Likeness, Match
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
    tells_new_value,
    tells_state,
    tells_value,
    unclaimed_clauses,
)
from fadewell.reading.reader import Claim, Sense
from fadewell.text.spans import Span
from fadewell.text.terms import terms

# Cosines, set on `benchmarks.topics tune`.
_UNRELATED, _ALIKE = 0.15, 0.34  # Between these, the chance that words are on a topic rises to 1.
_TOUCHING = 0.28  # From here words may give a barred topic away.
_CLEAR_LEAD = 0.14  # Over another topic, or over every everyday saying.
_CLEARLY_A_VALUE = 0.38  # From here a claim may end the last one on a topic that holds one value.
_PLAINLY_ALIKE = 0.45  # From here a claim is taken from health, diet or the instructions.
_KNOWN_QUESTION, _SURE_OF_VALUE = "Which phone do you have?", 0.9

_RESERVED = {*ESSENTIAL, CONVENTION, Topic.OTHER, Topic.TODO}
_KEPT_ACTS = (Act.ANSWER, Act.REMEMBER, Act.CORRECT)
_TAKEN_ACTS = (*_KEPT_ACTS, Act.TELL, Act.DECIDE)
_MISHEARD_ACTS = (Act.CLOSE, Act.INSTRUCT, Act.STOP)  # "we bought Premium" is no finished task.
_MOST_CLAUSES, _WORDS_OF_REPORT = 12, 3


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

    @cached_property
    def _usual(self) -> dict[str, list[Statement]]:
        """Each topic's examples, parsed. A recall does not wait for that."""
        return {name: self._statements(each.examples) for name, each in self._topics.items()}

    @cached_property
    def _of_reports(self) -> set[str]:
        return set(filter(self._has_report_as_example, self._topics))

    def chances(self, text: str) -> dict[OwnTopic, float]:
        """That a text is about each, whoever says it and whatever it does."""
        return {
            each.topic: float(np.interp(each.nearness, (_UNRELATED, _ALIKE), (0, 1)))
            for each in self._likeness.matches(text)
        }

    def touched(self, text: str, *, is_news: bool) -> set[OwnTopic]:
        """Those that it may give away. All talk of a product is a little like each of them."""
        matches = self._likeness.matches(text, is_news=is_news)
        nearest = max(each.nearness for each in matches)
        return {each.topic for each in matches if _touches(each, nearest)}

    def claims(self, text: str, sense: Sense, question: str = "") -> tuple[Claim, ...]:
        """The reader's claims, each on its right topic, and those that it missed."""
        if any(claim.act in KEEPING_OUT for claim in sense.claims):
            return tuple(map(self._without_namesake, sense.claims))
        found = [self._moved(text, each) or self._without_namesake(each) for each in sense.claims]
        clauses = islice(unclaimed_clauses(text, sense), _MOST_CLAUSES)
        missed = (self._missed(text, span, question, sense) for span in clauses)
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

    def _missed(self, text: str, span: Span, question: str, sense: Sense) -> Claim | None:
        words = text[slice(*span)]
        if span[0] == 0 and may_answer(words, question):
            found = self._on_topic(words, Claim(span, Act.ANSWER, Topic.OTHER, question=question))
            if found and self._is_value(words, found.topic):
                return found
        if not (found := self._on_topic(words, Claim(span, Act.TELL, Topic.OTHER))):
            return None
        if not self._tells_state(words, found.topic):
            return found if self._is_report(words, found.topic, sense) else None
        is_unlike = self._terms[found.topic].isdisjoint(terms(words))  # "I'm on the pricing page"
        return found._replace(is_vague=found.is_vague or is_unlike)

    def _statements(self, texts: Sequence[str]) -> list[Statement]:
        parsed = self._parser.parse(texts, quickly=True)
        return [statement for each in parsed for statement in each.statements]

    def _tells_state(self, words: str, topic: str) -> bool:
        return any(tells_state(each, self._usual[topic]) for each in self._statements([words]))

    def _has_report_as_example(self, topic: str) -> bool:
        """Such as "the battery won't charge", which tells nothing of the speaker."""
        examples = (e for e in self._topics[topic].examples if not self._tells_state(e, topic))
        return any(not read_message(self._network, each, Lead(), 2).claims for each in examples)

    def _is_report(self, words: str, topic: str, sense: Sense) -> bool:
        """Wording cannot show it, so the words must be well clear of everyday talk."""
        if topic not in self._of_reports or sense.intent is not Intent.STATEMENT:
            return False
        is_whole = len(words.split()) >= _WORDS_OF_REPORT
        return is_whole and self._likeness.matches(words)[0].lead >= _CLEAR_LEAD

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
        is_clear = best.topic.is_single and best.likeness >= _CLEARLY_A_VALUE
        return claim._replace(
            act=claim.act if claim.act in _KEPT_ACTS else Act.TELL,
            topic=best.topic,
            lasts=Lasts.ALWAYS if is_news or question else claim.lasts,
            is_vague=not (is_clear and self._gives_value(words, best.topic, question, is_news)),
        )

    def _gives_value(self, words: str, topic: str, question: str, is_news: bool) -> bool:
        """Most talk on a topic gives it no value: "I read the meter every month"."""
        usual_terms = self._terms[topic]
        if is_wish(question) or (not is_news and is_aside(words, usual_terms)):
            return False
        if question:
            return True
        said = self._statements([words])
        if is_news and tells_new_value(words, said):
            return True
        return any(tells_value(each, self._usual[topic], topic, usual_terms) for each in said)


def _touches(match: Match, nearest: float) -> bool:
    if match.subject >= _PLAINLY_ALIKE:
        return True
    is_near = match.subject >= _ALIKE or (match.likeness >= _TOUCHING and match.lead >= 0)
    return is_near and nearest - match.nearness < _CLEAR_LEAD
