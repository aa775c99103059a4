"""Long-term memory for agents, which forgets detail and keeps the way back."""

from fadewell.bank import MemoryBank
from fadewell.clock import SimulatedClock
from fadewell.codebase import IndexReport
from fadewell.config import Config
from fadewell.errors import (
    ConfigError,
    FadewellError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    StorageError,
)
from fadewell.records import Context, Hit, Level, Memory, Note, Saved, Stats, Turn, UpkeepReport
from fadewell.transfer.report import ImportReport
from fadewell.user import UserMemory

__all__ = [
    "Config",
    "ConfigError",
    "Context",
    "FadewellError",
    "Hit",
    "ImportReport",
    "IndexReport",
    "InvalidInputError",
    "Level",
    "Memory",
    "MemoryBank",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Note",
    "Saved",
    "SimulatedClock",
    "Stats",
    "StorageError",
    "Turn",
    "UpkeepReport",
    "UserMemory",
]
