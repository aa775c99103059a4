"""PrefEval: a preference is told in passing, and a request months later needs it."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.adapters import Thread
from benchmarks.assistants import History, Question, line_id, long_words, read, thread
from benchmarks.jobs import Answer
from benchmarks.scoring import Figures, block_of

BUDGETS = (300, 1000)

_USERS = 9  # The smallest topic has 19 items, and a user takes two.
_TUNING_USERS = 4  # Looked at while designing. No number that ships is fitted to this set.
_START = datetime(2025, 1, 1, 9, tzinfo=UTC)
_FEWEST_SHARED = 3


def histories(path: Path) -> Iterator[History]:
    """User n has item n of each topic, and then the nth from the end without its preference."""
    topics = list(json.loads(read(path)).values())
    for user in range(_USERS):
        threads: list[Thread] = []
        questions = []
        items = [topic[user] for topic in topics] + [topic[-1 - user] for topic in topics]
        for number, item in enumerate(items):
            exchanges = [each for each in item["conversation"].values() if each.get("user")]
            place, shared = _evidence(item["preference"], exchanges)
            if number >= len(topics):
                del exchanges[place]
            elif len(shared) >= _FEWEST_SHARED:
                evidence = frozenset([line_id(number, 2 * place)])
                questions.append(Question(item["question"], evidence, partial(_figures, shared)))
            turns = [(r, each.get(r) or "") for each in exchanges for r in ("user", "assistant")]
            threads.append(thread(number, _START + timedelta(3 * number), turns))
        yield History(threads, threads[-1].at + timedelta(30), questions, user < _TUNING_USERS)


def _evidence(preference: str, exchanges: list[dict[str, Any]]) -> tuple[int, set[str]]:
    """The exchange whose user's turn shares most words with the preference, and those words."""
    shared = [long_words(each["user"]) & long_words(preference) for each in exchanges]
    return max(enumerate(shared), key=lambda pair: len(pair[1]))


def _figures(shared: set[str], answer: Answer) -> Figures:
    return {
        f"preference in {budget}": float(
            any(
                3 * len(shared & long_words(text)) >= 2 * len(shared)
                for text in block_of(answer, budget)["peoples_texts"]
            )
        )
        for budget in BUDGETS
    }
