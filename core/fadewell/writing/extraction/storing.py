"""Checked items, as entries, links and facts. All are committed as the trained reader's are."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.history import bearings
from fadewell.history.bearings import Found, Spot
from fadewell.history.forgetting import was_forgotten
from fadewell.history.links import SAID_AGAIN, link, link_from
from fadewell.history.repeats import find_repeat
from fadewell.reading.expiry import end_of_claim
from fadewell.reading.labels import Lasts
from fadewell.reading.reader import Embed
from fadewell.records import MemoryType, Note
from fadewell.runtime.forking import no_fork
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.text.questions import with_question
from fadewell.writing.commit import commit, inherit
from fadewell.writing.drafts import draft_note
from fadewell.writing.extraction.batch import Batch
from fadewell.writing.extraction.claims import Claimed, as_amended, claims_of, only_for, onto_stored
from fadewell.writing.extraction.endings import Targets, Told, links_to
from fadewell.writing.extraction.entries import settle_overlaps
from fadewell.writing.extraction.grounding import Grounded
from fadewell.writing.extraction.turns import QUOTE
from fadewell.writing.preparing import Prepared, embedding, only_entries, prepare, with_links
from fadewell.writing.reinforcing import reinforce


class Amended(NamedTuple):
    """A turn as the model read it, and its items."""

    turn: Prepared
    told: Sequence[Told]

    @property
    def id(self) -> str:
        return self.turn.row.id


@no_fork()
def prepare_turns(op: Operation, items: Sequence[Grounded]) -> list[Amended]:
    """The slow work, with no lock. The items are in the order of their turns."""
    if not items:
        return []
    with op.read() as tables:
        by_turn = [
            (turn, claims_of(op, tables, turn, list(found)))
            for turn, found in groupby(items, key=lambda each: each.source.turn)
        ]
        embed = embedding(op, tables.passages.vectors_by_text([turn for turn, _ in by_turn]))
    turns = with_links(op, [as_amended(op, turn, claimed, embed) for turn, claimed in by_turn], ())
    drafts = [_draft_fact(op, e) for _, claimed in by_turn for e in claimed if e.found.said.fact]
    facts = iter(prepare(op, drafts))
    return [
        Amended(turn, [_told(e, next(facts) if e.found.said.fact else None, embed) for e in some])
        for turn, (_, some) in zip(turns, by_turn, strict=True)
    ]


def store_turns(op: Operation, tables: Tables, turns: Sequence[Amended], batch: Batch) -> None:
    """In order, since an item may end what an earlier turn of the same request told."""
    targets, by_id = Targets(), {each.id: each for each in turns}
    for known in batch.known:
        targets.add(known.row)
    for source in batch.sources:
        told: Sequence[Told] = ()
        if amended := by_id.get(source.turn.id):
            told = [each for each in amended.told if not _was_taken_back(tables, each)]
            _store_claims(op, tables, amended.turn, told, targets)
            _store_facts(op, tables, told, targets)
        for row in tables.memories.derived_from([source.turn.id]):
            targets.add(row, *(e.found.quote for e in told if row.rests_on(e.found.span)))


def _draft_fact(op: Operation, claimed: Claimed) -> Row:
    """A fact has the time, priority, tags and metadata of its turn, and passes with its claim."""
    found, claim, turn = claimed.found, claimed.claim, claimed.found.source.turn
    row = draft_note(op, Note(found.said.fact or "", priority=turn.trace.priority, at=turn.moment))
    return row._replace(
        type=MemoryType.EXTRACTED,
        derived_from=turn.id,
        source_span=found.span,
        tags=turn.tags,
        metadata={**turn.metadata, QUOTE: found.quote},
        expires_at=None if claim.lasts is Lasts.ALWAYS else end_of_claim(turn, claim.span, claim),
    )


def _told(claimed: Claimed, fact: Prepared | None, embed: Embed) -> Told:
    found, claim, _ = claimed
    words = with_question(found.quote, claim.question)
    return Told(claimed, fact, fact.reading.passages[0].vector if fact else embed([words])[0])


def _was_taken_back(tables: Tables, told: Told) -> bool:
    """Whether the user has forgotten its fact before, or corrected the words that it rests on."""
    claims = tables.memories.derived_from([told.found.source.turn.id])
    is_corrected = any(each.edited and each.rests_on(told.found.span) for each in claims)
    fact = told.fact
    return is_corrected or bool(fact and was_forgotten(tables, fact.row, told.found.quote))


def _store_claims(
    op: Operation, tables: Tables, item: Prepared, told: Sequence[Told], targets: Targets
) -> None:
    """Where the model has named nothing that a claim may end, the reader's links count."""
    if not (labelled := [each for each in told if each.found.said.act]):
        return
    links: list[Found] = []
    for each in labelled:
        spot, named = Spot.of(item.row, each.claim.span), targets.of(tables, each)
        links += links_to(tables, each, [row for row in named if not _is_for_fact(each, row)], spot)
        if each.claimed.is_new and not named:
            links += [found for found in item.links if spot in (found.later, found.earlier)]
    item = only_for(tables, item._replace(links=links), [each.claimed for each in labelled])
    commit(op, tables, onto_stored(tables, only_entries(item)))


def _is_for_fact(told: Told, target: Row) -> bool:
    """A fact takes the place of a fact, and the user's own words that of an entry."""
    return told.fact is not None and (target.is_fact or not told.found.said.act)


def _store_facts(op: Operation, tables: Tables, told: Sequence[Told], targets: Targets) -> None:
    told = [each for each in told if each.fact]
    items, giving_way = settle_overlaps(tables, [each.fact for each in told if each.fact])
    for item, each in zip(items, told, strict=True):
        named = [row for row in targets.of(tables, each) if _is_for_fact(each, row)]
        targets.add(_store_fact(op, tables, item, each, named), item.row.text)
    for entry, follower in giving_way:
        for stored in tables.memories.with_ids([follower.id]):  # It may not have been stored.
            tables.memories.update(
                stored, tells_change=stored.findings.tells_change or entry.findings.tells_change
            )
            repeat = link_from(stored, Effect.REPEATS, MadeBy.LLM, SAID_AGAIN, entry.valid_from)
            link(tables, [(repeat, entry, entry.span)])


def _store_fact(op: Operation, tables: Tables, item: Prepared, told: Told, named: list[Row]) -> Row:
    """A fact that is known already is reinforced, and the links are its own."""
    repeated = _repeated(op, tables, item)
    fact = repeated or item.row
    links = list(links_to(tables, told, [e for e in named if e.id != fact.id], Spot.of(fact)))
    if not repeated:
        commit(op, tables, item._replace(links=[*links, *item.links]))
        return fact
    fact = reinforce(tables, fact, op.fading(tables))
    changed = bearings.store(tables, links, (), may_end=op.config.writing.reconcile)
    inherit(tables, fact, [old for old in changed if old.standing.successor == fact.id])
    return fact


def _repeated(op: Operation, tables: Tables, item: Prepared) -> Row | None:
    """A state that is told again passes later, and so is a new fact."""
    unquoted = {key: value for key, value in item.row.metadata.items() if key != QUOTE}
    statements = [each for _, each in item.reading.statements if op.config.writing.reconcile]
    known = find_repeat(tables, item.row._replace(metadata=unquoted), statements)
    return known if known and known.expires_at in (None, item.row.expires_at) else None
