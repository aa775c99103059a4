"""The time and memory that one long text takes, with the default models."""

import random
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.stress.workers import in_new_interpreter, peak_megabytes
from fadewell import MemoryBank

_WORDS = (
    "the a of in we they river market garden letter engine winter teacher window journey "
    "carried opened painted followed repaired quiet narrow early Lisbon Marta yesterday"
)
_QUERY = "Who repaired the engine?"


def run(root: Path, sizes: list[int]) -> dict[str, dict[str, float]]:
    return {
        f"{size // 1000:,} kB, {'sentences' if breaks else 'no breaks'}": in_new_interpreter(
            _measure, root / f"{size}-{breaks}", _text(size, breaks=breaks)
        )
        for breaks in (True, False)
        for size in sizes
    }


def _text(size: int, *, breaks: bool) -> str:
    chance, words = random.Random(0), _WORDS.split()
    lines = (" ".join(chance.choices(words, k=12)) for _ in range(size // 30))
    return " ".join(f"{line.capitalize()}." if breaks else line for line in lines)[:size]


def _measure(folder: Path, text: str) -> dict[str, float]:
    with MemoryBank(folder) as bank:
        warm, ana = bank.user("warm"), bank.user("ana")
        warm.remember("We repaired the engine.")
        warm.context(_QUERY)
        before = peak_megabytes()
        return {
            "write, s": _seconds(lambda: ana.remember(text)),
            "search, s": _seconds(lambda: ana.search(_QUERY, reinforce=False)),
            "context, s": _seconds(lambda: ana.context(_QUERY, reinforce=False)),
            "added peak MB": peak_megabytes() - before,
        }


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
