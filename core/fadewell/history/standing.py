"""How a text stands: which spans hold, which have ended, and what must show beside it.

A memory is superseded once all of it has ended. A turn never is, since it was said: it stays,
marked as outdated.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fadewell.records import Kind, State
from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import SURE, Ended, Followed, Row, Standing, Withheld
from fadewell.storage.tables.links import OUTCOMES, Effect, LinkRow, MadeBy
from fadewell.text.spans import Span, blank, covers, has_words, overlap
from fadewell.text.terms import terms

_KINDS: dict[str | None, Kind] = {Effect.WORKED: Kind.STRATEGY, Effect.FAILED: Kind.FAILURE}


def standing_of(row: Row, links: Sequence[LinkRow]) -> Standing:
    """`links` are those onto the row's own text."""
    text = row.full_text
    withheld = sorted({link.span for link in links if link.effect == Effect.WITHHOLDS})
    endings, is_over = _endings(blank(text, withheld), links)
    gone = [*withheld, *(link.span for link in endings)]
    doubts = [] if is_over else _doubts(links, gone)
    standing = Standing(
        ended=tuple(Ended(*each.span, each.at) for each in endings if each.effect == Effect.ENDS),
        newer=tuple(_followed([_latest_saying(each, links) for each in endings] + doubts)),
        withheld=tuple(Withheld(start, text[start:stop]) for start, stop in withheld),
        outcome=_outcome(links),
    )
    if not endings:
        return standing
    last = endings[-1]
    return standing._replace(
        valid_to=max(last.at, row.valid_from) if is_over else None,
        successor=last.claim if row.is_entry and last.claim else last.source,
        reason=last.reason,
    )


def with_links(row: Row, links: Sequence[LinkRow]) -> Row:
    """A row that is not stored yet, as the links onto its own text leave it."""
    return with_columns(row, **_columns(row, standing_of(row, links)))


def settle(tables: Tables, seqs: Iterable[int]) -> list[Row]:
    """Store how these memories and their entries stand now. Returns those that have changed."""
    if not (rows := tables.memories.with_seqs(seqs)):
        return []
    rows += tables.memories.derived_from(row.id for row in rows if not row.is_entry)
    by_id = {row.id: row for row in rows}
    sources = {row.derived_from or "" for row in rows if row.is_copy} - by_id.keys()
    seq_of = {row.id: row.seq for row in rows + tables.memories.with_ids(sources)}
    links = defaultdict(list)
    for link in tables.links.onto(seq_of.values()):
        links[link.target].append(link)
    changed = []
    for row in by_id.values():
        inherited = _onto_entry(row, links[seq_of.get(row.derived_from or "", 0)])
        if (standing := standing_of(row, [*links[row.seq], *inherited])) != row.standing:
            changed.append(tables.memories.update(row, **_columns(row, standing)))
    return changed


def as_it_stood(row: Row, moment: float | None) -> Row:
    """The row without the marks of what ended after a moment."""
    if moment is None:
        return row
    ended = tuple(each for each in row.standing.ended if each.at <= moment)
    standing = row.standing._replace(ended=ended, newer=())
    return row._replace(
        standing=standing if ended else standing._replace(successor=None, reason=None)
    )


def _outcome(links: Sequence[LinkRow]) -> str | None:
    """The last report counts. A failure outweighs a success that the same words seemed to tell."""
    reports = sorted((e for e in links if e.effect in OUTCOMES), key=lambda e: (e.at, e.seq))
    last = {str(each.effect) for each in reports if each.source == reports[-1].source}
    return Effect.FAILED.value if Effect.FAILED in last else next(iter(last), None)


def _endings(text: str, links: Sequence[LinkRow]) -> tuple[list[LinkRow], bool]:
    """The first link to end each span, in order of time, and whether they leave nothing.

    Of those at one moment, a person's comes first.
    """
    counted: list[LinkRow] = []
    for link in sorted(links, key=lambda link: (link.at, link.made_by != MadeBy.PERSON, link.seq)):
        is_ending = link.effect in (Effect.ENDS, Effect.REPEATS)
        if is_ending and not any(covers(each.span, link.span) for each in counted):
            counted.append(link)
            if not terms(blank(text, (each.span for each in counted))):
                return counted, True
    # A part that was only said again still holds.
    return [link for link in counted if link.effect == Effect.ENDS], False


def _latest_saying(ending: LinkRow, links: Sequence[LinkRow]) -> LinkRow:
    """For words that were repeated many times, the link straight to the latest repeat."""
    same = (each for each in links if each.effect == Effect.REPEATS and each.span == ending.span)
    return max(same, key=lambda each: each.at) if ending.effect == Effect.REPEATS else ending


def _followed(links: Sequence[LinkRow]) -> Iterator[Followed]:
    for link in links:
        if later := link.claim or link.source:
            yield Followed(
                *link.span, later, link.weight if link.effect == Effect.MAY_CHANGE else SURE
            )


def _doubts(links: Sequence[LinkRow], gone: Sequence[Span]) -> list[LinkRow]:
    """For each span that holds, the closest statement that may change it, and the latest."""
    by_span = defaultdict(list)
    for link in links:
        if link.effect == Effect.MAY_CHANGE and not any(covers(each, link.span) for each in gone):
            by_span[link.span].append(link)
    closest = [max(group, key=lambda link: link.weight) for group in by_span.values()]
    latest = [max(group, key=lambda link: (link.at, link.seq)) for group in by_span.values()]
    return list(dict.fromkeys(closest + latest))


def _onto_entry(row: Row, links: Sequence[LinkRow]) -> Iterator[LinkRow]:
    """The links onto an entry's words in its source, with their spans in the entry's own text."""
    if not (row.is_copy and row.source_span):
        return
    start, length = row.source_span[0], len(row.text)
    for link in links:
        if link.effect != Effect.WITHHOLDS and overlap(link.span, row.source_span):
            part = max(0, link.start - start), min(length, link.stop - start)
            yield link.on(row.seq, row.span if covers(link.span, row.source_span) else part)


def _columns(row: Row, standing: Standing) -> dict[str, Any]:
    columns = standing._asdict()
    text = row.text
    if standing.withheld != row.standing.withheld:
        text = columns["text"] = blank(row.full_text, (each.span for each in standing.withheld))
    if standing.withheld and not has_words(text):
        state = State.WITHHELD
    elif standing.valid_to is not None and row.turn_number is None:
        state = State.SUPERSEDED
    else:
        state = State.DORMANT if row.state == State.DORMANT else State.ACTIVE
    was, is_now = (_KINDS.get(each.outcome, Kind.EPISODE) for each in (row.standing, standing))
    if row.trace.kind == was != is_now:  # A kind that a person chose stays.
        columns["kind"] = is_now.value
    return columns | {"state": state.value}
