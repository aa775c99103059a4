"""What agents need of a user's memory beyond its public methods. Only this module looks inside."""

import secrets
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from fadewell.bank import MemoryBank
from fadewell.errors import InvalidInputError, StorageError
from fadewell.queue import Queue
from fadewell.records import Memory, Turn
from fadewell.storage.ledger import ScopeName
from fadewell.storage.sqlite import LEDGER_FILE, SqliteDatabase
from fadewell.storage.tables.memories import to_memories
from fadewell.user import UserMemory
from fadewell.writing import conversation

_SERVER = "server:"

# A queue lives exactly as long as its bank is in use, so it stands for the bank.
_in_use: WeakKeyDictionary[Queue, tuple[str, Callable[..., UserMemory]]] = WeakKeyDictionary()
_reopened: list[MemoryBank] = []
_lock = threading.RLock()


def checked(memory: object) -> UserMemory:
    if not isinstance(memory, UserMemory):
        raise InvalidInputError(
            f'Pass one user\'s memory, as in bank.user("ana"), not a {type(memory).__name__}.'
        )
    return memory


def count_tokens(memory: UserMemory, text: str) -> int:
    """Count as this memory's budgets do."""
    return memory._parts.counter()(text)


def existing(memory: UserMemory, ids: Iterable[str]) -> set[str]:
    with memory._operation().read() as tables:
        return set(tables.memories.existing(list(ids)))


def stored_alike(memory: UserMemory, thread: str, turns: Sequence[Turn]) -> list[list[str]]:
    """For each turn, the memories that its words were stored as in a thread, forgotten or not."""
    return conversation.stored_alike(memory._operation(), turns, thread)


def last_turns(memory: UserMemory, thread: str, count: int) -> list[Memory]:
    """The end of a thread in the order that it was said, outdated turns included."""
    op = memory._operation()
    with op.read() as tables:
        return to_memories(conversation.last_turns(tables, thread, count), op.fading(tables))


def address(memory: UserMemory) -> str:
    """A name for the bank that is safe to serialise: its folder, and never a database's URL."""
    database = memory._parts.ledger.database
    local = isinstance(database, SqliteDatabase) and str(database.path.parent)
    make = partial(UserMemory, memory._parts, clock=memory._clock)
    with _lock:
        known = (local or _SERVER + secrets.token_hex(8), make)
        return _in_use.setdefault(memory._queue, known)[0]


def reconnect(place: str, user_id: str, namespace: str) -> UserMemory:
    """The memory at an address, from a bank that this process has open or else from its folder."""
    with _lock:
        for queue, (known, make) in reversed(list(_in_use.items())):
            memory: UserMemory = make(queue, ScopeName(user_id, namespace))
            if known == place and _is_open(memory):
                return memory
        if place.startswith(_SERVER) or not Path(place, LEDGER_FILE).is_file():
            raise StorageError(
                f"The bank of this restored memory ({place}) cannot be reopened from here. "
                "Open it, and pass it to the memory's connect(bank)."
            )
        _reopened.append(bank := MemoryBank(place))
        address(memory := bank.user(user_id, namespace))
        return memory


def _is_open(memory: UserMemory) -> bool:
    try:
        existing(memory, [])
    except StorageError:
        return False
    return True
