import pytest

from fadewell_langchain.store import FadewellStore


@pytest.fixture
def store(bank):
    return FadewellStore(bank)
