"""Fit the ranking weights on the tuning conversations, and print them for `signals.py`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks import jobs
from benchmarks.adapters import USER
from benchmarks.cache import built_store, scratch_copy
from benchmarks.dataset import questions_of, splits, turns_of
from benchmarks.options import parser_for
from benchmarks.systems import FADEWELL
from fadewell import MemoryBank
from fadewell.retrieval.candidates import Pool, gather
from fadewell.retrieval.graph import Reach
from fadewell.retrieval.query import Query, understand
from fadewell.retrieval.signals import WEIGHTS, signals
from fadewell.storage.filters import Filter
from fadewell_cli.locomo import Conversation

_SET_BY_PURPOSE = ("echo", "repeat", "graph")
_STEPS = 400


class Example(NamedTuple):
    pool: Pool
    reach: Reach
    query: Query
    shares: np.ndarray  # Each candidate's share of the question's evidence.


def examples(conversation: Conversation) -> Iterator[Example]:
    threads = turns_of(conversation)
    store = built_store(FADEWELL, threads, lambda empty: jobs.fill(empty, threads), variant={})
    with scratch_copy(store) as copy, MemoryBank(copy.folder, lambda: copy.now) as bank:
        op = bank.user(USER)._operation()
        for question in (q for q in questions_of(conversation) if q.evidence):
            query = understand(op, question.text)
            with op.read() as tables:
                pool, reach = gather(op, tables, query, Filter(), 10)
                seqs = pool.features["memory"].tolist()
                ids = {row.seq: row.source_id for row in tables.memories.with_seqs(seqs)}
            evidence = set(question.evidence)
            shares = np.array([(ids[seq] in evidence) / len(evidence) for seq in seqs])
            yield Example(pool, reach, query, shares)


def fit(data: Sequence[Example]) -> dict[str, float]:
    """Raise the softmax probability of the evidence, by gradient steps with momentum."""
    found = [signals(example.pool, example.reach, example.query, ()) for example in data]
    names = list(found[0])
    values = np.concatenate([np.array(list(each.values())).T for each in found])
    shares = np.concatenate([example.shares for example in data])
    question = np.repeat(np.arange(len(data)), [len(example.shares) for example in data])
    free = np.array([name not in _SET_BY_PURPOSE for name in names])
    weights, velocity = np.array([WEIGHTS[name] for name in names]), 0.0
    for _ in range(_STEPS):
        odds = np.exp(values @ weights)
        expected = odds * (np.bincount(question, shares) / np.bincount(question, odds))[question]
        velocity = 0.9 * velocity + (shares - expected) @ values / len(data)
        weights = (weights + free * velocity).clip(0)
    return dict(zip(names, weights.round(1).tolist(), strict=True))


def main() -> None:
    tuning = splits(parser_for("tune", __doc__).parse_args().conversations)["tuning"]
    for name, weight in fit([each for c in tuning for each in examples(c)]).items():
        print(f"{name}: {weight} (now {WEIGHTS[name]})")


if __name__ == "__main__":
    main()
