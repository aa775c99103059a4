"""What to recall for a message. The reader judges its intent, and one table gives the plan."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from fadewell.config import TopicConfig
from fadewell.reading.labels import ESSENTIAL, SMALL_TALK, EntryTopic, Intent, OwnTopic, own_topics
from fadewell.reading.reader import Sense
from fadewell.recall import tuning
from fadewell.text.sentences import says_i_or_my


class Wants(NamedTuple):
    """How far a message wants each thing, from 0 to 1. Ranking goes by these alone."""

    # These five sum to 1, and each has a column of `tuning.WEIGHTS`.
    fact: float = 0  # One thing that was said.
    tally: float = 0  # All that was said of a kind, to count, list or compare.
    task: float = 0  # Something done, for which people's news of themselves matter.
    quote: float = 0  # The assistant's very words.
    work: float = 0  # What the user and the assistant made together.

    recent_topic: float = 0  # More on the topic of the turns before it.
    small_talk: float = 0
    knowledge: float = 0  # What the model knows without any memory.

    @property
    def aims(self) -> tuple[float, ...]:
        return self.fact, self.tally, self.task, self.quote, self.work


@dataclass(frozen=True)
class Plan:
    wants: Wants
    # What a context recalls. "answers" is only those hits that plainly answer the message.
    recall: Literal["hits", "answers", "digest", "latest_facts", "nothing"] = "hits"
    # The entries that show beside the instructions. "needed" is those on the topics that the
    # message needs, and those that are like it. "plain" asks for a much closer likeness.
    profile: Literal["plain", "needed", "whole", "open", "reminders"] = "needed"
    # When the turns before it are searched for too. "if_brief" includes "if_vague".
    recent: Literal["never", "if_vague", "if_brief", "instead"] = "if_vague"
    hits_first: bool = False  # Part of the profile waits until the hits have their room.
    lists_entries: bool = False  # They are the answer, and may take all of the budget.
    seeks_fact: bool = False  # So a doubtful best hit shows, and other people's allergies do not.
    looks_back: bool = False  # It asks about what was said, so what has ended may show.
    needs: Mapping[EntryTopic, float] = field(default_factory=dict)  # The chance of each need.
    essentials: frozenset[EntryTopic] = ESSENTIAL

    @property
    def is_new_task(self) -> bool:
        """Whether it wants something done, and does not ask about or go on with the past."""
        return self.wants.task >= tuning.LIKELY > self.wants.recent_topic and not self.looks_back

    @property
    def wants_replies(self) -> bool:
        return self.wants.quote + self.wants.work >= tuning.WANTS_REPLIES

    @property
    def is_tally(self) -> bool:
        """Whether it wants as many hits as there are, however tersely."""
        return self.wants.tally >= tuning.MAY_TALLY and self.recall == "hits"


_PLANS = {
    Intent.CHAT: Plan(Wants(fact=1, small_talk=1), "nothing", "plain", recent="never"),
    Intent.GO_ON: Plan(Wants(task=1, recent_topic=1, small_talk=1), recent="instead"),
    Intent.FOLLOW_UP: Plan(Wants(task=1, recent_topic=0.7)),
    Intent.STATEMENT: Plan(Wants(task=1), recent="if_brief"),
    Intent.KNOWLEDGE: Plan(Wants(fact=1, knowledge=1), "answers", "plain"),
    Intent.TASK: Plan(Wants(task=1), recent="if_brief"),
    Intent.FACT: Plan(Wants(fact=1), hits_first=True, seeks_fact=True, looks_back=True),
    Intent.TALLY: Plan(Wants(tally=1), hits_first=True, looks_back=True),
    Intent.YOUR_WORDS: Plan(Wants(quote=1), hits_first=True, looks_back=True),
    Intent.SHARED_WORK: Plan(Wants(work=1), recent="if_brief", hits_first=True),
    Intent.RECAP: Plan(Wants(work=1), "digest", "open", "never", hits_first=True),
    Intent.ABOUT_ME: Plan(Wants(fact=1), "latest_facts", "whole", "never", lists_entries=True),
    Intent.OPEN_ITEMS: Plan(Wants(fact=1), profile="open", lists_entries=True),
    Intent.REMINDERS: Plan(Wants(fact=1), "latest_facts", "reminders", "never", lists_entries=True),
}
# With no message to go by, or none that can be read, any essential may be needed.
_ANY_ESSENTIAL = dict.fromkeys(ESSENTIAL, 1.0)
NO_MESSAGE = Plan(Wants(fact=1), profile="open", needs=_ANY_ESSENTIAL)

_TOPICLESS = (*SMALL_TALK, Intent.RECAP, Intent.ABOUT_ME, Intent.REMINDERS)
_ASKS_OWN_PAST = re.compile(r"\b(?:did|have|had) i\b", re.IGNORECASE)
_OPEN_QUESTION = re.compile(r"\W*(?:\w+ )?(?:wh\w+|how|did|has|was|were)\b", re.IGNORECASE)


class Message(NamedTuple):
    text: str
    sense: Sense | None  # None if the reader cannot read its language.
    names_speaker: bool = False
    names_time: bool = False
    has_background: bool = False  # It is long, or the turns before it have a topic.


def make_plan(message: Message) -> Plan:
    """The row of the message's intent, with the wants of all rows, each by its intent's chance."""
    if message.sense is None:
        return replace(_PLANS[Intent.FACT], needs=_ANY_ESSENTIAL)
    intent, chances = _intent_of(message, dict(message.sense.intents))
    plan = _PLANS[intent]
    if chances.get(Intent.FACT, 0) >= tuning.MAY_SEEK_FACT:
        plan = replace(plan, seeks_fact=True)
    may_ask_what_is_left = chances.get(Intent.OPEN_ITEMS, 0) >= tuning.MAY_ASK_WHAT_IS_LEFT
    if may_ask_what_is_left and plan.profile == "needed":
        plan = replace(plan, profile="open")
    wants = np.dot(list(chances.values()), [_PLANS[each].wants for each in chances])
    return replace(plan, wants=Wants(*wants.tolist()), needs=dict(message.sense.needs.items()))


def with_own_topics(
    plan: Plan, settings: Mapping[str, TopicConfig], about: Mapping[OwnTopic, float] | None
) -> Plan:
    """A message needs those that it is `about`, and may need any essential one."""
    topics = own_topics(settings).values()
    least = 1.0 if about is None else tuning.NEED_OF_OWN_ESSENTIAL
    chances = {topic: chance**tuning.OWN_NEED_POWER for topic, chance in (about or {}).items()}
    needs = {each: max(chances.get(each, 0), least * each.is_essential) for each in topics}
    essentials = plan.essentials.union(each for each in topics if each.is_essential)
    return replace(plan, needs=dict([*plan.needs.items(), *needs.items()]), essentials=essentials)


def _likeliest(chances: Mapping[Intent, float], has_background: bool) -> Intent:
    """An intent that would keep memories from the model has to be clear."""
    likeliest = max(chances, key=chances.__getitem__)
    alike = {*_TOPICLESS} if has_background else {*_TOPICLESS} - {Intent.GO_ON} | {likeliest}
    if likeliest in _TOPICLESS and sum(chances[each] for each in alike) < tuning.SURE_TOPICLESS:
        return Intent.SHARED_WORK if likeliest is Intent.RECAP else Intent.TASK
    if likeliest is Intent.KNOWLEDGE and chances[likeliest] < tuning.SURE_INTENT:
        return max((Intent.FACT, Intent.TASK), key=chances.__getitem__)
    return likeliest


def _intent_of(
    message: Message, chances: dict[Intent, float]
) -> tuple[Intent, dict[Intent, float]]:
    """The reader's intent and chances, corrected for what it cannot see or often gets wrong."""
    if _ASKS_OWN_PAST.search(message.text):  # "what did I say?" asks for no words of the assistant.
        chances[Intent.FACT] += chances[Intent.YOUR_WORDS]
        chances[Intent.YOUR_WORDS] = 0
    if message.names_speaker:  # That gives it a topic. "Where does Ben work?" asks for a fact.
        if _OPEN_QUESTION.match(message.text) and not says_i_or_my(message.text):
            tally = chances[Intent.TALLY]
            return Intent.FACT, {Intent.TALLY: tally, Intent.FACT: 1 - tally}
        return Intent.TASK, chances
    intent = _likeliest(chances, message.has_background)
    if intent is Intent.GO_ON and not message.has_background:  # There is nothing to go on with.
        return Intent.CHAT, chances
    if intent is Intent.KNOWLEDGE and message.names_time:  # "what happened on 3 March?"
        return Intent.FACT, chances
    return intent, chances
