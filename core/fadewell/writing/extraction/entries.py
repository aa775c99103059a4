"""A turn has profile entries in its own words, and so may its facts. The profile needs only one."""

from collections.abc import Sequence

from fadewell.reading.profile.topics import INSTRUCTION
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.text.sentences import sentence_spans
from fadewell.text.speakers import USER
from fadewell.writing.analysis import Analysed
from fadewell.writing.extracting import content_terms, quote_of
from fadewell.writing.extraction.grounding import Grounded
from fadewell.writing.tombstones import mark_texts_forgotten, was_forgotten


def was_rejected(tables: Tables, fact: Row, found: Grounded) -> bool:
    """Whether the user has forgotten or corrected an entry that says what this fact does."""
    turn = found.source.turn
    start = max(0, turn.text.find(found.quote))
    stops = (stop for _, stop in sentence_spans(turn.text) if stop >= start + len(found.quote))
    return was_forgotten(tables, turn, turn.text[start : next(stops, None)]) or any(
        entry.is_entry and entry.standing.reason == EDITED and _restates(fact, entry)
        for entry in tables.memories.derived_from([turn.id])
    )


def settle_overlaps(tables: Tables, items: Sequence[Analysed]) -> list[tuple[Row, Row]]:
    """Where facts restate a turn's entry, keep their entries if no word is lost, else the turn's.

    Returns each of the turn's entries that is to be replaced, with its replacement.
    """
    giving_way = []
    for entry in tables.memories.derived_from({item.row.derived_from or "" for item in items}):
        if not entry.is_entry or entry.standing.successor:
            continue
        of_turn = [item for item in items if item.row.derived_from == entry.derived_from]
        rivals = [item for item in of_turn if _restates(item.row, entry)]
        quoting = [item for item in of_turn if entry.text in quote_of(item.row)]
        drafts = [draft.row for item in (*rivals, *quoting) for draft in item.entries]
        if drafts and _can_stand_for(drafts, entry):
            giving_way.append((entry, drafts[0]))
            continue
        for item in rivals:
            mark_texts_forgotten(tables, item.row, (draft.row.text for draft in item.entries))
            item.entries = []
    return giving_way


def _restates(fact: Row, entry: Row) -> bool:
    own = content_terms(fact.text)
    return quote_of(fact) in entry.text or 2 * len(own & content_terms(entry.text)) > len(own)


def _can_stand_for(drafts: Sequence[Row], entry: Row) -> bool:
    """An instruction is obeyed only in the user's own words, and an essential must not fade."""
    if entry.trace.pinned or any(row.findings.topic == INSTRUCTION for row in (entry, *drafts)):
        return False
    if entry.speaker.id != USER:  # A fact has no speaker, so the name would be lost.
        return False
    kept = content_terms(" ".join([*(draft.text for draft in drafts), *entry.findings.dates]))
    return content_terms(entry.text) <= kept and all(
        d.trace.fades <= entry.trace.fades for d in drafts
    )
