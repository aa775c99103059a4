"""Cases that LoCoMo lacks. All are model-written and model-labelled."""

import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fadewell import MemoryBank, SimulatedClock, UserMemory


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))


@contextmanager
def fresh_memory(**config: Any) -> Iterator[tuple[UserMemory, SimulatedClock]]:
    clock = SimulatedClock(datetime(2025, 1, 6, 9, tzinfo=UTC))
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder, clock, config) as bank:
        yield bank.user("reader"), clock
