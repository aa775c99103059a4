"""Keep built stores between runs, so that a rerun only asks or times."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from benchmarks.adapters import Thread
from benchmarks.jobs import Store, day_after
from benchmarks.systems import FADEWELL, ROOT, WORK, System

_READ_SIDE_CODE = {"recall", "query", "search", "context"}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr, sort_keys=True).encode()).hexdigest()[:12]


def code_digest(system: System, *, write_side: bool = False) -> str:
    """Fadewell runs from the work tree, where its code changes while its version does not."""
    if system != FADEWELL:
        return ""
    core = ROOT / "core" / "fadewell"
    skipped = _READ_SIDE_CODE if write_side else set()
    sources = [path for path in sorted(core.rglob("*.py")) if path.parent.name not in skipped]
    return digest(*(path.read_bytes() for path in sources))


def built_store(
    system: System,
    threads: list[Thread],
    fill: Callable[[Store], None],
    *,
    variant: object,
    rebuild: bool = False,
) -> Store:
    """A store that holds the threads. `variant` is whatever else decides what gets written.

    A change to Fadewell's code brings a warning rather than a rebuild, as most changes leave
    what is stored as it is, and the largest store takes many minutes to write.
    """
    size = sum(len(thread.lines) for thread in threads)
    folder = WORK / "stores" / system.name / f"{size}-{digest(threads, variant)}"
    store = Store(system.adapter, folder, day_after(threads))
    finished, code = folder.with_suffix(".done"), code_digest(system, write_side=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if (rebuild and system == FADEWELL) or not (finished.exists() and folder.exists()):
            print(f"{system.name}: writing {size:,} memories", file=sys.stderr)
            finished.unlink(missing_ok=True)
            fill(store)
            finished.write_text(code)
        elif finished.read_text() != code:
            print(f"{system.name}: older code wrote {folder.name}; see --rebuild", file=sys.stderr)
    return store


@contextmanager
def scratch_copy(store: Store) -> Iterator[Store]:
    """Reading and timing can change a store, so they get a copy on the same disk."""
    with tempfile.TemporaryDirectory(dir=store.folder.parent) as scratch:
        yield replace(store, folder=shutil.copytree(store.folder, Path(scratch) / "store"))
