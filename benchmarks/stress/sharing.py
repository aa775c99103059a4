"""Four processes of four threads create, write, search and forget in one store."""

import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

from benchmarks.stress.workers import FORKS, open_eagerly
from fadewell import Note, Turn, UserMemory

FAULTS = ("writes lost", "duplicates", "others' writes not seen", "problems")

_PROCESSES = _THREADS = 4
_PATIENCE = 300


def run(root: Path, rounds: int) -> dict[str, float]:
    """Any error in a worker, "database is locked" among them, is raised here."""
    with FORKS.Manager() as manager, ProcessPoolExecutor(_PROCESSES, FORKS) as pool:
        barrier = manager.Barrier(_PROCESSES, timeout=_PATIENCE)
        start = time.perf_counter()
        jobs = [pool.submit(_process, root, n, rounds, barrier) for n in range(_PROCESSES)]
        unseen = sum(job.result() for job in jobs)
        seconds = time.perf_counter() - start
    with open_eagerly(root) as bank:
        held = Counter(memory.text for memory in bank.user("ana").memories())
        problems = bank.check()
    writers = range(_PROCESSES * _THREADS)
    expected = {text for w in writers for n in range(rounds) for text in _texts(w, n)}
    return {
        "writes acknowledged": len(writers) * rounds * 4,
        "writes lost": len(expected - held.keys()),
        "duplicates": held.total() - len(expected & held.keys()),
        "others' writes not seen": unseen,
        "problems": len(problems),
        "seconds": seconds,
    }


def _texts(writer: int, turn: int) -> tuple[str, str, str, str]:
    """Two of the writer's own, and a fact and a turn that all writers store at once."""
    return (
        f"Crate c{writer}x{turn} is sealed.",
        f"Barrel b{writer}x{turn} leaks.",
        f"Locker {turn} holds rope.",
        f"Step s{turn}.",
    )


def _process(root: Path, number: int, rounds: int, barrier: Barrier) -> int:
    barrier.wait()
    with open_eagerly(root) as bank, ThreadPoolExecutor(_THREADS) as pool:
        ana = bank.user("ana")
        try:
            writers = range(number * _THREADS, (number + 1) * _THREADS)
            list(pool.map(lambda writer: _thread(ana, writer, rounds), writers))
        finally:
            barrier.wait()
        lasts = [text for w in range(_PROCESSES * _THREADS) for text in _texts(w, rounds - 1)[:2]]
        return sum(text not in [hit.memory.text for hit in ana.search(text)] for text in lasts)


def _thread(ana: UserMemory, writer: int, rounds: int) -> None:
    for turn in range(rounds):
        own, queued, fact, said = _texts(writer, turn)
        ana.add_notes([Note(own, key=own)])
        ana.remember(fact)
        ana.add_turns([Turn("Ana", said, id=str(turn))])
        ana.add_turns([Turn("Ana", queued)], thread=f"t{writer}", wait=False)
        ana.search(own)
        if (turn + writer) % 16 == 0:
            [passing] = ana.add_notes([Note(f"Scrap {writer}.", key=f"scrap {writer}")])
            ana.forget(passing.id)
