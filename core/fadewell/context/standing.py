"""What a context holds besides the hits: pinned memories, the profile, and newer statements."""

from collections.abc import Sequence
from dataclasses import dataclass

from fadewell.operation import Operation
from fadewell.retrieval.query import Query
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.memories import Row

_PROFILE_ENTRIES = 50


@dataclass(frozen=True)
class Standing:
    """Each list is in order of importance, and is cut where its share of the budget ends."""

    pinned: Sequence[Row] = ()
    profile: Sequence[Row] = ()
    header: Sequence[str] = ()  # Lines that open the block, if it shows anything.


def select(
    op: Operation, tables: Tables, query: Query | None, wanted: Filter, limit: int
) -> Standing:
    """What shows whether or not the query finds it."""
    pinned = sorted(tables.memories.pinned(wanted, limit), key=lambda row: -row.priority)
    return Standing(pinned, _profile(op, tables, query, wanted))


def newer_statements(tables: Tables, rows: Sequence[Row], wanted: Filter) -> dict[str, list[Row]]:
    """For each row's id, the later memories without which it must not be shown."""
    if wanted.as_of is not None:
        return {}
    changed = [row for row in rows if row.successor]
    ids = {row.successor or "" for row in changed} - set(wanted.exclude)
    later = {row.id: row for row in tables.memories.with_ids(ids)} if ids else {}
    return {row.id: [later[row.successor]] for row in changed if row.successor in later}


def _profile(op: Operation, tables: Tables, query: Query | None, wanted: Filter) -> list[Row]:
    """The entries that are not in the prompt already, those closest to the query first."""
    excluded = set(wanted.exclude)
    if not op.config.writing.profile or wanted.narrows:
        return []
    rows = [
        r
        for r in tables.memories.profile(_PROFILE_ENTRIES)
        if not {r.id, r.derived_from} & excluded
    ]
    if query and len(rows) > 1:
        seqs, vectors = tables.passages.first_vectors([row.seq for row in rows])
        closeness = dict(zip(seqs.tolist(), (vectors @ query.vector).tolist(), strict=True))
        rows.sort(key=lambda row: -closeness[row.seq])
    asked_about = query.speaker_ids if query and query.names else None
    return [row for row in rows if asked_about is None or row.speaker_id in asked_about]
