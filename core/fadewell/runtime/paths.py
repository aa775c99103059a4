"""The paths that callers pass."""

import os
from pathlib import Path

from fadewell.errors import InvalidInputError


def file_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not value or "\0" in str(value):
        raise InvalidInputError(f"{value!r} is not a path. Pass a string or a Path.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own fails on "~notes.txt".)
