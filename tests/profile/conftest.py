import pytest

from fadewell import Turn


@pytest.fixture
def say(ana, clock):
    """One exchange, a day after the last and in a thread of its own, unless one is named."""

    def say(text, thread=None):
        if thread is None:
            clock.advance(1)
        turns = [Turn("user", text), Turn("assistant", "Noted.")]
        return ana.add_turns(turns, thread or str(clock()))[0].id

    return say


@pytest.fixture
def told(ana):
    return lambda: [entry.text for entry in ana.profile()]
