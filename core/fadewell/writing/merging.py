"""A new reading of a stored text, against what the ledger has of it already.

The new reading decides which entries there are. But an entry stays as it is once a person has
edited, pinned or labelled it. The LLM's reading changes only the entries that it names, and no
later reading changes those.
"""

from collections.abc import Sequence

from fadewell.history.changes import links_found_in, withdraw
from fadewell.history.links import REJECTED, unlink, was_restored
from fadewell.history.removal import remove
from fadewell.reading.labels import ESSENTIAL, REPORTING, Act
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Findings, Row
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.text.clauses import clauses_in
from fadewell.text.spans import Span, covers, overlap
from fadewell.text.terms import terms
from fadewell.writing.preparing import READ_BY_LLM, Prepared


def only_new(tables: Tables, item: Prepared) -> Prepared:
    """Drop from the ledger what the reading shows wrong, and from the reading what is stored."""
    row, reading = item.row, item.reading
    if tables.passages.are_stored(row.seq, reading.passages):
        reading = reading._replace(passages=())
    else:
        tables.passages.delete([row.seq])
    if row.state == State.SUPERSEDED:
        return item._replace(reading=reading, entries=())
    stated = _own_statements(tables, item)
    statements = tuple(each for each in reading.statements if _is_free(each[0], stated))
    item = item._replace(reading=reading._replace(statements=statements))
    if reading.claims is None or row.is_entry:
        return item
    if item.amends is None:
        made = links_found_in(tables, [row.id])
        doubt = Effect.MAY_CHANGE, MadeBy.READER
        unlink(tables, [each for each in made if (each.effect, each.made_by) == doubt])
        unlink(tables, [each for each in made if _is_stale_report(each, row)])
    stored = [each for each in tables.memories.derived_from([row.id]) if each.is_entry]
    item = item._replace(entries=_new_entries(tables, item, stored))
    if item.amends is not None or any(map(_is_llms, stored)):
        item = item._replace(row=_with_findings_of_llm(tables, item))
    return item


def is_touched(tables: Tables, entry: Row, source: Row) -> bool:
    """Whether a person has done something to it, that its source or its reading would not give."""
    findings, trace = entry.findings, entry.trace
    may_last = findings.topic in ESSENTIAL or findings.act == Act.REMEMBER or findings.is_serious
    is_kept = trace.pinned or not (trace.fades or may_last or not source.trace.fades)
    is_labelled = entry.metadata or {*entry.tags} - {"profile", *source.tags}
    if entry.edited or is_kept or is_labelled or trace.priority != source.trace.priority:
        return True
    if entry.source_span and was_restored(tables, source, entry.source_span):
        return True
    return any(each.made_by == MadeBy.PERSON for each in tables.links.made_from([entry.id]))


def keeping_labels(entry: Row, new: Findings) -> Findings:
    """A new reading of an entry that must stay on its topic, and last as long as it did."""
    old = entry.findings
    if old.topic is None:
        return new._replace(passing=())
    act = new.act if new.topic == old.topic and old.act is None else old.act
    return new._replace(topic=old.topic, act=act, passing=old.passing)


def _own_statements(tables: Tables, item: Prepared) -> list[Span]:
    row = item.row
    statements = tables.statements.of([row.seq])
    if false := [each for each in statements if _is_borrowed(row, each.span)]:
        tables.statements.delete(false)
        # Only links that this reading would find again may go.
        makers = (MadeBy.GRAMMAR, MadeBy.READER) if item.amends is None else (MadeBy.GRAMMAR,)
        withdraw(tables, [e for e in links_found_in(tables, [row.id]) if e.made_by in makers])
    return [each.span for each in statements if each not in false]


def _new_entries(tables: Tables, item: Prepared, stored: list[Row]) -> list[Prepared]:
    """A stored entry takes the place of the draft with its words, or else goes."""
    taken, junk = [], []
    for entry in (each for each in stored if each.standing.reason != EDITED):
        was_touched = is_touched(tables, entry, item.row)
        if _may_change(item, entry, was_touched=was_touched):
            if not entry.edited and (draft := _same_as(entry, item.entries)):
                _read_anew(tables, entry, draft, was_touched=was_touched)
            elif not was_touched:
                junk.append(entry)
                continue
        taken += [entry.source_span] if entry.source_span else []
    taken += _rejected_clauses(tables, item.row)
    new = [draft for draft in item.entries if _is_free(draft.row.source_span, taken)]
    _drop(tables, item.row, junk, [draft.row for draft in new])
    return new


