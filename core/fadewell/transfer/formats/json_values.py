"""The values in a JSON or JSON Lines file, each with its place. A large file is streamed."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import ijson

from fadewell.errors import InvalidInputError
from fadewell.transfer.decoding import Fault, Place, TextFile, unfenced

STREAMED_FROM_BYTES = 16_000_000  # A smaller file is read whole, so that a fault has a line.

_GLANCED_EVENTS = 3_000
_SPACE = re.compile(r"\s*")
_RECORD = re.compile(r"\s*\n[{\[].*[}\]][ \t]*$", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)
_LONE_SURROGATE = re.compile(  # Or a pair, or an escaped backslash, which are both passed over.
    r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f]\w\w))", re.IGNORECASE
)
_LONGEST_ESCAPE = 12


def opening_keys(head: str) -> frozenset[str]:
    """The keys in the start of a file, as paths that pass through lists: "chat.messages.role"."""
    keys: set[str] = set()
    start = _Utf8(io.StringIO(unfenced(head)))
    with suppress(ijson.JSONError):  # The head is cut anywhere, or is no JSON.
        events = ijson.parse(start, multiple_values=True, buf_size=4_096)
        for path, event, key in islice(events, _GLANCED_EVENTS):
            if event == "map_key":
                keys.add(
                    ".".join(part for part in [*path.split("."), key] if part and part != "item")
                )
    return frozenset(keys)


def records(file: TextFile, inside: str = "") -> Iterator[tuple[Place, Any]]:
    """The top-level values of a file. `inside` is the path of a list to take them from instead."""
    if file.size >= STREAMED_FROM_BYTES:
        yield from _streamed(file, inside)
        return
    for line, value in values(unfenced(file.read())):
        if not inside:
            yield line, value
            continue
        for key in inside.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        yield from numbered(line, value if isinstance(value, list) else [])


def numbered(place: Place, members: list[Any]) -> list[tuple[Place, Any]]:
    return [(f"{place}, item {number}", value) for number, value in enumerate(members, start=1)]


def _streamed(file: TextFile, inside: str) -> Iterator[tuple[Place, Any]]:
    is_list = file.head().lstrip().startswith("[")
    path = f"{inside}.item" if inside else "item" if is_list else ""
    number = 0
    with file.open() as text:
        try:
            for number, value in enumerate(ijson.items(_Utf8(text), path, multiple_values=True), 1):
                yield f"1, item {number}", value
        except ijson.JSONError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InvalidInputError(f"the JSON is broken after item {number}: {cause}.") from None


class _Utf8:
    """Text as the bytes that ijson takes. It cannot read half an emoji, which chats do hold."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._at_start = True

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        while "\\" in chunk[-_LONGEST_ESCAPE:] and (more := self._text.read(_LONGEST_ESCAPE)):
            chunk += more
        if chunk and self._at_start:
            chunk, self._at_start = chunk.lstrip("\ufeff"), False
        return _LONE_SURROGATE.sub(lambda m: "\ufffd" if m["lone"] else m[0], chunk).encode()


def values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. The members of a lone array count as top-level."""
    line, counted = 1, 0
    try:
        for start, value in _members(text) if _is_one_array(text) else _sequence(text):
            line, counted = line + text.count("\n", counted, start), start
            yield line, value
    except json.JSONDecodeError as error:
        if error.pos >= len(read := error.doc.rstrip()):
            raise Fault(read.count("\n") + 1, "the JSON is broken: it is cut short.") from None
        cause = error.msg.removesuffix(" at")
        raise Fault(error.lineno, f"the JSON is broken at column {error.colno}: {cause}.") from None
    except (ValueError, RecursionError):
        raise Fault(line, "the JSON is nested too deeply, or has an endless number.") from None


def _is_one_array(text: str) -> bool:
    return text.startswith("[", _skip(text, 0)) and not re.search(r"\][ \t]*+\n\s*+\[", text)


def _sequence(text: str) -> Iterator[tuple[int, Any]]:
    position = 0
    while (start := _skip(text, position)) < len(text):
        try:
            value, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError:
            _check_line(text, start)
            raise
        yield start, value


def _check_line(text: str, start: int) -> None:
    """In JSON Lines a fault belongs to its own line, though the decoder reads on into the next."""
    if (end := text.find("\n", start)) > 0 and _RECORD.match(text, end):
        _DECODER.raw_decode(text[:end], start)


def _members(text: str) -> Iterator[tuple[int, Any]]:
    start = _skip(text, text.index("[") + 1)
    while not text.startswith("]", start):
        value, end = _DECODER.raw_decode(text, start)
        yield start, value
        if text.startswith(",", start := _skip(text, end)):
            start = _skip(text, start + 1)
        elif not text.startswith("]", start):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, start)
    if (extra := _skip(text, start + 1)) < len(text):
        raise json.JSONDecodeError("Extra data", text, extra)


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
