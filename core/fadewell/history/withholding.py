"""Keeping some words of a memory from being told, while the rest of it stays.

The words are blank in `Row.text`, so nothing that reads or searches a memory can pass them on.
"""

from collections.abc import Sequence

from fadewell.history.changes import found_from, withdraw
from fadewell.history.links import ABANDONED, unlink
from fadewell.history.removal import remove, with_wordings
from fadewell.history.standing import settle
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, UNREAD, Gist, Row
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.storage.task_names import ANALYSE
from fadewell.text.spans import Span, blank, carried, has_words, overlap, with_closing_marks


def withhold(
    tables: Tables, row: Row, spans: Sequence[Span], reason: str, at: float, *, erase: bool = False
) -> None:
    """It reaches the memory's earlier wordings too. With `erase`, the words leave the disk."""
    for wording in with_wordings(tables, [row]):
        same = (carried(row.full_text, wording.full_text, span) for span in spans)
        if found := list(spans if wording is row else filter(None, same)):
            found = [with_closing_marks(wording.text, span) for span in found]
            _withhold(tables, wording, found, reason, at, erase=erase)


def release(tables: Tables, row: Row, links: list[LinkRow]) -> None:
    """Undo these links. The words are read again, and make their entries again."""
    unlink(tables, links)
    read_again(tables, row)


def read_again(tables: Tables, row: Row) -> None:
    """Queue a memory's analysis. Every read of its scope waits for that."""
    tables.memories.update(row, reader_version=UNREAD)
    tables.jobs.add(ANALYSE, row.id)


def _withhold(
    tables: Tables, row: Row, spans: list[Span], reason: str, at: float, *, erase: bool
) -> None:
    withholding = LinkRow(Effect.WITHHOLDS, MadeBy.PERSON, reason, at)
    tables.links.insert(withholding.on(row.seq, span) for span in spans)
    settle(tables, [row.seq])
    row = tables.memories.get(row.id)
    if erase:
        rest = blank(row.full_text, spans)
        if not has_words(rest):
            remove(tables, [row])
            return
        erased = [(start, rest[start : start + len(w)]) for start, w in row.standing.withheld]
        row = tables.memories.update(row, withheld=erased)
    _drop_what_tells(tables, row, spans)
    if row.state != State.WITHHELD:
        read_again(tables, row)


def _drop_what_tells(tables: Tables, row: Row, spans: list[Span]) -> None:
    """All that was made from the words goes. An entry that a person reworded is their own."""
    statements = tables.statements.of([row.seq])
    tables.statements.delete([each for each in statements if row.standing.withholds(each.span)])
    claims = [each for each in tables.memories.derived_from([row.id]) if not each.edited]
    remove(tables, [c for c in claims if any(overlap(c.source_span or (0, 0), s) for s in spans)])
    if row.state == State.WITHHELD:
        withdraw(
            tables,
            [e for e in tables.links.made_from([row.id]) if e.reason not in (ABANDONED, EDITED)],
        )
    else:
        withdraw(tables, [e for e in found_from(tables, [row.id]) if e.effect == Effect.ENDS])
    tables.passages.delete([row.seq])
    tables.edges.drop_mentions(row.seq)
    tables.memories.update(row, dates={}, **Gist()._asdict())
    tables.prompts.wipe_blocks_with(row.seq)
    tables.memories.deleted += 1  # Its old words may linger in the ledger's files.
