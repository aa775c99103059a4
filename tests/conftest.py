import os
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest

from fadewell import MemoryBank, SimulatedClock

START = datetime(2025, 1, 6, 9, tzinfo=UTC)
SHARED = Path(__file__).parents[2] / "shared"

os.environ["TZ"] = "UTC"  # Days follow the machine's zone, and no test may depend on that.
time.tzset()


@pytest.fixture(scope="session", autouse=True)
def load_spacy_once():
    """Each bank would load its own copy of the model, at half a second a test."""
    import spacy

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spacy, "load", cache(spacy.load))
        yield


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("FADEWELL_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FADEWELL_HOME", str(tmp_path / "home"))


@pytest.fixture
def machine_zone():
    """Moves this process, and those that it starts, to a zone: `machine_zone("Asia/Tokyo")`."""

    def move(zone):
        os.environ["TZ"] = zone
        time.tzset()

    yield move
    move("UTC")


@pytest.fixture
def clock():
    return SimulatedClock(START)


@pytest.fixture
def open_bank(tmp_path, clock):
    """Opens the test's store: `open_bank(fidelity={"floor": 0.1}, embedder=...)`."""
    banks = []

    def open_bank(
        location=None,
        *,
        embedder=None,
        token_counter=None,
        ranker=None,
        vector_store=None,
        **config,
    ):
        location = location or tmp_path / "memory"
        banks.append(
            MemoryBank(
                location,
                clock,
                config,
                embedder=embedder,
                token_counter=token_counter,
                ranker=ranker,
                vector_store=vector_store,
            )
        )
        return banks[-1]

    yield open_bank
    for bank in banks:
        bank.close()


@pytest.fixture
def bank(open_bank):
    return open_bank()


@pytest.fixture
def ana(bank):
    return bank.user("ana")
