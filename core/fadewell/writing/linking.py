"""Finding, for each new claim, the few entries that it may bear on, and asking the reader."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fadewell.calls.operation import Operation
from fadewell.history.bearings import (
    CHANGING_ACTS,
    IN_DOUBT,
    Chances,
    Found,
    Rival,
    Spot,
    ending,
    judge,
    tells_of_change,
)
from fadewell.history.numbers import Neighbour
from fadewell.history.order import is_earlier
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.models.embedding.products import dots
from fadewell.reading.labels import (
    CONVENTION,
    TOPIC_OF_ACT,
    Act,
    Bearing,
    Flag,
    Lasts,
    OwnTopic,
    Topic,
    topic_named,
)
from fadewell.reading.reader import Claim
from fadewell.records import MemoryType
from fadewell.runtime.clock import DAY
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.storage.tables.entries import Glance
from fadewell.storage.tables.links import Effect
from fadewell.text.spans import Span
from fadewell.text.wording import wording

# How many entries a claim is weighed against. They go by similarity, and the topic adds to that.
_RIVALS, _RIVALS_OF_NEWS = 3, 8
_LOADED = 16  # The claims before it in the batch may end some of them.
_SMALL_SCOPE = 2_000  # Passages.
_GLANCED = 200  # In a larger one: of the nearest passages, and of the newest entries on the topic.
_SAME_TOPIC, _SAME_SINGLE_TOPIC = 0.3, 1.0
_ON_OWN_TOPIC = 0.8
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


class Target(NamedTuple):
    row: Row
    span: Span
    likeness: float


class Linker:
    """For one batch of texts, in order. Each sees the entries that those before it have made."""

    def __init__(self, op: Operation, tables: Tables, said: Sequence[Said]) -> None:
        """`said` is all the claims of the batch. It loads the entries that they may bear on."""
        self._op, self._baseline = op, tables.scope.store.baseline
        since = min(each.entry.at for each in said)
        rows = tables.memories.derived_from({each.entry.memory_id for each in said})
        if any(Flag.BACK in each.claim.flags for each in said):
            rows += tables.entries.own(since - _JUST_SAID)
        labels, vectors = _glance(op, tables, said, since, rows)
        places = {label.seq: place for place, label in enumerate(labels)}
        topics = np.array([label.topic for label in labels])
        nearest = {
            labels[place].seq
            for each in (said if labels else ())
            for place in np.argsort(-self._closeness(each, topics, vectors)[0])[:_LOADED].tolist()
        }
        rows += tables.memories.with_seqs(nearest)
        held = (row for row in rows if row.seq in places and not row.has_expired(since))
        self._entries = {
            Spot.of(row): (row, vectors[places[row.seq]])
            for row in sorted(held, key=lambda row: places[row.seq])
        }

    def links_of(self, row: Row, said: Said, before: Sequence[Row]) -> list[Found]:
        """`before` are the turns that lead up to the row."""
        claim, entry = said.claim, said.entry
        if entry.expires_at and claim.lasts is Lasts.ALWAYS:
            claim = claim._replace(lasts=Lasts.WEEKS)  # It names its own end.
        ended = self._ended_by(row)
        found = self._pointed_at(row, claim, entry, ended, before)
        if not found:
            likeness = self._rivals(row, said) | self._likeness_of(ended, said)
            earlier, later = self._by_time(row, claim, [each for each, _ in likeness.values()])
            targets = [Target(each, each.span, likeness[each.id][1]) for each in earlier]
            found = list(self._judged(claim, entry, targets + self._plain(row, said)))
            for each in later if claim.makes_entry else ():
                own = Target(entry, entry.span, likeness[each.id][1])
                found += self._judged(_claim_of(self._op, each), each, [own])
        for link in found:
            if link.verdict.effect != Effect.MAY_CHANGE:
                self._entries.pop(link.earlier, None)
        return found

    def add(self, entry: Row, vector: Vectors) -> None:
        """One that is stored already keeps its row. An old store may have given it no topic."""
        stored, vector = self._entries.get(Spot.of(entry), (entry, vector))
        stored = stored if stored.findings.topic else stored._replace(findings=entry.findings)
        self._entries[Spot.of(entry)] = stored, vector

    def _ended_by(self, row: Row) -> list[Row]:
        """The entries that an edited or stored text ended when it was last read."""
        if not (row.seq or row.edited):
            return []
        with self._op.read() as tables:
            enders = [row.id, *(each.id for each in tables.memories.derived_from([row.id]))]
            ended = tables.memories.succeeded_by(enders)
        return [e for e in ended if e.is_entry and e.standing.reason != EDITED and e.outdated]

    def _pointed_at(
        self, row: Row, claim: Claim, entry: Row, ended: list[Row], before: Sequence[Row]
    ) -> list[Found]:
        """What "scrap that" means: the entries of the user's last message that made any."""
        if Flag.BACK not in claim.flags or claim.act not in CHANGING_ACTS:
            return []
        own = [turn.id for turn in before if turn.speaker.is_user]
        recent = [e for e, _ in self._entries.values() if 0 <= row.at - e.at < _JUST_SAID] + ended
        if claim.act not in (Act.RETRACT, Act.CORRECT):
            topic = TOPIC_OF_ACT.get(claim.act, Topic.INSTRUCTION)
            topics = (topic,) if claim.act is Act.CLOSE else (topic, CONVENTION)
            recent = [each for each in recent if each.findings.topic in topics]
        if own:
            sources = [id for id in own if any(each.derived_from == id for each in recent)]
        else:  # Only "that wasn't me" reaches into another thread.
            recent = sorted(recent if claim.act is Act.RETRACT else (), key=lambda each: each.at)
            sources = [each.memory_id for each in recent if each.memory_id != row.id]
        meant = [each for each in recent if [each.derived_from] == sources[-1:]]
        is_last_word = not own or sources[-1:] == own[-1:]
        if claim.act is Act.CORRECT and not is_last_word:  # It may mend any message since.
            return []
        return [
            Found(Spot.of(entry), Spot.of(each), ending(claim, each) if is_last_word else IN_DOUBT)
            for each in meant
        ]

    def _rivals(self, row: Row, said: Said) -> dict[str, tuple[Row, float]]:
        """By id, the nearest entries and their similarity."""
        claim, kin = said.claim, {row.id, row.derived_from} - {None}
        others = [e for e in self._entries.values() if kin.isdisjoint([e[0].id, e[0].derived_from])]
        if not others:
            return {}
        rows, vectors = zip(*others, strict=True)
        topics = np.array([each.findings.topic for each in rows])
        closeness, alike = self._closeness(said, topics, np.array(vectors))
        most, least = (
            (_RIVALS_OF_NEWS, _LEAST_FOR_NEWS)
            if tells_of_change(claim)
            else (_RIVALS, _LEAST_CLOSENESS)
        )
        nearest = (n for n in np.argsort(-closeness)[:most].tolist() if closeness[n] >= least)
        return {rows[n].id: (rows[n], float(alike[n])) for n in nearest}

    def _closeness(
        self, said: Said, topics: NDArray[Any], vectors: Vectors
    ) -> tuple[Vectors, Vectors]:
        """With what the same topic adds, and without."""
        alike = similarity(dots(said.vector[None], vectors)[0], self._baseline)
        bonus = _SAME_SINGLE_TOPIC if said.claim.is_on_single_topic else _SAME_TOPIC
        return alike + bonus * (topics == said.claim.topic), alike

    def _likeness_of(self, entries: list[Row], said: Said) -> dict[str, tuple[Row, float]]:
        if not entries:
            return {}
        with self._op.read() as tables:
            seqs, vectors = tables.passages.first_vectors([each.seq for each in entries])
        alike = dict(zip(seqs, similarity(vectors @ said.vector, self._baseline), strict=True))
        return {each.id: (each, float(alike.get(each.seq, 0))) for each in entries}

    def _by_time(self, row: Row, claim: Claim, rivals: list[Row]) -> tuple[list[Row], list[Row]]:
        """Those said before the row, and after it. Of one moment, the one stored first leads."""
        order: dict[str, int] = {}
        if row.seq and (tied := [each.memory_id for each in rivals if each.at == row.at]):
            with self._op.read() as tables:
                order = {source.id: source.seq for source in tables.memories.with_ids(tied)}
        new, is_news = row._replace(seq=row.seq or 1), Flag.NEWS in claim.flags
        earlier = [
            each
            for each in rivals
            if is_earlier(
                each._replace(seq=order.get(each.memory_id, 0)), new, self._op.now, is_news=is_news
            )
        ]
        return earlier, [each for each in rivals if each not in earlier]

    def _plain(self, row: Row, said: Said) -> list[Target]:
        """The user's nearest earlier words that made no entry."""
        passages = [each.passage for each in said.near if each.similarity >= _LEAST_FOR_PLAIN_TEXT]
        passages = [p for p in passages if p.is_user and p.id != row.id and p.at <= row.at]
        passages = [p for p in passages if p.type in (MemoryType.TURN, MemoryType.FACT)]
        if not passages:
            return []
        with self._op.read() as tables:
            told = {e.derived_from for e in tables.memories.derived_from(p.id for p in passages)}
            spans = {p.id: (p.start, p.stop) for p in reversed(passages) if p.id not in told}
            nearest = [p.id for p in passages if p.id in spans][:_PLAIN_TEXTS]
            plain = tables.memories.with_ids(nearest)
        own = (each for each in plain if each.standing.holds and not each.findings.borrowed)
        return [Target(each, spans[each.id], _LEAST_FOR_PLAIN_TEXT) for each in own]

    def _judged(self, claim: Claim, entry: Row, targets: list[Target]) -> Iterator[Found]:
        targets = [each for each in targets if not self._is_namesake(claim, each.row)]
        rivals = [
            Rival(row, self._chances(entry, row, span), alike) for row, span, alike in targets
        ]
        for (row, span, _), verdict in zip(
            targets, judge(claim, entry.telling, rivals), strict=True
        ):
            if verdict:
                yield Found(Spot.of(entry), Spot.of(row, span), verdict)

    def _is_namesake(self, claim: Claim, row: Row) -> bool:
        """A trip may have been filed under "plan" before a product took that name for its own."""
        topic = claim.topic
        if not (isinstance(topic, OwnTopic) and topic == row.findings.topic and topic in [*Topic]):
            return False
        return self._op.parts.reader.own_topics(row.telling)[topic] < _ON_OWN_TOPIC

    def _chances(self, entry: Row, row: Row, span: Span) -> Chances:
        earlier = row.telling if row.is_entry else row.text[slice(*span)]
        if wording(earlier) == wording(entry.telling):
            return _SAME_WORDS
        return self._op.parts.reader.bearing(entry.telling, earlier)


