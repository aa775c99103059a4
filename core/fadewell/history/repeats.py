"""Whether a new fact says nothing that a stored one does not."""

from collections.abc import Sequence

from fadewell.history.changes import ended_by, with_rows
from fadewell.reading.grammar import Relation, Statement, relate
from fadewell.records import Kind, State
from fadewell.runtime.clock import DAY
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.wording import differ_in_case, wording


def find_repeat(tables: Tables, row: Row, statements: Sequence[Statement]) -> Row | None:
    """The current fact that already says all that this one does."""
    for other in tables.memories.with_fingerprint(wording(row.text)):
        is_whole = other.standing.holds and not other.standing.withheld
        if is_whole and _may_merge(other, row) and _is_unbroken(tables, row, other):
            return other
    if not statements or any(statement.opaque for statement in statements):
        return None
    keys = {key for statement in statements for key in statement.keys}
    rivals = with_rows(tables, tables.statements.about(row.speaker.id, keys, row.valid_from))
    current = [each for each in rivals if each.ended_at is None and _may_merge(each.row, row)]
    for other in {each.row.seq: each.row for each in current}.values():
        known = [each.statement for each in current if each.row.seq == other.seq]
        same = (any(relate(k, new).relation is Relation.SAME for k in known) for new in statements)
        if all(same) and _is_unbroken(tables, row, other):
            return other
    return None


def _may_merge(known: Row, new: Row) -> bool:
    """Saying "yesterday" on two days tells of two events, so the dates must agree too."""
    shared_keys = known.metadata.keys() & new.metadata.keys()
    return (
        known.is_fact
        and (new.is_extracted or not known.is_extracted)  # Else it would go with that one's turn.
        and known.seq != new.seq
        and known.state != State.SUPERSEDED
        and (known.trace.kind, known.findings.dates) == (new.trace.kind, new.findings.dates)
        and (new.trace.kind != Kind.EPISODE or abs(known.at - new.at) < DAY)
        and all(known.metadata[key] == new.metadata[key] for key in shared_keys)
        and not differ_in_case(known.text, new.text)
    )


def _is_unbroken(tables: Tables, new: Row, known: Row) -> bool:
    """Whether no other value held between a backdated repeat and the fact that it repeats."""
    return new.valid_from >= known.valid_from or all(
        ended.stated_at <= new.valid_from for ended in ended_by(tables, known)
    )
