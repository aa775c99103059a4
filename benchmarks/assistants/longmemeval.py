"""LongMemEval-S: each question has its own history of about fifty chats."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.assistants import History, Question, line_id, read, thread, thread_of
from benchmarks.jobs import Answer
from benchmarks.scoring import Figures, block_of, evidence_in, fold

BUDGETS = (1000,)

_TUNING_LINES = 80


def histories(path: Path) -> Iterator[History]:
    """From JSON Lines. A question whose id ends in `_abs` has no answer, and is left out."""
    for number, line in enumerate(read(path).rstrip("\n").split("\n")):
        if not (item := json.loads(line))["question_id"].endswith("_abs"):
            history = _history(item, is_tuning=number < _TUNING_LINES)
            if history.questions[0].evidence:
                yield history


def _history(item: dict[str, Any], *, is_tuning: bool) -> History:
    columns = (item[f"haystack_{name}"] for name in ("dates", "session_ids", "sessions"))
    sessions = sorted(zip(*columns, strict=True), key=lambda session: _moment(session[0]))
    threads = [
        thread(number, _moment(date), ((turn["role"], turn["content"]) for turn in turns))
        for number, (date, _, turns) in enumerate(sessions)
    ]
    evidence = {
        line_id(number, position): turn["content"]
        for number, (_, _, turns) in enumerate(sessions)
        for position, turn in enumerate(turns)
        if turn.get("has_answer")
    }
    wanted = {
        str(n) for n, (_, name, _) in enumerate(sessions) if name in item["answer_session_ids"]
    }
    score = partial(_figures, evidence, wanted, fold(str(item["answer"])).lower())
    question = Question(item["question"], frozenset(evidence), score)
    return History(threads, _moment(item["question_date"]), [question], is_tuning)


def _moment(text: str) -> datetime:
    day, _, time = text.split()
    return datetime.strptime(f"{day} {time}", "%Y/%m/%d %H:%M").replace(tzinfo=UTC)


def _figures(evidence: dict[str, str], sessions: set[str], right: str, answer: Answer) -> Figures:
    hits = list(dict.fromkeys(hit["id"] for hit in answer["hits"]))
    block = block_of(answer, BUDGETS[0])
    named = list(dict.fromkeys(map(thread_of, hits[:50])))
    figures = {
        "recall@5": len(evidence.keys() & hits[:5]) / len(evidence),
        "all evidence in the top 10": float(evidence.keys() <= set(hits[:10])),
        "all sessions in the top 5": float(sessions <= set(named[:5])),
        evidence_in(BUDGETS[0]): len(evidence.keys() & block["ids"]) / len(evidence),
    }
    if any(right in fold(text).lower() for text in evidence.values()):
        figures["answer kept"] = float(right in fold(block["text"]).lower())
    return figures
