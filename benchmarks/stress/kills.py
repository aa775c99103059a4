"""Kill workers at random moments, and hold the store against what they had acknowledged."""

import json
import random
import signal
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.synchronize import Event
from pathlib import Path

from benchmarks.stress.workers import FORKS, open_eagerly
from fadewell import MemoryBank, ModelError, Note, SimulatedClock, Turn

FAULTS = ("writes lost", "duplicates", "forgotten yet present", "not found by search", "problems")

_KILLS_PER_STORE = 6
_JOBS = ("writing", "upkeep", "reindexing")
_LONGEST_LIFE = 0.6


class Journal:
    """What a worker was told, kept outside the store. Each line is one system call."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch()

    def add(self, event: str, *values: str) -> None:
        with self._path.open("ab", buffering=0) as file:
            file.write(json.dumps([event, *values]).encode() + b"\n")

    def values(self, event: str) -> list[list[str]]:
        lines = self._path.read_text().split("\n")[:-1]
        return [values for kind, *values in map(json.loads, lines) if kind == event]


class Worker:
    def __init__(self, folder: Path, journal: Journal, seed: int) -> None:
        self._folder, self._journal = folder, journal
        self._random = random.Random(seed)
        self._seed, self._written = seed, 0
        self._clock = SimulatedClock()

    def run(self, job: str, started: Event) -> None:
        if job == "opening":
            started.set()
        while True:
            model = f"model {self._random.random()}" if job == "reindexing" else "words"
            with self._opened(model) as bank:
                for _ in range(3):  # Enough to have Chroma loaded before the kill is timed.
                    self._write(bank)
                started.set()
                while job != "reindexing":
                    self._write(bank)
                    if job == "upkeep":
                        self._tend(bank)

    @contextmanager
    def _opened(self, model: str) -> Iterator[MemoryBank]:
        self._journal.add("doing", "opening")
        with open_eagerly(self._folder, model, clock=self._clock) as bank:
            try:
                bank.user("ana").search("parcel", reinforce=False)
            except ModelError:
                self._journal.add("doing", "reindexing")
                bank.reindex()
            yield bank

    def _write(self, bank: MemoryBank) -> None:
        self._journal.add("doing", "writing")
        ana, texts = bank.user("ana"), [self._new_text() for _ in range(3)]
        match self._random.randrange(4):
            case 0:
                texts = texts[:1]
                saved = [ana.remember(texts[0])]
            case 1:
                saved = ana.add_turns([Turn("Ana", text, id=text) for text in texts])
            case 2:
                saved = ana.add_turns([Turn("Ana", text, id=text) for text in texts], wait=False)
            case _:
                saved = ana.add_notes([Note(text, key=text) for text in texts])
        for result, text in zip(saved, texts, strict=True):
            self._journal.add("stored", result.id, text)

    def _new_text(self) -> str:
        self._written += 1
        return f"Parcel p{self._seed}x{self._written} went to depot d{self._seed}x{self._written}."

    def _tend(self, bank: MemoryBank) -> None:
        self._journal.add("doing", "upkeep")
        ana = bank.user("ana")
        doomed = self._random.choice(ana.memories()).id
        self._journal.add("forgetting", doomed)
        ana.forget(doomed)
        self._journal.add("forgot", doomed)
        self._clock.advance(days=15)
        bank.consolidate()


def run(root: Path, kills: int, seed: int = 0) -> dict[str, float]:
    stores = [range(kills)[n : n + _KILLS_PER_STORE] for n in range(0, kills, _KILLS_PER_STORE)]
    figures = Counter(dict.fromkeys(("kills", "writes acknowledged", *FAULTS), 0))
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda turns: _try_store(root, turns, seed), stores):
            figures.update(found)
    return dict(figures)


def _try_store(root: Path, turns: range, seed: int) -> Counter[str]:
    """Each worker takes the store as the last one left it. Only the last look repairs anything."""
    folder, journal = root / f"store-{turns.start}", Journal(root / f"journal-{turns.start}")
    chance, figures = random.Random(f"{seed} {turns.start}"), Counter(kills=len(turns))
    for turn in turns:
        born = time.time()
        _kill_one(Worker(folder, journal, turn), _job(turn, turns.start), chance)
        figures[f"kills while {(journal.values('doing') or [['opening']])[-1][0]}"] += 1
        figures["kills inside a Chroma write"] += _chroma_was_writing(folder / "chroma", born)
        figures.update(_audit(folder, journal))
    figures.update(_audit_search(folder))
    figures["writes acknowledged"] = len(journal.values("stored"))
    return figures


def _job(turn: int, first: int) -> str:
    """Every other store has its very creation cut short."""
    is_odd_store = first // _KILLS_PER_STORE % 2
    return "opening" if turn == first and is_odd_store else _JOBS[turn % len(_JOBS)]


def _kill_one(worker: Worker, job: str, chance: random.Random) -> None:
    started = FORKS.Event()
    process = FORKS.Process(target=worker.run, args=(job, started))
    process.start()
    try:
        while process.is_alive() and not started.wait(1):
            pass
        time.sleep(chance.uniform(0, 0.03 if job == "opening" else _LONGEST_LIFE))
    finally:
        process.kill()
        process.join()
    if process.exitcode != -signal.SIGKILL:
        raise RuntimeError(f"A worker failed by itself, with status {process.exitcode}.")


def _chroma_was_writing(chroma: Path, since: float) -> bool:
    is_unsealed = chroma.exists() and not (chroma / "fadewell.seal").exists()
    return is_unsealed and chroma.stat().st_mtime >= since


def _audit(folder: Path, journal: Journal) -> dict[str, int]:
    with open_eagerly(folder) as bank:
        ana = bank.user("ana")
        held = {m.id: m.text for m in ana.memories() + ana.memories(state="superseded")}
    doomed = {memory_id for (memory_id,) in journal.values("forgetting")}
    kept = [(key, text) for key, text in journal.values("stored") if key not in doomed]
    return {
        "writes lost": sum(held.get(key) != text for key, text in kept),
        "duplicates": len(held) - len(set(held.values())),
        "forgotten yet present": sum(key in held for (key,) in journal.values("forgot")),
    }


def _audit_search(folder: Path) -> dict[str, int]:
    """By vectors alone, which shows a hole in Chroma and a vector left from another model."""
    with open_eagerly(folder, without=["keywords", "graph", "conversation"]) as bank:
        ana = bank.user("ana")
        if any("embedding model" in line or "interrupted" in line for line in bank.check()):
            bank.reindex()
        bank.consolidate()
        missed = [
            memory
            for memory in ana.memories()
            if memory.id not in [hit.memory.id for hit in ana.search(memory.text, reinforce=False)]
        ]
        return {"not found by search": len(missed), "problems": len(bank.check())}
