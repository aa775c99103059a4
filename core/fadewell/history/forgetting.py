"""What goes when a memory is forgotten, or rejected as wrong."""

from collections.abc import Sequence

from fadewell.history.echoes import echoes_of
from fadewell.history.links import ABANDONED, FORGOTTEN, REJECTED
from fadewell.history.removal import remove, with_versions, with_wordings
from fadewell.history.withholding import drop_questions, withhold, withholding
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.digest import digest
from fadewell.text.spans import Span, blank, overlap
from fadewell.text.terms import terms
from fadewell.text.wording import wording


def forget(tables: Tables, rows: Sequence[Row], now: float) -> None:
    """Delete memories with their earlier versions, and what came from them.

    An entry's clause is erased from its source, and so are the assistant's sentences that only
    repeated any of this. What they had ended, without being a version of it, holds again.
    """
    facts = [row.id for row in rows if row.is_extracted]
    stood_for = with_wordings(tables, tables.memories.derived_from(facts))
    _take_away(tables, with_versions(tables, rows), FORGOTTEN, now)
    _take_away(tables, tables.memories.with_seqs(row.seq for row in stood_for), REJECTED, now)


def reject(tables: Tables, rows: Sequence[Row], now: float) -> None:
    """Delete memories that were wrong. All that they had ended holds again.

    An entry's clause stays in its source, since it was said, but is withheld. A fact that a model
    got wrong is no reason to withhold the user's words.
    """
    wrong_facts = [row for row in rows if row.is_extracted]
    for fact in wrong_facts:
        _note_forgotten(tables, fact, None)
    remove(tables, wrong_facts)
    rest = tables.memories.with_seqs(row.seq for row in rows)
    _take_away(tables, with_wordings(tables, rest), REJECTED, now)


def was_forgotten(tables: Tables, claim: Row, words: str) -> bool:
    """Whether a claim, or the words of its source that it rests on, were forgotten there before."""
    return any(tables.receipts.find(_receipt(claim, text)) for text in {claim.text, words})


def _take_away(tables: Tables, doomed: list[Row], reason: str, now: float) -> None:
    is_for_good, link = reason == FORGOTTEN, withholding(reason, now)
    clauses = _clauses(tables, doomed)
    echoes = echoes_of(tables, doomed)
    for claim, source, span in clauses:
        if is_for_good:
            _note_forgotten(tables, claim, source.text[slice(*span)])
    replaced = _abandoned_for(tables, [*doomed, *(source for _, source, _ in clauses)])
    remove(tables, doomed)
    drop_questions(tables, doomed)
    for row in replaced:  # Nothing would be left to tell a model what was meant in their place.
        withhold(tables, row.seq, [row.span], withholding(ABANDONED, now))
    for claim, source, span in clauses:
        # Which words a model's fact rests on is a guess, so those are never erased.
        withhold(tables, source.seq, [span], link, erase=is_for_good and claim.is_entry)
    for reply, spans in echoes:
        withhold(tables, reply.seq, spans, link, erase=is_for_good)


def _clauses(tables: Tables, doomed: list[Row]) -> list[tuple[Row, Row, Span]]:
    """Each deleted claim whose source stays, with that source and the claim's span in it."""
    ids, clauses = {row.id for row in doomed}, []
    claims = [row for row in doomed if row.source_span and row.derived_from not in ids]
    while claims:
        claim = claims.pop()
        source = tables.memories.get(claim.derived_from or "")
        if claim.source_span and not _shares_its_words(tables, claim, source, ids):
            clauses.append((claim, source, claim.source_span))
            if source.is_extracted:
                claims.append(source)
        elif claim.is_extracted:
            _note_forgotten(tables, claim, None)
    return clauses


def _shares_its_words(tables: Tables, claim: Row, source: Row, doomed: set[str]) -> bool:
    """Whether an extracted fact rests on words that another claim needs too."""
    if not (claim.is_extracted and (span := claim.source_span)):
        return False
    beyond = blank(source.text, [span])
    return any(
        other.is_extracted or terms(beyond[slice(*other.source_span)])
        for other in tables.memories.derived_from([source.id])
        if other.id not in {claim.id, *doomed} and other.standing.valid_to is None
        if other.source_span and overlap(other.source_span, span)
    )


def _abandoned_for(tables: Tables, rows: list[Row]) -> list[Row]:
    """The turns that the user edited into these, over any number of edits."""
    found: dict[str, Row] = {}
    while rows:
        links = [e for e in tables.links.made_from(row.id for row in rows) if e.reason == ABANDONED]
        earlier = tables.memories.with_seqs({each.target for each in links})
        rows = [row for row in earlier if row.id not in found]
        found |= {row.id: row for row in rows}
    return [row for row in found.values() if row.state != State.WITHHELD]


def _note_forgotten(tables: Tables, claim: Row, words: str | None) -> None:
    """Keep digests, so that neither an edit of its source nor a model brings it back."""
    for text in filter(None, {claim.text, words or claim.metadata.get("quote")}):
        tables.receipts.add(_receipt(claim, str(text)), claim.id)


def _receipt(claim: Row, text: str) -> int:
    return digest(claim.derived_from or "", str(wording(text)))
