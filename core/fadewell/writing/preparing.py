"""All the slow work of a write: reading, embedding and finding what lies near. It holds no lock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import condense
from fadewell.history.doubts import Neighbour
from fadewell.models.embedding.base import Vectors
from fadewell.reading.profile.choosing import LOOK_BACK
from fadewell.reading.reader import Claim, Embed, Reading, Texts
from fadewell.records import Kind, MemoryType
from fadewell.runtime.forking import no_fork
from fadewell.storage.row import UNREAD, Findings, Gist, Row
from fadewell.writing.drafts import new_id
from fadewell.writing.neighbours import find_neighbours
from fadewell.writing.speakers import among_others

EXTRACTIVE = "extractive"


class Prepared(NamedTuple):
    """A row with what the reader found in it, ready to commit."""

    row: Row
    reading: Reading
    near: Sequence[Neighbour] = ()
    entries: Sequence["Prepared"] = ()  # One for each of its claims.
    is_first_reading: bool = True


@no_fork()  # It may import a module or hold a lock, which a child would wait on for ever.
def prepare(op: Operation, rows: Sequence[Row]) -> list[Prepared]:
    """The rows may be drafts, or stored already. No stored passage is embedded again."""
    if not rows:
        return []
    with op.read() as tables:
        firsts = {row.thread: row for row in reversed(rows) if row.is_turn}
        before = [
            e for row in firsts.values() for e in tables.memories.turns_before(row, LOOK_BACK)
        ]
        stored = [row for row in (*rows, *before) if row.seq and row.speaker.is_person]
        known = tables.passages.vectors_by_text(stored + [row for row in rows if row.seq])
    rows = among_others(rows, before)
    readings = op.parts.reader.read(Texts(rows, before, op.name.user_id, embedding(op, known)))
    items = [_prepared(op, row, reading) for row, reading in zip(rows, readings, strict=True)]
    texts = [(each.row, each.reading.passages) for item in items for each in (item, *item.entries)]
    near = find_neighbours(op, texts)
    return [
        item._replace(
            near=near[item.row.id], entries=[e._replace(near=near[e.row.id]) for e in item.entries]
        )
        for item in items
    ]


def embedding(op: Operation, known: dict[str, Vectors]) -> Embed:
    """The store's embedder, for a write. It adds to the `known` vectors, and reuses them."""
    op.parts.embedder.settle()
    op.parts.classifiers.prepare()

    def embed(texts: list[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, op.parts.encoder.passages(new), strict=True))
        return np.array([known[text] for text in texts])

    return embed


def _prepared(op: Operation, row: Row, reading: Reading) -> Prepared:
    is_first_reading = row.findings.reader_version == UNREAD
    claims = [] if row.is_entry else reading.claims
    entries = [_entry(op, row, reading, claim) for claim in claims]
    own_claim = reading.claims[0] if row.is_entry and reading.claims else None
    return Prepared(_as_read(op, row, reading, own_claim), reading, (), entries, is_first_reading)


def _entry(op: Operation, source: Row, reading: Reading, claim: Claim) -> Prepared:
    was_given = source.expires_at not in (None, reading.expires_at)
    row = Row(
        id=new_id(),
        type=MemoryType.PROFILE,
        text=source.text[slice(*claim.span)],
        at=source.at,
        utc_offset=source.utc_offset,
        created_at=source.created_at,
        valid_from=source.valid_from,
        trace=source.trace._replace(kind=Kind.FACT.value, pinned=0),
        speaker=source.speaker,
        expires_at=source.expires_at if was_given else None,
        tags=("profile",),
        derived_from=source.id,
        source_span=claim.span,
    )
    return Prepared(_as_read(op, row, claim.words, claim), claim.words)


def _as_read(op: Operation, row: Row, reading: Reading, claim: Claim | None) -> Row:
    """`claim` is an entry's own. It may make the entry essential, but never makes it fade."""
    findings = Findings(op.parts.reader.version, dict(reading.dates), reading.borrowed)
    trace, gist = row.trace, row.gist
    if claim:
        findings = findings._replace(topic=claim.topic, tells_change=int(claim.tells_change))
        trace = trace._replace(fades=int(trace.fades and not claim.is_essential))
    if op.config.fidelity.enabled and gist.condenser in (None, EXTRACTIVE):  # An LLM's stays.
        shorter = condense(row.readable(row.text), [*reading.names, *reading.quantities])
        gist = Gist(EXTRACTIVE, *(None if each == row.text else each for each in shorter))
    expires_at = reading.expires_at if row.expires_at is None else row.expires_at
    return row._replace(findings=findings, trace=trace, gist=gist, expires_at=expires_at)
