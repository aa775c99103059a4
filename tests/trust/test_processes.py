"""Other processes: started apart, or forked as by gunicorn."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor
from itertools import count

import pytest

from benchmarks.stress.workers import FORKS, WordEmbedder, in_worker, open_eagerly
from fadewell.runtime import background
from tests.trust.support import (
    VECTORS_ALONE,
    agreement,
    best,
    crates,
    in_chroma,
    open_watched,
    texts,
)

PATIENCE = 120


def write(folder, text):
    with open_eagerly(folder) as bank:
        bank.user("ana").remember(text)


def test_an_open_bank_finds_what_another_process_writes(open_quick, folder):
    ana = open_quick().user("ana")
    ana.add_notes(crates(10))
    assert best(ana, "Crate c3").startswith("Crate c3")
    in_worker(write, folder, "The kayak is in the shed.")
    assert best(ana, "kayak shed") == "The kayak is in the shed."


def own_chroma(folder, owning, leave):
    with open_eagerly(folder) as bank:
        bank.user("ana").add_notes(crates(20))
        bank.consolidate()
        owning.set()
        leave.recv()


@pytest.mark.parametrize("killed", [False, True])
def test_chroma_is_taken_over_when_its_owner_ends(open_quick, folder, killed):
    owning, (leave, tell) = FORKS.Event(), FORKS.Pipe()
    owner = FORKS.Process(target=own_chroma, args=(folder, owning, leave), daemon=True)
    owner.start()
    assert owning.wait(PATIENCE)
    bank = open_quick(search=VECTORS_ALONE)
    bank.user("ana").add_notes(crates(23, start=20))  # Too few for the owner to send.
    assert in_chroma(bank) is None
    assert agreement(bank) == 1

    owner.kill() if killed else tell.send("leave")
    owner.join()
    bank.user("ana").add_notes(crates(30, start=23))
    assert in_chroma(bank) == 30
    assert agreement(bank) == 1


def serve(bank, number, owned):
    ana = bank.user("ana")
    ana.add_notes(crates(100 * number + 5, start=100 * number))
    ana.remember(f"Worker w{number} has started.")
    assert best(ana, f"Worker w{number}") == f"Worker w{number} has started."
    assert ana.context("crate").items
    owned.value += in_chroma(bank) is not None
    if number % 2:
        bank.close()


def fork_workers(bank, how_many):
    """Returns their exit codes, with None for one that hangs, and how many came to own Chroma."""
    forks, codes = multiprocessing.get_context("fork"), []
    owned = forks.Value("i", 0)
    for number in range(1, how_many + 1):
        worker = forks.Process(target=serve, args=(bank, number, owned))
        worker.start()
        worker.join(PATIENCE)
        codes.append(worker.exitcode)
        worker.kill()
    return codes, owned.value


def master(folder, before):
    background.POLL_SECONDS = 3_600  # Or the master might take Chroma between its two workers.
    with open_watched(folder) as bank:
        ana = bank.user("ana")
        if before != "nothing":
            ana.remember("The master has started.")
        if before == "chroma":
            ana.add_notes(crates(10))
            bank.consolidate()
        codes, owned = fork_workers(bank, 2)
        bank.consolidate()
        return codes, owned, best(ana, "Worker w2"), in_chroma(bank) - len(texts(ana)), bank.check()


@pytest.mark.parametrize(("before", "owners"), [("nothing", 2), ("models", 2), ("chroma", 0)])
def test_a_bank_opened_before_a_fork_works_on_both_sides(folder, before, owners):
    assert in_worker(master, folder, before) == ([0, 0], owners, "Worker w2 has started.", 0, [])


def busy_master(folder):
    stop = threading.Event()
    with open_watched(folder, WordEmbedder()) as bank:

        def work(user):
            for number in count():
                user.remember(f"I moved parcel p{number} to Lisbon. " * 20)
                user.search("parcel")
                if stop.is_set():
                    return

        threads = [threading.Thread(target=work, args=(bank.user(name),)) for name in "xy"]
        for thread in threads:
            thread.start()
        codes, _ = fork_workers(bank, 4)
        stop.set()
        for thread in threads:
            thread.join()
        return codes, len(texts(bank.user("ana"))), bank.check()


def test_a_fork_inherits_no_lock_from_busy_threads(folder):
    assert in_worker(busy_master, folder) == ([0] * 4, 24, [])


def fork_an_idle_child(folder):
    with open_eagerly(folder) as bank:
        bank.user("ana").add_notes(crates(10))
        bank.consolidate()
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            pool.submit(int).result()
            bank.close()
            with open_watched(folder, WordEmbedder()) as successor:
                return in_chroma(successor)


def test_a_forked_child_does_not_keep_its_parents_claim_on_chroma(folder):
    assert in_worker(fork_an_idle_child, folder) == 10
