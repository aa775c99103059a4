"""Fit the ranker to the tuning parts of LoCoMo, LongMemEval and RealMem together.

It prints the numbers for `recall/tuning.py`. Nothing is fitted to PrefEval.
"""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import jobs
from benchmarks.adapters import USER, Thread
from benchmarks.assistants import History, long_words, longmemeval, realmem
from benchmarks.assistants.answering import store_of
from benchmarks.cache import scratch_copy
from benchmarks.dataset import questions_of, splits, turns_of
from benchmarks.embeddings import cached_embedder
from benchmarks.options import parser_for, positive
from benchmarks.quality import Experiment
from benchmarks.recording import RecordingRanker
from fadewell import MemoryBank, SimulatedClock, Turn
from fadewell.recall.search.pool import Pool
from fadewell.recall.search.ranker import LinearRanker
from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell_cli.locomo import Conversation

_SET_BY_PURPOSE = ("shared_work", "telling", "echo", "graph")
_STEPS = 400
# Ranking needs no profile, summaries or parser, and a store is written in a third of the time.
_FOR_SEARCH_ALONE = {
    "writing": {"profile": False, "spacy_model": "none"},
    "fidelity": {"enabled": False},
}


class Example(NamedTuple):
    pool: Pool
    shares: np.ndarray  # Each candidate's share of the question's evidence.
    # Labels by shared words favour long replies, so then each role competes only with itself.
    roles_apart: bool = False


def from_locomo(conversation: Conversation) -> Iterator[Example]:
    threads = turns_of(conversation)
    asked = [(q.text, q.evidence) for q in questions_of(conversation) if q.evidence]
    return _examples(Experiment().store(threads), threads, asked)


def from_history(history: History) -> Iterator[Example]:
    asked = [(question.text, tuple(question.evidence)) for question in history.questions]
    return _examples(store_of(history, _FOR_SEARCH_ALONE), history.threads, asked)


def from_project(project: realmem.Project) -> Iterator[Example]:
    """RealMem names a fact's session. Its turns count by how many of the fact's words they hold."""
    clock, ranker = SimulatedClock(project.threads[0].at), RecordingRanker()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryBank(
            folder, clock, _FOR_SEARCH_ALONE, embedder=cached_embedder(), ranker=ranker
        ) as bank,
    ):
        for thread in project.threads:
            clock.set(thread.at)
            turns = [Turn(line.speaker or "", line.text, id=line.id) for line in thread.lines]
            for place, line in enumerate(thread.lines):
                if facts := project.needs.get(line.id):
                    ranker.pools.clear()
                    bank.user(USER).context(line.text, reinforce=False, recent=turns[:place])
                    shares = _shares_of_facts(project.threads, facts)
                    for pool in ranker.pools:
                        yield _example(pool, project.threads, shares)._replace(roles_apart=True)
            bank.user(USER).add_turns(turns, thread.name)


def _examples(
    store: jobs.Store, threads: list[Thread], asked: Sequence[tuple[str, Sequence[str]]]
) -> Iterator[Example]:
    ranker = RecordingRanker()
    with scratch_copy(replace(store, options={"cached": True, "ranker": ranker})) as copy:
        jobs.ask(copy, [text for text, _ in asked], ())
    for pool, (_, evidence) in zip(ranker.pools, asked, strict=True):
        yield _example(pool, threads, dict.fromkeys(evidence, 1 / len(set(evidence))))


def _example(pool: Pool, threads: list[Thread], shares: Mapping[str, float]) -> Example:
    """In a store of one user, threads are numbered from 1 as they are written."""
    written = [thread for thread in threads if thread.lines]
    places = (divmod(number, TURNS_PER_THREAD) for number in pool.position.tolist())
    ids = [written[thread - 1].lines[position].id for thread, position in places]
    return Example(pool, np.array([shares.get(each, 0.0) for each in ids]))


def _shares_of_facts(threads: list[Thread], facts: list[tuple[int, str]]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for number, fact in facts:
        held = {
            x.id: len(long_words(x.text) & long_words(fact)) ** 2 for x in threads[number].lines
        }
        for line, weight in held.items():
            shares[line] = shares.get(line, 0) + weight / max(sum(held.values()), 1) / len(facts)
    return shares


def fit(sets: Sequence[tuple[Sequence[Example], float]], start: LinearRanker) -> dict[str, float]:
    """Raise the softmax probability of the evidence, by gradient steps with momentum.

    Each set counts by its own weight, however many questions it has.
    """
    data = [(example, weight / len(each)) for each, weight in sets for example in each]
    found = [start.signals(example.pool) for example, _ in data]
    names = list(found[0])
    values = np.concatenate([np.array(list(each.values())).T for each in found])
    shares = np.concatenate([example.shares * weight for example, weight in data])
    contests = [
        2 * n + (each.pool.is_assistant & each.roles_apart) for n, (each, _) in enumerate(data)
    ]
    question = np.unique(np.concatenate(contests), return_inverse=True)[1]
    free = np.array([name not in _SET_BY_PURPOSE for name in names])
    weights, velocity = np.array([start.weights[name] for name in names]), 0.0
    for _ in range(_STEPS):
        odds = np.exp(values @ weights)
        expected = odds * (np.bincount(question, shares) / np.bincount(question, odds))[question]
        velocity = 0.9 * velocity + (shares - expected) @ values / shares.sum()
        weights = (weights + free * velocity).clip(0)
    return {**start.weights, **dict(zip(names, weights.round(1).tolist(), strict=True))}


def main() -> None:
    parser = parser_for("tune", __doc__)
    parser.add_argument("longmemeval", type=Path)
    parser.add_argument("realmem", type=Path)
    parser.add_argument("--first", type=positive, help="only so many of LongMemEval's histories")
    args = parser.parse_args()
    histories = islice(
        (h for h in longmemeval.histories(args.longmemeval) if h.is_tuning), args.first
    )
    projects = [project for project in realmem.projects(args.realmem) if project.is_tuning]
    sets = [
        ([each for c in splits(args.conversations)["tuning"] for each in from_locomo(c)], 6.0),
        ([each for history in histories for each in from_history(history)], 2.0),
        ([each for project in projects for each in from_project(project)], 1.0),
    ]
    ranker = LinearRanker()
    for name, weight in fit(sets, ranker).items():
        print(f"{name}: {weight} (now {ranker.weights[name]})")


if __name__ == "__main__":
    main()
