"""In a large scope a claim is weighed against few entries, and still finds what it ends."""

import pytest

from fadewell import MemoryBank, SimulatedClock, Turn
from fadewell.writing import linking


@pytest.mark.parametrize("is_local", [True, False])
def test_a_claim_ends_an_old_entry(request, tmp_path, monkeypatch, is_local):
    monkeypatch.setattr(linking, "_SMALL_SCOPE", 0)
    monkeypatch.setattr(linking, "_GLANCED", 2)
    clock = SimulatedClock()
    with MemoryBank(tmp_path if is_local else request.getfixturevalue("url"), clock) as bank:
        ana = bank.user("ana")
        for text in [
            "always answer in bullet points",
            "I have a cat called Miso",
            "I work as a nurse",
            "you can stop with the bullet points",
        ]:
            clock.advance(1)
            ana.add_turns([Turn("user", text), Turn("assistant", "Noted.")], text)

        told = {entry.text for entry in ana.profile()}
        assert told == {"I have a cat called Miso", "I work as a nurse"}
