"""Histories of any size for timing, recombined from LoCoMo so that no turn repeats."""

import random
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from benchmarks.adapters import Line, Thread
from benchmarks.dataset import queries_of
from fadewell_cli.locomo import Conversation

_START = datetime(2023, 1, 1, tzinfo=UTC)
_SPAN = timedelta(days=365)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def history(conversations: Sequence[Conversation], size: int, label: str = "past") -> list[Thread]:
    """`size` turns over one year, the same on every run. Another label gives other turns."""
    batches: list[list[Line]] = []
    sessions, left = _varied_sessions(conversations, label), size
    while left:
        batches.append(next(sessions)[:left])
        left -= len(batches[-1])
    step = _SPAN / len(batches)
    return [Thread(f"{label}-{n}", _START + n * step, tuple(b)) for n, b in enumerate(batches)]


def as_user(conversation: Conversation) -> Conversation:
    """A user's turns cost more than other people's: each sentence is embedded, and makes claims."""
    sessions = []
    for session in conversation.sessions:
        turns = tuple(turn.model_copy(update={"speaker": "user"}) for turn in session.turns)
        sessions.append(session.model_copy(update={"turns": turns}))
    return conversation._replace(sessions=tuple(sessions))


def queries(conversations: Sequence[Conversation]) -> list[str]:
    """Every distinct question, in a fixed random order."""
    distinct = sorted({text for conversation in conversations for text in queries_of(conversation)})
    return random.Random(0).sample(distinct, len(distinct))


def _varied_sessions(conversations: Sequence[Conversation], label: str) -> Iterator[list[Line]]:
    """Real sessions lend their length, speakers and half of their sentences to each thread."""
    rng = random.Random(label)
    models = [session for c in conversations for session in c.sessions if session.turns]
    pool = [part for session in models for turn in session.turns for part in _sentences(turn.text)]
    seen: set[str] = set()
    while True:
        for model in rng.sample(models, len(models)):
            yield [
                Line(f"{label}-{len(seen)}", turn.speaker, _new_text(turn.text, pool, seen, rng))
                for turn in model.turns
            ]


def _new_text(text: str, pool: Sequence[str], seen: set[str], rng: random.Random) -> str:
    """Swap half of the sentences. Where that brings nothing new, the turn grows by one."""
    sentences = _sentences(text)
    while True:
        for position in rng.sample(range(len(sentences)), (len(sentences) + 1) // 2):
            sentences[position] = rng.choice(pool)
        if (varied := " ".join(sentences)) not in seen:
            seen.add(varied)
            return varied
        sentences.append(rng.choice(pool))


def _sentences(text: str) -> list[str]:
    """A fixed rule of our own, so that the corpus does not change with the system under test."""
    return _SENTENCE_END.split(text.strip())
