"""Reading and rewriting files that belong to the user."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from fadewell.runtime.decoding import Decoded, decode


def read(path: Path) -> Decoded:
    """A file that is not there is empty."""
    return decode(path.read_bytes() if path.exists() else b"", path)


def with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in original else text


def replace(path: Path, data: bytes) -> None:
    """All or nothing. A link stays a link, and a file keeps its permissions."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def back_up(path: Path) -> Path:
    """Copy a file beside itself, never over an earlier copy."""
    names = (f"{path.name}.bak{number or ''}" for number in itertools.count())
    copy = next(path.with_name(name) for name in names if not os.path.lexists(path.with_name(name)))
    shutil.copy2(path, copy)
    return copy
