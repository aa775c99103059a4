"""Loading on first use."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from fadewell.runtime.forking import no_fork

T = TypeVar("T")


class Lazy(Generic[T]):
    """Calls `load` once, however many threads ask. A load that fails is tried again next time."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._loaded: list[T] = []
        self._lock = threading.Lock()

    def __call__(self) -> T:
        if not self._loaded:
            with no_fork(), self._lock:
                if not self._loaded:
                    self._loaded.append(self._load())
        return self._loaded[0]
