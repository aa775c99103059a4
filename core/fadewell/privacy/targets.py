"""Which stored words a request to forget means."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.privacy.sayings import Saying, Sayings
from fadewell.reading.labels import CONVENTION, TELLING, Act, Bearing, Flag, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import LOOK_BACK, Claim
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row
from fadewell.text.digest import digest
from fadewell.text.spans import Span
from fadewell.text.terms import terms

# Every request is partly this, which says nothing of what it names.
_ASKING = "please forget what I said about that thing, and delete it from your memory"

# What people call a whole topic. A request that names no more than that means all of it.
_TOPIC_NAMES = {
    Topic.HEALTH: ("my health", "my medical information"),
    Topic.DIET: ("my diet",),
    Topic.HOME: ("where I live", "my address"),
    Topic.WORK: ("my job", "where I work"),
    Topic.PARTNER: ("my love life", "my relationship"),
    Topic.HOUSEHOLD: ("my family",),
    Topic.MONEY: ("my money", "my finances"),
    Topic.VEHICLE: ("my car",),
    Topic.PET: ("my pets",),
    Topic.PLAN: ("my plans",),
}
_NAMES_TOPIC = 0.76  # Cosine.

# A clause's `pull` is its log odds of being meant. These were fitted to `benchmarks.privacy tune`.
_OF_LIKENESS, _OF_READER, _OF_TOPIC, _OF_SHARED_WORD, _AT_REST = 14.5, 0.6, 0.8, 1.0, -5.4
_WEIGHED = 30  # So many of the nearest clauses go before the reader.
_LEAST_PULL = -1.5
_CLEAR_PULL, _CLEAR_LEAD = 1.5, 2.0  # The lead is over the best clause that tells something else.
_CLEAR_TO_READER = 0.8  # A shared word alone must not erase a fact.
_AS_LIKELY, _LIKELY = 0.7, 2.5  # A clause so close behind the best, or so strong, is meant too.
_POINTING_WORDS = 7  # A request that points back and is no longer than this names nothing.
_SAME_MATTER = 0.5  # Likeness.
_RULES = (CONVENTION, Topic.INSTRUCTION)


class Target(NamedTuple):
    saying: Saying
    is_clear: bool


def meant_by(
    sayings: Sayings, turn: Row, claims: Sequence[Claim], asking: Sequence[Saying]
) -> list[Target]:
    """`asking` is the clauses of a turn that ask to forget, and `claims` all that it does."""
    wish = next(claim for claim in claims if claim.act is Act.FORGET)
    words = " ".join(each.words for each in asking)
    told = [claim.span for claim in claims if claim.act in TELLING and claim.span < wish.span]
    if told and Flag.BACK in wish.flags:  # "forget that", after a fact in the same message.
        return [Target(Saying(turn, told[-1], told[-1]), True)]
    if own := _taken_back(sayings, turn, told, asking):
        return own
    named = targets_of(sayings, words, wish.known_topic)
    if Flag.BACK not in wish.flags or any(each.is_clear for each in named):
        return named
    return _just_said(sayings, turn) or (named if len(words.split()) > _POINTING_WORDS else [])


def _taken_back(
    sayings: Sayings, turn: Row, told: list[Span], asking: Sequence[Saying]
) -> list[Target]:
    """The fact before a "forget that" in the same message, with each part read alone.

    In the whole message, the reader often misses the fact, or that the request points back at it.
    """
    if not (asking and (before := turn.text[: asking[-1].span[0]].rstrip())):
        return []
    plea = _claims_in(sayings, asking[-1].words, Lead("OK.", before))
    if not any(each.act is Act.FORGET and Flag.BACK in each.flags for each in plea):
        return []
    found = told or [e.span for e in _claims_in(sayings, before, Lead()) if e.act in TELLING]
    return [Target(Saying(turn, span, span), bool(told)) for span in found[-1:]]


def _claims_in(sayings: Sayings, words: str, lead: Lead) -> Sequence[Claim]:
    sense = sayings.op.parts.reader.sense(words, lead)
    return sense.claims if sense else ()


def targets_of(sayings: Sayings, words: str, topic: Topic | None) -> list[Target]:
    """The likeliest first. Only that one can be clear."""
    found = _candidates(sayings, words, topic)
    targets = _likeliest(sayings, words, _ranked(sayings, words, topic, found))
    if topic and _names_all_of(sayings, words, topic):
        targets += [Target(e, False) for e in found if e.entry and e.entry.findings.topic == topic]
    return targets


def targets_in_project(sayings: Sayings, words: str, topic: Topic | None) -> list[Target]:
    """For a request that was made elsewhere. Most projects have nothing of it, so none is guessed.

    A project's own rules stay: "forget about yarn" in one repository says nothing of another.
    """
    found = _candidates(sayings, words, topic)
    found = [e for e in found if not (e.entry and e.entry.findings.topic in _RULES)]
    ranked = _ranked(sayings, words, topic, found)
    return _likeliest(sayings, words, ranked) if ranked and ranked[0][0] >= _CLEAR_PULL else []


def _candidates(sayings: Sayings, words: str, topic: Topic | None) -> list[Saying]:
    found = [each for each in sayings.near([words], topic) if each.row.speaker.is_person]
    return [each for each in found if not each.row.is_extracted] + sayings.withheld()


def _names_all_of(sayings: Sayings, words: str, topic: Topic) -> bool:
    names = (_subject(sayings, f"forget about {name}") for name in _TOPIC_NAMES.get(topic, ()))
    return any(name @ _subject(sayings, words) >= _NAMES_TOPIC for name in names)


def _subject(sayings: Sayings, request: str) -> Vectors:
    """A vector of what a request names: its own, less the part that all requests share."""
    asked, asking = sayings.vectors([request, _ASKING])
    named: Vectors = asked - (asked @ asking) * asking
    return named / max(float(np.linalg.norm(named)), 1e-6)


def _likeliest(
    sayings: Sayings, words: str, ranked: Sequence[tuple[float, Saying]]
) -> list[Target]:
    if not ranked or ranked[0][0] < _LEAST_PULL:
        return []
    (most, best), *rest = ranked
    alike = sayings.likeness([each.telling for _, each in rest], [best.telling])
    rivals = [
        (pull, each)
        for (pull, each), likeness in zip(rest, alike, strict=True)
        if likeness < _SAME_MATTER
        and (each.row.seq, each.sentence) != (best.row.seq, best.sentence)
    ]
    lead = most - (rivals[0][0] if rivals else -math.inf)
    least = min(max(most - _AS_LIKELY, _LEAST_PULL), _LIKELY)
    ends = sayings.op.parts.reader.bearing(words, best.telling)[Bearing.ENDS]
    return [
        Target(best, most >= _CLEAR_PULL and lead >= _CLEAR_LEAD and ends >= _CLEAR_TO_READER),
        *(Target(each, False) for pull, each in rest if pull >= least),
    ]


def _just_said(sayings: Sayings, turn: Row) -> list[Target]:
    """What "forget that" means: the facts in the user's last message, or else all of it."""
    with sayings.op.read() as tables:
        before = tables.memories.turns_before(turn, LOOK_BACK)
        thread = tables.threads.find(digest(turn.thread or ""))
    own = [e for e in before if e.speaker.is_user and e.full_text != turn.full_text][-1:]
    end = turn.turn_number or thread.turn_number(thread.length)
    if not own or end - (own[0].turn_number or 0) != len(before) - before.index(own[0]):
        return []  # A turn since then is not stored, and may be the one that is meant.
    if withheld := [each for each in sayings.withheld() if each.row in own]:
        return [Target(each, turn.at - each.row.at < DAY) for each in withheld]
    found = sayings.of(own)
    facts = [each for each in found if each.entry]
    is_one = len({each.entry.id for each in facts if each.entry}) == 1 or len(found) == 1
    return [Target(each, is_one and turn.at - each.row.at < DAY) for each in facts or found]


