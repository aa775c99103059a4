"""Timed trials, as `speed` and `scale` both run them."""

import argparse
import os
import platform
import time
from collections.abc import Mapping, Sequence
from functools import partial

from benchmarks import corpus, jobs, timing, worker
from benchmarks.cache import built_store, scratch_copy
from benchmarks.options import add_rebuild, positive
from benchmarks.report import Columns
from benchmarks.systems import System
from fadewell_cli.locomo import Conversation

_QUERIES = 601
_TURNS_WRITTEN = 200


def add_options(parser: argparse.ArgumentParser, sizes: Sequence[int]) -> None:
    add_rebuild(parser)
    parser.add_argument("--sizes", nargs="+", type=positive, default=sizes, metavar="MEMORIES")
    parser.add_argument("--seconds", type=float, default=3, help="time allowed for each measure")
    parser.add_argument("--rounds", type=positive, default=3, help="the best one counts")
    parser.add_argument("--fill-only", action="store_true", help="build the stores, time nothing")


def prepare(
    system: System, conversations: Sequence[Conversation], size: int, *, rebuild: bool
) -> jobs.Store:
    threads = corpus.history(conversations, size)
    return built_store(
        system,
        threads,
        lambda store: worker.run(system, partial(jobs.fill, store, threads)),
        variant=system.describe(),
        rebuild=rebuild,
    )


def workload(conversations: Sequence[Conversation], seconds: float) -> timing.Workload:
    new_threads = corpus.history(conversations, _TURNS_WRITTEN, label="new")
    return timing.Workload(corpus.queries(conversations)[:_QUERIES], new_threads, seconds)


def best_of(
    rounds: int, entrants: Mapping[str, tuple[System, jobs.Store]], work: timing.Workload
) -> Columns:
    """Each figure's best round. A shared machine has slow spells, so the entrants take turns."""
    measured = [
        {name: _measure(system, store, work) for name, (system, store) in entrants.items()}
        for _ in range(rounds)
    ]
    return {
        name: {figure: min(each[name][figure] for each in measured) for figure in figures}
        for name, figures in measured[0].items()
    }


def _measure(system: System, store: jobs.Store, work: timing.Workload) -> dict[str, float]:
    with scratch_copy(store) as copy:
        return worker.run(system, partial(timing.measure, copy, work, time.time()))


def keep_to_one_core() -> str:
    """Some libraries ignore thread settings, but workers inherit this. Returns the conditions."""
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    if not hasattr(os, "sched_setaffinity"):
        return f"{machine}, one thread where a library lets it be set."
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    return f"{machine}, one thread on one core."
