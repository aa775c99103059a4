"""Fit the ranker to the tuning parts of all the sets together.

It prints the numbers for `recall/tuning.py`. Nothing is fitted to PrefEval.
"""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks import jobs
from benchmarks.adapters import USER, Thread
from benchmarks.assistants import (
    History,
    long_words,
    longmemeval,
    memora,
    needs,
    realmem,
    technical,
)
from benchmarks.assistants.answering import store_of, unit_vectors
from benchmarks.cache import scratch_copy
from benchmarks.cases import load
from benchmarks.dataset import questions_of, splits, turns_of
from benchmarks.embeddings import cached_embedder
from benchmarks.options import parser_for, positive
from benchmarks.quality import Experiment
from benchmarks.recording import RecordingRanker
from fadewell import MemoryBank, Note, SimulatedClock, Turn
from fadewell.recall.plan import Wants
from fadewell.recall.search.pool import Pool
from fadewell.recall.search.ranker import BLINDS, LinearRanker
from fadewell.recall.search.signals import BY_BETTER_HITS
from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell_cli.locomo import Conversation

_HITS = 40  # As many as a context of 1,000 tokens weighs.
_SAME_TEXT = 0.99
_CASES = Path(__file__).parent / "cases"
# What it costs to move a weight by 1: in all columns, and in one apart from the others.
_COST_OF_MOVING, _COST_OF_PARTING = 0.0004, 0.001
# Ranking needs no profile, summaries or parser.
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
    return _examples(store_of(history), history.threads, asked)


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


def from_graph_cases() -> Iterator[Example]:
    """The data sets have no note that is reached only through another."""
    cases, ranker = load("graph")["cases"], RecordingRanker()
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder, ranker=ranker) as bank:
        bank.user(USER).add_notes(Note(c[part]) for part in ("bridge", "answer") for c in cases)
        for case in cases:
            bank.user(USER).search(case["question"], reinforce=False)
            pool, texts = ranker.pools[-1], [case["bridge"], case["answer"]]
            cosines = pool.passage_vectors[pool.best_chunk] @ unit_vectors(texts).T
            yield Example(pool, (cosines > _SAME_TEXT).mean(axis=1))


def _examples(
    store: jobs.Store, threads: list[Thread], asked: Sequence[tuple[str, Sequence[str]]]
) -> Iterator[Example]:
    ranker = RecordingRanker()
    options = {"cached": True, "ranker": ranker, "depth": _HITS}
    with scratch_copy(replace(store, options=options)) as copy:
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


def as_notes(examples: Sequence[Example]) -> list[Example]:
    """The same texts as notes, each question with another aim. A bare query may be read as any."""
    aims = cycle(Wants(*row) for row in np.eye(len(Wants().aims)).tolist())
    pools = (BLINDS["conversation"](each.pool) for each in examples)
    return [
        each._replace(
            pool=replace(p, query=replace(p.query, plan=replace(p.query.plan, wants=aim)))
        )
        for each, p, aim in zip(examples, pools, aims, strict=False)
    ]


def values_of(pool: Pool, ranker: LinearRanker) -> np.ndarray:
    """Each candidate's signals, in the order of the ranker's weights."""
    found, parts = dict(ranker.signals(pool)), ranker.rank(pool).parts
    total = np.sum([parts[name] for name in found], axis=0)
    found |= {name: signal(pool, total) for name, signal in BY_BETTER_HITS.items()}
    return np.array([found[name] for name in ranker.weights]).T


def fit(sets: Sequence[tuple[Sequence[Example], float]], start: LinearRanker) -> np.ndarray:
    """Raise the softmax probability of the evidence, each piece against all that is none.

    Each set counts by its own weight, however many questions it has. Some cases are too rare in
    the sets to settle a weight, so each is drawn a little towards where it stands.
    """
    data = [(example, weight / len(each)) for each, weight in sets for example in each]
    values = np.concatenate([values_of(each.pool, start) for each, _ in data])
    aims = np.concatenate([[e.pool.aims] * len(e.pool) for e, _ in data])
    shares = np.concatenate([example.shares * weight for example, weight in data])
    shares /= shares.sum()
    rivals = np.concatenate([(each.shares == 0) | each.roles_apart for each, _ in data])
    contests = [
        2 * n + (each.pool.is_assistant & each.roles_apart) for n, (each, _) in enumerate(data)
    ]
    question = np.unique(np.concatenate(contests), return_inverse=True)[1]
    before = np.array(list(start.weights.values()))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(before.shape)
        odds = np.exp(((values @ weights) * aims).sum(axis=1))
        against = odds + np.bincount(question, odds * rivals)[question]
        pull = shares * (odds / against - 1)
        pull += rivals * odds * np.bincount(question, shares / against)[question]
        moved = (weights - before).mean(axis=1, keepdims=True)
        parted = weights - before - moved
        cost = _COST_OF_MOVING * (moved**2).sum() + _COST_OF_PARTING * (parted**2).sum()
        slope = 2 * (_COST_OF_MOVING * moved / before.shape[1] + _COST_OF_PARTING * parted)
        slope += values.T @ (pull[:, None] * aims)
        return cost - shares @ np.log(odds / against), slope.ravel()

    best = minimize(loss, before.ravel(), jac=True, bounds=[(0, None)] * before.size)
    return _rescaled(best.x.reshape(before.shape), start, values, aims * shares[:, None])


def _rescaled(
    weights: np.ndarray, start: LinearRanker, values: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """In the same order, the evidence keeps its mean total: in turns, and then in notes."""
    before, note = np.array(list(start.weights.values())), [*start.weights].index("note")
    is_note = values[:, note] > 0
    of_turns, of_notes = (values[rows].T @ shares[rows] for rows in (~is_note, is_note))
    weights = weights * (of_turns * before).sum(axis=0) / (of_turns * weights).sum(axis=0)
    weights[note] += (of_notes * (before - weights)).sum(axis=0) / of_notes[note]
    return np.asarray(weights.round(1))


def main() -> None:
    parser = parser_for("tune", __doc__)
    for name in ("longmemeval", "realmem", "memora"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--first", type=positive, help="only so many of LongMemEval's histories")
    args = parser.parse_args()

    def examples(histories: Iterator[History], first: int | None = None) -> list[Example]:
        tuning = islice((history for history in histories if history.is_tuning), first)
        return [each for history in tuning for each in from_history(history)]

    projects = [project for project in realmem.projects(args.realmem) if project.is_tuning]
    locomo = [each for c in splits(args.conversations)["tuning"] for each in from_locomo(c)]
    sets = [
        (locomo, 6.0),
        (as_notes(locomo), 3.0),
        (list(from_graph_cases()), 0.5),
        (examples(longmemeval.histories(args.longmemeval), args.first), 2.0),
        ([each for project in projects for each in from_project(project)], 1.0),
        (examples(memora.histories(args.memora)), 3.0),
        (examples(needs.histories(_CASES / "needs.txt")), 0.5),
        (examples(technical.histories(_CASES / "technical.toml")), 0.5),
    ]
    ranker = LinearRanker()
    for name, weights in zip(ranker.weights, fit(sets, ranker).tolist(), strict=True):
        print(f'    "{name}": {tuple(weights)},')


if __name__ == "__main__":
    main()
