"""Round trips to PostgreSQL for each call, and the call's time when the server is far away.

A relay on loopback holds back each of the server's replies. A user with a history chats on: a
context for each message, and then a queued write of two turns.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks import corpus, jobs
from benchmarks.options import parser_for, positive
from benchmarks.report import print_table
from benchmarks.worker import use_bundled_tokenizer
from fadewell import MemoryBank, SimulatedClock, Turn
from fadewell.storage.postgres.pipeline import Pipeline
from fadewell.storage.postgres.values import Statement
from tests.relay import Relay
from tests.servers import Postgres, UnavailableError

_WARM_UP = 3

Measured = dict[str, list[tuple[int, float]]]  # For each call, its round trips and milliseconds.


@contextmanager
def counting() -> Iterator[list[Sequence[Statement]]]:
    """The batches of statements that this thread waits for. The queue's thread is not counted."""
    batches: list[Sequence[Statement]] = []
    exchange, caller = Pipeline.exchange, threading.current_thread()

    def counted(pipeline: Pipeline, statements: Sequence[Statement]) -> object:
        if threading.current_thread() is caller:
            batches.append(statements)
        return exchange(pipeline, statements)

    with patch.object(Pipeline, "exchange", counted):
        yield batches


def main(arguments: Sequence[str] | None = None) -> None:
    parser = parser_for("round_trips", __doc__)
    parser.add_argument("--memories", type=positive, default=500)
    parser.add_argument("--calls", type=positive, default=100)
    parser.add_argument("--delay", type=positive, default=5, help="in milliseconds")
    args = parser.parse_args(arguments)
    use_bundled_tokenizer()
    history = corpus.history(args.conversations, args.memories, "user")
    queries, clock = corpus.queries(args.conversations), SimulatedClock()
    try:
        with Postgres(fsync=True) as server, Relay(server.port) as relay:
            url = server.new_database().replace(f":{server.port}/", f":{relay.port}/")
            with MemoryBank(url, clock) as bank:
                for thread in history:
                    clock.set(thread.at)
                    turns = [Turn(line.speaker, line.text, id=line.id) for line in thread.lines]
                    bank.user("user").add_turns(turns, thread.name)
                clock.set(jobs.day_after(history))
                _report(_chat(bank, relay, queries, args.calls, args.delay / 1_000), args.delay)
    except UnavailableError as error:
        raise SystemExit(str(error)) from error


def _chat(
    bank: MemoryBank, relay: Relay, queries: Sequence[str], calls: int, delay: float
) -> dict[float, Measured]:
    """With and without the delay in turn, so that both see the same store."""
    user = bank.user("user")
    measured: dict[float, Measured] = {0: defaultdict(list), delay: defaultdict(list)}
    for number in range(-_WARM_UP, 2 * calls):
        relay.delay, query = delay * (number % 2), queries[number % len(queries)]
        said = [
            Turn("user", query, id=f"q{number}", role="user"),
            Turn("assistant", "Let me think about that.", id=f"a{number}", role="assistant"),
        ]
        results = {
            "context": _measure(partial(user.context, query)),
            "queued write": _measure(partial(user.add_turns, said, "new", wait=False)),
        }
        for name, result in results.items() if number >= 0 else ():
            measured[relay.delay][name].append(result)
        relay.delay = 0
        bank.flush()  # As it would be by the time that the user has read the reply.
    return measured


def _measure(call: Callable[[], object]) -> tuple[int, float]:
    with counting() as batches:
        started = time.perf_counter()
        call()
        return len(batches), (time.perf_counter() - started) * 1_000


def _report(measured: dict[float, Measured], delay: int) -> None:
    near, far = measured.values()
    columns = {}
    for name in near:
        counts = [trips for trips, _ in near[name] + far[name]]
        columns[name] = {
            "round trips, p50": np.median(counts),
            "round trips, most": max(counts),
            "p50 with no delay, ms": np.median([ms for _, ms in near[name]]),
            f"p50 with {delay} ms, ms": np.median([ms for _, ms in far[name]]),
        }
    print_table("Round trips", columns, "{:.1f}".format)


if __name__ == "__main__":
    main()
