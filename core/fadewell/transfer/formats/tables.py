"""CSV, with whatever separator, title rows and blank rows a spreadsheet gave it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fadewell.calls import checks
from fadewell.transfer.decoding import Fault, TextFile, unfenced
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, Format, ImportSource
from fadewell.transfer.formats.items import Group, Item, read_groups

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20


class _Header(NamedTuple):
    line: int
    names: list[str]
    separator: str


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    items, warnings = table_items(file)
    content = read_groups([Group(None, items)], source)
    content.warnings += warnings
    yield content


def table_items(file: TextFile) -> tuple[list[Item], list[str]]:
    """The rows under the header, and a warning if any stood above it."""
    text = unfenced(file.read())
    csv.field_size_limit(max(csv.field_size_limit(), checks.MAX_METADATA_CHARS))
    header = _find_header(text)
    rows = _lines(text, header) if len(header.names) == 1 else _rows(text, header.separator)
    items = [
        Item(line, _named(line, cells, header))
        for line, cells in rows
        if line > header.line and cells != header.names
    ]
    if "".join(text.split("\n", header.line)[: header.line - 1]).strip(_SEPARATORS + " "):
        return items, [f"The header is on line {header.line}. All above it was left out."]
    return items, []


def has_columns(head: str, *names: str) -> bool:
    """Whether one of the first rows has all these names, given without case or punctuation."""
    rows = head.split("\n", _MOST_TITLE_ROWS)[:_MOST_TITLE_ROWS]
    cells = (re.split(f"[{_SEPARATORS}]", row[:500]) for row in rows)
    return any(set(names) <= set(map(fields.plain, row)) for row in cells)


def _find_header(text: str) -> _Header:
    """The row that names the most known columns, the text among them."""
    candidates = [header for separator in _SEPARATORS for header in _headers(text, separator)]
    if not candidates:
        raise Fault(
            1,
            "no header names the column of notes. Start the file with a row such as "
            "text,date,tags; the column may also be called note, content or message.",
        )
    header = max(candidates, key=_likeness)
    folded = [name.casefold() for name in header.names]
    for name in header.names:
        if name and folded.count(name.casefold()) > 1:
            raise Fault(header.line, f"two columns are called {name!r}. Rename one.")
    return header


def _headers(text: str, separator: str) -> Iterator[_Header]:
    for line, row in enumerate(islice(io.StringIO(text), _MOST_TITLE_ROWS), start=1):
        cells = next(csv.reader([row[:10_000]], delimiter=separator, skipinitialspace=True), [])
        if "text" in _columns(header := _Header(line, _trimmed(cells), separator)):
            yield header


def _likeness(header: _Header) -> tuple[int, ...]:
    """A lone "text" under "Notes" or "Notes, March" is the header, and the other its title."""
    return len(_columns(header)), header.names[0].lower() == "text", len(header.names), -header.line


def _columns(header: _Header) -> dict[str, str]:
    return fields.recognise(tuple(header.names))


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells := _trimmed(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Fault(
            line,
            f'this row cannot be read ({error}). Close its quotes, and write a quote inside as "".',
        ) from None


def _lines(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """With one column, a comma that nobody quoted is still part of the note."""
    lines = text.split("\n")
    for line, cells in _rows(text, header.separator):
        yield line, cells if len(cells) == 1 else [lines[line - 1].strip()]


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _named(line: int, cells: list[str], header: _Header) -> dict[str, str]:
    if len(cells) > len(header.names):
        raise Fault(
            line,
            f"this row has {len(cells)} cells, and the header has {len(header.names)}. "
            f"Put quotes around a text with {header.separator!r} in it.",
        )
    padded = cells + [""] * (len(header.names) - len(cells))
    return {name: cell for name, cell in zip(header.names, padded, strict=True) if name}


FORMAT = Format("csv", read, suffixes=(".csv", ".tsv", ".tab"), names_users=True)
