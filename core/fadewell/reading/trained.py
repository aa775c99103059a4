"""The default reader: the trained model for claims, and spaCy's tagger for statements."""

import re
from collections.abc import Mapping, Sequence

from fadewell.config import Config
from fadewell.models.embedding.encoder import Encoder
from fadewell.models.embedding.onnx import is_copy_of_default
from fadewell.reading.amending import with_amendment
from fadewell.reading.authorship import is_from_document, marked_spans, merged
from fadewell.reading.conventions import Setting, with_conventions
from fadewell.reading.expiry import told_end
from fadewell.reading.labels import CONVENTION, TOPIC_OF_ACT, Act, Bearing, Intent, OwnTopic, Topic
from fadewell.reading.messages import read_entry, read_message
from fadewell.reading.model.bases import ENGLISH, MULTILINGUAL, Base
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network, one_of, shared_network
from fadewell.reading.parser import Parser
from fadewell.reading.passages import read_passages
from fadewell.reading.reader import Claim, Reading, Sense, Texts, lead_of, lead_up
from fadewell.reading.repository import with_second_look
from fadewell.reading.statements import with_statements
from fadewell.reading.topics import OwnTopics
from fadewell.records import Kind
from fadewell.runtime.downloads import DEFAULT_EMBEDDER
from fadewell.runtime.lazy import Lazy
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.text.language import is_english
from fadewell.text.sentences import speaks_of_self, split_sentences
from fadewell.text.spans import blank, has_words

READER_VERSION = 3  # Raise it in any release that reads a text differently.

_WINDOWS = 6
_UNSURE_KINDS = (Kind.ASSUMPTION, Kind.FAILURE)
# Every note is to be remembered, and one about things is found by search.
_ACTS_OF_NOTES = frozenset({*TOPIC_OF_ACT, Act.TELL, Act.CORRECT, Act.RETRACT})
_SURE_WITH_NO_SUBJECT = 0.9
_SURE_OF_TASK = 0.7
_OPENS_WITH_THING = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_USER = "User"  # Notes about the user are read with this in place of their name.


class TrainedReader:
    def __init__(self, config: Config, encoder: Encoder) -> None:
        self._base, place = _model_for(config, encoder)
        self._network: Lazy[Network] = Lazy(
            lambda: shared_network(self._base, place, config.embedding.threads)
        )
        self._parser = Parser(config.writing.spacy_model)
        self._has_own = bool(config.topics)
        self._own = Lazy(lambda: self._load_own_topics(config, place))
        # It finds more with spaCy's model or the multilingual base, so texts are then read again.
        self.version = (
            4 * READER_VERSION + self._parser.is_installed + 2 * (self._base is MULTILINGUAL)
        )

    def problems(self) -> list[str]:
        self._network()
        return self._parser.problems()

    def read(self, given: Texts) -> list[Reading]:
        rows: list[Row] = []
        readings = []
        for row in given.rows:
            reading = self._read(row, lead_up(row, [*given.before, *rows]), given)
            if any(claim.topic == CONVENTION for claim in reading.claims or ()):
                given = given._replace(is_project=lambda: True)
            rows.append(with_columns(row, borrowed=reading.borrowed, told=reading.told))
            readings.append(reading._replace(expires_at=told_end(rows[-1])))
        readings = with_statements(rows, readings, self._parser, self._network, given.user_id)
        return [
            reading._replace(passages=found.passages, dates=found.dates)
            for reading, found in zip(readings, read_passages(rows, given.embed), strict=True)
        ]

    def sense(self, message: str, lead: Lead) -> Sense | None:
        if not self.can_read(message):
            return None
        return read_message(self._network(), message, lead, _WINDOWS)

    def topics(self, clause: str) -> Mapping[Topic, float]:
        chances = one_of(self._network()(clause).whole, "topic")
        return dict(zip(Topic, chances.tolist(), strict=True))

    def own_topics(self, text: str) -> Mapping[OwnTopic, float]:
        return self._own().chances(text) if self._has_own else {}

    def own_topics_touched(self, text: str, *, is_news: bool = False) -> set[OwnTopic]:
        return self._own().touched(text, is_news=is_news) if self._has_own else set()

    def bearing(self, later: str, earlier: str) -> Mapping[Bearing, float]:
        return self._network().bearing(later, earlier)

    def proposes(self, sentence: str) -> bool:
        if " " not in sentence or not (sense := self.sense(sentence, Lead())):
            return False
        return sense.intents[Intent.TASK] >= _SURE_OF_TASK or self._parser.is_imperative(sentence)

    def can_read(self, text: str) -> bool:
        return self._base is MULTILINGUAL or is_english(text)

    def _load_own_topics(self, config: Config, place: str) -> OwnTopics:
        plain = shared_network(self._base, place, config.embedding.threads, is_plain=True)
        return OwnTopics(config.topics, self._network(), plain, self._parser)

    def _claims(self, text: str, sense: Sense, lead: Lead) -> Sequence[Claim]:
        return self._own().claims(text, sense, lead.question) if self._has_own else sense.claims

    def _read(self, row: Row, before: Sequence[Row], given: Texts) -> Reading:
        """Its claims, its borrowed spans and its intent."""
        if row.is_entry:
            claim = read_entry(self._network(), row.text, row.findings.question)
            if row.findings.topic == CONVENTION:
                claim = Claim(claim.span, Act.DECIDE, CONVENTION)
            elif claim.topic is Topic.INSTRUCTION and not row.may_order:
                claim = Claim(claim.span, Act.TELL, Topic.OTHER)
            if self._has_own and claim.topic != CONVENTION:
                claim = self._own().of_entry(claim, row.findings.topic)
            return Reading((), claims=(claim,))
        if row.is_fact and _may_tell(row, given.user_id) and self.can_read(row.text):
            return Reading((), claims=_allowed(row, self._claims_of_note(row.text, given.user_id)))
        if not (row.is_turn and row.speaker.is_person):
            return Reading(())
        if not self.can_read(row.text):
            return Reading((), borrowed=tuple(merged(row.text, marked_spans(row.text))))
        lead = lead_of(row, before)
        sense = read_message(self._network(), row.text, lead, _WINDOWS)
        setting = Setting(sense.needs[Topic.TOOLS], given.is_project, given.is_repository)
        claims = _allowed(row, self._claims(row.text, sense, lead))
        claims = with_conventions(self._network(), row.text, claims, setting)
        if row.speaker.is_user and not sense.borrowed:
            claims = with_amendment(self._network(), row, before, claims, sense)
        if given.is_repository and row.speaker.is_user and row.may_order:
            claims = with_second_look(self._network(), row.text, claims, sense, given.embed)
        return Reading(
            (), borrowed=tuple(sense.borrowed), claims=claims, intent=sense.intent, told=sense.told
        )

    def _claims_of_note(self, text: str, user_id: str) -> tuple[Claim, ...]:
        """A note is shown as its caller wrote it, so its borrowed spans are not kept."""
        as_read = re.sub(rf"^{re.escape(user_id)}\b", _USER, text, flags=re.IGNORECASE)
        sense = read_message(self._network(), as_read, Lead(), _WINDOWS)
        claims = self._claims(as_read, sense, Lead())
        claims = with_conventions(self._network(), as_read, claims, Setting())
        shift = len(text) - len(as_read)
        return tuple(
            claim._replace(span=(claim.span[0] and claim.span[0] + shift, claim.span[1] + shift))
            for claim in claims
            if _counts_in_note(claim, as_read)
        )


