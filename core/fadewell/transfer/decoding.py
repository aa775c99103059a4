"""A file that is read as text, and the faults at a place in it."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import IO

from fadewell.errors import InvalidInputError
from fadewell.runtime.decoding import decode

FilePlace = int | str  # A line, perhaps with more: "12, item 3".

_BLOCK = 1 << 20
_FENCE = re.compile(r"(\s*)```\w*")
_ADVICE = "Or pass its `encoding`, such as cp1250, shift_jis or utf-16-le."


class Fault(InvalidInputError):
    """Something wrong at one place in the file. The importer adds the file's name."""

    def __init__(self, place: FilePlace, cause: object) -> None:
        super().__init__(f"line {place}: {cause}")
        self.cause = str(cause)


@contextmanager
def located(place: FilePlace) -> Iterator[None]:
    """Say where in the file a refused value stands."""
    try:
        yield
    except Fault:
        raise
    except InvalidInputError as error:
        raise Fault(place, error) from error


def in_file(name: object, error: InvalidInputError) -> str:
    """The error after the file's name: "notes.csv, line 3: ..." or "notes.csv: ..."."""
    return f"{name}{',' if isinstance(error, Fault) else ':'} {error}"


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
        """As stated, or as the first block that is more than ASCII shows it."""
        if self.stated_encoding:
            return self.stated_encoding
        with self.open_bytes() as file:
            block = file.read(_BLOCK)
            while block.isascii() and (following := file.read(_BLOCK)):
                block = following
            sample = block + _whole_characters(file, 1_000)
        try:
            return decode(sample).encoding
        except InvalidInputError as error:
            raise InvalidInputError(f"{error} {_ADVICE}") from None

    @property
    def was_read(self) -> bool:
        return "encoding" in vars(self)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        try:
            with io.TextIOWrapper(self.open_bytes(), self.encoding) as text:
                yield text
        except UnicodeError:
            raise InvalidInputError(
                f"not all of it is {self.encoding} text. Save it as UTF-8 text. {_ADVICE}"
            ) from None

    def read(self) -> str:
        """The whole text, less the end-of-file mark that some Windows programs add."""
        with self.open() as file:
            return file.read().lstrip("\ufeff").removesuffix("\x1a")

    def head(self, size: int = 1_000) -> str:
        """The first bytes as text, to tell the format by. It is empty if they are no text."""
        with self.open_bytes() as file:
            data = _whole_characters(file, size)
        try:
            text = data.decode(self.stated_encoding or decode(data).encoding, "replace")
        except InvalidInputError:
            return ""
        return re.sub("\r\n?", "\n", text.lstrip("\ufeff"))

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that hold something, with their numbers."""
        with self.open() as file:
            for number, line in enumerate(file, start=1):
                if line := line.lstrip("\ufeff").strip():
                    yield number, line


def _whole_characters(file: IO[bytes], size: int) -> bytes:
    """Read about `size` bytes, a multiple of four, and stop where no encoding has a character open.

    That is before no continuation byte of UTF-8, and before no second surrogate of UTF-16.
    """
    data = file.read(size + 2)
    for end in range(size, 0, -4) if len(data) == size + 2 else ():
        if not re.match(rb"[\x80-\xbf]|.?[\xdc-\xdf]", data[end : end + 2], re.DOTALL):
            return data[:end]
    return data


def unfenced(text: str) -> str:
    """Data copied from a chat often comes in a code fence. Its lines keep their numbers."""
    if opening := _FENCE.match(text):
        return opening[1] + text[opening.end() :].rstrip().removesuffix("\n```")
    return text


def known_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InvalidInputError(
            f"{encoding!r} is no encoding. Use a name such as utf-8, cp1250 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name
