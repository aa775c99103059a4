"""Many users in one process, with the default models and 1,024 open files at most."""

import resource
import time
from pathlib import Path

from benchmarks.stress.workers import in_new_interpreter, peak_megabytes
from fadewell import MemoryBank, Turn

FAULTS = ("wrong answers", "limits passed")

_OPEN_FILES = 1_024
_MEGABYTES = 1_000


def run(root: Path, users: int, indexed: int) -> dict[str, float]:
    """The first `indexed` users also get a Chroma collection each, as large users would."""
    return in_new_interpreter(_serve, root, users, indexed)


def _serve(root: Path, users: int, indexed: int) -> dict[str, float]:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, hard))
    start = time.perf_counter()
    with MemoryBank(root, config={"storage": {"index_batch": 3, "exact_up_to": 2}}) as bank:
        for number in range(users):
            memory = bank.user(f"user {number}")
            memory.remember(_note(number))
            if number < indexed:
                memory.add_turns([Turn("Ana", "Good morning."), Turn("Bo", "It is raining.")])
        bank.consolidate()
        wrong = files = 0
        for number in range(users):
            hits = bank.user(f"user {number}").search("Which locker holds the ropes?")
            wrong += [h.memory.text for h in hits if "Locker" in h.memory.text] != [_note(number)]
            files = max(files, len(list(Path("/proc/self/fd").iterdir())))
    return {
        "users": users,
        "Chroma collections": sum(path.is_dir() for path in root.glob("chroma/*")),
        "wrong answers": wrong,
        "peak MB": peak_megabytes(),
        "most open files": files,
        "limits passed": (peak_megabytes() >= _MEGABYTES) + (files >= _OPEN_FILES),
        "seconds": time.perf_counter() - start,
    }


def _note(number: int) -> str:
    return f"Locker {number} holds the ropes."
