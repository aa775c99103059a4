"""The links that likeness finds: casual news seldom has the grammar that ends a statement.

Nothing here decides which is true. "I work at Lidl" is shown with "handed in my notice", both
dated, and the model that reads them draws the conclusion.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fadewell.history.links import SAID_AGAIN, link, link_from
from fadewell.history.order import is_earlier
from fadewell.reading.profile.clauses import has_time_cue
from fadewell.reading.profile.topics import NARROW
from fadewell.records import MemoryType
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import CONFLICT, Effect, LinkRow, MadeBy
from fadewell.storage.tables.passages import Owned
from fadewell.text.sentences import question_share, sentence_spans
from fadewell.text.spans import Span
from fadewell.text.speakers import ASSISTANT
from fadewell.text.terms import terms
from fadewell.text.wording import wording

# The least similarity, from 0 for unrelated texts to 1, for an entry to bear on earlier words.
_SAME_MATTER, _SAME_MATTER_IN_TOPIC = 0.55, 0.28
_NEWS, _NEWS_IN_TOPIC = 0.18, 0.1
_NEWS_OF_PLAIN_TURN = 0.25  # One that made no entry is less likely to be outdated at all.
_OTHER_NUMBER = 0.3

_MOST_NEIGHBOURS = 24
_OF_TOPIC, _OF_TOPIC_FOR_NEWS = 3, 24
_NUMBERED = re.compile(r"\b([^\W\d_]+)(?: is)?(?: now)?:? #?(\d{1,12})\b")

Found = tuple[LinkRow, Row, Span]


class Neighbour(NamedTuple):
    """A stored passage that lies near a new text."""

    passage: Owned
    similarity: float


def find_doubts(
    tables: Tables, row: Row, near: Sequence[Neighbour], now: float, *, is_new: bool
) -> None:
    """Link a text with those near it that it may change, or that may change it.

    Only a new entry is taken for a repeat, since a person may have restored an old one.
    """
    if row.standing.valid_to is None:
        found = [*_by_likeness(tables, row, near, now), *_by_numbers(tables, row, near, now)]
        link(tables, [each for each in found if is_new or each[0].effect != Effect.REPEATS])


def numbered(text: str) -> dict[str, set[str]]:
    """The numbers that follow each term in a statement: {"room": {"12"}}."""
    found: dict[str, set[str]] = {}
    pairs = _NUMBERED.findall(text) if any(map(text.count, "0123456789")) else []
    for word, number in pairs if pairs and question_share(text) < 1 else ():
        for term in terms(word):
            found.setdefault(term, set()).add(number)
    return found


def _by_likeness(
    tables: Tables, row: Row, near: Sequence[Neighbour], now: float
) -> Iterator[Found]:
    closest: dict[str, Neighbour] = {}
    for each in near if row.speaker.is_user and not row.is_document else ():
        if len(closest) < _MOST_NEIGHBOURS and _is_worth_a_look(row, each):
            closest.setdefault(each.passage.id, each)
    others = tables.memories.with_ids(closest)
    if row.speaker.is_user and (topic := row.findings.topic) in NARROW:
        count = _OF_TOPIC_FOR_NEWS if row.findings.tells_change else _OF_TOPIC
        others += tables.entries.on_topic(topic, row.at, count + 1)
    if not others:
        return
    plain = [each.id for each in (row, *others) if not each.is_entry]
    has_entries = {e.derived_from for e in tables.memories.derived_from(plain) if e.is_entry}
    sources = tables.memories.with_ids([row.derived_from]) if row.derived_from else []
    kin = {row.id, row.derived_from, *(source.derived_from for source in sources)} - {None}
    for other in {each.id: each for each in others}.values():
        if other.standing.valid_to is None and kin.isdisjoint([other.id, other.derived_from]):
            is_news = bool(row.findings.tells_change)
            came_first = is_earlier(other, row, now, is_news=is_news)
            older, newer = (other, row) if came_first else (row, other)
            if newer.is_entry and older.id not in has_entries:
                yield from _judged(older, newer, closest.get(other.id))


def _is_worth_a_look(row: Row, neighbour: Neighbour) -> bool:
    """Only an entry casts doubt, and on a plain text only if it is news."""
    other = neighbour.passage
    if not other.is_user or other.type == MemoryType.DOCUMENT:
        return False
    if other.type != MemoryType.PROFILE:
        return bool(row.findings.tells_change) and neighbour.similarity >= _NEWS_OF_PLAIN_TURN
    return neighbour.similarity >= _NEWS_IN_TOPIC and (row.is_entry or other.at > row.at)


def _judged(older: Row, newer: Row, neighbour: Neighbour | None) -> Iterator[Found]:
    if older.is_entry and wording(older.text) == wording(newer.text):
        repeat = link_from(newer, Effect.REPEATS, MadeBy.READER, SAID_AGAIN, newer.at)
        yield repeat, older, older.span
        return
    alike = neighbour.similarity if neighbour else 0.0
    is_news, in_topic = newer.findings.tells_change, older.findings.topic == newer.findings.topic
    if in_topic:
        least = _NEWS_IN_TOPIC if is_news else _SAME_MATTER_IN_TOPIC
    elif older.is_entry:
        least = _NEWS if is_news else _SAME_MATTER
    else:
        least = _NEWS_OF_PLAIN_TURN if is_news else float("inf")
    if alike >= least or (in_topic and newer.findings.topic in NARROW and (is_news or neighbour)):
        reason = "it may be news of that" if is_news else "it is on the same matter"
        doubt = link_from(newer, Effect.MAY_CHANGE, MadeBy.READER, reason, newer.at)
        weight = (alike + is_news) * CONFLICT / 3  # News weighs more, but less than a conflict.
        yield doubt._replace(weight=weight), older, _span_in(older, neighbour)


def _span_in(row: Row, neighbour: Neighbour | None) -> Span:
    if neighbour and neighbour.passage.id == row.id and not row.is_entry:
        return neighbour.passage.start, neighbour.passage.stop
    return row.span


def _by_numbers(tables: Tables, row: Row, near: Sequence[Neighbour], now: float) -> Iterator[Found]:
    """A person says "Room 30" after they or the assistant said "Room 12"."""
    if not (row.is_turn and row.speaker.is_person and (given := numbered(row.text))):
        return
    sentences = list(_earlier_sentences(tables, row, near, now))
    doubt = link_from(row, Effect.MAY_CHANGE, MadeBy.READER, "it gives another number", row.at)
    for term, numbers in given.items():
        said = [(other, span, found[term]) for other, span, found in sentences if term in found]
        before = {number for *_, found in said for number in found} - numbers
        if has_time_cue(row.text) or not _is_series(before, numbers):
            yield from ((doubt, other, span) for other, span, found in said if not found & numbers)


def _is_series(before: set[str], numbers: set[str]) -> bool:
    """Parts, days and orders are counted up, and none takes the place of another."""
    return len(before) > 1 or any(str(int(each) + 1) in numbers for each in before)


def _earlier_sentences(
    tables: Tables, row: Row, near: Sequence[Neighbour], now: float
) -> Iterator[tuple[Row, Span, dict[str, set[str]]]]:
    """Those near a turn, by its speaker or the assistant, each with its numbers."""
    close = [each.passage for each in near if each.similarity > _OTHER_NUMBER]
    others = {each.id: each for each in tables.memories.with_ids(each.id for each in close)}
    for passage in close:
        other = others.get(passage.id)
        if not (other and other.is_turn and other.speaker.id in (row.speaker.id, ASSISTANT)):
            continue
        if is_earlier(other, row, now, is_news=True):
            for start, stop in sentence_spans(other.text[passage.start : passage.stop]):
                span = passage.start + start, passage.start + stop
                yield other, span, numbered(other.text[slice(*span)])
