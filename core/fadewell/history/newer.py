"""Following links forwards and back: what must show beside a text, and its earlier versions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import SURE, Row

_LONGEST_CHAIN = 50
_MOST_DOUBTS = 4


class Newer(NamedTuple):
    """A later statement that holds, and the words of an earlier one that must not show alone."""

    row: Row
    than: str
    sureness: float  # That it ends those words.

    @property
    def is_sure(self) -> bool:
        return self.sureness == SURE


def newer_than(tables: Tables, rows: Sequence[Row]) -> dict[str, list[Newer]]:
    """For each row's id, what must show beside it, the oldest first.

    A statement that has ended in its turn gives way to what ended it. One that holds brings its
    own newer ones.
    """
    known = {row.id: row for row in rows}
    frontier = [(row, 0) for row in rows]  # With how many that hold were passed on the way.
    for _ in range(_LONGEST_CHAIN):
        ahead = {each.by: passed for row, passed in frontier for each in row.standing.newer}
        if not (missing := ahead.keys() - known.keys()):
            break
        found = tables.memories.with_ids(missing)
        known |= {row.id: row for row in found}
        steps = ((row, ahead[row.id] + (row.standing.valid_to is None)) for row in found)
        frontier = [(row, passed) for row, passed in steps if passed < 2]
    return {row.id: _beside(row, known) for row in rows}


def earlier_than(
    tables: Tables, rows: Sequence[Row], belongs: Callable[[Row, Row], bool]
) -> list[Row]:
    """The rows, and each chain before them for as long as `belongs(row, its successor)`."""
    found = {row.id: row for row in rows}
    frontier = list(found)
    while frontier:
        earlier = [
            row
            for row in tables.memories.succeeded_by(frontier)
            if row.id not in found and belongs(row, found[row.standing.successor or ""])
        ]
        found |= {row.id: row for row in earlier}
        frontier = [row.id for row in earlier]
    return list(found.values())


def _beside(row: Row, known: Mapping[str, Row]) -> list[Newer]:
    found: dict[tuple[str, str], Newer] = {}
    for start, stop, later, sureness in row.standing.newer:
        words = row.text[start:stop]
        for first in _holding(later, known):
            found.setdefault((first.id, words), Newer(first, words, sureness))
            for second in (each for n in first.standing.newer for each in _holding(n.by, known)):
                found.setdefault((second.id, words), Newer(second, words, sureness=0.0))
    others = (each for each in found.values() if each.row.memory_id != row.memory_id)
    in_order = sorted(others, key=lambda each: (each.row.at, each.row.seq))
    doubts = [each for each in in_order if not each.is_sure]
    doubts.sort(key=lambda each: each.row.findings.tells_change)  # Of many, the latest news stays.
    kept = {each.row.id for each in doubts[-_MOST_DOUBTS:]}
    return [each for each in in_order if each.is_sure or each.row.id in kept]


def _holding(memory_id: str, known: Mapping[str, Row]) -> Iterator[Row]:
    """The memory if any of it holds, or else whatever stands in its place now."""
    waiting, seen = [memory_id], set()
    while waiting:
        if (row := known.get(waiting.pop())) and row.id not in seen:
            seen.add(row.id)
            if row.standing.valid_to is not None:
                waiting += [each.by for each in row.standing.newer]
            elif row.state != State.WITHHELD:
                yield row
