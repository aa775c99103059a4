"""The default reader: the trained model for claims, and spaCy's tagger for statements."""

import re
from collections.abc import Mapping, Sequence

from fadewell.config import Config
from fadewell.models.embedding.encoder import Encoder
from fadewell.models.embedding.onnx import is_copy_of_default
from fadewell.reading.authorship import Borrowed, Origin, marked_spans, merged
from fadewell.reading.expiry import told_end
from fadewell.reading.labels import TOPIC_OF_ACT, Act, Bearing, Intent, Topic
from fadewell.reading.messages import read_entry, read_message
from fadewell.reading.model.bases import ENGLISH, MULTILINGUAL, Base
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network, shared_network
from fadewell.reading.parser import Parser
from fadewell.reading.passages import read_passages
from fadewell.reading.reader import Claim, Reading, Sense, Texts, lead_up
from fadewell.reading.statements import with_statements
from fadewell.records import Kind
from fadewell.runtime.downloads import DEFAULT_EMBEDDER
from fadewell.runtime.lazy import Lazy
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.text.folding import fold
from fadewell.text.language import is_english
from fadewell.text.sentences import says_i_or_my, speaks_of_self, split_sentences
from fadewell.text.spans import blank, has_words
from fadewell.text.speakers import ASSISTANT

READER_VERSION = 3  # Raise it in any release that reads a text differently.

_WINDOWS_OF_TEXT, _WINDOWS_OF_QUERY = 6, 2
_PAUSE_THAT_ENDS_PLAY = 6 * 3_600
_UNSURE_KINDS = (Kind.ASSUMPTION, Kind.FAILURE)
# Every note is to be remembered, and one about things is found by search.
_ACTS_OF_NOTES = frozenset({*TOPIC_OF_ACT, Act.TELL, Act.CORRECT, Act.RETRACT})
_SURE_WITH_NO_SUBJECT = 0.9
_OPENS_WITH_THING = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_USER = "User"  # Notes about the user are read with this in place of their name.


class TrainedReader:
    def __init__(self, config: Config, encoder: Encoder) -> None:
        self._base, place = _model_for(config, encoder)
        self._network: Lazy[Network] = Lazy(
            lambda: shared_network(self._base, place, config.embedding.threads)
        )
        self._parser = Parser(config.writing.spacy_model)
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
            reading = self._read(row, lead_up(row, [*given.before, *rows]), given.user_id)
            rows.append(with_columns(row, borrowed=reading.borrowed))
            readings.append(reading._replace(expires_at=told_end(rows[-1])))
        readings = with_statements(rows, readings, self._parser, self._network)
        return [
            reading._replace(passages=found.passages, dates=found.dates)
            for reading, found in zip(readings, read_passages(rows, given.embed), strict=True)
        ]

    def sense(self, message: str, lead: Lead) -> Sense | None:
        if not self._can_read(message):
            return None
        return read_message(self._network(), message, lead, _WINDOWS_OF_QUERY).sense

    def bearing(self, later: str, earlier: str) -> Mapping[Bearing, float]:
        return self._network().bearing(later, earlier)

    def _can_read(self, text: str) -> bool:
        return self._base is MULTILINGUAL or is_english(text)

    def _read(self, row: Row, before: Sequence[Row], user_id: str) -> Reading:
        """Its claims, its borrowed spans and its intent."""
        if row.is_entry:
            return Reading(
                (), claims=(read_entry(self._network(), row.text, row.findings.question),)
            )
        if row.is_fact and _may_tell(row, user_id) and self._can_read(row.text):
            return Reading((), claims=self._claims_of_note(row.text, user_id))
        if not (row.is_turn and row.speaker.is_person):
            return Reading(())
        if not self._can_read(row.text):
            return Reading((), borrowed=tuple(merged(row.text, marked_spans(row.text))))
        lead = _lead(row, before)
        claims, sense = read_message(self._network(), row.text, lead, _WINDOWS_OF_TEXT)
        return Reading(
            (),
            borrowed=tuple(sense.borrowed),
            claims=claims if row.speaker.is_user else tuple(filter(_counts_for_others, claims)),
            intent=max(Intent, key=sense.intents.__getitem__),
        )

    def _claims_of_note(self, text: str, user_id: str) -> tuple[Claim, ...]:
        """A note is shown as its caller wrote it, so its borrowed spans are not kept."""
        as_read = re.sub(rf"^{re.escape(user_id)}\b", _USER, text, flags=re.IGNORECASE)
        claims = read_message(self._network(), as_read, Lead(), _WINDOWS_OF_TEXT).claims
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
    """An imported note opens with its file's name: "Mara: Is vegan" is not about the user."""
    title = note.metadata.get("note")
    if isinstance(title, str) and fold(title) != fold(user_id):
        has_subject = note.text.startswith(title) or note.text.partition(":")[0] in title
        if has_subject and not says_i_or_my(note.text):
            return False
    return note.trace.kind not in _UNSURE_KINDS


def _counts_in_note(claim: Claim, text: str) -> bool:
    """Most notes are about things. So a claim must name the user, unless the model is very sure and
    it is an order, the whole note ("Is vegetarian"), or goes on from a claim ("and have a dog")."""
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


def _counts_for_others(claim: Claim) -> bool:
    """Of other people in a chat, only the essentials are kept, and they give no orders."""
    return claim.act is Act.TELL and claim.is_essential


def _lead(row: Row, before: Sequence[Row]) -> Lead:
    is_reply = before and before[-1].speaker.id == ASSISTANT
    reply = before[-1].readable(before[-1].text) if is_reply else ""
    for turn in reversed(before):
        if turn.speaker.id == row.speaker.id and row.at - turn.at < _PAUSE_THAT_ENDS_PLAY:
            return Lead(reply, turn.readable(turn.text), _is_playing(turn.findings.borrowed))
    return Lead(reply)


def _is_playing(borrowed: Sequence[Borrowed]) -> bool:
    return any(origin == Origin.PLAYED for *_, origin in borrowed)
