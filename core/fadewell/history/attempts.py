"""A problem, and the advice that was tried for it. `writing/outcomes.py` finds the links."""

from collections.abc import Collection, Sequence

from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect

_BEST_FIRST: dict[str | None, int] = {Effect.WORKED: 0, None: 1, Effect.FAILED: 2}


def is_problem(row: Row) -> bool:
    return row.standing.outcome == Effect.TRIED


def promise(advice: Row) -> int:
    """A key that puts what worked first, and what failed last."""
    return _BEST_FIRST.get(advice.standing.outcome, len(_BEST_FIRST))


def attempts_at(tables: Tables, row: Row) -> Sequence[Row]:
    """All the advice for a problem, or for the one that a piece of advice was for.

    The most promising leads, and of equals the latest. Advice of which nothing is known is left
    out, unless it was the last to follow a failure: people seldom report the fix that ends it.
    """
    problems = [row.seq] if is_problem(row) else problems_of(tables, [row.id])
    advice = sorted(advice_for(tables, problems), key=lambda each: (each.at, each.seq))
    last = advice[-1:] if any(e.standing.outcome == Effect.FAILED for e in advice) else []
    known = (e for e in advice if e.standing.outcome or e.standing.newer or e in last)
    return sorted(known, key=lambda each: (promise(each), -each.at, -each.seq))


def advice_for(tables: Tables, problems: Collection[int]) -> list[Row]:
    ids = {e.source or "" for e in tables.links.onto(problems) if e.effect == Effect.TRIED}
    found = tables.memories.with_ids(ids)
    return [each for each in found if each.standing.valid_to is None and each.text.strip()]


def problems_of(tables: Tables, advice: Collection[str]) -> list[int]:
    return [each.target for each in tables.links.made_from(advice) if each.effect == Effect.TRIED]
