"""Finding a bank or a function again, for an adapter that was serialised and restored."""

import secrets
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from fadewell.bank import MemoryBank
from fadewell.errors import StorageError
from fadewell.storage.sqlite import LEDGER_FILE

_SERVER = "server:"
FUNCTION = "function:"

_in_use: WeakKeyDictionary[MemoryBank, str] = WeakKeyDictionary()
_reopened: list[MemoryBank] = []
_functions: WeakValueDictionary[str, Callable[..., Any]] = WeakValueDictionary()
_latest_functions: deque[object] = deque(maxlen=1_024)  # They outlive the adapters that had them.
_lock = threading.RLock()


def address(bank: MemoryBank) -> str:
    """A name for the bank that is safe to serialise: its folder, and never a database's URL."""
    with _lock:
        new = str(bank.folder) if bank.folder else _SERVER + secrets.token_hex(8)
        return _in_use.setdefault(bank, new)


def folder(address: str) -> str | None:
    """None for a server, whose address differs each time that it is opened."""
    return None if address.startswith(_SERVER) else address


def reconnect(wanted: str) -> MemoryBank:
    """The bank at an address: one that this process has open, or else a new one on its folder."""
    with _lock:
        for bank, known in reversed(list(_in_use.items())):
            if known == wanted and _is_open(bank):
                return bank
        if wanted.startswith(_SERVER) or not Path(wanted, LEDGER_FILE).is_file():
            raise StorageError(
                f"The bank of this restored memory ({wanted}) cannot be reopened from here. "
                "Open it, and pass it to the memory's connect(bank)."
            )
        _reopened.append(bank := MemoryBank(wanted))
        address(bank)
        return bank


def name_function(function: Callable[..., Any]) -> str:
    """A name by which this process, and no other, finds the function again."""
    _functions[name := FUNCTION + secrets.token_hex(8)] = function
    _latest_functions.append(function)
    return name


def find_function(name: str) -> Callable[..., Any] | None:
    return _functions.get(name)


def _is_open(bank: MemoryBank) -> bool:
    try:
        bank.user("anyone").locate("any", [])
    except StorageError:
        return False
    return True
