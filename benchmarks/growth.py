"""What a context costs as a user's history grows, and how large the ledger gets.

The turns are the reader's examples, and every other one tells something of the user.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random
from statistics import median

from benchmarks import jobs, trials
from benchmarks.adapters import Line, Thread
from benchmarks.cache import built_store, scratch_copy
from benchmarks.options import add_rebuild, positive
from benchmarks.report import print_table
from benchmarks.systems import FADEWELL
from fadewell.reading.labels import Act, Intent
from training import examples

_START = datetime(2025, 1, 6, 9, tzinfo=UTC)
_TURNS_A_THREAD = 10
_QUERIES = 150
_CONTEXT, _SEARCH = "context p50 at 1,000 tokens, ms", "search p50, ms"


def messages() -> tuple[list[str], list[str]]:
    """Those that tell, and those that only ask, each in a fixed but mixed order."""
    found = [each for path in examples.files() for each in examples.read(path)]
    alone = [each for each in found if each.text.isascii() and not each.lead.text]
    Random(0).shuffle(alone)
    telling = [e.text for e in alone if {mark.act for mark in e.marks} == {Act.TELL}]
    asking = (Intent.TASK, Intent.FACT, Intent.KNOWLEDGE)
    return telling, [each.text for each in alone if each.intent in asking and not each.marks]


def history(telling: Sequence[str], asking: Sequence[str], size: int) -> list[Thread]:
    texts = [text for pair in zip(telling, asking, strict=False) for text in pair][:size]
    lines = [Line(str(number), "user", text) for number, text in enumerate(texts)]
    return [
        Thread(str(n), _START + timedelta(hours=2 * n), tuple(lines[n : n + _TURNS_A_THREAD]))
        for n in range(0, size, _TURNS_A_THREAD)
    ]


def _milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=positive, default=[300, 3_000])
    add_rebuild(parser)
    args, (telling, asking) = parser.parse_args(), messages()
    times: dict[str, dict[str, list[float]]] = {}
    adapters, sizes = {}, {}
    with ExitStack() as stack:
        for size in args.sizes:
            threads = history(telling, asking, size)
            fill = partial(jobs.fill, threads=threads)
            store = built_store(FADEWELL, threads, fill, variant="growth", rebuild=args.rebuild)
            said = sum(len(line.text.encode()) for thread in threads for line in thread.lines)
            sizes[name := f"{size:,}"] = (store.folder / "ledger.sqlite3").stat().st_size / said
            adapters[name] = stack.enter_context(stack.enter_context(scratch_copy(store)).open())
            times[name] = {_CONTEXT: [], _SEARCH: []}
        print(trials.keep_to_one_core(), end="\n\n")
        queries = iter(asking[::-1])  # None is stored, and none is asked twice.
        for _ in range(_QUERIES):
            for name, adapter in adapters.items():
                context = partial(adapter.context, next(queries), 1000)
                times[name][_CONTEXT].append(_milliseconds(context))
                times[name][_SEARCH].append(
                    _milliseconds(partial(adapter.search, next(queries), 5))
                )
    columns = {name: {k: median(each) for k, each in own.items()} for name, own in times.items()}
    for name, figures in columns.items():
        figures["context over search"] = figures[_CONTEXT] / figures[_SEARCH]
        figures["ledger bytes for a byte of text"] = sizes[name]
    first, *_, last = columns.values()
    columns["growth"] = {name: last[name] / figure for name, figure in first.items()}
    print_table("User's turns", columns, "{:,.2f}".format)


if __name__ == "__main__":
    main()
