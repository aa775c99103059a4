"""A clause, and what the classifier makes of it."""

from collections.abc import Iterator
from typing import NamedTuple

from fadewell.models.embedding.base import Vectors
from fadewell.reading.classify.model import Classifier
from fadewell.reading.profile.clauses import (
    has_time_cue,
    names_speaker,
    only_asks,
    opens_with_speaker,
)
from fadewell.reading.profile.topics import INSTRUCTION, TOPICS

POSSIBLE, LIKELY, SURE = 0.33, 0.5, 0.7

_CLEAR_TOPIC = 0.2  # A text unlike any example has a small chance of every topic.
_ASIDES = ("question", "task", "chatter", "handover", "passing")
_SMALL_TALK = ("chatter", "passing", "wish")
_FRAMES = ("handover", "wish", "play")


class Clause(NamedTuple):
    """A span, and the chance of each label. A topic's includes that of its changes."""

    start: int
    stop: int
    text: str
    chances: dict[str, float]

    @property
    def told(self) -> float:
        """The chance that it tells something lasting of its speaker."""
        return sum(self.chances[topic] for topic in TOPICS)

    @property
    def aside(self) -> float:
        """The chance that it asks for something, or is small talk."""
        return sum(self.chances[label] for label in _ASIDES)

    @property
    def frame(self) -> float:
        """The chance that it presents other words as pasted, supposed or played."""
        return sum(self.chances[label] for label in _FRAMES)

    @property
    def topic(self) -> str:
        return max(TOPICS, key=self.chances.__getitem__)

    @property
    def is_news(self) -> bool:
        return self.chances["change"] >= POSSIBLE * self.told or has_time_cue(self.text)

    @property
    def is_chosen(self) -> bool:
        """A false instruction would be obeyed, so its own chance must be high enough.

        Any other doubtful entry costs little, since it fades. It gets the benefit of the doubt if
        it says "I" or "my", or sounds like news.
        """
        if only_asks(self.text):
            return False
        if self.topic == INSTRUCTION:
            return self.chances[INSTRUCTION] >= LIKELY
        is_small_talk = sum(self.chances[label] for label in _SMALL_TALK) >= POSSIBLE
        is_personal = names_speaker(self.text) or self.is_news
        is_favoured = is_personal and not is_small_talk and self.told > self.frame
        least = POSSIBLE if is_favoured else LIKELY
        # What opens with "I" or "we" is no fact about the world, whatever its subject matter.
        possible = 1 - self.chances["world"] * opens_with_speaker(self.text)
        return self.told > least * possible and self.chances[self.topic] > _CLEAR_TOPIC * possible


class Sentence(NamedTuple):
    whole: Clause
    clauses: list[Clause]


def by_label(
    classifier: Classifier, vectors: Vectors, texts: list[str]
) -> Iterator[dict[str, float]]:
    for row in classifier.probabilities(vectors, texts).tolist():
        chances = dict.fromkeys(["change", *TOPICS], 0.0)
        for label, chance in zip(classifier.labels, row, strict=True):
            for part in label.split():
                chances[part] = chances.get(part, 0.0) + chance
        yield chances
