"""Where Chroma runs: embedded in a folder, or as a server."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from fadewell.runtime.deadline import within
from fadewell.storage.files import PRIVATE, Reminder, make_private
from fadewell.storage.vectors.seal import OUR_PREFIX, Seal

Result = TypeVar("Result")


class Host(Protocol):
    leftovers: Reminder | None
    """Set while files that we can reach hold the vectors of deleted memories."""

    def claim(self) -> bool:
        """Whether this process may use Chroma, from now until `release`."""

    def connect(self) -> Any: ...

    def read(self, call: Callable[[], Result]) -> Result:
        """Make a call that leaves Chroma's files as they are."""

    def write(self, call: Callable[[], Result]) -> Result:
        """Make a call that may have Chroma load or change its files."""

    def load(self, collection: Any) -> None:
        """Called within `write`, when a collection has been opened."""

    def discard(self) -> None:
        """Throw away all that is ours to throw away. No client is open."""

    def release(self) -> None: ...


class Folder:
    """Embedded Chroma. Two processes would corrupt it, so it belongs to the holder of a lock."""

    _can_run: ClassVar[bool] = True

    def __init__(self, path: Path) -> None:
        self.leftovers: Reminder | None = Reminder(path / f"{OUR_PREFIX}leftovers")
        self._path = path
        self._seal = Seal(path)
        self._lock = self._new_lock()

    @classmethod
    def note_fork(cls) -> None:
        """Once Chroma has run in a process, its writes hang in every child of that process."""
        cls._can_run = "chromadb_rust_bindings" not in sys.modules

    def claim(self) -> bool:
        if self._can_run and not self._lock.is_locked:
            self._lock = self._new_lock()  # One that was made before a fork refuses to work.
            try:
                self._lock.acquire(blocking=False)
            except OSError:
                return False
        return self._can_run

    def connect(self) -> Any:
        import chromadb

        if not (self._path.is_dir() and self._seal.is_whole()):
            self.discard()
        self._path.mkdir(mode=0o700, exist_ok=True)
        make_private([self._path])
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        return self.write(lambda: chromadb.PersistentClient(self._path, settings))

    def read(self, call: Callable[[], Result]) -> Result:
        return call()

    def write(self, call: Callable[[], Result]) -> Result:
        with self._seal.lifted():
            return call()

    def load(self, collection: Any) -> None:
        """Make Chroma read the files now, while they are as the seal found them."""
        collection.get(limit=1, include=["embeddings"])

    def discard(self) -> None:
        if self._path.is_file():
            self._path.unlink()
        shutil.rmtree(self._path, ignore_errors=True)

    def release(self) -> None:
        if self._lock.is_locked:
            self._lock.release(force=True)

    def _new_lock(self) -> Any:
        return FileLock(self._path.with_suffix(".lock"), thread_local=False, mode=PRIVATE)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=Folder.note_fork)


class Server:
    """A server takes any number of processes, and looks after its own files."""

    leftovers: Reminder | None = None

    def __init__(self, url: str, timeout: float) -> None:
        self._url = urlsplit(url)
        self._timeout = timeout

    def claim(self) -> bool:
        return True

    def connect(self) -> Any:
        import chromadb
        import httpx

        scheme, path = self._url.scheme, self._url.path.rstrip("/").removesuffix("/api/v2")
        # A path means a gateway in front of Chroma, and that listens on the usual port.
        port = self._url.port or (443 if scheme == "https" else 80 if path else 8000)
        base = httpx.URL(scheme=scheme, host=self._url.hostname or "", port=port, path=path)
        httpx.get(f"{base}/api/v2/heartbeat", timeout=self._timeout)
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        host = unquote(str(base))
        return self.read(lambda: chromadb.HttpClient(host=host, port=port, settings=settings))

    def read(self, call: Callable[[], Result]) -> Result:
        """Chroma's client would wait for ever, and offers no setting for that."""
        return within(self._timeout, call)

    def write(self, call: Callable[[], Result]) -> Result:
        return within(self._timeout, call)

    def load(self, collection: Any) -> None:
        """Reading vectors would fail if it met another process's first write to the collection."""

    def discard(self) -> None:
        """Other processes depend on what the server holds."""

    def release(self) -> None:
        """Nothing is held."""
