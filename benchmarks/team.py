"""Fadewell on a PostgreSQL server of its own: many users and workers, and a crash halfway.

Up to ten users are written through the API, and the others are clones of them made in SQL. Each
worker is a process that calls without pause, for users picked at random, and queues its writes.
With --recall, LoCoMo is scored on PostgreSQL and on the default store instead.
"""

import argparse
import math
import multiprocessing
import os
import random
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from threading import Barrier, Event
from typing import Any, NamedTuple

import numpy as np

from benchmarks import corpus, jobs
from benchmarks.adapters import Line
from benchmarks.cloning import clone_users
from benchmarks.dataset import queries_of, turns_of
from benchmarks.options import parser_for, positive
from benchmarks.report import print_shares, print_table
from benchmarks.scoring import Figures, average, score
from benchmarks.systems import FADEWELL
from benchmarks.worker import use_bundled_tokenizer
from fadewell import MemoryBank, NotFoundError, SimulatedClock, StorageError, Turn, UserMemory
from fadewell_cli.locomo import Conversation
from tests.servers import Postgres, UnavailableError, run_sql

_CALLS = ("search", "context", "add_turns")
_MOST_MODELS = 10
_NEW_TURNS = 2_000
_DOWN_SECONDS = 2
_WARM_UP_SECONDS = 300
_COUNT_JOBS = "SELECT count(*) FROM fadewell.jobs"
_COUNT_UNANALYSED = (
    "SELECT count(*) FROM fadewell.memories m WHERE thread = 'new' "
    "AND NOT EXISTS (SELECT 1 FROM fadewell.passages WHERE memory = m.seq)"
)


@dataclass(frozen=True)
class Load:
    url: str
    now: datetime
    queries: Sequence[str]
    lines: Sequence[Line]


class Outcome(NamedTuple):
    call: str
    started: float
    ended: float
    user_id: str
    written: str | None = None
    error: str | None = None


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    args = parser.parse_args(arguments)
    chosen = [c for c in args.conversations if args.only in (None, c.name)]
    if not chosen:
        parser.error(f"--only takes one of: {', '.join(c.name for c in args.conversations)}")
    use_bundled_tokenizer()
    try:
        with Postgres(fsync=True) as server:
            if args.recall:
                _compare_recall(server, chosen)
            else:
                _measure(server, chosen, args)
    except UnavailableError as error:
        raise SystemExit(str(error)) from error


def _parser() -> argparse.ArgumentParser:
    parser = parser_for("team", __doc__)
    parser.add_argument("--users", type=positive, default=1_000)
    parser.add_argument("--memories", type=positive, default=200, help="for each user")
    parser.add_argument("--workers", type=positive, default=4)
    parser.add_argument("--seconds", type=positive, default=60, help="how long the load lasts")
    parser.add_argument("--recall", action="store_true", help="score retrieval, and time nothing")
    parser.add_argument("--only", metavar="CONVERSATION", help="use this one alone")
    return parser


def _compare_recall(server: Postgres, conversations: Sequence[Conversation]) -> None:
    default, postgres = [], []
    for conversation in conversations:
        with tempfile.TemporaryDirectory() as folder:
            default += _recall(Path(folder), conversation)
        postgres += _recall(server.new_database(), conversation)
    print_shares("LoCoMo", {"default": average(default), "PostgreSQL": average(postgres)})


def _recall(location: Any, conversation: Conversation) -> list[Figures]:
    threads = turns_of(conversation)
    store = jobs.Store(FADEWELL.adapter, location, jobs.day_after(threads))
    with store.open() as adapter:
        adapter.fill(threads)
    return score(conversation, jobs.ask(store, queries_of(conversation), ()), ())


def _measure(server: Postgres, chosen: Sequence[Conversation], args: argparse.Namespace) -> None:
    url, started = server.new_database(), time.monotonic()
    now = fill(url, chosen, args.users, args.memories)
    print(
        f"{args.users:,} users with {args.memories:,} memories each, filled in "
        f"{time.monotonic() - started:.0f} s. {args.workers} workers and the server share "
        f"{os.cpu_count()} cores for {args.seconds} s.\n",
        flush=True,
    )
    lines = [line for thread in corpus.history(chosen, _NEW_TURNS, "new") for line in thread.lines]
    load = Load(url, now, corpus.queries(chosen), lines)
    workers, crashed, back, backlog = _run(server, load, args.workers, args.seconds)
    outcomes = [outcome for worker in workers for outcome in worker]
    _print_speed([o for o in outcomes if o.ended < crashed], "Before the crash")
    _print_speed([o for o in outcomes if o.started > back], "After the restart")
    _print_restart(url, workers, back, backlog)


