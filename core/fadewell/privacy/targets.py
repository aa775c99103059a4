"""Which stored words a request to forget means."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fadewell.privacy.sayings import Saying, Sayings
from fadewell.reading.labels import Bearing, Topic
from fadewell.text.terms import terms

# Every request is partly this, which says nothing of what it names.
_ASKING = "please forget what I said about that thing, and delete it from your memory"

# A clause's `pull` is the sum of these, each from 0 to 1 but for the reader's log odds.
_OF_LIKENESS, _OF_READER, _OF_TOPIC, _OF_SHARED_WORD, _AT_REST = 9.0, 0.35, 1.5, 1.5, -3.0
_WEIGHED = 30  # So many of the nearest clauses go before the reader.
_LEAST_PULL = 0.0
_CLEAR_PULL, _CLEAR_LEAD = 2.5, 1.5  # The lead is over the best clause that tells something else.
_AS_LIKELY = 1.0  # A clause this close behind the best may be meant too.
_SAME_MATTER = 0.5  # Likeness.


class Target(NamedTuple):
    saying: Saying
    is_clear: bool


def targets_of(sayings: Sayings, words: str, topic: Topic | None) -> list[Target]:
    """The likeliest first. Only that one can be clear."""
    found = [each for each in sayings.near([words], topic) if each.row.speaker.is_person]
    found = [each for each in found if not each.row.is_extracted] + sayings.withheld()
    ranked = _ranked(sayings, words, topic, found)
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
    least = max(most - _AS_LIKELY, _LEAST_PULL)
    return [
        Target(best, most >= _CLEAR_PULL and lead >= _CLEAR_LEAD),
        *(Target(each, False) for pull, each in rest if pull >= least),
    ]


def _ranked(
    sayings: Sayings, words: str, topic: Topic | None, found: Sequence[Saying]
) -> list[tuple[float, Saying]]:
    if not found:
        return []
    asked, asking = sayings.vectors([words, _ASKING])
    named = asked - (asked @ asking) * asking
    alike = sayings.likeness_to(
        [e.telling for e in found], named[None] / np.linalg.norm(named).clip(1e-6)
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
