"""Code in a turn. A line out of a listing says little, so an excerpt takes the words around it."""

import re

from fadewell.reading.authorship import Origin, marked_spans
from fadewell.storage.row import Row
from fadewell.text.spans import Span, overlap

_LINE = re.compile(r"[^\n]+")
_SYNTAX = re.compile(r"^(?: {2}|\t)|[{}\[(;]\s*$|\w\(|[=<>!+-]=|\s=\s|=>|</?\w+>|^\s*[)\]}@#]")
_FEWEST_LINES = 3


def listings_in(row: Row) -> list[Span]:
    """Fenced code, and pasted text of which half the lines have the syntax of code."""
    if "\n" not in row.text:
        return []
    fenced = [each[:2] for each in marked_spans(row.text) if each[2] == Origin.CODE]
    pasted = (each[:2] for each in row.findings.borrowed if each[2] == Origin.PASTED)
    return fenced + [span for span in pasted if _looks_like_code(row.text[slice(*span)])]


def lines_in(text: str, listings: list[Span], near: Span) -> list[str]:
    lines = (line for span in listings for line in _LINE.finditer(text, *span))
    found = (line[0].strip() for line in lines if overlap(line.span(), near))
    return [line for line in found if not line.startswith("```")]


def _looks_like_code(text: str) -> bool:
    lines = _LINE.findall(text)
    syntax = sum(bool(_SYNTAX.search(line)) for line in lines)
    return len(lines) >= _FEWEST_LINES and 2 * syntax >= len(lines)
