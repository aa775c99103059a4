"""Making and undoing links. Whoever finds that one text changes another, it is written here.

An entry is a span of its source, so a link onto it is stored on that span, and holds for both.
"""

from collections.abc import Iterable

from fadewell.history.standing import settle
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.text.spans import Span, overlap

# Reasons. They are stored, and users see them, so they never change.
ABANDONED = "the user edited the conversation"
ALONG = "told of what was to be forgotten"
ASKED = "asked to forget"
CORRECTED = "corrected"
DONE = "done"
FORGOTTEN = "forgotten"
LEFT_FILE = "no longer in its file"
REJECTED = "rejected"
REPLACED = "replaced by the caller"
SAID_AGAIN = "said again"
TAKEN_BACK = "taken back"
WITHDRAWN = "withdrawn"

ON_REQUEST = (ASKED, ALONG)  # What a request to forget names, and what must go along with that.


def link_from(row: Row, effect: Effect, made_by: MadeBy, reason: str, at: float) -> LinkRow:
    """A link that has yet to be given its target."""
    return LinkRow(effect, made_by, reason, at, row.memory_id, row.id if row.is_entry else None)


def link(tables: Tables, links: Iterable[tuple[LinkRow, Row, Span]]) -> list[Row]:
    """Put each link on a span of a row. Returns the rows that now stand differently."""
    if not (links := list(links)):
        return []
    sources = {row.id: row for row in tables.memories.with_ids(_source_ids(links))}
    placed = []
    for each, row, span in links:
        source, words = sources.get(row.derived_from or ""), row.source_span
        if source and words and row.is_copy and each.effect != Effect.REPEATS:
            placed.append(each.on(source.seq, words))
            continue
        placed.append(each.on(row.seq, span))
        if source and words and row.is_extracted and each.effect == Effect.ENDS:
            # A model worded the fact, so its end only casts doubt on the user's own words.
            placed.append(each._replace(effect=Effect.MAY_CHANGE).on(source.seq, words))
    tables.links.insert(placed)
    return settle(tables, {each.target for each in placed})


def unlink(tables: Tables, links: list[LinkRow]) -> None:
    tables.links.delete(links)
    settle(tables, {each.target for each in links})


def undo(tables: Tables, endings: list[LinkRow]) -> None:
    """Remove links at a person's request, and note that, so no later reading makes them again."""
    found = (each for each in endings if each.made_by in (MadeBy.READER, MadeBy.LLM))
    tables.links.insert(
        each._replace(effect=Effect.RESTORES, made_by=MadeBy.PERSON, claim=None) for each in found
    )
    unlink(tables, endings)


def was_restored(tables: Tables, row: Row, span: Span, after: Row | None = None) -> bool:
    """Whether a person undid a link onto these words: any, or one that came from `after`."""
    seqs = [row.seq, *(each.seq for each in [entry_on(tables, row, span)] if each)]
    return any(
        each.effect == Effect.RESTORES
        and (each.target != row.seq or overlap(each.span, span))
        and (after is None or each.source == after.id)
        for each in tables.links.onto(seqs)
    )


def entry_on(tables: Tables, row: Row, span: Span) -> Row | None:
    """The entry that has these words of a memory. An entry is its own."""
    if row.is_entry:
        return row
    entries = (each for each in tables.memories.derived_from([row.id]) if each.is_copy)
    return next((entry for entry in entries if entry.rests_on(span)), None)


def endings_of(tables: Tables, row: Row) -> list[LinkRow]:
    """The links by which any of a row's words have ended."""
    links = tables.links.onto([row.seq])
    if row.is_copy and row.source_span:
        sources = tables.memories.with_ids([row.memory_id])
        onto_source = tables.links.onto(source.seq for source in sources)
        links += [each for each in onto_source if overlap(each.span, row.source_span)]
    return [each for each in links if each.effect in (Effect.ENDS, Effect.REPEATS)]


def _source_ids(links: list[tuple[LinkRow, Row, Span]]) -> set[str]:
    return {row.derived_from for _, row, _ in links if row.derived_from}
