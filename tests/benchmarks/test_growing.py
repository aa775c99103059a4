from benchmarks.growing import grow
from fadewell import MemoryBank, SimulatedClock, Turn

SAID = ["I live in Hanoi. My dog is called Rex.", "I moved to Porto last week.", "any good books?"]


def test_a_grown_store_is_sound_and_its_copies_are_found(tmp_path):
    clock = SimulatedClock()
    with MemoryBank(tmp_path, clock) as bank:
        bank.user("ana").add_turns([Turn("user", text) for text in SAID])
        entries = len(bank.user("ana").profile())
    grow(tmp_path, copies=2)

    with MemoryBank(tmp_path, clock) as bank:
        bank.reindex()
        ana = bank.user("ana")
        assert bank.check() == []
        assert len(ana.profile()) == 3 * entries > 0
        hits = [hit for hit in ana.search("Hanoi", k=9) if hit.memory.outdated]
        assert len({hit.memory.superseded_by for hit in hits}) == len(hits) > 1
