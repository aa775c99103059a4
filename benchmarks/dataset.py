"""LoCoMo as the benchmarks use it: which questions count, and what the systems are given."""

from collections.abc import Sequence

from benchmarks.adapters import Line, Thread
from fadewell_cli.locomo import Conversation, Question

TUNING = frozenset({"conv-26", "conv-41", "conv-43", "conv-47", "conv-49"})
"""The only conversations that Fadewell may be tuned on."""

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
"""The fifth category has no answer in the conversation, so it is left out."""


def questions_of(conversation: Conversation) -> list[Question]:
    return [question for question in conversation.questions if question.category in CATEGORIES]


def queries_of(conversation: Conversation) -> list[str]:
    return [question.text for question in questions_of(conversation)]


def turns_of(conversation: Conversation) -> list[Thread]:
    """A thread for each session."""
    return [
        Thread(s.name, s.at, tuple(Line(turn.id, turn.speaker, turn.text) for turn in s.turns))
        for s in conversation.sessions
        if s.turns
    ]


def summaries_of(conversation: Conversation) -> list[Thread]:
    """A note for each session's summary, which is the input that YourMemory measures on."""
    return [
        Thread(session.name, session.at, (Line(session.name, None, session.summary),))
        for session in conversation.sessions
        if session.summary
    ]


def splits(conversations: Sequence[Conversation]) -> dict[str, list[Conversation]]:
    return {
        "all": list(conversations),
        "tuning": [c for c in conversations if c.name in TUNING],
        "held-out": [c for c in conversations if c.name not in TUNING],
    }
