"""Reading a file as text, however it was saved."""

import codecs
import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO

from fadewell.errors import InvalidInputError

_BLOCK = 1 << 20
_ADVICE = "Save the file as UTF-8, or name its encoding with the encoding option."
_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"%PDF-", b"SQLite format 3\0")
_FENCE = re.compile(r"(\s*)```\w*")
_UTF8_LETTER = re.compile("[^\x00-\x7f\ufffd]")
# How text in another legacy encoding looks when it is read as Windows-1252.
_GIBBERISH = re.compile(
    "[\ufffd]|[^\x00-\x7f\xa0‘’“”«»–—…•€]{4}|[a-z][À-ÖØ-ÞŠŽŒŸ]"
    "|[A-Za-z][ƒ†‡ˆ‰˜¡¤¥¦¨¬¯±³¶¸¹¼½¾¿][a-z]"
)


class Fault(InvalidInputError):
    """Something wrong at one place in the file. The importer adds the file's name."""

    def __init__(self, place: int | str, cause: object) -> None:
        super().__init__(f"line {place}: {cause}")
        self.cause = str(cause)


@contextmanager
def located(place: int | str) -> Iterator[None]:
    """Say where in the file a refused value stands."""
    try:
        yield
    except Fault:
        raise
    except InvalidInputError as error:
        raise Fault(place, error) from error


@dataclass(eq=False)
class TextFile:
    """A file on disk or in a zip. Every kind of line ending reads as a newline."""

    path: PurePath  # A file in a zip has the zip's path before its own.
    size: int
    open_bytes: Callable[[], IO[bytes]]
    stated_encoding: str | None = None
    packed_size: int | None = None  # What it takes up in its zip.

    @cached_property
    def encoding(self) -> str:
        """The first use reads the whole file, and refuses one that does not decode."""
        head = self._first_bytes(_BLOCK)
        if head.startswith(_PACKED):
            raise InvalidInputError(
                "this is an archive or a binary document. Unpack it, or save it as CSV or text."
            )
        stated = self.stated_encoding or unicode_encoding(head)
        if (line := _first_undecodable(self, stated or "utf-8")) is None:
            return stated or "utf-8"
        if stated or _UTF8_LETTER.search(head.decode(errors="replace")[:-1]):
            raise Fault(line, f"this is not {stated or 'utf-8'} text. {_ADVICE}")
        _check_western(self)
        return "cp1252"

    @property
    def was_read(self) -> bool:
        return "encoding" in vars(self)

    def open(self, encoding: str | None = None, errors: str = "strict") -> IO[str]:
        encoding = encoding or self.encoding
        return io.TextIOWrapper(self.open_bytes(), encoding, errors)

    def read(self) -> str:
        """The whole text, less the end-of-file mark that some Windows programs add."""
        with self.open() as file:
            text = file.read().lstrip("\ufeff").removesuffix("\x1a")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise Fault(line, "this is binary data, not text.")
        return text

    def head(self, size: int = 1_000) -> str:
        """The first bytes as text, to tell the format by. It never fails to decode."""
        head = self._first_bytes(size)
        text = head.decode(self.stated_encoding or unicode_encoding(head) or "utf-8", "replace")
        return re.sub("\r\n?", "\n", text.lstrip("\ufeff"))

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that hold something, with their numbers."""
        with self.open() as file:
            for number, line in enumerate(file, start=1):
                if line := line.lstrip("\ufeff").strip():
                    yield number, line

    def _first_bytes(self, size: int) -> bytes:
        with self.open_bytes() as file:
            return file.read(size)


def unfenced(text: str) -> str:
    """Data copied from a chat often comes in a code fence. Its lines keep their numbers."""
    if opening := _FENCE.match(text):
        return opening[1] + text[opening.end() :].rstrip().removesuffix("\n```")
    return text


def file_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not value or "\0" in str(value):
        raise InvalidInputError(f"{value!r} is not a path. Pass a string or a Path.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own fails on "~notes.txt".)


def unicode_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    even, odd = head[0:2_000:2].count(0), head[1:2_000:2].count(0)
    if max(even, odd) > min(len(head), 2_000) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def known_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InvalidInputError(
            f"{encoding!r} is no encoding. Use a name such as utf-8, cp1250 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name


def _first_undecodable(file: TextFile, encoding: str) -> int | None:
    try:
        with file.open(encoding) as text:
            while text.read(_BLOCK):
                pass
    except UnicodeError:
        return _line_with(file, encoding, re.compile("\ufffd")) or 1
    return None


def _check_western(file: TextFile) -> None:
    """Nearly any bytes decode as Windows-1252, so the result must also look like writing."""
    if line := _line_with(file, "cp1252", _GIBBERISH):
        raise Fault(line, f"this is neither Unicode nor Windows-1252 text. {_ADVICE}")


def _line_with(file: TextFile, encoding: str, pattern: re.Pattern[str]) -> int | None:
    try:
        with file.open(encoding, "replace") as text:
            return next((n for n, line in enumerate(text, start=1) if pattern.search(line)), None)
    except UnicodeError:  # UTF-16 was asked for, and there is no byte-order mark.
        return 1