def _model_for(config: Config, encoder: Encoder) -> tuple[Base, str]:
    """The base model, and the repository or folder that has it."""
    if place := config.writing.reader_model:
        is_default = place == DEFAULT_EMBEDDER or is_copy_of_default(place)
        return ENGLISH if is_default else MULTILINGUAL, place
    if encoder.is_english_only:
        return ENGLISH, config.embedding.model
    base = MULTILINGUAL if "multilingual" in encoder.name.lower() else ENGLISH
    return base, base.repository


def _may_tell(note: Row, user_id: str) -> bool:
    return note.trace.kind not in _UNSURE_KINDS and not is_from_document(note, user_id)


def _counts_in_note(claim: Claim, text: str) -> bool:
    """Most notes are about things. So a claim must name the user, unless the model is very sure and
    it is an order, a convention, the whole note ("Is vegetarian"), or goes on from a claim."""
    if claim.topic == CONVENTION:
        return claim.sureness >= _SURE_WITH_NO_SUBJECT
    words = text[slice(*claim.span)]
    is_whole = not (has_words(blank(text, [claim.span])) or _OPENS_WITH_THING.match(text))
    goes_on = len(split_sentences(text)) == 1 and _names_user(text)
    may_lack_subject = (
        claim.act is Act.INSTRUCT or goes_on or (is_whole and claim.act is not Act.OPEN)
    )
    is_personal = _names_user(words) or (
        may_lack_subject and claim.sureness >= _SURE_WITH_NO_SUBJECT
    )
    return is_personal and claim.topic is not Topic.OTHER and claim.act in _ACTS_OF_NOTES


def _names_user(words: str) -> bool:
    return speaks_of_self(words) or _USER.lower() in words.lower()


def _allowed(row: Row, claims: Sequence[Claim]) -> tuple[Claim, ...]:
    """Of other people in a chat only the essentials are kept, and they give no orders."""
    if not row.speaker.is_user:
        return tuple(each for each in claims if each.act is Act.TELL and each.is_essential)
    return tuple(each for each in claims if row.may_order or each.topic is not Topic.INSTRUCTION)
