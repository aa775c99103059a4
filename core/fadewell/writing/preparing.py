"""All the slow work of a write: reading, embedding and finding links. It holds no lock."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fadewell.calls.namespaces import is_project
from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import condense
from fadewell.history.bearings import Found, Spot
from fadewell.history.numbers import Neighbour
from fadewell.models.embedding.base import Vectors
from fadewell.reading.expiry import end_of_claim
from fadewell.reading.labels import CONVENTION, Act, Flag
from fadewell.reading.passages import read_entries
from fadewell.reading.reader import LOOK_BACK, Claim, Embed, Reading, Texts, lead_up
from fadewell.records import Kind, MemoryType
from fadewell.runtime.forking import no_fork
from fadewell.storage.columns import with_columns
from fadewell.storage.row import UNREAD, Findings, Gist, Row
from fadewell.storage.tables.links import Effect
from fadewell.storage.tables.scopes import Store
from fadewell.text.spans import Span
from fadewell.writing.drafts import new_id
from fadewell.writing.excerpts import with_noted_orders
from fadewell.writing.linking import Linker, Said, is_linked
from fadewell.writing.neighbours import find_neighbours
from fadewell.writing.outcomes import Outcomes
from fadewell.writing.speakers import among_others

EXTRACTIVE = "extractive"
READ_BY_LLM = 1_000_000  # A `reader_version` above any reader's, so that none reads it again.


class Prepared(NamedTuple):
    """A row with what the reader found in it, ready to commit."""

    row: Row
    reading: Reading
    near: Sequence[Neighbour] = ()
    entries: Sequence["Prepared"] = ()  # For its claims.
    links: Sequence[Found] = ()
    is_first_reading: bool = True
    amends: Sequence[Span] | None = None  # The LLM's reading speaks only for these words.
    answers: Row | None = None  # Of a reply: its turn, if some words of that are withheld.


@no_fork()  # It may import a module or hold a lock, which a child would wait on for ever.
def prepare(op: Operation, rows: Sequence[Row]) -> list[Prepared]:
    """The rows may be drafts, or stored already. No stored passage is embedded again."""
    if not rows:
        return []
    with op.read() as tables:
        leads = (tables.memories.turns_before(row, LOOK_BACK) for row in _openers(rows))
        before = list({turn.id: turn for lead in leads for turn in lead}.values())
        known = tables.passages.vectors_by_text([row for row in rows if row.seq])
    rows, embed = among_others(rows, before), embedding(op, known, tables.scope.store)
    is_repository = is_project(op.name.namespace)
    texts = Texts(rows, before, op.name.user_id, embed, lambda: _is_project(op), is_repository)
    readings = op.parts.reader.read(texts)
    readings = list(map(with_noted_orders, rows, readings))
    items = as_prepared(op, rows, readings, embed)
    partial = [turn for turn in (*before, *rows) if turn.standing.withheld]
    return [
        only_entries(item)._replace(
            answers=_answered(item.row, [*before, *rows]) if partial else None
        )
        for item in _with_outcomes(op, with_links(op, items, before), before, embed)
    ]


def with_links(op: Operation, items: list[Prepared], before: Sequence[Row]) -> list[Prepared]:
    """Each with what lies near it, and with the links that the reader finds for its claims."""
    texts = [(each.row, each.reading.passages) for item in items for each in (item, *item.entries)]
    near = find_neighbours(op, texts)
    items = [
        item._replace(
            near=near[item.row.id], entries=[e._replace(near=near[e.row.id]) for e in item.entries]
        )
        for item in items
    ]
    return _linked(op, items, before)


def embedding(op: Operation, known: dict[str, Vectors], store: Store | None = None) -> Embed:
    """The store's embedder, for a write. It adds to the `known` vectors, and reuses them."""
    op.parts.embedder.settle(store)

    return op.parts.encoder.embedding_once(known)


def as_prepared(
    op: Operation, rows: Sequence[Row], readings: Sequence[Reading], embed: Embed
) -> list[Prepared]:
    """Each row with its reading, and a draft entry for every claim that may make or end one."""
    claims = [
        (row, reading, claim)
        for row, reading in zip(rows, readings, strict=True)
        for claim in reading.claims or ()
        if op.config.writing.profile and not row.is_entry and is_linked(claim)
    ]
    drafts = [(row, _draft_entry(row, reading, claim)) for row, reading, claim in claims]
    entries = defaultdict(list)
    for (row, entry), (*_, claim), words in zip(
        drafts, claims, read_entries(drafts, embed), strict=True
    ):
        entries[row.id].append(_as_read(op, entry, words._replace(claims=(claim,))))
    return [
        _as_read(op, row, reading)._replace(entries=entries[row.id])
        for row, reading in zip(rows, readings, strict=True)
    ]


def only_entries(item: Prepared) -> Prepared:
    """Without the drafts of claims that only end others. A `stop` that lifts an order is one."""
    ending = {each.later for each in item.links if each.verdict.effect == Effect.ENDS}

    def is_entry(draft: Prepared) -> bool:
        claim = _claim_of(draft)
        return claim.makes_entry and not (claim.act is Act.STOP and Spot.of(draft.row) in ending)

    return item._replace(entries=list(filter(is_entry, item.entries)))


