"""A repeat reinforces, a change supersedes, and anything else is added."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from fadewell.history.standing import SAID_AGAIN, settle
from fadewell.reading.grammar import Relation, Statement, relate
from fadewell.records import Kind, State
from fadewell.runtime.clock import DAY
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.statements import StatementRow
from fadewell.writing.drafts import differ_in_case, wording

_statement = lru_cache(maxsize=4_096)(Statement.from_json)


class Claim(NamedTuple):
    """A stored statement, with the memory that makes it."""

    stored: StatementRow
    row: Row

    @property
    def statement(self) -> Statement:
        return _statement(self.stored.body)


def find_repeat(tables: Tables, row: Row, statements: Sequence[Statement]) -> Row | None:
    """The current fact that already says all that this one does."""
    for other in tables.memories.with_fingerprint(wording(row.text)):
        if (
            _may_merge(other, row)
            and other.standing.successor is None
            and _is_unbroken(tables, row, other)
        ):
            return other
    if not statements or any(statement.opaque for statement in statements):
        return None
    keys = {key for statement in statements for key in statement.keys}
    current = [
        claim
        for claim in _claims(tables, tables.statements.about(row.speaker.id, keys, row.valid_from))
        if claim.stored.ended_at is None and _may_merge(claim.row, row)
    ]
    for other in {claim.row.seq: claim.row for claim in current}.values():
        known = [claim.statement for claim in current if claim.row.seq == other.seq]
        same = (any(relate(k, new).relation is Relation.SAME for k in known) for new in statements)
        if all(same) and _is_unbroken(tables, row, other):
            return other
    return None


def record_statements(tables: Tables, row: Row, statements: Sequence[Statement]) -> list[Claim]:
    """Store what a memory states. All that was not understood is one statement that never ends."""
    kept = [statement for statement in statements if not statement.opaque]
    if row.is_entry and (not kept or len(kept) < len(statements)):
        kept.append(Statement(row.text))
    elif kept and len(kept) < len(statements):
        kept.append(Statement(""))
    return [
        Claim(
            tables.statements.insert(
                StatementRow(row.seq, statement.to_json(), row.valid_from),
                *(row.speaker.id, keys_of(row, statement)),
            ),
            row,
        )
        for statement in kept
    ]


def end_as_before(
    tables: Tables, claims: list[Claim], ended: Sequence[StatementRow]
) -> list[Claim]:
    """To edit one part of a text does not say the rest anew. Returns the claims that are open."""
    before = {replace(_statement(each.body), text=""): each for each in ended}
    still_open = []
    for claim in claims:
        old = None if claim.statement.opaque else before.get(replace(claim.statement, text=""))
        if old:
            tables.statements.end(claim.stored.seq, old.ended_at, old.ended_by, old.reason)
            settle(tables, claim.row)
        else:
            still_open.append(claim)
    return still_open


def reconcile(tables: Tables, claims: Sequence[Claim]) -> list[Row]:
    """Weigh claims against their speaker's others, by event time. Returns the rows they outdate."""
    outdated: dict[int, Row] = {}
    late: dict[int, Row] = {}
    for claim in claims:
        keys = keys_of(claim.row, claim.statement)
        rivals = tables.statements.about(claim.row.speaker.id, keys, claim.stored.stated_at)
        claim = _despite_clock_steps(tables, claim, rivals)
        for older, newer, reason in _conflicts(tables, claim, rivals):
            _end(tables, older, newer, reason)
            (late if older is claim else outdated)[older.row.seq] = older.row
    for row in late.values():
        settle(tables, row)
    return [settle(tables, row) for row in outdated.values()]


def keys_of(row: Row, statement: Statement) -> tuple[str, ...]:
    """A profile entry can be said again even where its grammar was not understood."""
    return statement.keys or ((str(wording(statement.text)),) if row.is_entry else ())


def reconcile_again(tables: Tables, statements: list[StatementRow]) -> None:
    """Open statements whose ender is gone, unless something else outdates them."""
    for statement in statements:
        tables.statements.end(statement.seq, None, None, None)
    for claim in _claims(tables, statements):
        keys = keys_of(claim.row, claim.statement)
        rivals = tables.statements.about(claim.row.speaker.id, keys, claim.stored.stated_at)
        opened = claim._replace(stored=claim.stored._replace(ended_at=None))
        for older, newer, reason in _conflicts(tables, opened, rivals):
            if older is opened:
                _end(tables, older, newer, reason)
    for row in tables.memories.with_seqs({statement.memory for statement in statements}):
        settle(tables, row)


