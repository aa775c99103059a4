"""What reading a text gives, and the one interface of a reader. The default is in `trained`."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

from fadewell.models.embedding.base import Vectors
from fadewell.reading.authorship import Borrowed, Origin
from fadewell.reading.grammar import Statement
from fadewell.reading.labels import (
    CONVENTION,
    ESSENTIAL,
    TOPIC_OF_ACT,
    Act,
    Bearing,
    EntryTopic,
    Flag,
    Intent,
    Lasts,
    OwnTopic,
    Topic,
)
from fadewell.reading.model.inputs import Lead
from fadewell.records import Turn
from fadewell.storage.row import AFTER_ALL, Row
from fadewell.storage.tables.passages import Passage
from fadewell.text.spans import Span
from fadewell.text.speakers import ASSISTANT, speaker_id_of

LOOK_BACK = 4  # So many earlier turns come with a text.
LEAST_TELLING_ANSWER = 3  # Words, for one that follows no question.

Embed = Callable[[list[str]], Vectors]  # It embeds no text twice, so asking again is free.

_PAUSE_THAT_ENDS_PLAY = 6 * 3_600
_MAKE_ENTRIES = {Act.TELL, Act.ANSWER, Act.INSTRUCT, Act.STOP, Act.REMEMBER, Act.OPEN}


class Claim(NamedTuple):
    """A span of a speaker's own words, and what it does."""

    span: Span
    act: Act
    topic: EntryTopic
    lasts: Lasts = Lasts.ALWAYS
    flags: frozenset[Flag] = frozenset()
    question: str | None = None  # What an answer answers.
    sureness: float = 1.0  # Of its span and its act.
    is_vague: bool = False  # Its wording gives no value to a topic that holds just one.

    def settled(self) -> "Claim":
        """With labels that agree. Only an order or an answer is on the topic of instructions."""
        act = Act.TELL if self.act is Act.ANSWER and not self.question else self.act
        question = self.question if act is Act.ANSWER else None
        barred = (Topic.TODO,) if question else (Topic.TODO, Topic.INSTRUCTION)
        topic = TOPIC_OF_ACT.get(act) or (Topic.OTHER if self.topic in barred else self.topic)
        flags = self.flags - {Flag.SERIOUS} if act in TOPIC_OF_ACT else self.flags
        return self._replace(act=act, topic=topic, flags=flags, question=question)

    @property
    def known_topic(self) -> Topic:
        """Its topic among those that the model can judge."""
        return self.topic if isinstance(self.topic, Topic) else Topic.OTHER

    @property
    def is_on_single_topic(self) -> bool:
        return isinstance(self.topic, OwnTopic) and self.topic.is_single

    @property
    def makes_entry(self) -> bool:
        """The others only bear on earlier claims. A correction may be a fact in its own right."""
        is_whole = Flag.BACK not in self.flags and self.topic is not Topic.OTHER
        is_kept = self.act in _MAKE_ENTRIES or self.topic == CONVENTION
        return is_kept or (self.act is Act.CORRECT and is_whole)

    @property
    def is_essential(self) -> bool:
        """Whether its entry never fades."""
        matters = self.topic in ESSENTIAL or self.act is Act.REMEMBER or Flag.SERIOUS in self.flags
        matters |= isinstance(self.topic, OwnTopic) and self.topic.is_essential
        return matters and self.lasts is Lasts.ALWAYS


class Told(NamedTuple):
    """Words that may be a claim. Ranking can use a doubtful one, of which no entry is made."""

    start: int
    stop: int
    chance: float


class Reading(NamedTuple):
    """All that a text says, and how it is found. An entry's one claim is the whole of it."""

    passages: tuple[Passage, ...]
    dates: Mapping[str, str] = MappingProxyType({})  # {"yesterday": "2022-03-09"}
    expires_at: float | None = None  # The end that it gives itself.
    borrowed: tuple[Borrowed, ...] = ()  # The spans that are not the speaker's own words.
    claims: tuple[Claim, ...] | None = None  # None if they were not looked for.
    intent: Intent | None = None
    told: tuple[Told, ...] = ()
    statements: tuple[tuple[Span, Statement], ...] = ()  # With none, its grammar ends nothing.
    names: tuple[str, ...] = ()
    quantities: tuple[str, ...] = ()


