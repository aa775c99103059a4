"""When a memory stops holding, and how that is undone.

A statement ends when a later one outdates it. A memory is superseded when all its statements have
ended. A turn is never superseded, since it was said: it stays, marked as outdated.
"""

from fadewell.reading.grammar import Statement
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row

ABANDONED = "the user edited the conversation"
REPLACED = "replaced by the caller"
SAID_AGAIN = "said again"


def settle(tables: Tables, row: Row) -> Row:
    """Bring a memory in line with its statements."""
    statements = tables.statements.of([row.seq])
    ended = [statement for statement in statements if statement.ended_at is not None]
    if len(ended) < len(statements):  # To say a part again outdates nothing.
        ended = [statement for statement in ended if statement.reason != SAID_AGAIN]
    last = max(ended, key=lambda statement: statement.ended_at or 0.0, default=None)
    whole = last is not None and len(ended) == len(statements)
    texts = filter(None, (Statement.from_json(statement.body).text for statement in ended))
    return tables.memories.update(
        row,
        outdated=list(dict.fromkeys(texts)),
        successor=last.ended_by if last else None,
        reason=last.reason if last else None,
        valid_to=last.ended_at if last and whole else None,
        state=_state(row, ended=whole),
    )


def supersede(tables: Tables, row: Row, successor: str, at: float, reason: str) -> None:
    """End a whole memory, whatever it states."""
    at = max(at, row.valid_from)
    for statement in tables.statements.of([row.seq]):
        if statement.ended_at is None:
            tables.statements.end(statement.seq, at, successor, reason)
    tables.memories.update(
        row, successor=successor, reason=reason, valid_to=at, state=_state(row, ended=True)
    )


def backdate(tables: Tables, row: Row, at: float) -> Row:
    """A memory turns out to have held from earlier on, so what it ended stops then too."""
    ended = tables.statements.ended_by([row.id])
    for statement in ended:
        tables.statements.end(statement.seq, max(at, statement.stated_at), row.id, statement.reason)
    for earlier in tables.memories.with_seqs({statement.memory for statement in ended}):
        settle(tables, earlier)
    return tables.memories.update(row, valid_from=at)


def reopen(tables: Tables, row: Row) -> Row:
    for statement in tables.statements.of([row.seq]):
        tables.statements.end(statement.seq, None, None, None)
    return settle(tables, row)


def _state(row: Row, *, ended: bool) -> str:
    if ended and row.turn_number is None:
        return State.SUPERSEDED.value
    return State.ACTIVE.value if row.state == State.SUPERSEDED else row.state
