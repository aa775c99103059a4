"""Recall on long chats with an assistant: LongMemEval, Memora, PrefEval and RealMem."""

import lzma
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.adapters import Line, Thread
from benchmarks.jobs import Answer
from benchmarks.scoring import Figures
from fadewell.text.english import STOP_WORDS


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]  # The ids of lines.
    score: Callable[[Answer], Figures]


@dataclass(frozen=True)
class History:
    """One user's chats, and what is asked after them."""

    threads: list[Thread]
    now: datetime
    questions: Sequence[Question]
    is_tuning: bool


def read(path: Path) -> str:
    data = path.read_bytes()
    return (lzma.decompress(data) if path.suffix == ".xz" else data).decode()


def thread(number: int, at: datetime, turns: Iterable[tuple[str, str]]) -> Thread:
    """Its name and ids are plain numbers, since a data set's own may give the answer away."""
    lines = (Line(line_id(number, n), role, text) for n, (role, text) in enumerate(turns))
    return Thread(str(number), at, tuple(line for line in lines if line.text.strip()))


def line_id(thread_number: int, position: int) -> str:
    return f"{thread_number}:{position}"


def thread_of(line: str) -> str:
    return line.partition(":")[0]


def long_words(text: str) -> set[str]:
    """Those of four letters or more, without the common ones."""
    return set(re.findall("[a-z]{4,}", text.lower())) - STOP_WORDS
