"""Checked facts, as memories."""

from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.history.forgetting import was_forgotten
from fadewell.history.links import SAID_AGAIN, link, link_from
from fadewell.history.repeats import find_repeat
from fadewell.models.embedding.encoder import similarity
from fadewell.records import MemoryType, Note
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.text.spans import locate
from fadewell.text.terms import terms
from fadewell.text.wording import wording
from fadewell.writing.commit import commit, inherit
from fadewell.writing.drafts import draft_note
from fadewell.writing.extraction.entries import settle_overlaps
from fadewell.writing.extraction.grounding import Grounded
from fadewell.writing.extraction.turns import QUOTE
from fadewell.writing.preparing import Prepared
from fadewell.writing.reinforcing import reinforce

_CHANGED = "changed, as the LLM judged"
_RELATED = 0.25  # The least similarity of a fact to one that it replaces, if they share no word.


def draft_fact(op: Operation, found: Grounded) -> Row:
    """A fact has the time, priority, tags and metadata of its turn."""
    turn = found.source.turn
    row = draft_note(op, Note(found.fact, priority=turn.trace.priority, at=turn.moment))
    return row._replace(
        type=MemoryType.EXTRACTED,
        derived_from=turn.id,
        source_span=locate(turn.text, found.quote),
        tags=turn.tags,
        metadata={**turn.metadata, QUOTE: found.quote},
    )


def store_facts(
    op: Operation,
    tables: Tables,
    facts: Sequence[tuple[Prepared, Grounded]],
    known: Sequence[Row],
) -> None:
    """Each may replace a fact that the model was shown, or an earlier one of the same reply."""
    replaceable = {wording(row.text): row.id for row in known}
    wanted = [
        (item, found) for item, found in facts if not _was_taken_back(tables, item.row, found)
    ]
    items, giving_way = settle_overlaps(tables, [item for item, _ in wanted])
    for item, (_, found) in zip(items, wanted, strict=True):
        new_id = _store(op, tables, item)
        old_id = replaceable.get(wording(found.replaces or ""))
        if old_id and old_id != new_id and op.config.writing.reconcile:
            _replace(tables, tables.memories.get(old_id), tables.memories.get(new_id), item.row.at)
        replaceable[wording(found.fact)] = new_id
    for entry, follower in giving_way:
        for stored in tables.memories.with_ids([follower.id]):  # It may not have been stored.
            tables.memories.update(
                stored, tells_change=stored.findings.tells_change or entry.findings.tells_change
            )
            repeat = link_from(stored, Effect.REPEATS, MadeBy.LLM, SAID_AGAIN, entry.valid_from)
            link(tables, [(repeat, entry, entry.span)])


def _was_taken_back(tables: Tables, fact: Row, found: Grounded) -> bool:
    """Whether the user has forgotten this fact before, or corrected the words that it rests on."""
    claims = tables.memories.derived_from([found.source.turn.id])
    corrected = [each.source_span for each in claims if each.edited and each.source_span]
    is_corrected = any(map(fact.rests_on, corrected))
    return is_corrected or was_forgotten(tables, fact, found.quote)


def _store(op: Operation, tables: Tables, item: Prepared) -> str:
    unquoted = {key: value for key, value in item.row.metadata.items() if key != QUOTE}
    statements = (
        [each for _, each in item.reading.statements] if op.config.writing.reconcile else ()
    )
    if repeated := find_repeat(tables, item.row._replace(metadata=unquoted), statements):
        return reinforce(tables, repeated, op.fading(tables)).id
    return commit(op, tables, item).id


def _replace(tables: Tables, old: Row, new: Row, said_at: float) -> None:
    """The model judges that the two conflict. Their dates decide which one holds."""
    if not (old.standing.holds and new.standing.holds and _are_related(tables, old, new)):
        return
    if old.derived_from and old.derived_from == new.derived_from:
        return
    if old.valid_from > said_at:
        old, new, said_at = new, old, old.valid_from
    link(tables, [(link_from(new, Effect.ENDS, MadeBy.LLM, _CHANGED, said_at), old, old.span)])
    inherit(tables, new, [old])


def _are_related(tables: Tables, one: Row, other: Row) -> bool:
    """A small model often names some known fact, just to fill the field."""
    _, vectors = tables.passages.first_vectors([one.seq, other.seq])
    closeness = similarity(vectors[:1] @ vectors[1], tables.scope.store.baseline)[0]
    return bool(closeness >= _RELATED or set(terms(one.text)) & set(terms(other.text)))
