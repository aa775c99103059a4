"""Taking many rows through a write, a page at a time."""

from collections.abc import Callable

from fadewell.errors import ModelError, StorageError
from fadewell.records import Saved
from fadewell.storage.row import Row

_PAGE_ROWS = 256
_PAGE_CHARS = 500_000


def in_pages(
    rows: dict[int, Row], saved: dict[int, Saved], store: Callable[[dict[int, Row]], None]
) -> None:
    """Call `store` on one page after another. It adds its results to `saved`.

    Each page is a transaction. If one fails, the error says what is stored.
    """
    page: dict[int, Row] = {}
    chars = 0
    total = len(saved) + len(rows)
    try:
        for left, (index, row) in enumerate(rows.items(), start=1 - len(rows)):
            page[index] = row
            chars += len(row.text)
            if not left or len(page) == _PAGE_ROWS or chars >= _PAGE_CHARS:
                store(page)
                page, chars = {}, 0
    except (ModelError, StorageError) as error:
        error.saved = in_order(saved)
        if total > 1:
            error.args = (f"{error} {len(saved)} of {total} are stored; see this error's `saved`.",)
        raise


def in_order(saved: dict[int, Saved]) -> list[Saved]:
    return [saved[index] for index in sorted(saved)]
