"""The project's own `cases/needs.txt`: a fact told in passing, and a request that needs it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.assistants import History, Question, line_id, long_words, read, thread
from benchmarks.jobs import Answer
from benchmarks.scoring import Figures, block_of, count_tokens

BUDGETS = (300, 1000)

_START = datetime(2025, 1, 1, 9, tzinfo=UTC)
_TOLD = re.compile(r"\{\{(.+?)\}\}")
_OTHERS = 3  # So many other users lend each subject their messages that tell nothing.
_REPLY = ("assistant", "Here are a few thoughts on that.")


def histories(path: Path) -> Iterator[History]:
    """User n has line n of each subject. Every other user is for tuning."""
    subjects = defaultdict(list)
    for line in read(path).splitlines()[1:]:
        subject, *fields = line.split(" | ")
        subjects[subject].append(fields)
    for user in range(min(map(len, subjects.values()))):
        chats, questions = [], []
        for lines in subjects.values():
            telling, remark, _, request = lines[user]
            keys = long_words(" ".join(_TOLD.findall(telling)))
            evidence = frozenset([line_id(len(chats), 0)])
            questions += [Question(request, evidence, partial(_figures, keys))] if keys else []
            chats.append([_TOLD.sub(r"\1", telling), remark])
            chats.append([text for n in range(_OTHERS) for text in lines[user - n][1:3]][1:])
        threads = [
            thread(n, _START + timedelta(2 * n), (t for x in chat for t in (("user", x), _REPLY)))
            for n, chat in enumerate(chats)
        ]
        yield History(threads, threads[-1].at + timedelta(30), questions, user % 2 == 0)


def _figures(keys: set[str], answer: Answer) -> Figures:
    figures = {}
    for budget in BUDGETS:
        block = block_of(answer, budget)
        held = (len(keys & long_words(text)) for text in block["peoples_texts"])
        figures[f"fact in {budget}"] = float(3 * max(held, default=0) >= 2 * len(keys))
    return figures | {"tokens spent": count_tokens(block["text"])}
