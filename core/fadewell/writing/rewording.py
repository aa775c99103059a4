"""Giving a memory new words. What was said of the words that stay goes on holding for them."""

from dataclasses import replace
from typing import Any

from fadewell.calls.operation import Operation
from fadewell.history.changes import Stated, found_from, record, with_rows, withdraw
from fadewell.history.forgetting import FORGOTTEN, was_forgotten
from fadewell.history.links import CORRECTED, link, link_from
from fadewell.history.removal import remove
from fadewell.history.standing import settle
from fadewell.history.withholding import withhold
from fadewell.reading.expiry import told_end
from fadewell.reading.grammar import Statement
from fadewell.records import State
from fadewell.runtime.zones import offset_of
from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Findings, Gist, Row, Standing
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.text.spans import blank, carried, is_respelling, overlap
from fadewell.text.wording import wording
from fadewell.writing.commit import commit, inherit
from fadewell.writing.drafts import masked, new_id
from fadewell.writing.extraction.turns import queue_extraction
from fadewell.writing.preparing import Prepared


def redraft(op: Operation, row: Row, text: str) -> Row:
    """A note's new text holds from now on, and a turn's from when it was said.

    An entry that says something else now is dated today. Withheld words stay so.
    """
    text = masked(op, text) if row.is_turn else text
    is_new_claim = row.derived_from is not None and not is_respelling(row.text, text)
    holds_from_now = is_new_claim or not (row.is_turn or row.derived_from)
    hidden = (carried(row.full_text, text, (at, at + len(w))) for at, w in row.standing.withheld)
    spans = sorted(set(filter(None, hidden)))
    was_given = row.expires_at != told_end(row)
    row = row._replace(
        text=blank(text, spans),
        standing=Standing(withheld=tuple((start, text[start:stop]) for start, stop in spans)),
        findings=Findings(),
        gist=Gist(),
        state=State.ACTIVE.value,
        edited=1,
        seq=0,
        fingerprint=wording(text) if row.is_fact else row.fingerprint,
        valid_from=max(row.valid_from, op.now) if holds_from_now else row.valid_from,
        expires_at=row.expires_at if was_given else None,
    )
    return row._replace(at=row.valid_from, utc_offset=offset_of(op.moment)) if is_new_claim else row


def reword(
    op: Operation, tables: Tables, old: Row, item: Prepared, columns: dict[str, Any]
) -> None:
    """The old row steps into history under a new id, and a new row takes over the old id."""
    links = tables.links.onto([old.seq])
    stated = with_rows(tables, tables.statements.of([old.seq]))
    earlier = _retire(tables, old, item.row.valid_from)
    trace = old.trace._replace(fades=item.row.trace.fades) if old.is_entry else old.trace
    new = item.row._replace(trace=trace, tags=old.tags, metadata=old.metadata)
    new = tables.memories.insert(with_columns(new, **columns))
    item = _keep_claims(op, tables, old, item._replace(row=new))
    _keep_links(tables, old, item, links, stated)
    if old.is_turn or old.is_entry:  # What the old words ended holds, unless the new ones end it.
        withdraw(tables, found_from(tables, [old.id]))
    if old.is_entry:
        _correct_source(tables, new)
    commit(op, tables, item._replace(row=tables.memories.get(new.id)))
    _withhold_forgotten(op, tables, new, [each.row for each in item.entries])
    if old.is_turn:
        tables.edges.hand_over(earlier.seq, new.seq, "conversation")


def _retire(tables: Tables, old: Row, at: float) -> Row:
    tables.statements.delete(tables.statements.of([old.seq]))
    tables.links.delete(e for e in tables.links.onto([old.seq]) if e.effect != Effect.WITHHOLDS)
    earlier = tables.memories.update(old, id=new_id(), turn_number=None, source_span=None)
    link(tables, [(LinkRow(Effect.ENDS, MadeBy.PERSON, EDITED, at, old.id), earlier, old.span)])
    return earlier


def _keep_claims(op: Operation, tables: Tables, old: Row, item: Prepared) -> Prepared:
    """An entry stays if a person reworded it, or if the new text makes it too.

    One whose words have changed hands its pin to the entry that takes its place. Extracted facts
    are asked for anew.
    """
    entries, gone = {each.row.id: each for each in item.entries}, []
    for claim in tables.memories.derived_from([old.id]):
        span = claim.source_span and carried(old.full_text, item.row.full_text, claim.source_span)
        rivals = [
            e for e in entries.values() if span and overlap(span, e.row.source_span or (0, 0))
        ]
        same = [e.row for e in rivals if claim.is_entry and e.row.text == claim.text]
        is_pinned = claim.trace.pinned and span and not rivals
        if claim.edited or same or is_pinned:
            tables.memories.update(claim, source_span=same[0].source_span if same else span)
        elif claim.standing.reason != EDITED:
            gone.append(claim)
            for each in rivals[:1] if claim.is_entry else ():
                entries[each.row.id] = each._replace(row=_with_pin_of(claim, each.row))
    remove(tables, gone)
    queue_extraction(op, tables, item.row, had_facts=any(each.is_extracted for each in gone))
    return item._replace(entries=list(entries.values()))


def _with_pin_of(old: Row, new: Row) -> Row:
    trace = old.trace._replace(fades=min(old.trace.fades, new.trace.fades))
    return new._replace(trace=trace, tags=old.tags, metadata=old.metadata)


def _keep_links(
    tables: Tables, old: Row, item: Prepared, links: list[LinkRow], stated: list[Stated]
) -> None:
    """To edit one part of a text does not say the rest anew.

    A person's link follows its words. One that the grammar found follows its statement.
    """
    new, moved = item.row, {}
    before = {_meaning(each.statement): each for each in stated if not each.statement.opaque}
    for span, statement in item.reading.statements:
        if (same := before.get(_meaning(statement))) and same.ended_at is not None:
            moved[same.stored.span] = span
            record(tables, new, span, statement, same.stored.stated_at)
    kept = []
    for each in links:
        by_grammar = each.made_by == MadeBy.READER and each.effect == Effect.ENDS
        place = (
            moved.get(each.span) if by_grammar else carried(old.full_text, new.full_text, each.span)
        )
        if place and each.reason != EDITED:
            kept.append(each.on(new.seq, place))
    tables.links.insert(kept)
    settle(tables, [new.seq])


def _withhold_forgotten(op: Operation, tables: Tables, row: Row, entries: list[Row]) -> None:
    """The new text may come from a copy that still has words which were forgotten here."""
    spans = [e.source_span for e in entries if e.source_span and was_forgotten(tables, e, e.text)]
    if spans:
        withhold(tables, tables.memories.get(row.id), spans, FORGOTTEN, op.now)


def _meaning(statement: Statement) -> Statement:
    return replace(statement, text="")


def _correct_source(tables: Tables, entry: Row) -> None:
    """The words that an entry was taken from have ended, and it shows in their place."""
    if entry.source_span:
        sources = tables.memories.with_ids([entry.derived_from or ""])
        ending = link_from(entry, Effect.ENDS, MadeBy.PERSON, CORRECTED, entry.valid_from)
        link(tables, [(ending, source, entry.source_span) for source in sources])
        inherit(tables, entry, sources)
