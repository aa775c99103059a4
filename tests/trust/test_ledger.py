"""A ledger that cannot be used gives a clear error, and is left as it was."""

import os
import random
import resource
import sqlite3
import tempfile
import threading
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from benchmarks.stress.workers import in_worker, open_eagerly
from fadewell import InvalidInputError, Note, StorageError, Turn
from tests.trust.support import best, crates, texts

NOBODY = 65_534


@pytest.fixture
def ledger(open_quick, folder):
    with open_quick() as bank:
        bank.user("ana").add_notes(crates(50))
    return folder / "ledger.sqlite3"


def fill_the_disk(folder):
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_eagerly(folder) as bank:
        ana, stored = bank.user("ana"), []
        bank.warm()
        bank.user("bo").remember("The first write also stores the classifiers.")
        used = max(path.stat().st_size for path in folder.glob("ledger.*"))
        resource.setrlimit(resource.RLIMIT_FSIZE, (used + 600_000, unlimited[1]))
        with pytest.raises(StorageError, match="space"):
            for number in count():
                ana.add_notes([Note(text := f"Entry e{number} " + "word " * 400, key=str(number))])
                stored.append(text)
        assert texts(ana) == stored != []
        assert best(ana, "Entry e0") == stored[0]
        with pytest.raises(StorageError, match="space"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, unlimited[1]))
            bank.backup(folder.parent / "backup")
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
        ana.remember("There is room again.")
        bank.consolidate()
        return [*stored, "There is room again."]


def test_a_full_disk_loses_nothing_and_the_bank_goes_on(open_quick, folder):
    stored = in_worker(fill_the_disk, folder)
    bank = open_quick()
    assert (texts(bank.user("ana")), bank.check()) == (stored, [])
    assert not list((folder.parent / "backup").iterdir())


def write_without_permission(file_mode):
    with tempfile.TemporaryDirectory() as scratch:
        folder, me = Path(scratch), os.geteuid()
        with open_eagerly(folder) as bank:
            bank.user("ana").remember("The kayak is in the shed.")
        owner = me or NOBODY  # Nothing is read-only to root.
        for path in [*folder.iterdir(), folder]:
            os.chown(path, owner, -1)
            path.chmod(0o500 if path.is_dir() else file_mode)
        os.seteuid(owner)
        for location in (folder, folder / "new"):
            with pytest.raises(StorageError, match="writable"):
                open_eagerly(location).user("ana").remember("The oars are in the van.")
        os.seteuid(me)
        for path in [folder, *folder.iterdir()]:
            path.chmod(0o700)
        with open_eagerly(folder) as bank:
            return texts(bank.user("ana"))


@pytest.mark.parametrize("file_mode", [0o400, 0o600])
def test_a_read_only_folder_is_explained(file_mode):
    assert in_worker(write_without_permission, file_mode) == ["The kayak is in the shed."]


DAMAGE = {
    "emptied": lambda data: b"",
    "one byte": lambda data: data[:1],
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: random.Random(0).randbytes(len(data)),
    "garbage after the first page": lambda data: data[:4096] + b"\xab" * (len(data) - 4096),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ledger_is_refused_and_left_alone(open_quick, ledger, damage):
    ledger.write_bytes(damaged := DAMAGE[damage](ledger.read_bytes()))
    with pytest.raises(StorageError, match=r"damaged.*backup"):
        open_quick().user("ana").remember("The kayak is in the shed.")
    assert ledger.read_bytes() == damaged


def test_a_log_without_its_ledger_is_not_taken_for_a_new_store(open_quick, ledger):
    ledger.rename(log := ledger.with_name("ledger.sqlite3-wal"))
    with pytest.raises(StorageError, match="emptied or removed"):
        open_quick()
    assert log.exists()


def test_check_finds_damage_that_opening_does_not(open_quick, ledger, tmp_path):
    data = bytearray(ledger.read_bytes())
    page = data.rindex(b"Crate c49") // 4096 * 4096
    data[page : page + 4096] = b"\xab" * 4096
    ledger.write_bytes(data)
    bank = open_quick()
    assert any("damaged" in problem for problem in bank.check())
    for use in (bank.user("ana").memories, lambda: bank.backup(tmp_path / "backup")):
        with pytest.raises(StorageError, match="damaged"):
            use()


def test_a_newer_format_is_refused_and_left_alone(open_quick, ledger):
    with closing(sqlite3.connect(ledger)) as raw, raw:
        raw.execute("INSERT INTO migrations VALUES (9999)")
    before = ledger.read_bytes()
    with pytest.raises(StorageError, match=r"newer version.*Upgrade"):
        open_quick()
    assert ledger.read_bytes() == before


def test_a_closed_bank_says_so(open_quick):
    (bank := open_quick()).close()
    with pytest.raises(StorageError, match="closed"):
        bank.user("ana").memories()


def test_a_folder_may_have_any_name(open_quick, tmp_path):
    ana = open_quick(folder := tmp_path / "a b?c#d%41é").user("ana")
    ana.add_notes(crates(5))
    assert ana.search("crate")
    assert [path for path in tmp_path.iterdir() if path.name.startswith("a")] == [folder]


def test_a_backup_of_a_live_store_is_one_moment_of_it(open_quick, tmp_path):
    bank, stop, batches = open_quick(), threading.Event(), threading.Semaphore(0)

    def write():
        for batch in count():
            bank.user("ana").add_turns([Turn("Ana", f"Step {5 * batch + n}") for n in range(5)])
            batches.release()
            if stop.is_set():
                return

    (writer := threading.Thread(target=write)).start()
    try:
        for number in range(1, 4):
            assert batches.acquire(timeout=120)
            bank.backup(tmp_path / f"backup-{number}")
            copy = open_quick(tmp_path / f"backup-{number}")
            held = texts(copy.user("ana"))
            assert len(held) % 5 == 0 and len(held) >= 5 * number
            assert held == [f"Step {n}" for n in range(len(held))]
            assert (copy.check(), best(copy.user("ana"), "Step 3")) == ([], "Step 3")
    finally:
        stop.set()
        writer.join()


def test_a_backup_overwrites_nothing(open_quick, folder):
    with pytest.raises(InvalidInputError, match="not empty"):
        open_quick().backup(folder)
