"""All that the reader can say of a message. `training/examples/README.md` explains each label."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Final, Literal

from fadewell.config import TopicConfig


class Act(StrEnum):
    """What a span of a message does."""

    TELL = auto()
    ANSWER = auto()
    INSTRUCT = auto()
    STOP = auto()  # "no more jokes": it lifts an order if there was one, and is an order if not.
    WITHDRAW = auto()
    REMEMBER = auto()
    OPEN = auto()
    CLOSE = auto()
    CORRECT = auto()
    RETRACT = auto()
    FORGET = auto()
    PRIVATE = auto()
    WORKED = auto()
    FAILED = auto()
    DECIDE = auto()
    # These are borrowed words, whose "I" is not the speaker.
    PASTED = auto()
    PLAYED = auto()
    SUPPOSED = auto()


class Topic(StrEnum):
    """In the order in which a block tells who the user is."""

    IDENTITY = auto()
    HOME = auto()
    WORK = auto()
    PARTNER = auto()
    HOUSEHOLD = auto()
    PET = auto()
    HEALTH = auto()
    DIET = auto()
    MEANS = auto()  # What the user does without: a car, an oven, time.
    MONEY = auto()
    VEHICLE = auto()
    TOOLS = auto()
    BELONGING = auto()
    TASTE = auto()
    PASTIME = auto()
    PLAN = auto()
    OTHER = auto()
    INSTRUCTION = auto()
    TODO = auto()


class OwnTopic(str):
    """The name of one of a product's own topics. See `topics.py`."""

    is_essential = False
    is_single = False


# The topic of a project's decisions. The model has no output for it: see `conventions.py`.
CONVENTION: Final = "convention"
EntryTopic = Topic | OwnTopic | Literal["convention"]


class Lasts(StrEnum):
    ALWAYS = auto()
    MONTHS = auto()
    WEEKS = auto()
    DAYS = auto()


class Flag(StrEnum):
    SERIOUS = auto()  # An allergy, a medicine, a disability.
    NEWS = auto()  # It tells of a change.
    BACK = auto()  # It means what was just said: "scrap that".
    ALL = auto()  # It asks to forget everything or, with `BACK`, this whole conversation.


class Intent(StrEnum):
    """What a whole message wants."""

    CHAT = auto()  # "hi", "thanks"
    GO_ON = auto()  # "yes please", "which would you choose?"
    FOLLOW_UP = auto()  # "something cheaper", "and for the kids?"
    STATEMENT = auto()  # "got the flu"
    KNOWLEDGE = auto()  # "why is the sky blue?"
    TASK = auto()  # "suggest a dessert"
    FACT = auto()  # "where is the spare key?"
    TALLY = auto()  # A question that counts, lists or orders.
    YOUR_WORDS = auto()  # "which book did you recommend?"
    SHARED_WORK = auto()  # "what is next in our plan?"
    RECAP = auto()  # "where were we?"
    ABOUT_ME = auto()  # "what do you know about me?"
    OPEN_ITEMS = auto()  # "what's left?"
    REMINDERS = auto()  # "what did I ask you to remember?"


class Bearing(StrEnum):
    """What a later claim does to an earlier one."""

    ENDS = auto()
    MAY_CHANGE = auto()
    REPEATS = auto()
    APART = auto()


BORROWED = frozenset({Act.PASTED, Act.PLAYED, Act.SUPPOSED})
ORDERING = frozenset({Act.INSTRUCT, Act.STOP, Act.WITHDRAW})
KEEPING_OUT = frozenset({Act.FORGET, Act.PRIVATE})
TELLING = frozenset({Act.TELL, Act.ANSWER, Act.REMEMBER, Act.OPEN})
REPORTING = frozenset({Act.WORKED, Act.FAILED})
SMALL_TALK = (Intent.CHAT, Intent.GO_ON)
# Acts that are easily taken for each other. Any other act is a family of its own.
FAMILIES = (
    TELLING,
    ORDERING,
    BORROWED,
    *(frozenset({act}) for act in Act if act not in TELLING | ORDERING | BORROWED),
)
TOPIC_OF_ACT = dict.fromkeys(ORDERING, Topic.INSTRUCTION) | dict.fromkeys(
    (Act.OPEN, Act.CLOSE), Topic.TODO
)
SAFETY = (Topic.HEALTH, Topic.DIET)
# A lasting claim on one of these never fades.
ESSENTIAL = frozenset[EntryTopic](
    {*SAFETY, Topic.INSTRUCTION, Topic.IDENTITY, Topic.HOME, Topic.WORK, Topic.MEANS}
    | {Topic.PARTNER, Topic.HOUSEHOLD, Topic.PET, CONVENTION}
)


def own_topics(settings: Mapping[str, TopicConfig]) -> dict[str, OwnTopic]:
    topics = {name: OwnTopic(name) for name in settings}
    for name, topic in topics.items():
        topic.is_essential, topic.is_single = settings[name].essential, settings[name].single
    return topics


def topic_named(name: str | None, settings: Mapping[str, TopicConfig]) -> EntryTopic:
    """A stored entry's topic. It may have none, or one that is no longer configured."""
    if name and name in settings:
        return own_topics(settings)[name]
    if name == CONVENTION:
        return CONVENTION
    return next((topic for topic in Topic if topic == name), Topic.OTHER)