class Texts(NamedTuple):
    """Texts of one user's memory, to be read together."""

    rows: Sequence[Row]
    before: Sequence[Row]  # The stored turns that lead up to them.
    user_id: str
    embed: Embed
    is_project: Callable[[], bool] = lambda: False  # A repository's scope, or one with conventions.
    is_repository: bool = False


class Sense(NamedTuple):
    """What a message does, and what it wants of memory. The numbers are chances."""

    intents: Mapping[Intent, float]
    needs: Mapping[Topic, float]  # What a good answer must know of the user.
    borrowed: Sequence[Borrowed] = ()
    claims: tuple[Claim, ...] = ()
    told: tuple[Told, ...] = ()

    @property
    def intent(self) -> Intent:
        return max(Intent, key=self.intents.__getitem__)


class Reader(Protocol):
    @property
    def version(self) -> int:
        """Each memory records it, and upkeep reads again what a lower one read. At least 1."""

    def read(self, given: Texts) -> list[Reading]:
        """One reading for each of its rows."""

    def can_read(self, text: str) -> bool:
        """Whether it knows the text's language."""

    def sense(self, message: str, lead: Lead) -> Sense | None:
        """None for a message in a language that it cannot read."""

    def topics(self, clause: str) -> Mapping[Topic, float]:
        """The chance that a clause is about each topic, whoever says it and whatever it does."""

    def own_topics(self, text: str) -> Mapping[OwnTopic, float]:
        """The same for the product's own topics, of which a text may be about several."""

    def own_topics_touched(self, text: str, *, is_news: bool = False) -> set[OwnTopic]:
        """Those of which it may give something away."""

    def bearing(self, later: str, earlier: str) -> Mapping[Bearing, float]:
        """The chance of each thing that one claim may do to another."""

    def proposes(self, sentence: str) -> bool:
        """Whether it tells its hearer to do something."""

    def problems(self) -> list[str]:
        """What keeps it from reading at its best, each with its remedy."""


def lead_up(row: Row, turns: Sequence[Row]) -> list[Row]:
    """The last of these turns before a row in its chat. One not yet stored comes after all."""

    def place(turn: Row) -> int:
        return turn.turn_number or AFTER_ALL

    same = {turn.id: turn for turn in turns if row.is_turn and turn.thread == row.thread}.values()
    chain = [row]
    for turn in sorted(same, key=place)[::-1]:
        if len(chain) <= LOOK_BACK and place(turn) <= chain[-1].follows:
            chain.append(turn)
    return chain[:0:-1]


def lead_of(row: Row | None, before: Sequence[Row | Turn]) -> Lead:
    """For a `row` after stored turns, or for a message after those that its caller holds.

    The same turns give the same lead either way, so the model reads the message once.
    """
    turns = before[-LOOK_BACK:]
    reply = _words(turns[-1]) if turns and is_reply(turns[-1]) else ""
    for turn in reversed(turns):
        if row and isinstance(turn, Row):
            if turn.speaker.id == row.speaker.id:
                goes_on = row.at - turn.at < _PAUSE_THAT_ENDS_PLAY
                return Lead(reply, _words(turn), goes_on and _is_playing(turn.findings.borrowed))
        elif not is_reply(turn):
            return Lead(reply, _words(turn))
    return Lead(reply)


def _words(turn: Row | Turn) -> str:
    return (turn.readable(turn.text) if isinstance(turn, Row) else turn.text).strip()


def is_reply(turn: Row | Turn) -> bool:
    if isinstance(turn, Row):
        return turn.speaker.id == ASSISTANT
    return speaker_id_of(turn.speaker, turn.role, "") == ASSISTANT


def _is_playing(borrowed: Sequence[Borrowed]) -> bool:
    return any(origin == Origin.PLAYED for *_, origin in borrowed)
