import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np

from benchmarks.stress.workers import EAGER_CHROMA, WordEmbedder
from fadewell import MemoryBank, Note
from fadewell.storage.vectors.chroma_folder import ChromaFolder

VECTORS_ALONE = {"without": ["keywords", "graph"]}
_RELEVANT = 0.3  # A search need not return what has a lower cosine.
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


def in_ledger(folder, sql, *values):
    with closing(sqlite3.connect(folder / "ledger.sqlite3")) as raw, raw:
        return raw.execute(sql, values).fetchall()


def queued(folder):
    """The task of each job in a store."""
    return [task for (task,) in in_ledger(folder, "SELECT task FROM jobs ORDER BY seq")]


def crates(count, start=0):
    return [Note(f"Crate c{n} holds g{n % 7} h{n % 11}", key=str(n)) for n in range(start, count)]


def texts(memory):
    return [each.text for each in memory.memories()]


def best(memory, query):
    return memory.search(query, reinforce=False)[0].memory.text


def agreement(bank, model="words"):
    """The share of Ana's nearest texts, by plain cosine, that a search by vectors finds."""
    ana, embedder, agreed = bank.user("ana"), WordEmbedder(model), []
    stored = texts(ana)
    vectors = np.array(embedder.embed_documents(stored))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for query in (f"c{n} g{n % 7} h{n % 5}" for n in range(20)):
        vector = embedder.embed_query(query)
        cosines = vectors @ vector / np.linalg.norm(vector)
        nearest = [stored[n] for n in np.argsort(-cosines)[:10] if cosines[n] > _RELEVANT]
        found = [hit.memory.text for hit in ana.search(query, k=20, reinforce=False)]
        agreed += [text in found for text in nearest]
    return np.mean(agreed)


def watching_chroma(open_bank, folder, **arguments):
    """Open a bank that `in_chroma` can be asked about."""
    chroma = ChromaFolder(folder / "chroma")
    bank = open_bank(folder, vector_store=chroma, **arguments)
    bank.chroma = chroma
    return bank


def open_watched(folder, embedder=None):
    """The same for another process, which has no fixtures."""
    return watching_chroma(MemoryBank, folder, config={"storage": EAGER_CHROMA}, embedder=embedder)


def in_chroma(bank, user="ana"):
    """How many vectors Chroma itself counts for a user, or None if this bank may not use it."""
    bank.flush()
    if not bank.chroma.is_available():
        return None
    sql = "SELECT name || '-' || generation || '-' || seq FROM store, scopes WHERE user_id = ?"
    [(collection,)] = in_ledger(bank.folder, sql, user)
    return bank.chroma.count(collection)