def fill(url: str, conversations: Sequence[Conversation], users: int, memories: int) -> datetime:
    """Returns the day after the last turn."""
    models, clock = math.gcd(users, _MOST_MODELS), SimulatedClock()
    histories = [corpus.history(conversations, memories, f"user{n}") for n in range(models)]
    now = max(map(jobs.day_after, histories))
    with MemoryBank(url, clock) as bank:
        for number, threads in enumerate(histories):
            for thread in threads:
                clock.set(thread.at)
                turns = [Turn(line.speaker, line.text, id=line.id) for line in thread.lines]
                bank.user(f"user{number}").add_turns(turns, thread.name)
        clock.set(now)
        bank.consolidate()
    clone_users(url, users // models - 1)
    return now


def _run(
    server: Postgres, load: Load, workers: int, seconds: float
) -> tuple[list[list[Outcome]], float, float, int]:
    """Each worker's outcomes, when the server crashed and answered again, and the jobs left."""
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(workers, spawn) as pool:
        ready, done = manager.Barrier(workers + 1, timeout=_WARM_UP_SECONDS), manager.Event()
        running = [pool.submit(_work, load, seed, ready, done) for seed in range(workers)]
        try:
            ready.wait()
            time.sleep(seconds / 2)
            crashed = time.time()
            server.stop()
            time.sleep(_DOWN_SECONDS)
            server.start()
            back = time.time()
            time.sleep(seconds / 2)
            [(backlog,)] = run_sql(load.url, _COUNT_JOBS)
        finally:
            done.set()
        return [worker.result() for worker in running], crashed, back, backlog


def _work(load: Load, seed: int, ready: Barrier, done: Event) -> list[Outcome]:
    rng, opened = random.Random(seed), time.time()
    with MemoryBank(load.url, lambda: load.now + timedelta(seconds=time.time() - opened)) as bank:
        users = bank.users()
        for call in _CALLS:  # Loads the models.
            _attempt(call, rng.choice(users), load, rng)
        bank.flush()
        ready.wait()
        outcomes = []
        while not done.is_set():
            outcomes.append(_attempt(rng.choice(_CALLS), rng.choice(users), load, rng))
        return outcomes


def _attempt(call: str, user: UserMemory, load: Load, rng: random.Random) -> Outcome:
    query, line = rng.choice(load.queries), rng.choice(load.lines)
    started, written, error = time.time(), None, None
    try:
        if call == "add_turns":
            turn = Turn(line.speaker, line.text, id=str(rng.getrandbits(64)))
            written = user.add_turns([turn], "new", wait=False)[0].id
        else:
            getattr(user, call)(query)
    except StorageError as refusal:
        error = str(refusal)
    return Outcome(call, started, time.time(), user.user_id, written, error)


def _print_speed(outcomes: Sequence[Outcome], title: str) -> None:
    served = [outcome for outcome in outcomes if not outcome.error]
    if not served:
        raise SystemExit(f"{title}, no call was served.")
    span = max(o.ended for o in served) - min(o.started for o in served)
    groups = {call: [o for o in served if o.call == call] for call in _CALLS} | {"all": served}
    columns = {}
    for name, group in groups.items():
        if group:
            p50, p95 = np.percentile([(o.ended - o.started) * 1_000 for o in group], [50, 95])
            columns[name] = {"calls a second": len(group) / span, "p50, ms": p50, "p95, ms": p95}
    print_table(title, columns, "{:.1f}".format)


def _print_restart(
    url: str, workers: Sequence[Sequence[Outcome]], back: float, backlog: int
) -> None:
    outcomes = [outcome for worker in workers for outcome in worker]
    recovered = max(
        min((o.ended for o in worker if o.ended > back and not o.error), default=math.inf)
        for worker in workers
    )
    writes = [(o.user_id, o.written) for o in outcomes if o.written]
    with MemoryBank(url) as bank:
        bank.flush()
        lost = sum(not _holds(bank.user(user_id), written) for user_id, written in writes)
        unanalysed = run_sql(url, _COUNT_UNANALYSED)[0][0]
    figures = {
        "acknowledged writes": len(writes),
        "lost writes": lost,
        "jobs queued when the load ended": backlog,
        "turns without passages after a flush": unanalysed,
        "failed calls": sum(bool(o.error) for o in outcomes),
        "failed calls begun after the restart": sum(
            bool(o.error) for o in outcomes if o.started > back
        ),
        "restart to every worker served, ms": (recovered - back) * 1_000,
    }
    print_table("The crash", {"figure": figures}, "{:,.0f}".format)
    for message, count in Counter(o.error for o in outcomes if o.error).most_common():
        print(f"- {count} times: {message}")
    if lost or unanalysed:
        raise SystemExit(f"{lost} acknowledged writes were lost, and {unanalysed} not analysed.")


def _holds(user: UserMemory, memory_id: str) -> bool:
    try:
        user.get(memory_id)
    except NotFoundError:
        return False
    return True


if __name__ == "__main__":
    main()
