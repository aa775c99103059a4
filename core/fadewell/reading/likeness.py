"""How like a text is to each of the topics that a product names by examples.

Two models are asked. The plain one knows what words are about, and the reader what sort of thing
they tell. Both run here whatever the store's embedder, so that barred words go to no server.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fadewell.config import TopicConfig
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.products import dots
from fadewell.reading.labels import OwnTopic, own_topics
from fadewell.reading.model.network import Network

# What anyone may say. Vectors are measured from the middle of these, so "I have a" makes no two
# texts alike, and words that are nearer to one of these than to a topic are not on it.
_EVERYDAY = (
    "my name is Sam",
    "I live in Leeds",
    "I work as a nurse",
    "my wife is called Jo",
    "we have two kids",
    "I have a cat",
    "I have asthma",
    "I'm vegan",
    "I don't have much time",
    "I earn 40k a year",
    "I drive a Golf",
    "I use a MacBook",
    "I own a guitar",
    "I love jazz",
    "I play tennis on Sundays",
    "we're going to Rome in May",
    "it stopped working today",
    "that was really good",
    "there are ten of us at work",
    "my friend has one too",
    "I'm on the website",
    "I have a question",
    "I'm having a problem",
)
_OF_ONE_EXAMPLE = 0.07  # Words may be like a single one for a name that they share.
_CHANGES = ("just switched", "we upgraded")
_ALIKE_AS_NEWS = 0.03  # What any two changes have in common.
_NEWS_OF_SINGLE = 0.04  # A change is likelier on a topic that holds one value.


class Match(NamedTuple):
    """The numbers are cosines."""

    topic: OwnTopic
    subject: float  # By the plain model alone, which also suits a question.
    likeness: float  # By both.
    lead: float  # Over the nearest everyday saying.

    @property
    def nearness(self) -> float:
        return max(self.subject, self.likeness)


class Likeness:
    def __init__(self, topics: Mapping[str, TopicConfig], plain: Network, reader: Network) -> None:
        self._topics = list(own_topics(topics).values())
        named = [(name.replace("_", " "), each.examples) for name, each in topics.items()]
        self._reader = _Space(reader.vector, [examples for _, examples in named])
        self._plain = _Space(plain.vector, [(*examples, f"my {name}") for name, examples in named])
        self._news = _Space(plain.vector, [_as_news(examples) for _, examples in named])

    def matches(self, text: str, *, is_news: bool = False) -> list[Match]:
        """For every topic, the likest first."""
        subjects, count = self._plain.cosines(text), len(self._topics)
        both = (subjects + self._reader.cosines(text)) / 2
        both, everyday = both[:count], float(both[count:].max())
        if is_news:
            leans = _NEWS_OF_SINGLE * np.array([topic.is_single for topic in self._topics])
            both = np.maximum(both, self._news.cosines(text)[:count] + leans - _ALIKE_AS_NEWS)
        found = zip(self._topics, subjects[:count].tolist(), both.tolist(), strict=True)
        matches = (Match(topic, subject, like, like - everyday) for topic, subject, like in found)
        return sorted(matches, key=lambda each: -each.likeness)


def _as_news(examples: Sequence[str]) -> list[str]:
    """Examples tell how things are, and a change is worded quite differently."""
    return [f"{change}, {each} now" for each in examples for change in _CHANGES]


class _Space:
    """One model's view of each topic, and then of each everyday saying."""

    def __init__(self, vector: Callable[[str], Vectors], examples: Sequence[Sequence[str]]) -> None:
        everyday = np.array([vector(text) for text in _EVERYDAY])
        topics = [np.array([vector(text) for text in texts]) for texts in examples]
        groups = [*(np.vstack([each, each.mean(axis=0)]) for each in topics), *everyday[:, None]]
        self._vector, self._middle = vector, everyday.mean(axis=0)
        self._directions = self._from_middle(np.vstack(groups))
        self._discounts = np.concatenate([[_OF_ONE_EXAMPLE] * (len(e) - 1) + [0] for e in groups])
        self._starts = np.cumsum([0, *map(len, groups[:-1])])

    def cosines(self, text: str) -> Vectors:
        """With a topic's nearest example, or with the mean of them all if that is nearer."""
        cosines = dots(self._from_middle(self._vector(text))[None], self._directions)[0]
        nearest: Vectors = np.maximum.reduceat(cosines - self._discounts, self._starts)
        return nearest

    def _from_middle(self, vectors: Vectors) -> Vectors:
        moved = vectors - self._middle
        unit: Vectors = moved / np.linalg.norm(moved, axis=-1, keepdims=True)
        return unit
