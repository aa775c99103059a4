"""Embedded Chroma. Two processes would corrupt it, so it belongs to the holder of a lock."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock

from fadewell.runtime.forking import no_fork
from fadewell.storage.files import PRIVATE, make_private
from fadewell.storage.vectors.chroma import Chroma, Result
from fadewell.storage.vectors.seal import Seal
from fadewell.storage.vectors.store import VectorStoreError


class ChromaFolder(Chroma):
    _can_run: ClassVar[bool] = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seal = Seal(path)
        self._claim: Any = None  # The file lock, while this process holds it.
        super().__init__()

    @classmethod
    def note_fork(cls) -> None:
        """Once Chroma has run in a process, its writes hang in every child of that process."""
        cls._can_run = "chromadb_rust_bindings" not in sys.modules

    def is_available(self) -> bool:
        with no_fork(), self._lock:
            if self._can_run and self._claim is None:
                claim = FileLock(self._path.with_suffix(".lock"), thread_local=False, mode=PRIVATE)
                with suppress(OSError):  # Another process has it.
                    claim.acquire(blocking=False)
                    self._claim = claim
            return self._claim is not None

    def discard(self) -> None:
        """Throw the folder away, if it is this process's."""
        with no_fork(), self._lock:
            self._disconnect()
            try:
                if self.is_available() and self._path.exists():
                    (shutil.rmtree if self._path.is_dir() else os.remove)(self._path)
            except OSError as error:
                raise VectorStoreError(f"Cannot remove {self._path}: {error}.") from error

    def let_go(self) -> None:
        """Leave Chroma to whichever process needs it next."""
        with self._lock:
            self._disconnect()
            if self._claim is not None:
                self._claim.release(force=True)
                self._claim = None

    def _new_client(self) -> Any:
        import chromadb

        if not (self._path.is_dir() and self._seal.is_whole()):
            self.discard()
        self._path.mkdir(mode=0o700, exist_ok=True)
        make_private([self._path])
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        return self._write(lambda: chromadb.PersistentClient(self._path, settings))

    def _write(self, call: Callable[[], Result]) -> Result:
        with self._seal.lifted():
            return call()

    def _open(self, name: str) -> Any:
        """Make Chroma read the files now, while they are as the seal found them."""
        collection = super()._open(name)
        collection.get(limit=1, include=["embeddings"])
        return collection

    def _recover(self) -> None:
        with suppress(VectorStoreError):  # The first failure is the one to report.
            self.discard()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=ChromaFolder.note_fork)
