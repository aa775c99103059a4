"""What the hooks keep beside the store: where each session's transcript was left, and a failure."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from fadewell.text.digest import digest
from fadewell_cli.failures import without_passwords
from fadewell_cli.options import Scope
from fadewell_cli.setup import files

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")

_FAILURE = "failure.txt"
_CURSOR_SECONDS = 90 * 86_400
_STORING_SECONDS = 10


def folder_for(scope: Scope) -> Path:
    """In the store, unless that is a database or cannot be written."""
    if scope.folder and scope.folder.is_dir() and os.access(scope.folder, os.W_OK):
        return scope.folder / "hooks"
    return _spare_folder(scope)


@contextmanager
def storing(scope: Scope) -> Iterator[None]:
    """Keeps messages in order, though a hook stores its own after it has exited.

    One that hangs holds no other up for long.
    """
    lock = FileLock(folder_for(scope) / "storing.lock", mode=0o600)
    with suppress(Timeout):
        lock.acquire(_STORING_SECONDS)
    try:
        yield
    finally:
        lock.release()


def note_failure(scope: Scope, cause: str) -> None:
    line = f"A hook failed at {datetime.now(UTC):%Y-%m-%d %H:%M} UTC: {without_passwords(cause)}"
    with suppress(OSError):
        files.replace(folder_for(scope) / _FAILURE, line.encode(errors="replace"))


def failures(scope: Scope, *, clear: bool) -> list[str]:
    paths = [folder / _FAILURE for folder in {folder_for(scope), _spare_folder(scope)}]
    lines = [path.read_text("utf-8") for path in paths if path.is_file()]
    for path in paths if clear else ():
        path.unlink(missing_ok=True)
    return lines


def drop_old_cursors(scope: Scope) -> None:
    for cursor in folder_for(scope).glob("*.cursor"):
        with suppress(FileNotFoundError):  # Another session may be at it too.
            if cursor.stat().st_mtime < time.time() - _CURSOR_SECONDS:
                cursor.unlink()


def _spare_folder(scope: Scope) -> Path:
    store = digest(str(scope.folder or scope.location)) % 2**63
    return platformdirs.user_state_path("fadewell") / f"hooks-{store:x}"
