"""Taking many rows through a write, a page at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fadewell.errors import ModelError, StorageError
from fadewell.records import Saved
from fadewell.storage.row import Row

_PAGE_ROWS = 256
_PAGE_CHARS = 500_000

T = TypeVar("T")


def pages(items: Iterable[T], text_of: Callable[[T], str]) -> Iterator[list[T]]:
    """Groups small enough to embed at once, and to store without keeping other writers waiting."""
    page: list[T] = []
    chars = 0
    for item in items:
        page.append(item)
        chars += len(text_of(item))
        if len(page) == _PAGE_ROWS or chars >= _PAGE_CHARS:
            yield page
            page, chars = [], 0
    if page:
        yield page


def in_pages(
    rows: dict[int, Row], saved: dict[int, Saved], store: Callable[[dict[int, Row]], None]
) -> None:
    """Call `store` on one page after another. It adds its results to `saved`.

    Each page is a transaction. If one fails, the error says what is stored.
    """
    total = len(saved) + len(rows)
    try:
        for page in pages(rows, lambda index: rows[index].text):
            store({index: rows[index] for index in page})
    except (ModelError, StorageError) as error:
        error.saved = in_order(saved)
        if total > 1:
            error.args = (f"{error} {len(saved)} of {total} are stored; see this error's `saved`.",)
        raise


def in_order(saved: dict[int, Saved]) -> list[Saved]:
    return [saved[index] for index in sorted(saved)]
