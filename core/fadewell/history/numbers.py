"""The links that numbers find: "Room 30 now" makes no claim, and still bears on "Room 12".

Nothing here decides which is true. Both are shown, with their dates.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fadewell.history.links import link, link_from
from fadewell.history.order import is_earlier
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.storage.tables.passages import Owned
from fadewell.text.sentences import question_share, sentence_spans
from fadewell.text.spans import Span
from fadewell.text.speakers import ASSISTANT
from fadewell.text.terms import terms

_LEAST_SIMILARITY = 0.3
_NUMBERED = re.compile(r"\b([^\W\d_]+)(?: is)?(?: now)?:? #?(\d{1,12})\b")
_NOW = re.compile(r"\bnow\b", re.IGNORECASE)  # It tells a change from the next in a series.


class Neighbour(NamedTuple):
    """A stored passage that lies near a new text."""

    passage: Owned
    similarity: float


def numbered(text: str) -> dict[str, set[str]]:
    """The numbers that follow each term in a statement: {"room": {"12"}}."""
    found: dict[str, set[str]] = {}
    pairs = _NUMBERED.findall(text) if any(map(text.count, "0123456789")) else []
    for word, number in pairs if pairs and question_share(text) < 1 else ():
        for term in terms(word):
            found.setdefault(term, set()).add(number)
    return found


def find_other_numbers(tables: Tables, row: Row, near: Sequence[Neighbour], now: float) -> None:
    """A person says "Room 30" after they or the assistant said "Room 12"."""
    if not (row.is_turn and row.speaker.is_person and (given := numbered(row.text))):
        return
    sentences = list(_earlier_sentences(tables, row, near, now))
    doubt = link_from(row, Effect.MAY_CHANGE, MadeBy.READER, "it gives another number", row.at)
    for term, numbers in given.items():
        said = [(other, span, found[term]) for other, span, found in sentences if term in found]
        before = {number for *_, found in said for number in found} - numbers
        if _NOW.search(row.text) or not _is_series(before, numbers):
            link(tables, [(doubt, other, span) for other, span, old in said if not old & numbers])


def _is_series(before: set[str], numbers: set[str]) -> bool:
    """Parts, days and orders are counted up, and none takes the place of another."""
    return len(before) > 1 or any(str(int(each) + 1) in numbers for each in before)


def _earlier_sentences(
    tables: Tables, row: Row, near: Sequence[Neighbour], now: float
) -> Iterator[tuple[Row, Span, dict[str, set[str]]]]:
    """Those near a turn, by its speaker or the assistant, each with its numbers."""
    close = [each.passage for each in near if each.similarity > _LEAST_SIMILARITY]
    others = {each.id: each for each in tables.memories.with_ids(each.id for each in close)}
    for passage in close:
        other = others.get(passage.id)
        if not (other and other.is_turn and other.speaker.id in (row.speaker.id, ASSISTANT)):
            continue
        if is_earlier(other, row, now, is_news=True):
            for start, stop in sentence_spans(other.text[passage.start : passage.stop]):
                span = passage.start + start, passage.start + stop
                yield other, span, numbered(other.text[slice(*span)])
