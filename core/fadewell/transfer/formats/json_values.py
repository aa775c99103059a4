"""The values in JSON or JSON Lines, each with its place. ijson parses all of it, as a stream."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import ijson

from fadewell.errors import InvalidInputError
from fadewell.transfer.decoding import Fault, FilePlace, TextFile

_GLANCED_EVENTS = 3_000
_DEEPEST = 200
_PIECE = 4_096
_LARGEST_PIECE = 131_072  # ijson scans a long string anew with each piece, so the pieces grow.
_LONGEST_ESCAPE = 12
_NO_JSON = re.compile(r"\s*(?:```\w*\s*)?")  # A blank line, or a code fence.
_LONE_SURROGATE = re.compile(  # Or a pair, or an escaped backslash, which are both passed over.
    r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f]\w\w))", re.IGNORECASE
)


def values(file: TextFile) -> Iterator[tuple[FilePlace, Any]]:
    """The top-level values."""
    with file.open() as text:
        yield from _values(text, lambda path, event: not path)


def records(file: TextFile, inside: str = "") -> Iterator[tuple[FilePlace, Any]]:
    """The top-level values, with a list's members in its place.

    `inside` is the path of a list to take them from instead, such as "chats.list".
    """

    def is_record(path: str, event: str) -> bool:
        return path == f"{inside}.item" if inside else bool(path) or event != "start_array"

    with file.open() as text:
        yield from _values(text, is_record)


def parse(text: str) -> Any:
    """The one value in a line or a cell, or None if it is no JSON."""
    with suppress(InvalidInputError):
        found = [value for _, value in _values(io.StringIO(text), lambda path, event: not path)]
        return found[0] if len(found) == 1 else None
    return None


def opening_keys(head: str) -> frozenset[str]:
    """The keys in the start of a file, as paths that pass through lists: "chat.messages.role"."""
    keys: set[str] = set()
    with suppress(ijson.JSONError):  # The head is cut anywhere, or is no JSON.
        events = ijson.parse(_events(_Feed(io.StringIO(head))))
        for path, event, key in islice(events, _GLANCED_EVENTS):
            if event == "map_key":
                keys.add(".".join(p for p in [*path.split("."), key] if p not in ("", "item")))
    return frozenset(keys)


def numbered(place: FilePlace, members: list[Any]) -> list[tuple[FilePlace, Any]]:
    return [(f"{place}, item {number}", value) for number, value in enumerate(members, start=1)]


def _values(
    text: IO[str], is_wanted: Callable[[str, str], bool]
) -> Iterator[tuple[FilePlace, Any]]:
    """Values that share a line, as in a file of one line, are told apart by their number."""
    feed, start, number = _Feed(text), 0, 0
    events = ijson.parse(_events(feed))
    try:
        for path, event, first in events:
            if is_wanted(path, event) and not event.startswith("end_"):
                number, start = number + 1 if feed.line == start else 1, feed.line
                value = next(ijson.items(chain([(path, event, first)], events), path))
                yield start if number == 1 else f"{start}, item {number}", value
    except ijson.JSONError as error:
        if feed.line:  # An empty file has no values.
            begun = f" The last record began on line {start}." if 0 < start < feed.line else ""
            raise Fault(feed.line, f"the JSON is broken: {_cause(error)}.{begun}") from None


def _events(feed: "_Feed") -> Iterator[tuple[str, Any]]:
    """The depth is limited, since ijson's paths take memory by its square.

    Without `use_float`, ijson crashes the process on a whole number of thousands of digits.
    """
    depth = 0
    for event, value in ijson.basic_parse(feed, multiple_values=True, use_float=True):
        if event in ("start_map", "start_array"):
            if (depth := depth + 1) > _DEEPEST:
                raise ijson.JSONError("it is nested too deeply")
        elif event in ("end_map", "end_array"):
            depth -= 1
        yield event, value


def _cause(error: Exception) -> str:
    """ijson gives the cause, and on the next line the text around the fault."""
    message = error.args[0]
    message = message.decode(errors="replace") if isinstance(message, bytes) else message
    cause, near = [*message.split("\n"), ""][:2]
    if "premature EOF" in cause:
        return "it is cut short"
    cause = cause.rpartition("error: ")[2].rstrip(".")
    return f"{cause}, near `{near.strip()}`" if near.strip() else cause


class _Feed:
    """Text as the bytes that ijson takes: a line at most, so that `line` is the one it is at."""

    def __init__(self, text: IO[str]) -> None:
        self.line = 0
        self._pieces = self._read_pieces(text)

    def read(self, size: int) -> bytes:
        return next(self._pieces, b"") if size else b""

    def _read_pieces(self, text: IO[str]) -> Iterator[bytes]:
        """Half an emoji is replaced. Chats do hold them, and ijson cannot read one."""
        line, opens_line, size = 0, True, _PIECE
        while piece := text.readline(size):
            while "\\" in piece[-_LONGEST_ESCAPE:] and not piece.endswith("\n"):
                piece += text.readline(_LONGEST_ESCAPE) or "\n"
            piece = piece.removesuffix("\x1a")  # The end mark of some Windows programs.
            is_whole_line = opens_line and len(piece) < _PIECE
            if opens_line:
                line, piece = line + 1, piece.lstrip("\ufeff")
            opens_line = piece.endswith("\n")
            size = _PIECE if opens_line else min(2 * size, _LARGEST_PIECE)
            if not (is_whole_line and _NO_JSON.fullmatch(piece)):
                self.line = line
                piece = _LONE_SURROGATE.sub(lambda m: "\ufffd" if m["lone"] else m[0], piece)
                yield piece.encode()