def _is_project(op: Operation) -> bool:
    if is_project(op.name.namespace):
        return True
    with op.read() as tables:
        return tables.entries.has_any_on(CONVENTION)


def _answered(row: Row, turns: Sequence[Row]) -> Row | None:
    """The turn that a reply answers, if some words of it are withheld."""
    asked = [] if row.speaker.is_person else [e for e in lead_up(row, turns) if e.speaker.is_person]
    return next((turn for turn in asked[-1:] if turn.standing.withheld), None)


def _openers(rows: Sequence[Row]) -> list[Row]:
    """The turns that do not follow another of the batch."""
    numbers = {row.turn_number for row in rows}
    new = {row.thread: row for row in reversed(rows) if row.is_turn and row.turn_number is None}
    stored = (row for row in rows if row.turn_number and row.follows not in numbers)
    return [*new.values(), *stored]


def _linked(op: Operation, items: list[Prepared], before: Sequence[Row]) -> list[Prepared]:
    if not (said := [_said(each) for item in items for each in _claims_of_user(item)]):
        return items
    with op.read() as tables:
        linker = Linker(op, tables, said)
    linked, turns = [], list(before)
    for item in items:
        lead = lead_up(item.row, turns)
        links = [
            found
            for each in _claims_of_user(item)
            for found in linker.links_of(item.row, _said(each), lead)
        ]
        linked.append(item := item._replace(links=links))
        for each in _claims_of_user(only_entries(item)):
            linker.add(each.row, each.reading.passages[0].vector)
        turns += [item.row] if item.row.is_turn else []
    return linked


def _with_outcomes(
    op: Operation, items: list[Prepared], before: Sequence[Row], embed: Embed
) -> Iterator[Prepared]:
    outcomes = Outcomes(op, before, embed)
    for item in items:
        row, found = outcomes.of(item.row, item.reading.claims or (), item.near)
        yield item._replace(row=row, links=[*item.links, *found])


def _claims_of_user(item: Prepared) -> Sequence[Prepared]:
    """An entry that a person has reworded is a claim of its own."""
    if not item.row.speaker.is_user or item.row.standing.valid_to is not None:
        return ()
    return [item] if item.row.is_entry and item.row.edited and item.reading.claims else item.entries


def _claim_of(entry: Prepared) -> Claim:
    [claim] = entry.reading.claims or ()
    return claim


def _said(entry: Prepared) -> Said:
    return Said(_claim_of(entry), entry.row, entry.reading.passages[0].vector, entry.near)


def _draft_entry(source: Row, reading: Reading, claim: Claim) -> Row:
    was_given = source.expires_at not in (None, reading.expires_at)
    return Row(
        id=new_id(),
        type=MemoryType.PROFILE,
        text=source.text[slice(*claim.span)],
        at=source.at,
        utc_offset=source.utc_offset,
        created_at=source.created_at,
        valid_from=source.valid_from,
        trace=source.trace._replace(kind=Kind.FACT.value, pinned=0),
        speaker=source.speaker,
        findings=Findings(question=claim.question),
        expires_at=source.expires_at if was_given else None,
        tags=("profile",),
        via=source.via,
        derived_from=source.id,
        source_span=claim.span,
    )


def _as_read(op: Operation, row: Row, reading: Reading) -> Prepared:
    is_first_reading = row.findings.reader_version == UNREAD
    claims = [claim for claim in reading.claims or () if claim.makes_entry or row.is_entry]
    spans = [row.span if row.is_entry else claim.span for claim in claims]
    ends = (end_of_claim(row, span, claim) for span, claim in zip(spans, claims, strict=True))
    findings = Findings(
        op.parts.reader.version,
        dict(reading.dates),
        reading.borrowed,
        passing=tuple((*span, end) for span, end in zip(spans, ends, strict=True) if end),
        told=reading.told,
        question=next((claim.question for claim in claims if claim.question), None),
        intent=reading.intent and str(reading.intent),
    )
    gist = row.gist
    if op.config.fidelity.enabled and gist.condenser in (None, EXTRACTIVE):  # An LLM's stays.
        shorter = condense(row.readable(row.text), [*reading.names, *reading.quantities])
        gist = Gist(EXTRACTIVE, *(None if each == row.text else each for each in shorter))
    row = row._replace(findings=findings, gist=gist)
    row = _as_entry(row, claims[0]) if row.is_entry and claims else row
    expires_at = reading.expires_at if row.expires_at is None else row.expires_at
    return Prepared(row._replace(expires_at=expires_at), reading, is_first_reading=is_first_reading)


def _as_entry(row: Row, claim: Claim) -> Row:
    """Its claim may make an entry essential, but never makes it fade."""
    own_end = next((end for *_, end in row.findings.passing), None)
    return with_columns(
        row,
        act=str(claim.act),
        topic=str(claim.topic),
        tells_change=int(Flag.NEWS in claim.flags),
        is_serious=int(Flag.SERIOUS in claim.flags),
        fades=int(row.trace.fades and not (claim.is_essential and own_end is None)),
        expires_at=row.expires_at or own_end,
    )
