"""Read conversations in the format of the LoCoMo data set."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from fadewell.errors import InvalidInputError

_SESSION_KEY = re.compile(r"session_(\d+)")
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")
_TIME_FORMAT = "%I:%M %p on %d %B, %Y"
_EXPECTED = (
    "Give a file like locomo10.json from https://github.com/snap-research/locomo: a JSON list of "
    "objects, each with a 'conversation' of 'session_N' and 'session_N_date_time' entries."
)


class Utterance(BaseModel, frozen=True):
    id: str = Field(alias="dia_id")
    speaker: str
    words: str = Field(alias="text")
    caption: str | None = Field(None, alias="blip_caption")  # Of a shared photo.

    @property
    def text(self) -> str:
        return f"{self.words} [photo: {self.caption}]" if self.caption else self.words


class Session(BaseModel, frozen=True):
    """One sitting, whose turns share a time in UTC. The summary is empty where there is none."""

    name: str
    at: datetime
    turns: tuple[Utterance, ...]
    summary: str


class Question(BaseModel, frozen=True):
    """A question with the ids of the turns that answer it. Unanswerable ones have no answer."""

    text: str = Field(alias="question")
    answer: str | int | None = None
    category: int
    evidence: tuple[str, ...] = ()


class Conversation(NamedTuple):
    """All that two people said to each other, oldest session first."""

    name: str
    sessions: tuple[Session, ...]
    turns: tuple[Utterance, ...]
    questions: tuple[Question, ...]


class _Sample(BaseModel):
    """A conversation as the file has it."""

    sample_id: str = ""
    conversation: dict[str, Any]
    session_summary: dict[str, str] = {}
    qa: list[Question] = []


def read_conversations(path: str | Path) -> list[Conversation]:
    """Read every conversation of a file, or say why it is not in LoCoMo's format."""
    try:
        if samples := TypeAdapter(list[_Sample]).validate_json(Path(path).read_bytes()):
            return [_conversation(sample, number) for number, sample in enumerate(samples, 1)]
        cause = "it holds no conversation"
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. {_EXPECTED}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'])) or 'the top level'}: {fault['msg']}"
    except ValueError as error:
        cause = str(error)
    raise InvalidInputError(f"{path} is not a LoCoMo file: {cause}. {_EXPECTED}")


def _conversation(sample: _Sample, number: int) -> Conversation:
    name = sample.sample_id or f"conv-{number}"
    keys = sorted((int(m[1]), m[0]) for m in map(_SESSION_KEY.fullmatch, sample.conversation) if m)
    sessions = tuple(_session(sample, key) for _, key in keys)
    if not (turns := tuple(turn for session in sessions for turn in session.turns)):
        raise ValueError(f"the conversation {name!r} has no turns")
    known = {turn.id for turn in turns}
    return Conversation(name, sessions, turns, tuple(_tidied(each, known) for each in sample.qa))


def _session(sample: _Sample, name: str) -> Session:
    if not (time := sample.conversation.get(f"{name}_date_time")):
        raise ValueError(f"{name}_date_time is missing")
    at = datetime.strptime(str(time), _TIME_FORMAT).replace(tzinfo=UTC)
    summary = sample.session_summary.get(f"{name}_summary", "")
    return Session(name=name, at=at, turns=sample.conversation[name], summary=summary)


def _tidied(question: Question, known: set[str]) -> Question:
    """Evidence is untidy in the data set: several ids in a string, stray colons, leading zeros."""
    cited = _TURN_ID.findall(" ".join(question.evidence))
    ids = dict.fromkeys(f"D{int(session)}:{int(turn)}" for session, turn in cited)
    return question.model_copy(update={"evidence": tuple(id for id in ids if id in known)})
