"""How often a call waits for a PostgreSQL server, which may be far away."""

from itertools import count

import pytest

from benchmarks.round_trips import counting
from fadewell import Turn, user
from fadewell.storage.database import Mode
from fadewell.storage.ledger import ScopeName

MOST = 8


def trips(call, *arguments, **options):
    with counting() as counted:
        call(*arguments, **options)
    return len(counted)


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_queued_write_takes_few_however_many_turns_it_has(url, open_bank, has_ids):
    ana, ids = open_bank(url).user("ana"), map(str, count())

    def write(size):
        turns = [
            Turn("Ana", "ok", id=next(ids) if has_ids else None, metadata={"app": "web"})
            for _ in range(size)
        ]
        return trips(ana.add_turns, turns, "chat", wait=False)

    assert [write(size) for size in (1, 2, 20, 2)] == ([6, 5, 5, 5] if has_ids else [6, 6, 6, 6])
    assert len(ana.memories(metadata={"app": "web"})) == ana.stats().total


@pytest.mark.parametrize("size", [12, 180])
def test_a_context_takes_at_most_eight(url, open_bank, clock, size):
    bank = open_bank(url)
    ana = bank.user("ana")
    ana.remember("Answer briefly.", pinned=True)
    for floor in (2, 5, 9):
        ana.remember(f"The printer is on floor {floor}.")
    chat = [Turn("user", "btw im allergic to peanuts. i live in hanoi")]
    for n in range(size // 2):
        chat += [
            Turn("user", f"Marta sent crate {n} to Oslo. It holds {n + 2} lamps."),
            Turn("assistant", f"Noted. Crate {n} should reach Oslo in {n + 3} days."),
        ]
    ana.add_turns(chat)
    clock.advance(days=1)
    ana.context("crates")  # Loads the models, and does the day's upkeep.
    bank.flush()
    messages = [
        "Which crate did Marta send to Oslo?",
        "Is the printer on floor 2?",
        "any dinner ideas",
        "what did we do yesterday",
        "and the other one?",
        "what do you know about me",
        "ok thx",
        None,
    ]
    counts = {message: trips(ana.context, message, recent=chat[-2:]) for message in messages}
    assert max(counts.values()) <= MOST, counts
    assert trips(ana.search, messages[0]) < MOST
    clock.advance(days=1)
    assert trips(ana.context, messages[0]) <= counts[messages[0]] + 2  # It prunes, too.


def test_a_recall_does_not_wake_what_has_ended_since_it_was_read(url, open_bank, monkeypatch):
    ana = open_bank(url).user("ana")
    old = ana.remember("The printer is on floor 2.")
    record_use = user.record_use

    def change_first(*arguments):
        ana.remember("The printer is on floor 5.")
        record_use(*arguments)

    monkeypatch.setattr(user, "record_use", change_first)
    assert ana.search("printer floor")[0].memory.id == old.id
    assert ana.get(old.id).state == "superseded"


def test_announced_reads_share_a_trip_and_never_outlast_a_change(url, open_bank):
    bank = open_bank(url)
    bank.user("ana").remember("The roof leaks.")
    with bank._parts.ledger.open(ScopeName("ana", "default"), Mode.WRITE) as tables:
        active = tables.soon(lambda: tables.memories.count("active"))
        with counting() as counted:
            [row] = tables.memories.page(0, 1)
            assert active() == 1
        assert len(counted) == 1
        tables.memories.put_to_sleep([row.seq])
        assert active() == 0
