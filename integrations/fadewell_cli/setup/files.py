"""Reading and rewriting files that belong to the user."""

import codecs
import itertools
import os
import shutil
import tempfile
from pathlib import Path

from fadewell import InvalidInputError

_BYTE_ORDER_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def decode(data: bytes, source: object) -> tuple[str, str]:
    """The text, and the encoding in which more can be appended to it."""
    encoding = _BYTE_ORDER_MARKS.get(data[:2], "utf-8")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(f"{source} is not UTF-8 at line {line}. Save it as that.") from None


def with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in original else text


def read_if_there(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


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
