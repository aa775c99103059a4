"""A forgotten entry leaves a mark, so that reading its source again does not bring it back.

The mark is a digest of a place in the source. It is kept as a receipt, and so survives an export.
"""

import re
from collections.abc import Iterable, Sequence

from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.digest import digest


def mark_forgotten(tables: Tables, doomed: Sequence[Row]) -> None:
    """Mark the entries among rows that are about to be deleted, where their source stays."""
    entries = [row for row in doomed if row.is_entry]
    staying = {row.derived_from or "" for row in entries} - {row.id for row in doomed}
    for source in tables.memories.with_ids(staying) if staying else ():
        mark_texts_forgotten(
            tables, source, (row.text for row in entries if row.derived_from == source.id)
        )


def mark_texts_forgotten(tables: Tables, source: Row, texts: Iterable[str]) -> None:
    for text in texts:
        if span := span_in(source, text):
            tables.receipts.add(_mark(source, span[1]), source.id)


def was_forgotten(tables: Tables, source: Row, text: str) -> bool:
    start, stop = span_in(source, text) or (0, 0)
    ends = (start + word.end() for word in re.finditer(r"\w+", source.text[start:stop]))
    return any(tables.receipts.find(_mark(source, end)) for end in ends)


def span_in(source: Row, text: str) -> tuple[int, int] | None:
    """Where an entry stands, to the end of its last word.

    Format 1 joined words that stood apart: "I'm allergic to" and "eggs". Then it is that last word.
    """
    if not (words := list(re.finditer(r"\w+", text))):
        return None
    for part in (text[: words[-1].end()], words[-1].group()):
        if found := re.search(rf"{re.escape(part)}(?!\w)", source.text):
            return found.span()
    return None


def _mark(source: Row, place: int) -> int:
    return digest("forgotten entry", source.id, str(place))