def _despite_clock_steps(tables: Tables, claim: Claim, rivals: list[StatementRow]) -> Claim:
    """Of two undated claims, the one stored last is the newer, even if the clock stepped back."""
    if claim.row.at != claim.row.created_at:
        return claim
    ahead = [rival for rival in rivals if 0 < rival.stated_at - claim.stored.stated_at < DAY]
    undated = [c.stored.stated_at for c in _claims(tables, ahead) if c.row.at == c.row.created_at]
    if not undated:
        return claim
    tables.statements.affirm(claim.row.seq, max(undated))
    return claim._replace(stored=claim.stored._replace(stated_at=max(undated)))


def _end(tables: Tables, older: Claim, newer: Claim, reason: str) -> None:
    """The older claim ends when the newer was first made, unless it was itself made after that."""
    first, last = newer.row.valid_from, newer.stored.stated_at
    at = first if first >= older.stored.stated_at else last
    tables.statements.end(older.stored.seq, at, newer.row.id, reason)


def _conflicts(
    tables: Tables, claim: Claim, rivals: list[StatementRow]
) -> Iterator[tuple[Claim, Claim, str]]:
    """(older, newer, reason) for each rival that the claim ends, and the first that ends it."""
    at = claim.stored.stated_at
    related = [
        rival
        for rival in sorted(rivals, key=_order)
        if rival.memory != claim.row.seq
        and (_order(rival) > _order(claim.stored) or rival.ended_at is None or rival.ended_at > at)
        and _may_conflict(claim, rival)
    ]
    for rival in _claims(tables, related):
        if _order(rival.stored) < _order(claim.stored):
            if reason := _ends(rival, claim):
                yield rival, claim, reason
        elif reason := _ends(claim, rival):
            yield claim, rival, reason
            return


def _order(statement: StatementRow) -> tuple[float, int]:
    return statement.stated_at, statement.seq


def _may_conflict(claim: Claim, rival: StatementRow) -> bool:
    """A quick test on the statements alone, which spares loading most rivals' memories."""
    pair = [claim.statement, _statement(rival.body)]
    if _order(rival) < _order(claim.stored):
        pair.reverse()
    return claim.row.is_entry or relate(*pair).relation is Relation.OUTDATES


def _ends(older: Claim, newer: Claim) -> str | None:
    """Why the newer claim ends the older, if it does."""
    if newer.row.is_entry and not older.row.is_entry:
        return None  # The entry's own turn does that.
    if newer.row.derived_from == older.row.id:
        return None
    if older.row.derived_from == newer.row.id or (
        newer.row.derived_from and older.row.derived_from == newer.row.derived_from
    ):
        return None
    if newer.row.trace.kind == Kind.ASSUMPTION and older.row.trace.kind != Kind.ASSUMPTION:
        return None
    verdict = relate(older.statement, newer.statement)
    if verdict.relation is Relation.OUTDATES:
        return verdict.reason
    same = verdict.relation is Relation.SAME or (
        wording(older.statement.text) == wording(newer.statement.text)
    )
    return SAID_AGAIN if same and newer.row.is_entry else None


def _may_merge(known: Row, new: Row) -> bool:
    """Saying "yesterday" on two days tells of two events, so the dates must agree too."""
    return (
        known.is_fact
        and (new.is_extracted or not known.is_extracted)  # Else it would go with that one's turn.
        and known.seq != new.seq
        and known.state != State.SUPERSEDED
        and (known.trace.kind, known.findings.dates) == (new.trace.kind, new.findings.dates)
        and (new.trace.kind != Kind.EPISODE or abs(known.at - new.at) < DAY)
        and _metadata_agrees(known, new)
        and not differ_in_case(known.text, new.text)
    )


def _is_unbroken(tables: Tables, new: Row, known: Row) -> bool:
    """Whether no other value held between a backdated repeat and the fact that it repeats."""
    return new.valid_from >= known.valid_from or all(
        ended.stated_at <= new.valid_from for ended in tables.statements.ended_by([known.id])
    )


def _metadata_agrees(one: Row, other: Row) -> bool:
    first, second = one.metadata, other.metadata
    return all(first[key] == second[key] for key in first.keys() & second.keys())


def _claims(tables: Tables, statements: list[StatementRow]) -> list[Claim]:
    if not statements:
        return []
    rows = {row.seq: row for row in tables.memories.with_seqs({s.memory for s in statements})}
    return [Claim(statement, rows[statement.memory]) for statement in statements]
