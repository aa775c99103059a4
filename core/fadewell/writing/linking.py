"""Finding, for each new claim, the few entries that it may bear on, and asking the reader."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.history.bearings import ENDING_ACTS, Chances, Found, Spot, ending, judge
from fadewell.history.numbers import Neighbour
from fadewell.history.order import is_earlier
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.models.embedding.products import dots
from fadewell.reading.labels import Act, Bearing, Flag, Lasts, Topic
from fadewell.reading.reader import Claim
from fadewell.records import MemoryType
from fadewell.runtime.clock import DAY
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect
from fadewell.text.spans import Span
from fadewell.text.wording import wording

# How many entries a claim is weighed against. They go by similarity, and the topic adds to that.
_RIVALS, _RIVALS_OF_NEWS = 3, 8
_SAME_TOPIC = 0.3
_LEAST_CLOSENESS, _LEAST_FOR_NEWS = 0.4, 0.15
_PLAIN_TEXTS, _LEAST_FOR_PLAIN_TEXT = 2, 0.3  # News is also weighed against what made no entry.
_JUST_SAID = 2 * DAY

_SAME_WORDS = dict.fromkeys(Bearing, 0.0) | {Bearing.REPEATS: 1.0}


class Said(NamedTuple):
    """A new claim of the user's."""

    claim: Claim
    entry: Row  # The entry that it would make.
    vector: Vectors
    near: Sequence[Neighbour]


class Linker:
    """For one batch of texts, in order. Each sees the entries that those before it have made."""

    def __init__(self, op: Operation, tables: Tables) -> None:
        self._op, self._baseline = op, tables.scope.store.baseline
        profile = tables.entries.own()
        self._rows, self._vectors = list(profile.rows), list(profile.vectors)

    def links_of(self, row: Row, said: Said, before: Sequence[Row]) -> list[Found]:
        """`before` are the turns that lead up to the row."""
        claim, entry = said.claim, said.entry
        if Flag.BACK in claim.flags and (meant := self._just_said(row, claim, before)):
            found = [Found(Spot.of(entry), Spot.of(each), ending(claim, each)) for each in meant]
        else:
            rivals = self._rivals(row, said)
            is_news = Flag.NEWS in claim.flags
            earlier = [e for e in rivals if is_earlier(e, entry, self._op.now, is_news=is_news)]
            targets = [(each, each.span) for each in earlier] + self._stored_targets(row, said)
            found = list(self._judged(claim, entry, targets))
            for later in (each for each in rivals if each not in earlier and claim.makes_entry):
                found += self._judged(_claim_of(later), later, [(entry, entry.span)])
        self._drop([each.earlier for each in found if each.verdict.effect != Effect.MAY_CHANGE])
        return found

    def add(self, entry: Row, vector: Vectors) -> None:
        self._rows.append(entry)
        self._vectors.append(vector)

    def _drop(self, ended: list[Spot]) -> None:
        if ended:
            kept = [n for n, row in enumerate(self._rows) if Spot.of(row) not in ended]
            self._rows, self._vectors = (
                [self._rows[n] for n in kept],
                [self._vectors[n] for n in kept],
            )

    def _rivals(self, row: Row, said: Said) -> list[Row]:
        if not self._rows:
            return []
        claim, kin = said.claim, {row.id, row.derived_from} - {None}
        closeness = similarity(dots(said.vector[None], np.array(self._vectors))[0], self._baseline)
        closeness += [_SAME_TOPIC * (each.findings.topic == claim.topic) for each in self._rows]
        most, least = (
            (_RIVALS_OF_NEWS, _LEAST_FOR_NEWS) if _is_news(claim) else (_RIVALS, _LEAST_CLOSENESS)
        )
        close = (self._rows[n] for n in np.argsort(-closeness).tolist() if closeness[n] >= least)
        others = (each for each in close if kin.isdisjoint([each.id, each.derived_from]))
        return list({Spot.of(each): each for each in others}.values())[:most]

    def _just_said(self, row: Row, claim: Claim, before: Sequence[Row]) -> list[Row]:
        """What "scrap that" means: the entries of the user's last message that made any."""
        entries = [
            e for e in self._rows if 0 <= row.at - e.at < _JUST_SAID and e.memory_id != row.id
        ]
        if own := [turn.id for turn in before if turn.speaker.is_user]:
            entries = [each for each in entries if each.derived_from in own]
        elif claim.act is not Act.RETRACT:  # Only "that wasn't me" reaches into another thread.
            return []
        if claim.act in (Act.STOP, Act.WITHDRAW, Act.CLOSE):
            entries = [each for each in entries if each.findings.topic == claim.topic]
        elif claim.act not in (Act.RETRACT, Act.CORRECT):
            return []
        latest = max(reversed(entries), key=lambda each: each.at, default=None)
        return [each for each in entries if latest and each.derived_from == latest.derived_from]

    def _stored_targets(self, row: Row, said: Said) -> list[tuple[Row, Span]]:
        """What the text ended when it was last read, and earlier words that made no entry."""
        passages = [each.passage for each in said.near if each.similarity >= _LEAST_FOR_PLAIN_TEXT]
        passages = [p for p in passages if p.is_user and p.id != row.id and p.at <= row.at]
        passages = [p for p in passages if p.type in (MemoryType.TURN, MemoryType.FACT)]
        if not (passages or row.seq or row.edited):
            return []
        with self._op.read() as tables:
            memories = tables.memories
            enders = [row.id, *(each.id for each in memories.derived_from([row.id]))]
            ended = [e for e in memories.succeeded_by(enders) if e.is_entry and e.standing.ended]
            told = {each.derived_from for each in memories.derived_from(p.id for p in passages)}
            spans = {p.id: (p.start, p.stop) for p in reversed(passages) if p.id not in told}
            plain = memories.with_ids([p.id for p in passages if p.id in spans][:_PLAIN_TEXTS])
        own = (each for each in plain if each.standing.holds and not each.findings.borrowed)
        return [(each, each.span) for each in ended] + [(each, spans[each.id]) for each in own]

    def _judged(self, claim: Claim, entry: Row, targets: list[tuple[Row, Span]]) -> Iterator[Found]:
        rivals = [(row, self._chances(entry, row, span)) for row, span in targets]
        for (row, span), verdict in zip(targets, judge(claim, entry.telling, rivals), strict=True):
            if verdict:
                yield Found(Spot.of(entry), Spot.of(row, span), verdict)

    def _chances(self, entry: Row, row: Row, span: Span) -> Chances:
        earlier = row.telling if row.is_entry else row.text[slice(*span)]
        if wording(earlier) == wording(entry.telling):
            return _SAME_WORDS
        return self._op.parts.reader.bearing(entry.telling, earlier)


def is_linked(claim: Claim) -> bool:
    """Whether a claim's act may bear on an entry."""
    return claim.makes_entry or claim.act in (*ENDING_ACTS, Act.CORRECT)


def _is_news(claim: Claim) -> bool:
    return Flag.NEWS in claim.flags or claim.act in (*ENDING_ACTS, Act.CORRECT)


def _claim_of(entry: Row) -> Claim:
    """A stored entry, as the claim that it was made from."""
    findings = entry.findings
    flags = {Flag.NEWS: findings.tells_change, Flag.SERIOUS: findings.is_serious}
    return Claim(
        entry.span,
        Act(findings.act or Act.TELL),
        next((topic for topic in Topic if topic == findings.topic), Topic.OTHER),
        Lasts.ALWAYS if entry.expires_at is None else Lasts.WEEKS,
        frozenset(flag for flag, is_set in flags.items() if is_set),
    )