def is_linked(claim: Claim) -> bool:
    """Whether a claim's act may bear on an entry."""
    return claim.makes_entry or claim.act in CHANGING_ACTS


def _glance(
    op: Operation, tables: Tables, said: Sequence[Said], since: float, needed: list[Row]
) -> Glance:
    """At all entries of a small scope. A larger one must not make a write cost more."""
    if tables.scope.passages <= _SMALL_SCOPE:
        return tables.entries.glance(since)
    found = op.parts.index.nearest(tables, np.array([each.vector for each in said]), _GLANCED)
    near = list({seq for seqs, _ in found for seq in seqs.tolist()})
    topics = {str(each.claim.topic) for each in said}
    return tables.entries.glance_to_link(since, [e.seq for e in needed], near, topics, _GLANCED)


def _claim_of(op: Operation, entry: Row) -> Claim:
    """A stored entry, as the claim that it was made from."""
    findings = entry.findings
    flags = {Flag.NEWS: findings.tells_change, Flag.SERIOUS: findings.is_serious}
    return Claim(
        entry.span,
        Act(findings.act or Act.TELL),
        topic_named(findings.topic, op.config.topics),
        Lasts.ALWAYS if entry.expires_at is None else Lasts.WEEKS,
        frozenset(flag for flag, is_set in flags.items() if is_set),
        is_vague=findings.question is None,  # Whether its wording gave a value is not stored.
    )
