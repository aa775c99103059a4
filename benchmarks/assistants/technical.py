"""The project's own `cases/technical.toml`: weeks of work on a program, with code listings."""

import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.assistants import History, Question, read, thread
from benchmarks.jobs import Answer
from benchmarks.scoring import Figures, block_of, evidence_in, fold

BUDGETS = (300, 1000)

_START = datetime(2025, 1, 6, 9, tzinfo=UTC)


def histories(path: Path) -> Iterator[History]:
    """The first chat is for tuning."""
    for number, chat in enumerate(tomllib.loads(read(path)).values()):
        threads = [
            thread(n, _START + timedelta(7 * n), zip(cycle(("user", "assistant")), turns))
            for n, turns in enumerate(chat["threads"])
        ]
        lines = [line for each in threads for line in each.lines]
        questions = [
            Question(
                text,
                frozenset(x.id for x in lines if any(words in x.text for words in evidence)),
                partial(_figures, evidence),
            )
            for text, *evidence in chat["questions"]
        ]
        yield History(threads, threads[-1].at + timedelta(7), questions, number == 0)


def _figures(evidence: list[str], answer: Answer) -> Figures:
    shown = {budget: fold(block_of(answer, budget)["text"]) for budget in BUDGETS}
    return {
        evidence_in(budget): sum(fold(words) in text for words in evidence) / len(evidence)
        for budget, text in shown.items()
    }
