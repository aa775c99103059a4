"""The newer statements that go with what is recalled, in a context and in a search alike."""

from collections.abc import Collection, Sequence

from fadewell.calls.operation import Operation
from fadewell.history.newer import Newer, newer_than
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row


def beside(
    op: Operation, tables: Tables, rows: Sequence[Row], wanted: Filter
) -> dict[str, list[Newer]]:
    """For each row's id, the newer statements to show with it, less those the caller excludes."""
    if wanted.as_of is not None:
        return {row.id: [] for row in rows}
    excluded, has_profile = set(wanted.exclude), op.config.writing.profile
    return {
        row_id: [
            each
            for each in found
            if not is_among(each.row, excluded)
            and (has_profile or each.is_sure or not each.row.is_copy)
        ]
        for row_id, found in newer_than(tables, rows).items()
    }


def is_among(row: Row, ids: Collection[str]) -> bool:
    """Whether it is one of these memories, or says only what one of them does."""
    return row.id in ids or (row.derived_from in ids and not row.edited)