def _ranked(
    sayings: Sayings, words: str, topic: Topic | None, found: Sequence[Saying]
) -> list[tuple[float, Saying]]:
    if not found:
        return []
    alike = sayings.likeness(
        [each.telling for each in found], [words], _subject(sayings, words)[None]
    )

    def first_guess(pair: tuple[float, Saying]) -> float:
        entry = pair[1].entry
        return _OF_LIKENESS * pair[0] + _OF_TOPIC * bool(entry and entry.findings.topic == topic)

    nearest = sorted(zip(alike, found, strict=True), key=first_guess)[-_WEIGHED:]
    pulls = [(_pull(sayings, words, topic, each, likeness), each) for likeness, each in nearest]
    return sorted(pulls, key=lambda pair: (pair[0], pair[1].row.at), reverse=True)


def _pull(sayings: Sayings, words: str, topic: Topic | None, each: Saying, alike: float) -> float:
    reader = sayings.op.parts.reader
    ends = min(max(reader.bearing(words, each.telling)[Bearing.ENDS], 1e-3), 1 - 1e-3)
    on_topic = reader.topics(each.telling)[topic] if topic else 0
    shares_word = not each.terms.isdisjoint({*terms(words)} - {*terms(_ASKING)})
    return (
        _AT_REST
        + _OF_LIKENESS * alike
        + _OF_READER * math.log(ends / (1 - ends))
        + _OF_TOPIC * on_topic
        + _OF_SHARED_WORD * shares_word
    )
