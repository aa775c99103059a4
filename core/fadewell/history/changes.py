"""The links that the grammar finds: a speaker's new statement against their others."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fadewell.history.links import REPLACED, SAID_AGAIN, entry_on, link, link_from, unlink
from fadewell.history.order import is_planned, said_at
from fadewell.history.standing import settle
from fadewell.reading.grammar import Aspect, Relation, Statement, relate
from fadewell.records import Kind
from fadewell.runtime.caches import cache_of_words
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.storage.tables.statements import StatementRow
from fadewell.text.spans import Span, overlap

_EFFECTS = {
    Relation.OUTDATES: Effect.ENDS,
    Relation.MAY_CHANGE: Effect.MAY_CHANGE,
    Relation.SAME: Effect.REPEATS,
}

_parsed = cache_of_words(4_096)(Statement.from_json)


class Stated(NamedTuple):
    """A stored statement, with the memory that makes it."""

    stored: StatementRow
    row: Row

    @property
    def statement(self) -> Statement:
        return _parsed(self.stored.body)

    @property
    def ended_at(self) -> float | None:
        return self.row.standing.ended_at(self.stored.span)


def record(tables: Tables, row: Row, span: Span, statement: Statement, at: float) -> StatementRow:
    stored = StatementRow(row.seq, statement.to_json(), at, *span)
    return tables.statements.insert(stored, row.speaker.id, statement.keys)


def weigh(tables: Tables, statements: Sequence[StatementRow], now: float) -> list[Row]:
    """Link statements with those that they end, and with the first that ends each of them.

    Returns the rows that now stand differently.
    """
    changed: dict[int, Row] = {}
    for own in with_rows(tables, statements):
        pairs = list(_pairs(tables, own, now))
        rows = link(tables, [each for pair in pairs for each in _links(tables, *pair, now)])
        changed |= {row.seq: row for row in rows}
    return list(changed.values())


def weigh_planned(tables: Tables, since: float, now: float) -> None:
    """Let the facts whose date has come end what they were to end."""
    weigh(tables, tables.statements.dated_ahead(since, now), now)


def withdraw(tables: Tables, links: list[LinkRow]) -> None:
    """Drop links whose source no longer counts. Their targets hold, unless another ends them."""
    reopened = _under(tables, [each for each in links if each.effect != Effect.MAY_CHANGE])
    unlink(tables, links)
    for own in with_rows(tables, reopened):
        enders = [newer for older, newer in _pairs(tables, own, math.inf) if older is own]
        link(tables, [each for newer in enders for each in _links(tables, own, newer, math.inf)])


def links_found_in(tables: Tables, ids: Iterable[str]) -> list[LinkRow]:
    """The links that reading these memories has found."""
    return [e for e in tables.links.made_from(ids) if e.made_by != MadeBy.PERSON]


def grammar_effects(tables: Tables, older: Row, old: Span, newer: Row, new: Span) -> set[Effect]:
    """What the statements in one span do to those in an earlier one."""
    stored = tables.statements.of([older.seq, newer.seq])
    olds, news = (
        [_parsed(e.body) for e in stored if e.memory == row.seq and overlap(e.span, span)]
        for row, span in ((older, old), (newer, new))
    )
    relations = {relate(one, other).relation for one in olds for other in news}
    return {effect for relation, effect in _EFFECTS.items() if relation in relations}


def ended_by(tables: Tables, row: Row) -> list[StatementRow]:
    links = tables.links.made_from([row.id])
    return _under(tables, [each for each in links if each.effect == Effect.ENDS])


def backdate(tables: Tables, row: Row, at: float) -> Row:
    """A memory turns out to have held from earlier on, so what it ended stops then too."""
    links = [each for each in tables.links.made_from([row.id]) if each.effect == Effect.ENDS]
    tables.links.delete(links)
    for each in links:
        last_said = (statement.stated_at for statement in _under(tables, [each]))
        tables.links.insert([each._replace(at=max([at, *last_said]))])
    settle(tables, {each.target for each in links})
    return tables.memories.update(row, valid_from=at)


def with_rows(tables: Tables, statements: Sequence[StatementRow]) -> list[Stated]:
    rows = {row.seq: row for row in tables.memories.with_seqs({s.memory for s in statements})}
    return [Stated(statement, rows[statement.memory]) for statement in statements]


def _under(tables: Tables, links: list[LinkRow]) -> list[StatementRow]:
    """The statements that these links are on."""
    statements = tables.statements.of([each.target for each in links]) if links else []
    return [
        statement
        for statement in statements
        if any(statement.memory == e.target and overlap(statement.span, e.span) for e in links)
    ]


def _pairs(tables: Tables, own: Stated, now: float) -> Iterator[tuple[Stated, Stated]]:
    """(older, newer) pairs: with each that held before it, and later ones until one ends it."""
    said, at = own.statement, own.stored.stated_at
    related = [
        rival
        for rival in tables.statements.about(own.row.speaker.id, said.keys, at)
        if rival.memory != own.row.seq and _may_be_linked(said, _parsed(rival.body))
    ]
    has_ended = False
    for rival in with_rows(tables, sorted(related, key=lambda each: (each.stated_at, each.seq))):
        is_news = said.aspect is Aspect.CHANGE
        then = said_at(rival.row, rival.stored.stated_at, own.row, now, is_news=is_news)
        if then != rival.stored.stated_at:  # Once its date has come, nothing would show it wrong.
            tables.statements.redate(rival.stored, then)
        if (then, rival.row.seq) < (at, own.row.seq):
            if (rival.ended_at is None or rival.ended_at > at) and _may_end(own, rival):
                yield rival, own
        elif not has_ended and _may_end(rival, own):
            has_ended = relate(said, rival.statement).relation is Relation.OUTDATES
            yield own, rival


def _may_be_linked(one: Statement, other: Statement) -> bool:
    """A quick test on the statements alone, which spares loading most rivals' memories."""
    return relate(one, other).relation in _EFFECTS or relate(other, one).relation in _EFFECTS


