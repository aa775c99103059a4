"""Small chores on a store's files."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600


def make_private(paths: Iterable[Path]) -> None:
    """Take away everyone else's access, from whichever of these are there and ours."""
    for path in paths:
        with suppress(OSError):
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


class Reminder:
    """An empty file that says work is owed, to every process and across crashes."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def set(self) -> None:
        """An earlier reminder keeps its age. One that cannot be written must not stop a delete."""
        with suppress(OSError):
            self.path.touch(mode=PRIVATE, exist_ok=False)

    def postpone(self) -> None:
        with suppress(OSError):
            self.path.touch(mode=PRIVATE)

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    def is_set(self) -> bool:
        return self.is_older_than(0)

    def is_older_than(self, seconds: float) -> bool:
        try:
            return abs(time.time() - self.path.stat().st_mtime) >= seconds
        except OSError:
            return False
