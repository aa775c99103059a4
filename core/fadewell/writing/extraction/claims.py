"""The model's items as a reading of their turn, which amends the trained reader's."""

from collections.abc import Sequence
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.history.forgetting import was_forgotten
from fadewell.reading.authorship import merged
from fadewell.reading.expiry import end_of_claim, told_end
from fadewell.reading.labels import (
    BORROWED,
    CONVENTION,
    TOPIC_OF_ACT,
    Act,
    EntryTopic,
    Flag,
    Lasts,
    OwnTopic,
    Topic,
    topic_named,
)
from fadewell.reading.passages import read_passages
from fadewell.reading.reader import Claim, Embed
from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.spans import Span, are_much_the_same, overlap
from fadewell.writing.extraction.grounding import Grounded
from fadewell.writing.merging import is_touched
from fadewell.writing.preparing import READ_BY_LLM, Prepared, as_prepared


class Claimed(NamedTuple):
    """An item as a claim. With no act, it tells, but only its fact may make an entry."""

    found: Grounded
    claim: Claim
    overruled: Sequence[Row]  # The stored entries whose place it takes.

    @property
    def is_new(self) -> bool:
        """Whether the reader missed it, or took it for something else."""
        labels = self.claim.act, self.claim.topic, Flag.NEWS in self.claim.flags
        had = (entry.findings for entry in self.overruled)
        return all((each.act, each.topic, each.tells_change) != labels for each in had)


def claims_of(op: Operation, tables: Tables, turn: Row, items: Sequence[Grounded]) -> list[Claimed]:
    """As in any reading, borrowed words claim nothing, and nor does the rest of a private turn."""
    entries = [row for row in tables.memories.derived_from([turn.id]) if row.is_entry]
    touched = [entry for entry in entries if is_touched(tables, entry, turn)]
    free = [entry for entry in entries if entry not in touched]
    claimed = [
        _claimed(op, found, free)
        for found in items
        if not (found.said.act in BORROWED and any(e.rests_on(found.span) for e in touched))
    ]
    if private := [each for each in claimed if each.claim.act is Act.PRIVATE]:
        return private[:1]
    borrowed = [each.claim.span for each in claimed if each.claim.act in BORROWED]
    return [
        each
        for each in claimed
        if each.claim.act in BORROWED or not any(overlap(each.claim.span, b) for b in borrowed)
    ]


def as_amended(op: Operation, turn: Row, claimed: Sequence[Claimed], embed: Embed) -> Prepared:
    """The turn with the model's claims, and a draft entry for each that may make or end one."""
    labelled = [each for each in claimed if each.found.said.act]
    found = [(*e.claim.span, str(e.claim.act)) for e in labelled if e.claim.act in BORROWED]
    borrowed = tuple(merged(turn.text, [*turn.findings.borrowed, *found]))
    claims = tuple(each.claim for each in _apart(labelled) if each.claim.act not in BORROWED)
    turn = with_columns(turn, borrowed=borrowed)
    [reading] = read_passages([turn], embed)
    reading = reading._replace(borrowed=borrowed, claims=claims, expires_at=told_end(turn))
    [item] = as_prepared(op, [turn], [reading], embed)
    entries = [
        e._replace(row=with_columns(e.row, reader_version=READ_BY_LLM)) for e in item.entries
    ]
    return item._replace(row=turn, entries=entries)


def only_for(tables: Tables, item: Prepared, claimed: Sequence[Claimed]) -> Prepared:
    """The reading with just these of its claims, and no entry that the user has forgotten."""
    spans = {each.claim.span for each in claimed} & {c.span for c in item.reading.claims or ()}
    counted = [e for e in claimed if e.claim.span in spans or e.claim.act in BORROWED]
    amends = [span for each in counted for e in each.overruled if (span := e.source_span)]
    entries = [
        each
        for each in item.entries
        if each.row.source_span in spans
        if each.row.source_span in amends or not was_forgotten(tables, each.row, each.row.text)
    ]
    return item._replace(entries=entries, amends=amends)


def onto_stored(tables: Tables, item: Prepared) -> Prepared:
    """Put the reading on the turn as it is now.

    Where the model has taken words or an entry away, a later reader would only put them back.
    """
    turn, borrowed = tables.memories.get(item.row.id), item.reading.borrowed
    lost = {*(item.amends or ())} - {each.row.source_span for each in item.entries}
    if lost or borrowed != tuple(turn.findings.borrowed):
        turn = tables.memories.update(turn, borrowed=borrowed, reader_version=READ_BY_LLM)
    return item._replace(row=turn)


def _claimed(op: Operation, found: Grounded, entries: Sequence[Row]) -> Claimed:
    claim = _claim(found)
    if claim.act is Act.PRIVATE:
        return Claimed(found, claim, entries)
    if claim.act in BORROWED:
        return Claimed(found, claim, [entry for entry in entries if entry.rests_on(claim.span)])
    for entry in entries:
        if entry.source_span and are_much_the_same(entry.source_span, claim.span):
            return Claimed(found, _relabelled(op, found, entry, entry.source_span), [entry])
    return Claimed(found, claim, ())


def _claim(found: Grounded) -> Claim:
    said, act = found.said, found.said.act or Act.TELL
    flags = said.flags | {Flag.NEWS} if said.replaces and act not in TOPIC_OF_ACT else said.flags
    topic: EntryTopic = CONVENTION if act is Act.DECIDE else said.topic or Topic.OTHER
    lasts = said.lasts or Lasts.ALWAYS
    return Claim(found.span, act, topic, lasts, flags, found.source.question).settled()


def _relabelled(op: Operation, found: Grounded, entry: Row, span: Span) -> Claim:
    """The entry keeps its words, and each label that the model has left out.

    What is serious does not pass to a product's own topic.
    """
    said, had = found.said, entry.findings
    is_left_out = not said.topic or (had.is_serious and isinstance(said.topic, OwnTopic))
    flags = {Flag.SERIOUS: had.is_serious, Flag.NEWS: had.tells_change}
    said = said._replace(
        topic=topic_named(had.topic, op.config.topics) if is_left_out else said.topic,
        flags=said.flags | {flag for flag, is_set in flags.items() if is_set},
    )
    claim = _claim(found._replace(span=span, said=said))
    if said.lasts or not had.passing:
        return claim
    options = (claim._replace(lasts=lasts) for lasts in Lasts)
    turn, end = found.source.turn, had.passing[0][2]
    return next((each for each in options if end_of_claim(turn, span, each) == end), claim)


def _apart(claimed: Sequence[Claimed]) -> list[Claimed]:
    """Of those that overlap, the first."""
    kept: list[Claimed] = []
    for new in claimed:
        if not any(overlap(new.claim.span, each.claim.span) for each in kept):
            kept.append(new)
    return kept
