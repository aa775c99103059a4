import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np

from fadewell import Note
from fadewell.storage.database import Mode
from fadewell.storage.ledger import ScopeName
from fadewell.storage.vectors.exact import ExactScan

_SCAN = """
import contextlib, pathlib, sys
needles = [bytes.fromhex(needle) for needle in sys.argv[2:]]
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    with contextlib.suppress(FileNotFoundError):  # The queue may be writing to Chroma.
        if path.is_file() and any(n.lower() in path.read_bytes().lower() for n in needles):
            print(path.name)
"""


def files_holding(folder, *needles):
    """Read by another process: closing a ledger's file here would drop this process's locks."""
    encoded = [(n.encode() if isinstance(n, str) else n).hex() for n in needles]
    command = [sys.executable, "-S", "-c", _SCAN, folder, *encoded]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def eventually(condition):
    """Wait for a background thread. The limit only ends a test that has failed."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def queued(folder):
    """The task of each job in a store."""
    with closing(sqlite3.connect(folder / "ledger.sqlite3")) as raw:
        return [task for (task,) in raw.execute("SELECT task FROM jobs ORDER BY seq")]


def crates(count, start=0):
    return [Note(f"Crate c{n} holds g{n % 7} h{n % 11}", key=str(n)) for n in range(start, count)]


def texts(memory):
    return [each.text for each in memory.memories()]


def best(memory, query):
    return memory.search(query, reinforce=False)[0].memory.text


def agreement(bank, user="ana"):
    """The share of the exact scan's ten nearest passages that the bank's index finds too."""
    parts = bank._parts
    queries = np.array([parts.encoder.query(f"c{n} g{n % 7} h{n % 5}") for n in range(20)])
    with parts.ledger.open(ScopeName(user, "default"), Mode.READ) as tables:
        found = parts.index.nearest(tables, queries, 10)
        exact = ExactScan().nearest(tables, queries, 10)
    pairs = zip(found, exact, strict=True)
    return np.mean([np.isin(truth, seqs).mean() for (seqs, _), (truth, _) in pairs])


def in_chroma(bank, user="ana"):
    """How many vectors Chroma itself counts for a user, or None if this bank may not use it."""
    bank.flush()
    index = bank._parts.index
    if not (chroma := index._available()):
        return None
    with bank._parts.ledger.open(ScopeName(user, "default"), Mode.READ) as tables:
        store, scope = tables.scope.store, tables.scope.seq
    return chroma.count(f"{store.name}-{store.generation}-{scope}")
