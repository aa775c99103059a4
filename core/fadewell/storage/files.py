"""Small chores on a store's files."""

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
