"""What a message wants of memory, as judged by a classifier fitted to `examples/intent.txt`."""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import cache

from fadewell.models.embedding.base import Vectors
from fadewell.reading.classify import examples
from fadewell.reading.classify.model import Classifier
from fadewell.text.terms import fold, words


class Intent(StrEnum):
    CHAT = "chat"  # "hi", "thanks"
    GO_ON = "go_on"  # "yes please", "which would you choose?"
    FOLLOW_UP = "follow_up"  # "something cheaper", "and for the kids?"
    KNOWLEDGE = "knowledge"  # "why is the sky blue?"
    RECAP = "recap"  # "where were we?"
    ABOUT_ME = "about_me"  # "what do you know about me?"
    TALLY = "tally"  # A question that counts, lists or orders.
    YOUR_WORDS = "your_words"  # "which book did you recommend?"
    SHARED_WORK = "shared_work"  # "what is next in our plan?"
    FACT = "fact"  # "where is the spare key?"
    TASK = "task"  # "suggest a dessert"


Chances = Mapping[Intent, float]

_EXAMPLES = "intent"
_SURE = 0.55
_VERY_SURE = 0.75
TOPICLESS = (Intent.CHAT, Intent.GO_ON, Intent.RECAP, Intent.ABOUT_ME)


def chances_of(classifier: Classifier, text: str, vector: Vectors) -> Chances:
    chances = classifier.probabilities(vector[None], [text])[0].tolist()
    return dict(zip(map(Intent, classifier.labels), chances, strict=True))


def decide(chances: Chances, message: str) -> Intent:
    """The likeliest intent. One that would keep memories from the model has to be clear.

    A message has no topic only if the examples of such messages know all its words. So "hi" is
    chat, and a lone "kayak" is a search, whatever the classifier makes of it.
    """
    likeliest = max(chances, key=chances.__getitem__)
    if likeliest in TOPICLESS:
        is_sure = sum(chances[each] for each in TOPICLESS) >= _SURE
        unknown = set(words(message)) - _words_of_topicless_examples()
        # A clear greeting has room for a name or a slip: "morning Ivo!"
        has_room = likeliest is Intent.CHAT and chances[likeliest] > _VERY_SURE
        if is_sure and len(unknown) <= (has_room and len(message.split()) > 1):
            return likeliest
        return Intent.SHARED_WORK if likeliest is Intent.RECAP else Intent.TASK
    if likeliest is Intent.KNOWLEDGE and chances[likeliest] < _SURE:
        return Intent.FACT
    return likeliest


@cache
def _words_of_topicless_examples() -> frozenset[str]:
    texts, labels, _ = examples.load(_EXAMPLES)
    chosen = (text for text, label in zip(texts, labels, strict=True) if label in TOPICLESS)
    return frozenset(word for text in chosen for word in re.findall(r"\w+", fold(text)))
