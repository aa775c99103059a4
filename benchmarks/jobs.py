"""What a worker does with an adapter: fill a store and answer questions."""

import importlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypedDict

from benchmarks.adapters import Adapter, Block, BudgetedAdapter, Hit, Thread


@dataclass(frozen=True)
class Store:
    """All that a worker needs to open one user's memories."""

    adapter: str
    folder: Path
    now: datetime
    options: Mapping[str, Any] = field(default_factory=dict)

    @contextmanager
    def open(self) -> Iterator[Adapter]:
        module, name = self.adapter.split(":")
        create = getattr(importlib.import_module(f"benchmarks.adapters.{module}"), name)
        with closing(create(self.folder, self.now, **self.options)) as adapter:
            yield adapter


class Answer(TypedDict):
    """The hits for a question and, from a system that builds them, a block for each budget."""

    hits: list[Hit]
    blocks: dict[str, Block]


def day_after(threads: Sequence[Thread]) -> datetime:
    """When questions are asked."""
    return max(thread.at for thread in threads) + timedelta(days=1)


def fill(store: Store, threads: list[Thread]) -> None:
    """Write the threads into an empty folder."""
    if store.folder.exists():
        shutil.rmtree(store.folder)
    store.folder.mkdir(parents=True)
    with store.open() as adapter:
        adapter.fill(threads)


def ask(store: Store, questions: Sequence[str], budgets: Sequence[int]) -> list[Answer]:
    with store.open() as adapter:
        adapter.reinforce = False
        return [_answer(adapter, question, budgets) for question in questions]


def ask_afresh(
    adapter: str,
    threads: list[Thread],
    questions: Sequence[str],
    budgets: Sequence[int],
    options: Mapping[str, Any] | None = None,
) -> list[Answer]:
    """Fill a throwaway store, reopen it and ask."""
    with tempfile.TemporaryDirectory() as folder:
        store = Store(adapter, Path(folder), day_after(threads), options or {})
        fill(store, threads)
        return ask(store, questions, budgets)


def ask_each_afresh(
    adapter: str, histories: Sequence[tuple[list[Thread], Sequence[str], Mapping[str, Any]]]
) -> list[list[Answer]]:
    """Many histories in one process, each with its questions and the adapter's options."""
    return [
        ask_afresh(adapter, threads, asked, (), options) for threads, asked, options in histories
    ]


def _answer(adapter: Adapter, question: str, budgets: Sequence[int]) -> Answer:
    blocks = {}
    if isinstance(adapter, BudgetedAdapter):
        blocks = {str(budget): adapter.context(question, budget) for budget in budgets}
    return Answer(hits=adapter.search(question, adapter.depth), blocks=blocks)
