"""A new reading of a stored text, against what the ledger has of it already.

The new reading decides which entries there are. But an entry stays as it is once a person has
edited, pinned or labelled it.
"""

from collections.abc import Sequence

from fadewell.history.changes import found_from, withdraw
from fadewell.history.links import unlink
from fadewell.history.removal import remove
from fadewell.reading.labels import ESSENTIAL, Act
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.text.spans import Span, covers, overlap
from fadewell.writing.preparing import Prepared


def only_new(tables: Tables, item: Prepared) -> Prepared:
    """Drop from the ledger what the reading shows wrong, and from the reading what is stored."""
    row, reading = item.row, item.reading
    if tables.passages.are_stored(row.seq, reading.passages):
        reading = reading._replace(passages=())
    else:
        tables.passages.delete([row.seq])
    if row.state == State.SUPERSEDED:
        return item._replace(reading=reading, entries=())
    stated = _own_statements(tables, row)
    statements = tuple(each for each in reading.statements if _is_free(each[0], stated))
    item = item._replace(reading=reading._replace(statements=statements))
    if reading.claims is None or row.is_entry:
        return item
    made = tables.links.made_from([row.id])
    unlink(tables, [e for e in made if (e.effect, e.made_by) == (Effect.MAY_CHANGE, MadeBy.READER)])
    return item._replace(entries=_new_entries(tables, row, item.entries))


def _own_statements(tables: Tables, row: Row) -> list[Span]:
    statements = tables.statements.of([row.seq])
    if false := [each for each in statements if _is_borrowed(row, each.span)]:
        tables.statements.delete(false)
        withdraw(tables, found_from(tables, [row.id]))
    return [each.span for each in statements if each not in false]


def _new_entries(tables: Tables, row: Row, drafts: Sequence[Prepared]) -> list[Prepared]:
    """A stored entry takes the place of the draft with its span, or else goes."""
    by_span = {draft.row.source_span: draft for draft in drafts}
    taken, junk = [], []
    for entry in tables.memories.derived_from([row.id]):
        if not entry.is_entry or entry.standing.reason == EDITED:
            continue
        is_touched = _is_touched(tables, entry, row)
        if not entry.edited and (draft := by_span.get(entry.source_span)):
            _read_anew(tables, entry, draft, keep_trace=is_touched)
        elif not is_touched:
            junk.append(entry)
            continue
        taken += [entry.source_span] if entry.source_span else []
    _drop(tables, junk)
    return [draft for draft in drafts if _is_free(draft.row.source_span, taken)]


def _is_touched(tables: Tables, entry: Row, source: Row) -> bool:
    """Whether a person has done something to it, that its source or its reading would not give."""
    findings, trace = entry.findings, entry.trace
    may_last = findings.topic in ESSENTIAL or findings.act == Act.REMEMBER or findings.is_serious
    is_kept = trace.pinned or not (trace.fades or may_last or not source.trace.fades)
    is_labelled = entry.metadata or {*entry.tags} - {"profile", *source.tags}
    if entry.edited or is_kept or is_labelled or trace.priority != source.trace.priority:
        return True
    return any(each.made_by == MadeBy.PERSON for each in tables.links.made_from([entry.id]))


def _read_anew(tables: Tables, entry: Row, draft: Prepared, *, keep_trace: bool) -> None:
    new = draft.row
    columns = new.findings._asdict()
    if not keep_trace:
        columns |= {"fades": new.trace.fades, "expires_at": new.expires_at}
    tables.memories.update(entry, **columns)
    is_same = new.findings.question == entry.findings.question  # That is part of its vector.
    if not (is_same and tables.passages.are_stored(entry.seq, draft.reading.passages)):
        tables.passages.delete([entry.seq])
        tables.passages.insert(entry.seq, draft.reading.passages)


def _drop(tables: Tables, junk: list[Row]) -> None:
    """What these entries had ended stays so, by the words of their source."""
    links = [e for e in tables.links.made_from(e.id for e in junk) if e.effect == Effect.ENDS]
    tables.links.insert(each._replace(claim=None) for each in links)
    remove(tables, junk)


def _is_borrowed(row: Row, span: Span) -> bool:
    return any(covers((start, stop), span) for start, stop, _ in row.findings.borrowed)


def _is_free(span: Span | None, taken: list[Span]) -> bool:
    return span is not None and not any(overlap(span, each) for each in taken)
