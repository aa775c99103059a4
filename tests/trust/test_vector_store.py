"""Any vector store can stand in for Chroma, and no search waits for one to open."""

import subprocess
import sys
import threading

import numpy as np

from benchmarks.stress.workers import EAGER_CHROMA, WordEmbedder, open_eagerly
from fadewell import MemoryBank
from tests.trust.support import best, crates


class InMemory:
    def __init__(self):
        self.collections, self.searches = {}, 0
        self.opening, self.opened = threading.Event(), threading.Event()

    def is_available(self):
        return True

    def count(self, name):
        self.opening.set()
        self.opened.wait()
        return len(self.collections.setdefault(name, {}))

    def nearest(self, name, queries, count):
        self.searches += 1
        held = self.collections[name]
        seqs, cosines = np.array(list(held)), queries @ np.array(list(held.values())).T
        return [(seqs[np.argsort(-row)[:count]], -np.sort(-row)[:count]) for row in cosines]

    def apply(self, name, seqs, vectors, removed):
        self.collections[name] |= dict(zip(seqs.tolist(), vectors, strict=True))
        for seq in removed:
            self.collections[name].pop(seq, None)

    def names(self):
        return list(self.collections)

    def drop(self, name):
        del self.collections[name]

    def close(self):
        pass


def test_a_given_store_is_fed_searched_and_erased(folder):
    store, config = InMemory(), {"storage": EAGER_CHROMA}
    with MemoryBank(folder, config=config, embedder=WordEmbedder(), vector_store=store) as bank:
        ana = bank.user("ana")
        try:
            ana.add_notes(crates(20))
            assert store.opening.wait(120)
            assert (best(ana, "Crate c3"), store.searches) == ("Crate c3 holds g3 h3", 0)
        finally:
            store.opened.set()
        bank.flush()
        assert best(ana, "Crate c3") == "Crate c3 holds g3 h3"
        assert store.searches > 0
        ana.erase()
        assert store.collections == {}
    assert not (folder / "chroma").exists()


FIRST_SEARCH = """
import sys, threading
from benchmarks.stress.workers import open_eagerly

class Watch:
    def find_spec(self, name, *rest):
        if name == "chromadb":
            print(threading.current_thread().name)

sys.meta_path.insert(0, Watch())
assert open_eagerly(sys.argv[1]).user("ana").search("Crate c3")
"""


def test_the_first_search_of_a_process_does_not_import_chroma(folder):
    with open_eagerly(folder) as bank:
        bank.user("ana").add_notes(crates(20))
    assert (folder / "chroma").exists()
    command = [sys.executable, "-c", FIRST_SEARCH, folder]
    assert b"MainThread" not in subprocess.run(command, check=True, capture_output=True).stdout
