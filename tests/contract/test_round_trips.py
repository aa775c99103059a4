"""How often a call waits for a PostgreSQL server, which may be far away."""

from itertools import count

import pytest

from benchmarks.round_trips import counting
from fadewell import Turn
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
