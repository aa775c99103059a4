import pytest

from fadewell import MemoryBank
from tests.extraction.support import Model


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def extracting(tmp_path, clock, model):
    """Opens the test's store with extraction on. Calls are made only by a flush."""
    banks = []

    def extracting(location=None, llm=model, **settings):
        config = {"llm": {"extract": True, "batch_wait": 3600, **settings}}
        banks.append(MemoryBank(location or tmp_path / "memory", clock, config, llm=llm))
        return banks[-1]

    yield extracting
    for bank in banks:
        bank.close()


@pytest.fixture
def bank(extracting):
    return extracting()
