"""Chroma is a copy. Whatever happens to it, the ledger answers, and builds it again."""

import gc
import random
import shutil

import pytest

from benchmarks.stress.workers import open_eagerly
from tests.trust.support import VECTORS_ALONE, agreement, best, crates, in_chroma

STORED = 1_100  # Chroma first writes its graph to disk at 1,000.


def overwrite(pattern, content):
    def damage(chroma):
        paths = list(chroma.rglob(pattern))
        assert paths
        for path in paths:
            path.write_bytes(content(path.read_bytes()))

    return damage


def garbage(data):
    return random.Random(0).randbytes(len(data))


def halved(data):
    return data[: len(data) // 2]


def replace_by_a_file(chroma):
    shutil.rmtree(chroma)
    chroma.write_text("no folder")


DAMAGE = {
    "deleted": shutil.rmtree,
    "replaced by a file": replace_by_a_file,
    "garbage in the graph": overwrite("data_level0.bin", garbage),
    "truncated graph": overwrite("*.bin", halved),
    "garbage in the catalogue": overwrite("chroma.sqlite3", garbage),
    "truncated catalogue": overwrite("chroma.sqlite3", halved),
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed")
    with open_eagerly(folder) as bank:
        bank.user("ana").add_notes(crates(STORED))
        bank.consolidate()
    return folder


@pytest.fixture
def indexed(template, folder, open_quick):
    shutil.copytree(template, folder)
    return open_quick(search=VECTORS_ALONE)


def test_chroma_agrees_with_the_exact_scan_through_changes(indexed, caplog):
    ana = indexed.user("ana")
    assert in_chroma(indexed) == STORED
    assert agreement(indexed) >= 0.95
    ana.forget(*(memory.id for memory in ana.memories(limit=400)))
    assert agreement(indexed) >= 0.95
    ana.add_notes(crates(20))
    assert agreement(indexed) >= 0.95
    ana.search("crate")
    assert in_chroma(indexed) == STORED - 380
    assert agreement(indexed) >= 0.95
    assert not caplog.records


@pytest.mark.parametrize("while_open", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_mended_by_ordinary_use(indexed, folder, embedder, damage, while_open):
    ana = indexed.user("ana")
    if while_open:
        assert in_chroma(indexed) == STORED
    DAMAGE[damage](folder / "chroma")
    assert agreement(indexed) >= 0.95
    added = crates(STORED + 4, start=STORED)
    ana.add_notes(added)
    for _ in range(5):
        ana.search("crate")
    assert in_chroma(indexed) == STORED + 4
    assert agreement(indexed) >= 0.95
    assert embedder.embedded == [note.text for note in added]


def test_check_reports_a_lost_index_and_reindex_embeds_nothing(indexed, folder, embedder):
    assert indexed.check() == []
    shutil.rmtree(folder / "chroma")
    [problem] = indexed.check()
    assert "vector index" in problem
    assert indexed.reindex() == 0
    assert (indexed.check(), in_chroma(indexed), embedder.embedded) == ([], STORED, [])


def test_a_backup_put_in_the_ledgers_place_ignores_the_newer_index(open_quick, folder, tmp_path):
    with open_quick() as bank:
        saved = bank.user("ana").add_notes(crates(30))
        bank.consolidate()
        bank.backup(tmp_path / "backup")
        bank.user("ana").forget(*(each.id for each in saved[:20]))
        bank.user("ana").add_notes(crates(90, start=30))
        bank.user("ana").search("crate")
    shutil.copy(tmp_path / "backup" / "ledger.sqlite3", folder)
    bank = open_quick(search=VECTORS_ALONE)
    bank.user("ana").search("crate")
    assert (in_chroma(bank), agreement(bank)) == (30, 1)


def test_a_bank_that_is_dropped_unclosed_gives_chroma_up(open_quick, folder):
    bank = open_eagerly(folder)
    bank.user("ana").add_notes(crates(10))
    bank.consolidate()
    del bank
    gc.collect()
    successor = open_quick()
    assert in_chroma(successor) == 10
    assert best(successor.user("ana"), "Crate c3").startswith("Crate c3")


def test_a_small_user_gets_no_collection(open_quick, folder):
    bank = open_quick(storage={})
    bank.user("ana").add_notes(crates(10))
    bank.consolidate()
    assert not (folder / "chroma").exists()