def _rejected_clauses(tables: Tables, row: Row) -> list[Span]:
    """The clauses with rejected words. Their rest, such as "hates the vacuum", makes no entry."""
    links = tables.links.onto([row.seq]) if row.standing.withheld else []
    rejected = [link.span for link in links if link.reason == REJECTED]
    clauses = clauses_in(row.full_text) if rejected else []
    return [each.span for each in clauses if not _is_free(each.span, rejected)]


def _same_as(entry: Row, drafts: Sequence[Prepared]) -> Prepared | None:
    """The draft that a stored entry stands for: one in its place, with the same terms.

    An entry that has ended is history, so any draft in its place will do.
    """
    words, has_ended = set(terms(entry.text)), entry.state == State.SUPERSEDED
    for draft in drafts:
        is_there = draft.row.source_span and entry.rests_on(draft.row.source_span)
        if is_there and (has_ended or words == set(terms(draft.row.text))):
            return draft
    return None


def _may_change(item: Prepared, entry: Row, *, was_touched: bool) -> bool:
    if item.amends is None:
        return not _is_llms(entry)
    return entry.source_span in item.amends and not was_touched


def _is_stale_report(link: LinkRow, source: Row) -> bool:
    """Whether the new reading no longer finds the outcome that this link reports.

    A failure may have been inferred from later turns, so it goes only if words were withheld.
    """
    is_lost = link.effect == Effect.WORKED or source.standing.withheld
    return link.effect in REPORTING and link.effect != source.findings.act and bool(is_lost)


def _is_llms(entry: Row) -> bool:
    return entry.findings.reader_version == READ_BY_LLM


def _with_findings_of_llm(tables: Tables, item: Prepared) -> Row:
    """The words of the LLM's entries pass, and answer a question, in their source too."""
    findings = item.row.findings
    rows = [*tables.memories.derived_from([item.row.id]), *(each.row for each in item.entries)]
    found = {row.source_span: row.findings for row in rows if row.source_span and _is_llms(row)}
    passing = [each for each in findings.passing if _is_free(each[:2], [*found])]
    passing += [(*span, end) for span, each in found.items() for *_, end in each.passing]
    question = next(filter(None, (each.question for each in (findings, *found.values()))), None)
    return tables.memories.update(item.row, passing=tuple(sorted(passing)), question=question)


def _read_anew(tables: Tables, entry: Row, draft: Prepared, *, was_touched: bool) -> None:
    new = draft.row
    findings = new.findings._replace(passing=[(*entry.span, e) for *_, e in new.findings.passing])
    columns = findings._asdict()
    columns |= {"fades": new.trace.fades, "expires_at": new.expires_at}
    if was_touched:
        columns = keeping_labels(entry, findings)._asdict()
    tables.memories.update(entry, **columns)
    passages = [each._replace(start=0, stop=len(entry.text)) for each in draft.reading.passages[:1]]
    is_same = findings.question == entry.findings.question  # That is part of its vector.
    if not (is_same and tables.passages.are_stored(entry.seq, passages)):
        tables.passages.delete([entry.seq])
        tables.passages.insert(entry.seq, passages)


def _drop(tables: Tables, source: Row, junk: list[Row], new: list[Row]) -> None:
    """Delete entries that the new reading lacks.

    What one had ended stays ended, unless its words are borrowed. Its links to what it repeated
    stay only if a new entry takes its words over.
    """
    for entry in junk:
        if (span := entry.source_span) and not _is_borrowed(source, span):
            heir = next((each.id for each in new if each.rests_on(span)), None)
            kept = (Effect.ENDS, Effect.REPEATS) if heir else (Effect.ENDS,)
            links = tables.links.made_from([entry.id])
            tables.links.insert(each._replace(claim=heir) for each in links if each.effect in kept)
    if junk:
        remove(tables, junk)


def _is_borrowed(row: Row, span: Span) -> bool:
    return any(covers((start, stop), span) for start, stop, _ in row.findings.borrowed)


def _is_free(span: Span | None, taken: list[Span]) -> bool:
    return span is not None and not any(overlap(span, each) for each in taken)
