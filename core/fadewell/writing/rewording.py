"""Giving a memory new words. What was said of the words that stay goes on holding for them."""

from dataclasses import replace
from typing import Any

from fadewell.calls.operation import Operation
from fadewell.history.changes import Stated, links_found_in, record, with_rows, withdraw
from fadewell.history.following import is_respelling, moved_span
from fadewell.history.forgetting import was_forgotten
from fadewell.history.links import CORRECTED, FORGOTTEN, link, link_from, unlink
from fadewell.history.removal import delete, with_derived, with_wordings
from fadewell.history.standing import settle
from fadewell.history.withholding import drop_questions, withhold, withholding
from fadewell.privacy.screening import kept_text
from fadewell.reading.expiry import told_end
from fadewell.reading.grammar import Statement
from fadewell.records import State
from fadewell.runtime.zones import offset_of
from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Findings, Gist, Row, Standing, Via, Withheld
from fadewell.storage.tables.links import OUTCOMES, Effect, LinkRow, MadeBy
from fadewell.text.spans import Span, blank
from fadewell.text.wording import wording
from fadewell.writing.commit import commit, inherit
from fadewell.writing.drafts import masked, new_id
from fadewell.writing.extraction.turns import queue_extraction
from fadewell.writing.preparing import Prepared


def redraft(op: Operation, row: Row, text: str) -> Row:
    """A note's new text holds from now on, and a turn's from when it was said.

    An entry that says something else now is dated today. Withheld words stay so.
    """
    text = masked(op, text) if row.is_turn or op.via else text
    text = kept_text(op, text) if op.via else text
    is_new_claim = row.derived_from is not None and not is_respelling(row.text, text)
    holds_from_now = is_new_claim or not (row.is_turn or row.derived_from)
    hidden = (moved_span(row.full_text, text, each.span) for each in row.standing.withheld)
    spans = sorted(set(filter(None, hidden)))
    was_given = row.expires_at not in (told_end(row), *(end for *_, end in row.findings.passing))
    row = row._replace(
        text=blank(text, spans),
        standing=Standing(
            withheld=tuple(Withheld(start, text[start:stop]) for start, stop in spans)
        ),
        findings=Findings(question=row.findings.question, topic=row.findings.topic),
        gist=Gist(),
        state=State.ACTIVE.value,
        edited=1,
        via=op.via.value if op.via else row.via if row.via == Via.IMPORT else None,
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
    item = _insert(tables, old, item, columns)
    item, gone = _keep_claims(op, tables, old, item)
    _keep_links(tables, old, item.row, links, _keep_statements(tables, item, stated))
    if old.is_entry:
        _correct_sources(tables, item.row)
    stale = _drop_stale_links(tables, old, gone)
    commit(op, tables, item._replace(row=tables.memories.get(old.id)))
    withdraw(tables, stale)
    # The new text may come from a copy that still has words which were forgotten here.
    forgotten = [
        e.row.source_span for e in item.entries if was_forgotten(tables, e.row, e.row.text)
    ]
    withhold(tables, item.row.seq, [*filter(None, forgotten)], withholding(FORGOTTEN, op.now))
    if old.is_turn:
        tables.edges.hand_over(earlier.seq, item.row.seq, "conversation")
        drop_questions(tables, [old])


def _insert(tables: Tables, old: Row, item: Prepared, columns: dict[str, Any]) -> Prepared:
    """All that does not come from the text is taken from the row as it is now."""
    trace = old.trace._replace(fades=item.row.trace.fades) if old.is_entry else old.trace
    new = item.row._replace(
        trace=trace, tags=old.tags, metadata=old.metadata, source_span=old.source_span
    )
    if old.is_entry and new.text in [words for _, _, words in _sayings(tables, [new])]:
        new = new._replace(edited=0)  # It is in its source's words again.
        item = item._replace(reading=item.reading._replace(statements=()))
    return item._replace(row=tables.memories.insert(with_columns(new, **columns)))


def _retire(tables: Tables, old: Row, at: float) -> Row:
    tables.statements.delete(tables.statements.of([old.seq]))
    tables.links.delete(e for e in tables.links.onto([old.seq]) if e.effect != Effect.WITHHOLDS)
    earlier = tables.memories.update(old, id=new_id(), turn_number=None, source_span=None)
    link(tables, [(LinkRow(Effect.ENDS, MadeBy.PERSON, EDITED, at, old.id), earlier, old.span)])
    return earlier


def _keep_claims(
    op: Operation, tables: Tables, old: Row, item: Prepared
) -> tuple[Prepared, list[Row]]:
    """An entry stays if a person reworded it, or if the new text makes it too.

    One whose words have changed hands its pin to the entry that takes its place. Extracted facts
    are asked for anew. Returns the claims that it has deleted, too.
    """
    entries, gone = {each.row.id: each for each in item.entries}, []
    for claim in tables.memories.derived_from([old.id]):
        span = claim.source_span and moved_span(
            old.full_text, item.row.full_text, claim.source_span
        )
        rivals = [each for each in entries.values() if span and each.row.rests_on(span)]
        same = [e.row for e in rivals if claim.is_entry and e.row.text == claim.text]
        is_pinned = claim.trace.pinned and span and not rivals
        if claim.edited or same or is_pinned:
            tables.memories.update(claim, source_span=same[0].source_span if same else span)
        elif claim.standing.reason != EDITED:
            gone.append(claim)
            for each in rivals[:1] if claim.is_entry else ():
                entries[each.row.id] = each._replace(row=_with_pin_of(claim, each.row))
    delete(tables, gone := with_derived(tables, gone))
    queue_extraction(op, tables, item.row, had_facts=any(each.is_extracted for each in gone))
    return item._replace(entries=list(entries.values())), gone


def _with_pin_of(old: Row, new: Row) -> Row:
    trace = old.trace._replace(fades=min(old.trace.fades, new.trace.fades))
    return new._replace(trace=trace, tags=old.tags, metadata=old.metadata)


def _drop_stale_links(tables: Tables, old: Row, gone: list[Row]) -> list[LinkRow]:
    """Delete the links that the old words and their lost claims made, and return them.

    What a note's old words ended stays so, since they did hold for a time.
    """
    lost = tables.links.made_from(each.id for each in gone)
    if old.is_turn or old.is_entry:
        lasting = Effect.REPEATS, Effect.TRIED
        found = [each for each in links_found_in(tables, [old.id]) if each.effect not in lasting]
        tables.links.delete(found + lost)
        return found + lost
    tables.links.delete(lost)
    kept = [each for each in lost if each.effect == Effect.ENDS and each.source == old.id]
    tables.links.insert(each._replace(claim=None) for each in kept)
    settle(tables, {each.target for each in kept})
    return [each for each in lost if each not in kept]


def _keep_statements(tables: Tables, item: Prepared, stated: list[Stated]) -> dict[Span, Span]:
    """To edit one part of a text does not say the rest anew. Returns where each has moved to."""
    before = {_meaning(each.statement): each.stored for each in stated if not each.statement.opaque}
    moved = {}
    for span, statement in item.reading.statements:
        if same := before.get(_meaning(statement)):
            moved[same.span] = span
            record(tables, item.row, span, statement, same.stated_at)
    return moved


def _keep_links(
    tables: Tables, old: Row, new: Row, links: list[LinkRow], moved: dict[Span, Span]
) -> None:
    """A link that the grammar found follows its statement, and any other follows its words."""
    for each in links:
        if each.made_by == MadeBy.GRAMMAR and each.effect == Effect.ENDS:
            span = moved.get(each.span)
        elif each.effect in OUTCOMES:  # It is about the whole turn.
            span = new.span
        else:
            span = moved_span(old.full_text, new.full_text, each.span)
        if span:
            tables.links.insert([each.on(new.seq, span)])
    settle(tables, [new.seq])


def _correct_sources(tables: Tables, entry: Row) -> None:
    """End an entry's old words in their sources. If only respelt, they show beside it."""
    unlink(tables, [e for e in tables.links.made_from([entry.id]) if e.reason == CORRECTED])
    ending = link_from(entry, Effect.ENDS, MadeBy.PERSON, CORRECTED, entry.valid_from)
    for source, span, words in _sayings(tables, with_wordings(tables, [entry])):
        if not is_respelling(words, entry.text):
            link(tables, [(ending, source, span)])
            inherit(tables, entry, [source])
        elif entry.edited:
            link(tables, [(ending._replace(effect=Effect.MAY_CHANGE), source, span)])


def _sayings(tables: Tables, entries: list[Row]) -> list[tuple[Row, Span, str]]:
    """Each entry's source, with the span and the words that the entry was taken from."""
    sources = {
        row.id: row for row in tables.memories.with_ids(e.derived_from or "" for e in entries)
    }
    return [
        (source, span, source.text[slice(*span)])
        for entry in entries
        if (source := sources.get(entry.derived_from or "")) and (span := entry.source_span)
    ]


def _meaning(statement: Statement) -> Statement:
    return replace(statement, text="")
