from dataclasses import replace

import pytest

from fadewell import Note, StorageError
from tests.trust.support import in_ledger

LONG = (
    "The invoice export was slow all through March. Farid found a missing index on the orders "
    "table in Leeds. After he added it, the export took 9 seconds. Everyone went home early."
)


def test_a_dry_run_reports_what_the_real_one_does(open_bank, clock):
    with open_bank(
        fidelity={"enabled": False}, writing={"reconcile": False, "profile": False}
    ) as plain:
        plain.user("ben").remember("The kettle is broken.", kind="failure")
        for text in (LONG, "I live in Hanoi.", "I'm living in Hanoi."):
            plain.user("ana").remember(text, tags=[text[:3]])
    bank = open_bank()
    clock.advance(12)

    planned, done = bank.consolidate(dry_run=True), bank.consolidate()
    assert (done.scanned, done.pruned, done.folded, done.backfilled) == (4, 1, 1, 4)
    assert replace(planned, dry_run=False) == done

    _, home = bank.user("ana").memories()
    assert (home.text, home.tags) == ("I live in Hanoi.", ("I l", "I'm"))
    assert "folded into a duplicate" in {m.reason for m in bank.user("ana").history(home.id)}
    again = bank.consolidate()
    assert (again.pruned, again.folded, again.backfilled) == (0, 0, 0)


def test_folding_a_duplicate_leaves_its_entry_in_the_profile(bank, ana):
    ana.remember("I am allergic to soy.", metadata={"form": 1})
    again = ana.remember("I am allergic to soy.", metadata={"form": 2})
    ana.update(again.id, metadata={"form": 1})
    assert bank.consolidate().folded == 1
    assert [entry.text for entry in ana.profile()] == ["I am allergic to soy"]


def test_a_duplicate_made_by_an_edit_is_folded_and_keeps_its_pin(bank, ana):
    kept = ana.remember("The kettle is broken.")
    ana.update(ana.remember("Buy milk.", pinned=True).id, text="The kettle is broken.")

    assert bank.consolidate().folded == 1
    assert [(memory.id, memory.pinned) for memory in ana.memories()] == [(kept.id, True)]


def test_an_interrupted_pass_resumes(quick_bank, clock):
    bank, ana = quick_bank, quick_bank.user("ana")
    ana.add_notes(Note(f"Locker {number} holds ropes.") for number in range(203))
    clock.advance(30)
    in_ledger(
        bank.folder,
        "CREATE TRIGGER second_page BEFORE UPDATE OF consolidate_cursor ON scopes "
        "WHEN OLD.consolidate_cursor > 0 BEGIN SELECT RAISE(ABORT, 'Interrupted'); END",
    )
    with pytest.raises(StorageError, match="Interrupted"):
        bank.consolidate()
    assert ana.stats().dormant == 200

    in_ledger(bank.folder, "DROP TRIGGER second_page")
    assert bank.consolidate().scanned == 3
    assert ana.stats().dormant == 203
    assert bank.consolidate().scanned == 203
