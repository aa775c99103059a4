"""Fadewell and its peers, answering the questions of a history. All get the same vectors."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import jobs, worker
from benchmarks.adapters import Hit, Line, Thread
from benchmarks.assistants import History
from benchmarks.cache import built_store, scratch_copy
from benchmarks.embeddings import cached_embedder
from benchmarks.jobs import Answer, Store
from benchmarks.systems import FADEWELL, MEM0_HYBRID
from fadewell.text.chunks import chunk_spans

_DEPTH = 100
_SEARCHED = 50

Answering = Callable[[Sequence[History], Sequence[int]], list[list[Answer]]]


def store_of(history: History, config: object = None, *, rebuild: bool = False) -> Store:
    def fill(empty: Store) -> None:
        options = {"cached": True, "config": config}
        jobs.fill(replace(empty, now=history.now, options=options), history.threads)

    variant = (history.now, config) if config else history.now
    store = built_store(FADEWELL, history.threads, fill, variant=variant, rebuild=rebuild)
    return replace(store, now=history.now, options={"cached": True, "depth": _SEARCHED})


def fadewell(
    histories: Sequence[History], budgets: Sequence[int], *, rebuild: bool = False
) -> list[list[Answer]]:
    answers = []
    for history in histories:
        with scratch_copy(store_of(history, rebuild=rebuild)) as store:
            answers.append(jobs.ask(store, _queries(history), budgets))
    return answers


def mem0(histories: Sequence[History], _: Sequence[int]) -> list[list[Answer]]:
    """Over the user's turns, as mem0 advises, and with no speaker's name to blur the vectors."""
    asked = []
    for history in histories:
        threads = [Thread(t.name, t.at, tuple(_users_lines([t]))) for t in history.threads]
        texts = [line.text for line in _users_lines(history.threads)] + _queries(history)
        vectors = dict(zip(texts, unit_vectors(texts), strict=True))
        asked.append((threads, _queries(history), {"vectors": vectors}))
    print(f"{MEM0_HYBRID.describe()}", file=sys.stderr)
    return worker.run(MEM0_HYBRID, partial(jobs.ask_each_afresh, MEM0_HYBRID.adapter, asked))


def vectors_of_users_turns(histories: Sequence[History], _: Sequence[int]) -> list[list[Answer]]:
    return [_nearest(_users_lines(history.threads), history) for history in histories]


def vectors_of_all_chunks(histories: Sequence[History], _: Sequence[int]) -> list[list[Answer]]:
    def chunks(history: History) -> list[Line]:
        lines = [line for thread in history.threads for line in thread.lines]
        return [replace(x, text=x.text[a:b]) for x in lines for a, b in chunk_spans(x.text)]

    return [_nearest(chunks(history), history) for history in histories]


def _nearest(lines: list[Line], history: History) -> list[Answer]:
    """A plain vector store: an exact search by cosine."""
    cosines = unit_vectors(_queries(history)) @ unit_vectors([line.text for line in lines]).T
    found = [[lines[i] for i in np.argsort(-row)[:_DEPTH]] for row in cosines]
    return [Answer(hits=[Hit(id=x.id, text=str(x)) for x in each], blocks={}) for each in found]


def _users_lines(threads: Sequence[Thread]) -> list[Line]:
    lines = (line for thread in threads for line in thread.lines if line.speaker == "user")
    return [replace(line, speaker=None) for line in lines]


def unit_vectors(texts: list[str]) -> np.ndarray:
    vectors = cached_embedder().embed_documents(texts)
    unit: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit


def _queries(history: History) -> list[str]:
    return [question.text for question in history.questions]


SYSTEMS: dict[str, Answering] = {
    "fadewell": fadewell,
    "mem0": mem0,
    "vectors-user": vectors_of_users_turns,
    "vectors-all": vectors_of_all_chunks,
}
