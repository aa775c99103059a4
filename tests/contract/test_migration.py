"""An older store migrates on opening, on both databases, whatever interrupts it."""

import os
import resource
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from types import SimpleNamespace
from unittest.mock import patch

import psycopg
import pytest

from benchmarks.stress.workers import FORKS, in_worker
from fadewell import MemoryBank, Note, StorageError
from fadewell.reading.trained import TrainedReader
from fadewell.storage import migrations
from fadewell.storage.migrations.format_3 import ledger, memories
from fadewell.transfer.exporting import export
from tests.fixtures import make_store, samples
from tests.trust.support import best

FORMAT_1 = Path(make_store.__file__).parent / "format-1"
CONTENTS = samples.shown("format-1")


@pytest.fixture
def old_folder(tmp_path, clock):
    clock.set(make_store.END)
    (tmp_path / "old").mkdir()
    shutil.copy(FORMAT_1 / "ledger.sqlite3", tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture
def old_url(url, clock):
    clock.set(make_store.END)
    with psycopg.connect(url) as db:
        db.execute((FORMAT_1 / "postgres.sql").read_text("utf-8"))
    return url


@pytest.fixture(params=["old_folder", "old_url"])
def old(request):
    return request.getfixturevalue(request.param)


def assert_whole(bank):
    found = make_store.contents(bank)
    assert {scope: found[scope] for scope in CONTENTS} == CONTENTS
    ana = bank.user("ana")
    assert {memory.type for memory in ana.memories()} == {"turn", "fact", "document"}
    [entry] = [entry for entry in ana.profile() if "peanuts" in entry.text]
    assert (entry.type, ana.get(entry.derived_from).source_id) == ("profile", "1")


@contextmanager
def before_the_backfill(location, clock):
    """Keeps the reader from getting anywhere until it is let through."""
    gate, read = SimpleNamespace(reached=Event(), let_through=Event()), TrainedReader.read

    def held(reader, batch):
        gate.reached.set()
        gate.let_through.wait()
        return read(reader, batch)

    with patch.object(TrainedReader, "read", held), MemoryBank(location, clock) as bank:
        try:
            yield bank, gate
        finally:
            gate.let_through.set()


def test_it_is_whole_and_searchable_during_the_backfill(old, clock):
    with before_the_backfill(old, clock) as (bank, reader):
        ana = bank.user("ana")
        assert reader.reached.wait(120)
        assert_whole(bank)
        assert best(ana, "a boat departing at sunrise").endswith("leaves at dawn.")
        assert ana.stats().queued > 0
        reader.let_through.set()
        bank.flush()
        assert (ana.stats().queued, bank.check()) == (0, [])
        assert best(ana, "a boat departing at sunrise").endswith("leaves at dawn.")
        assert best(ana, "Which floor is my desk on?") == "My desk is on floor 5."
        assert ana.locate("trip", ["3"]) == {"3": None}


def die_while_migrating(location):
    migrations.FORMATS[-1].append(lambda db: os.kill(os.getpid(), signal.SIGKILL))
    MemoryBank(location)


def test_a_kill_leaves_the_old_format_to_migrate_again(old, clock):
    (opener := FORKS.Process(target=die_while_migrating, args=(old,))).start()
    opener.join()
    assert opener.exitcode == -signal.SIGKILL
    with before_the_backfill(old, clock) as (bank, _):
        assert_whole(bank)


def die_between_two_pages(location):
    """By then some rows have their links and blank words, and others do not."""
    pages = ledger.converted_pages

    def first_page_only(store):
        yield next(pages(store))
        os.kill(os.getpid(), signal.SIGKILL)

    memories.PAGE, ledger.converted_pages = 30, first_page_only
    MemoryBank(location)


@pytest.mark.parametrize("format", samples.RELEASED)
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_kill_amid_the_links_loses_nothing(request, tmp_path, format, database):
    sample, locations = f"format-{format}/history", [tmp_path / "killed", tmp_path / "untouched"]
    if database == "sqlite":
        for folder in locations:
            samples.unpack(sample, "ledger.sqlite3", folder)
    else:
        locations = [request.getfixturevalue("postgres").new_database() for _ in locations]
        for url in locations:
            samples.restore_dump(sample, url)
    (opener := FORKS.Process(target=die_between_two_pages, args=locations[:1])).start()
    opener.join()
    assert opener.exitcode == -signal.SIGKILL

    exports = []
    for location in locations:
        with samples.migrated(location) as migrated:
            export(migrated, file := tmp_path / "export.jsonl", None, None, None)
        exports.append(file.read_text())
    assert exports[0] == exports[1]
    assert '"withholds"' in exports[0]


def open_on_a_full_disk(folder):
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, resource.RLIM_INFINITY))
    with pytest.raises(StorageError, match="space"):
        MemoryBank(folder)


def fail_as_a_full_server_does(db):
    db.run("SELECT fill_the_disk()")


def test_a_full_disk_leaves_the_old_format_to_migrate_again(old, clock, monkeypatch):
    if isinstance(old, Path):
        in_worker(open_on_a_full_disk, old)
    else:
        with psycopg.connect(old) as db:
            db.execute(
                "CREATE FUNCTION fill_the_disk() RETURNS int LANGUAGE plpgsql AS "
                "$$ BEGIN RAISE disk_full; END $$"
            )
        with monkeypatch.context() as context, pytest.raises(StorageError, match="disk is full"):
            *earlier, last = migrations.FORMATS
            context.setattr(migrations, "FORMATS", [*earlier, [*last, fail_as_a_full_server_does]])
            MemoryBank(old)
    with before_the_backfill(old, clock) as (bank, _):
        assert_whole(bank)


def assert_receipt_holds(bank):
    cy = bank.user("cy")
    assert cy.add_notes([Note("The gate sticks.")], once=True)[0].action == "unchanged"
    assert (cy.memories(), cy.stats().threads) == ([], 0)


def test_a_forgotten_import_stays_forgotten(old_url, open_bank):
    assert_receipt_holds(open_bank(old_url))


def test_a_format_1_export_opens_whole_and_can_be_exported_again(open_bank, clock, tmp_path):
    clock.set(make_store.END)
    with before_the_backfill(tmp_path / "first", clock) as (bank, _):
        bank.import_file(FORMAT_1 / "export.jsonl")
        assert_whole(bank)
        bank.export(tmp_path / "again.jsonl")
    (second := open_bank()).import_file(tmp_path / "again.jsonl")
    assert_receipt_holds(second)
