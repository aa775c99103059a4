"""Read conversations in the format of the LoCoMo data set."""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from fadewell.errors import InvalidInputError

_T = TypeVar("_T")

_SESSION_KEY = re.compile(r"session_(\d+)")
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")
_TIME_FORMAT = "%I:%M %p on %d %B, %Y"
_EXPECTED = (
    "Give a file like locomo10.json from https://github.com/snap-research/locomo: a JSON list of "
    "objects, each with a 'conversation' of 'session_N' and 'session_N_date_time' entries."
)


@dataclass(frozen=True)
class Utterance:
    """One turn. The caption of a shared photo is part of its text."""

    id: str
    speaker: str
    text: str


@dataclass(frozen=True)
class Session:
    """One sitting, whose turns share a time in UTC. The summary is empty where there is none."""

    name: str
    at: datetime
    turns: tuple[Utterance, ...]
    summary: str


@dataclass(frozen=True)
class Question:
    """A question with the ids of the turns that answer it. Unanswerable ones have no answer."""

    text: str
    answer: str | int | None
    category: int
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Conversation:
    """All that two people said to each other, oldest session first."""

    name: str
    sessions: tuple[Session, ...]
    questions: tuple[Question, ...]

    @property
    def turns(self) -> tuple[Utterance, ...]:
        return tuple(turn for session in self.sessions for turn in session.turns)


def read_conversations(path: str | Path) -> list[Conversation]:
    """Read every conversation of a file, or say why it is not in LoCoMo's format."""
    try:
        samples = _of_type(list, json.loads(Path(path).read_bytes()))
        if not samples:
            raise ValueError("it holds no conversation")
        return [_conversation(_of_type(dict, sample), n) for n, sample in enumerate(samples, 1)]
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. {_EXPECTED}") from error
    except (KeyError, ValueError, RecursionError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise InvalidInputError(f"{path} is not a LoCoMo file: {cause}. {_EXPECTED}") from error


def _conversation(sample: Mapping[str, Any], position: int) -> Conversation:
    name = _of_type(str, sample.get("sample_id", f"conv-{position}"))
    entries = _of_type(dict, sample["conversation"])
    summaries = _of_type(dict, sample.get("session_summary", {}))
    numbered = sorted((int(m[1]), key) for key in entries if (m := _SESSION_KEY.fullmatch(key)))
    sessions = tuple(_session(key, entries, summaries) for _, key in numbered)
    known = {turn.id for session in sessions for turn in session.turns}
    if not known:
        raise ValueError(f"the conversation {name!r} has no turns")
    asked = _of_type(list, sample.get("qa", []))
    return Conversation(name, sessions, tuple(_question(_of_type(dict, q), known) for q in asked))


def _session(name: str, entries: Mapping[str, Any], summaries: Mapping[str, Any]) -> Session:
    time = _of_type(str, entries[f"{name}_date_time"])
    return Session(
        name=name,
        at=datetime.strptime(time, _TIME_FORMAT).replace(tzinfo=UTC),
        turns=tuple(_utterance(_of_type(dict, turn)) for turn in _of_type(list, entries[name])),
        summary=_of_type(str, summaries.get(f"{name}_summary", "")),
    )


def _utterance(turn: Mapping[str, Any]) -> Utterance:
    text = _of_type(str, turn["text"])
    if caption := turn.get("blip_caption"):
        text += f" [photo: {caption}]"
    return Utterance(_of_type(str, turn["dia_id"]), _of_type(str, turn["speaker"]), text)


def _question(entry: Mapping[str, Any], known: Container[str]) -> Question:
    """Evidence is untidy in the data set: several ids in a string, stray colons, leading zeros."""
    cited = " ".join(_of_type(str, item) for item in _of_type(list, entry.get("evidence", [])))
    ids = (f"D{int(session)}:{int(turn)}" for session, turn in _TURN_ID.findall(cited))
    answer = entry.get("answer")
    return Question(
        text=_of_type(str, entry["question"]),
        answer=answer if isinstance(answer, int | None) else _of_type(str, answer),
        category=_of_type(int, entry["category"]),
        evidence=tuple(id_ for id_ in dict.fromkeys(ids) if id_ in known),
    )


def _of_type(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise ValueError(f"expected {kind.__name__} but found {type(value).__name__}")
    return value
