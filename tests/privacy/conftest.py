import pytest

from tests.privacy.support import FACTS, say


@pytest.fixture
def ana(bank, clock):
    """She has told a few things that no request here is about."""
    for number, fact in enumerate(FACTS):
        say(bank.user("ana"), fact, "Good to know.", thread=str(number))
    clock.advance(1)
    return bank.user("ana")
