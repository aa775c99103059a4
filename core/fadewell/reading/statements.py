"""The part of a reading that the grammar gives: statements, names and quantities."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fadewell.reading.authorship import is_from_document, own_text
from fadewell.reading.grammar import Aspect, Statement, lexicon, places
from fadewell.reading.grammar.attributes import CHANGE, MOVED_TO
from fadewell.reading.labels import Topic
from fadewell.reading.model.network import Network, one_of
from fadewell.reading.parser import Parsed, Parser
from fadewell.reading.reader import Reading
from fadewell.storage.row import Row
from fadewell.text.entities import names_by_rule
from fadewell.text.sentences import speaks_of_self
from fadewell.text.spans import Span, locate
from fadewell.text.speakers import ASSISTANT
from fadewell.text.terms import terms

# How sure the model must be of a new home, by what the gazetteer knows of the name.
_SURE_OF_CITY, _SURE_OF_TOWN, _SURE_OF_UNKNOWN = 0.2, 0.3, 0.75


def with_statements(
    rows: Sequence[Row],
    readings: Sequence[Reading],
    parser: Parser,
    network: Callable[[], Network],
    user_id: str,
) -> list[Reading]:
    return [
        reading._replace(
            statements=tuple(
                (span, _with_move_checked(statement, network))
                for span, statement in _placed(row, parsed.statements)
                if not (is_from_document(row, user_id) and speaks_of_self(statement.text))
            ),
            names=tuple(dict.fromkeys([*parsed.names, *_borrowed_names(row)])),
            quantities=tuple(parsed.quantities),
        )
        for row, reading, parsed in zip(rows, readings, _parsed(rows, parser), strict=True)
    ]


def _parsed(rows: Sequence[Row], parser: Parser) -> list[Parsed]:
    """Borrowed words state nothing of their speaker, and so are not parsed."""
    stating = [row for row in rows if _may_state(row)]
    texts = [re.sub("\n{3,}", "\n\n", own_text(r.text, r.findings.borrowed)) for r in stating]
    parsed = iter(parser.parse(texts, quickly=not any(row.is_fact for row in stating)))
    return [next(parsed) if _may_state(r) else Parsed(names_by_rule(r.text)) for r in rows]


def _may_state(row: Row) -> bool:
    """Documents and the assistant's advice end nothing, and an entry's source speaks for it."""
    return not (row.is_document or row.is_copy) and row.speaker.id != ASSISTANT


def _placed(row: Row, statements: Sequence[Statement]) -> Iterator[tuple[Span, Statement]]:
    """A span takes in the words that no statement has, such as "Actually", to end with it."""
    own, done = own_text(row.text, row.findings.borrowed), 0
    for number, statement in enumerate(statements, start=1):
        start, stop = locate(own, statement.text, done) or (done, done)
        if _is_left_over(gap := own[done:start]):
            start -= len(gap.lstrip(" ,.;:!?"))
        if number == len(statements) and _is_left_over(own[stop:]):
            stop = len(own.rstrip())
        yield (start, stop), statement
        done = stop


def _is_left_over(gap: str) -> bool:
    return "\n" not in gap.strip() and bool(terms(gap))


def _borrowed_names(row: Row) -> list[str]:
    return [name for a, b, _ in row.findings.borrowed for name in names_by_rule(row.text[a:b])]


def _with_move_checked(statement: Statement, network: Callable[[], Network]) -> Statement:
    """Grammar cannot tell "I moved to Bari" from "I moved to Vodafone", so the model is asked."""
    is_move = (statement.predicate, statement.aspect) == ("live in", Aspect.CHANGE)
    if not (is_move and statement.object and MOVED_TO.search(statement.text)):
        return statement
    if statement.object in lexicon.REGIONS or statement.object.split()[-1] in lexicon.DWELLINGS:
        return statement
    topics = one_of(network()(f"I moved to {statement.object.title()}").whole, "topic")
    is_home = topics[[*Topic].index(Topic.HOME)] >= _sureness_needed(statement.object)
    return statement if is_home else replace(statement, predicate=CHANGE)


def _sureness_needed(name: str) -> float:
    if places.is_well_known(name):
        return _SURE_OF_CITY
    return _SURE_OF_TOWN if places.places_named(name) else _SURE_OF_UNKNOWN
