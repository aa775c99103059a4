"""What to recall for a message. A classifier judges its intent, and one table gives the plan."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.reading.classify import examples
from fadewell.reading.classify.model import Classifier
from fadewell.recall import tuning
from fadewell.text.folding import fold
from fadewell.text.sentences import says_i_or_my
from fadewell.text.terms import words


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


class Wants(NamedTuple):
    """How far a message wants each thing, from 0 to 1. Ranking goes by these alone."""

    task: float = 0  # Something done, for which people's news of themselves matter.
    replies: float = 0  # The assistant's turns, besides people's.
    quote: float = 0  # The assistant's very words.
    shared_work: float = 0  # What the user and the assistant made together.
    latest_thread: float = 0
    one_answer: float = 0  # As against evidence from many threads.
    recent_topic: float = 0  # More on the topic of the turns before it.
    small_talk: float = 0
    knowledge: float = 0  # What the model knows without any memory.


@dataclass(frozen=True)
class Plan:
    wants: Wants
    # What a context recalls. "answers" is only those hits that plainly answer the message.
    recall: Literal["hits", "answers", "digest", "latest_facts", "nothing"] = "hits"
    # "near" is the essentials, and the entries that are similar to the message.
    profile: Literal["essentials", "near", "whole"] = "near"
    # When the turns before it are searched for too. "if_brief" includes "if_vague".
    recent: Literal["never", "if_vague", "if_brief", "instead"] = "if_vague"
    hits_first: bool = False  # Part of the profile waits until the hits have their room.
    seeks_fact: bool = False  # So a doubtful best hit shows, and other people's allergies do not.

    @property
    def wants_replies(self) -> bool:
        return self.wants.replies >= tuning.WANTS_REPLIES


_PLANS = {
    Intent.CHAT: Plan(Wants(small_talk=1), "nothing", "essentials", recent="never"),
    Intent.GO_ON: Plan(Wants(task=1, recent_topic=1, small_talk=1), recent="instead"),
    Intent.FOLLOW_UP: Plan(Wants(task=1, recent_topic=0.7)),
    Intent.KNOWLEDGE: Plan(Wants(knowledge=1), "answers", "essentials"),
    Intent.RECAP: Plan(
        Wants(replies=1, latest_thread=1), "digest", recent="never", hits_first=True
    ),
    Intent.ABOUT_ME: Plan(Wants(), "latest_facts", "whole", recent="never"),
    Intent.TALLY: Plan(Wants(one_answer=0.3), hits_first=True),
    Intent.YOUR_WORDS: Plan(Wants(replies=1, quote=1, one_answer=1), hits_first=True),
    Intent.SHARED_WORK: Plan(
        Wants(replies=1, shared_work=1, latest_thread=1), recent="if_brief", hits_first=True
    ),
    Intent.FACT: Plan(Wants(one_answer=1), hits_first=True, seeks_fact=True),
    Intent.TASK: Plan(Wants(task=1), recent="if_brief"),
}
NO_MESSAGE = Plan(Wants())

_TOPICLESS = (Intent.CHAT, Intent.GO_ON, Intent.RECAP, Intent.ABOUT_ME)
_OPEN_QUESTION = re.compile(r"\W*(?:\w+ )?(?:wh\w+|how|did|has|was|were)\b", re.IGNORECASE)


class Message(NamedTuple):
    text: str
    topic: str  # Without speakers' names and dates.
    asked: str  # The part that is searched for.
    vector: Vectors  # Of that part.
    names_speaker: bool = False
    is_foreign: bool = False  # To the embedding model.
    has_background: bool = False  # It is long, or the turns before it have a topic.


def make_plan(classifier: Classifier, message: Message) -> Plan:
    """The row of the message's intent, with the wants of all rows, each by its intent's chance."""
    found = classifier.probabilities(message.vector[None], [message.asked])[0].tolist()
    chances = dict(zip(map(Intent, classifier.labels), found, strict=True))
    intent = _likeliest(chances, message.topic)
    if message.names_speaker:  # That gives it a topic. "Where does Ben work?" asks for a fact.
        intent, tally = Intent.TASK, chances[Intent.TALLY]
        if _OPEN_QUESTION.match(message.text) and not says_i_or_my(message.text):
            intent, chances = Intent.FACT, {Intent.TALLY: tally, Intent.FACT: 1 - tally}
    if message.is_foreign and intent not in _TOPICLESS:  # Its vector does not say what it wants.
        intent, chances = Intent.FACT, {Intent.FACT: 1.0}
    if intent is Intent.GO_ON and not message.has_background:  # There is nothing to go on with.
        intent = Intent.CHAT
    wants = np.dot(list(chances.values()), [_PLANS[each].wants for each in chances])
    return replace(_PLANS[intent], wants=Wants(*wants.tolist()))


def _likeliest(chances: dict[Intent, float], topic: str) -> Intent:
    """An intent that would keep memories from the model has to be clear.

    A message has no topic only if the examples of such messages know all its words. So "hi" is
    chat, and a lone "kayak" is a search, whatever the classifier makes of it.
    """
    likeliest = max(chances, key=chances.__getitem__)
    if likeliest in _TOPICLESS:
        is_sure = sum(chances[each] for each in _TOPICLESS) >= tuning.SURE_INTENT
        unknown = set(words(topic)) - _words_of_topicless_examples()
        # A clear greeting has room for a name or a slip: "morning Ivo!"
        has_room = likeliest is Intent.CHAT and chances[likeliest] > tuning.SURE_GREETING
        if is_sure and len(unknown) <= (has_room and len(topic.split()) > 1):
            return likeliest
        return Intent.SHARED_WORK if likeliest is Intent.RECAP else Intent.TASK
    if likeliest is Intent.KNOWLEDGE and chances[likeliest] < tuning.SURE_INTENT:
        return Intent.FACT
    return likeliest


@cache
def _words_of_topicless_examples() -> frozenset[str]:
    texts, labels, _ = examples.load("intent")
    chosen = (text for text, label in zip(texts, labels, strict=True) if label in _TOPICLESS)
    return frozenset(word for text in chosen for word in re.findall(r"\w+", fold(text)))