def _may_end(newer: Stated, older: Stated) -> bool:
    new, old = newer.row, older.row
    are_kin = not {new.id, new.derived_from}.isdisjoint({old.id, old.derived_from} - {None})
    never_held = newer.ended_at is not None and newer.ended_at <= new.valid_from
    is_a_guess = new.trace.kind == Kind.ASSUMPTION and old.trace.kind != Kind.ASSUMPTION
    is_replaced = new.standing.successor == old.id and new.standing.reason == REPLACED
    return not (are_kin or never_held or is_a_guess or is_replaced)


def _links(
    tables: Tables, older: Stated, newer: Stated, now: float
) -> Iterator[tuple[LinkRow, Row, Span]]:
    """The older ends when the newer was first said, unless it was itself said after that."""
    verdict = relate(older.statement, newer.statement)
    if (effect := _EFFECTS.get(verdict.relation)) is None:
        return
    if effect is Effect.ENDS and is_planned(newer.row, now):
        effect = Effect.MAY_CHANGE
    first, last = newer.row.valid_from, newer.stored.stated_at
    at = first if first >= older.stored.stated_at else last
    claim = entry_on(tables, newer.row, newer.stored.span)
    if effect is not Effect.REPEATS:
        made = link_from(claim or newer.row, effect, MadeBy.GRAMMAR, verdict.reason, at)
        yield made, older.row, older.stored.span
    elif claim and (entry := entry_on(tables, older.row, older.stored.span)):
        # Only the profile drops what is said twice.
        shift = entry.source_span[0] if entry.is_copy and entry.source_span else 0
        span = max(0, older.stored.start - shift), min(len(entry.text), older.stored.stop - shift)
        yield link_from(claim, effect, MadeBy.GRAMMAR, SAID_AGAIN, at), entry, span
