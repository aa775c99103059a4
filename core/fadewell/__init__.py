"""Long-term memory for agents, which forgets detail and keeps the way back."""

from fadewell.agents.chat import Chat
from fadewell.agents.settings import Said
from fadewell.agents.tracing import Recalled, RecalledItem
from fadewell.bank import MemoryBank
from fadewell.codebase import IndexReport
from fadewell.config import Config
from fadewell.errors import (
    ConfigError,
    ConflictError,
    FadewellError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    StorageError,
)
from fadewell.records import (
    Action,
    Context,
    ContextItem,
    CurvePoint,
    Ending,
    Hit,
    Kind,
    Level,
    Link,
    Memory,
    MemoryType,
    Note,
    Saved,
    State,
    Stats,
    Turn,
    UpkeepReport,
    Withholding,
)
from fadewell.runtime import telemetry
from fadewell.runtime.clock import SimulatedClock
from fadewell.transfer.report import ImportReport
from fadewell.user import UserMemory

telemetry.turn_off()  # Early enough, since onnxruntime and the hub are imported on first use.

__all__ = [
    "Action",
    "Chat",
    "Config",
    "ConfigError",
    "ConflictError",
    "Context",
    "ContextItem",
    "CurvePoint",
    "Ending",
    "FadewellError",
    "Hit",
    "ImportReport",
    "IndexReport",
    "InvalidInputError",
    "Kind",
    "Level",
    "Link",
    "Memory",
    "MemoryBank",
    "MemoryType",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Note",
    "Recalled",
    "RecalledItem",
    "Said",
    "Saved",
    "SimulatedClock",
    "State",
    "Stats",
    "StorageError",
    "Turn",
    "UpkeepReport",
    "UserMemory",
    "Withholding",
]
