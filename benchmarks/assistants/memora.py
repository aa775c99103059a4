"""Memora: weeks of chats, in which lists, tastes, drafts and logs change as they go."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.assistants import History, Question, line_id, long_words, read, thread
from benchmarks.jobs import Answer
from benchmarks.scoring import Figures, block_of
from fadewell.evaluation.blocks import is_marked_ended

BUDGETS = (1000,)

_TUNING = ("business_executive", "academic_researcher")
_ROLES = {"user_agent": "user", "ai_agent": "assistant"}
_SPANS = {"weekly": "a week", "monthly": "a month"}
_SORTS = {"pref": "tastes", "content": "drafts", "activity_todos": "lists", "activity_cal": "lists"}
_APART = timedelta(minutes=20)
_RUN = 4
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
_NO_VALUES = ("session_id", "session_date", "field", "activity_type", "category", "created_at")


class Statement(NamedTuple):
    """A user's turn that tells an item, and the keys that it shares with the item."""

    id: str
    text: str
    keys: frozenset[str]

    def lines_in(self, lines: list[str]) -> list[str]:
        return [
            line
            for line in lines
            if 3 * len(self.keys & _keys(line)) >= 2 * len(self.keys)
            and not _runs(self.text).isdisjoint(_runs(line))
        ]


Told = dict[int, dict[str, str]]  # By session, the turns that share a memory, under their ids.


def histories(path: Path) -> Iterator[History]:
    for line in read(path).rstrip("\n").split("\n"):
        yield _history(json.loads(line))


def _history(user: dict[str, Any]) -> History:
    threads, told, of_day = [], {}, Counter[str]()
    for session in user["sessions"]:
        number, turns = session["session_id"], session["conversation"]
        at = datetime.fromisoformat(session["date"]).replace(hour=8, tzinfo=UTC)
        said = ((_ROLES[turn["speaker"]], turn["message"]) for turn in turns)
        threads.append(thread(number, at + of_day[session["date"]] * _APART, said))
        of_day[session["date"]] += 1
        told[number] = {
            line_id(number, position): turn["message"]
            for position, turn in enumerate(turns)
            if turn["share_memory"] and turn["speaker"] == "user_agent"
        }
    asked = (each for group in user["questions"].values() for each in group)
    questions = [_question(each, told, _SPANS[user["period"]]) for each in asked]
    now = max(each.at for each in threads) + timedelta(hours=1)
    return History(threads, now, [q for q in questions if q.evidence], user["persona"] in _TUNING)


def _question(asked: dict[str, Any], told: Told, span: str) -> Question:
    found = (_statement(value, told, sessions) for value, sessions in _items(asked))
    needed = list(dict.fromkeys(filter(None, found)))
    changes = []
    for value, [session] in _with_sessions(asked.get("forgetting_evidence")):
        ender = _statement(value, told, [session])
        earlier = _statement(value, told, sorted((n for n in told if n < session), reverse=True))
        changes += [(earlier, ender)] if earlier and ender else []
    sort = next((s for key, s in _SORTS.items() if asked["question_id"].startswith(key)), "logs")
    score = partial(_figures, needed, changes, span, sort)
    return Question(asked["question"], frozenset(each.id for each in needed), score)


def _items(asked: dict[str, Any]) -> Iterator[tuple[str, list[int]]]:
    """Each value that an answer needs, with the sessions that may tell it."""
    evidence = asked["memory_evidence"]
    for leaf in _leaves(evidence.get("content_data", [])):
        yield leaf, evidence["session_history"]
    if "goal_session" in evidence:
        yield str(evidence["goal_value"]), [evidence["goal_session"]["session_id"]]
    yield from _with_sessions(evidence)


def _with_sessions(value: Any) -> Iterator[tuple[str, list[int]]]:
    if isinstance(value, dict) and "session_id" in value:
        own = [each for name, each in value.items() if name not in _NO_VALUES]
        yield " ".join(_leaves(own)), [value["session_id"]]
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _with_sessions(each)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield str(value)


def _statement(value: str, told: Told, sessions: list[int]) -> Statement | None:
    turns = (turn for session in sessions for turn in told.get(session, {}).items())
    found = [Statement(id, text, _keys(text) & _keys(value)) for id, text in turns]
    return max((each for each in found if each.keys), key=lambda s: len(s.keys), default=None)


def _keys(text: str) -> frozenset[str]:
    numbers = {f"{float(each.replace(',', '')):.2f}" for each in _NUMBER.findall(text)}
    return frozenset(numbers | long_words(text))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)}


def _figures(
    needed: list[Statement],
    changes: list[tuple[Statement, Statement]],
    span: str,
    sort: str,
    answer: Answer,
) -> Figures:
    lines = block_of(answer, BUDGETS[0])["text"].split("\n")
    shown = sum(bool(each.lines_in(lines)) for each in needed) / len(needed)
    is_stale = any(
        not ender.lines_in(lines) and not all(map(is_marked_ended, earlier.lines_in(lines)))
        for earlier, ender in changes
    )
    return {
        f"{span}: shown": shown,
        f"{span}: stale": float(is_stale),
        f"{span}: right": float(shown == 1 and not is_stale),
        f"{span}: shown, of {sort}": shown,
    }
