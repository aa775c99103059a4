"""From the model's scores for each token to spans, each with its act and all that goes with it."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.reading.labels import BORROWED, FAMILIES, TELLING, Act, Flag, Lasts, Topic
from fadewell.reading.model.inputs import BEGINS, GOES_ON, HEADS, OUTSIDE
from fadewell.reading.model.network import Scores, any_of, one_of
from fadewell.text.spans import Span, has_words

# These are log odds. They keep a doubtful word from cutting a span short, or in two.
_COST_WITHIN_CLAUSE = 3.0  # Of starting or stopping between two plain words.
_LEAN, _LEAN_OF_ANSWER = 0.5, 1.0  # For each word, towards being in a span.
_TO_BORROWED, _OF_WHOLE = 0.3, 0.5  # More of it where the whole text borrows rather than tells.
_JOINT = 0.4  # The chance of being outside from which a word between two spans is in neither.
_OTHER_ACT = 0.6  # How far two parts of a span must differ in their acts, from 0 to 1.
_LEAST_PART = 3  # Words.
_FLAGGED = {Flag.SERIOUS: 0.35, Flag.NEWS: 0.4, Flag.BACK: 0.5, Flag.ALL: 0.6}
# A lasting fact that expires costs more than a passing one that stays.
_PASSING, _PASSING_THOUGH_SERIOUS = 0.65, 0.85
_LETTER = r"[^\W\u0e00-\u1dff\u2e80-\uffff]"  # Scripts without spaces may be cut anywhere.
_IN_AMOUNT = r"(?<=[$£€¥₹#])\w|(?<=\d)(?:,\d|%)|(?<=\d,)\d"
_IN_WORD = re.compile(
    rf"(?<={_LETTER})[-'’.:@]?{_LETTER}|(?<={_LETTER}[-'’.:@]){_LETTER}|{_IN_AMOUNT}"
)
_LOOSE = r"(?:[\s,;:.!?…\-–—，。；！？、]|\b(?:btw|lol)\b)"
_LOOSE_START, _LOOSE_END = re.compile(f"{_LOOSE}*", re.I), re.compile(rf"{_LOOSE}*\Z", re.I)
_BORROWING = [HEADS["act"].start + place for place, act in enumerate(Act) if act in BORROWED]


class Tag(NamedTuple):
    span: Span
    act: Act
    topic: Topic
    lasts: Lasts
    flags: frozenset[Flag]
    sureness: float  # That these words are a span at all,
    acts: dict[Act, float]  # and of each act, if they are.
    backing: float = 0.0  # Log odds that their whole text tells, and does not borrow.
    in_whole: float = 1.0  # The chance that it has a span of this sort, judged as a whole.

    def chance_of(self, *acts: Act) -> float:
        return self.sureness * sum(self.acts[act] for act in acts)


def tags_in(text: str, scores: Scores) -> list[Tag]:
    if not (words := _words(text, scores.spans)):
        return []
    firsts = [first for first, _ in words]
    edges, acts = (one_of(scores.tokens[firsts], head) for head in ("edge", "act"))
    costs = [_cost_of_cut(text, scores.spans[first][0]) for first in firsts]
    leans = _LEAN + _LEAN_OF_ANSWER * acts[:, [*Act].index(Act.ANSWER)]
    odds = np.log(edges.clip(1e-9)) + leans[:, None] * (np.arange(3) != OUTSIDE)
    whole_runs = _runs(odds.tolist(), costs)
    runs = [part for run in whole_runs for part in _by_act(run, acts, costs)]
    of_whole = dict(zip(FAMILIES, scores.whole[HEADS["families"]].tolist(), strict=True))
    backing, tags = of_whole[TELLING] - of_whole[BORROWED], []
    tokens = scores.tokens.copy()
    tokens[:, _BORROWING] += _TO_BORROWED + _OF_WHOLE * max(0, -backing)
    for start, stop in (_without_joints(run, runs, edges[:, OUTSIDE]) for run in runs):
        first, last = words[start][0], words[stop - 1][1]
        span = trimmed(text, scores.spans[first][0], scores.spans[last - 1][1])
        if has_words(text[slice(*span)]):
            sureness = 1 - float(edges[start:stop, OUTSIDE].mean())
            tag = tag_of(span, tokens[first:last], sureness)
            family = next(n for n, acts in enumerate(FAMILIES) if tag.act in acts)
            in_whole = float(any_of(scores.whole, "families")[family])
            tags.append(tag._replace(backing=backing, in_whole=in_whole))
    return tags


def _words(text: str, spans: list[Span]) -> list[Span]:
    """The tokens of each word, since a span never ends inside one."""
    firsts = [n for n, (start, _) in enumerate(spans) if not n or not _IN_WORD.match(text, start)]
    return list(pairwise([*firsts, len(spans)]))


def _cost_of_cut(text: str, position: int) -> float:
    """A span may start or stop for free at a mark or a line break, unless that is quoted."""
    around = text[max(0, position - 3) : position].rstrip(" ")[-1:] + text[position : position + 1]
    is_quoted = text.count('"', 0, position) % 2 and '"' not in around
    return _COST_WITHIN_CLAUSE if is_quoted or (len(around) == 2 and around.isalnum()) else 0.0


def _runs(edges: list[list[float]], costs: list[float]) -> Iterator[Span]:
    """The likeliest way to cut the words into spans, by the Viterbi algorithm."""
    outside, inside = 0.0, -math.inf
    steps = []
    for edge, cost in zip(edges, costs, strict=True):
        begun = max(outside, inside) + edge[BEGINS] - cost
        gone_on = inside + edge[GOES_ON]
        steps.append((begun > gone_on, inside > outside, inside - cost > outside))
        outside, inside = max(outside, inside - cost) + edge[OUTSIDE], max(begun, gone_on)
    runs, is_inside, stop = [], inside > outside, len(edges)
    for place, (begins, begins_after_span, stops_span) in reversed(list(enumerate(steps))):
        if not is_inside:
            is_inside, stop = stops_span, place
        elif begins:
            runs.append((place, stop))
            is_inside, stop = begins_after_span, place
    return reversed(runs)


def _by_act(run: Span, acts: Vectors, costs: list[float]) -> Iterator[Span]:
    """A fact and an order may run on with no clear start between them. Then a mark parts them."""
    start, stop = run
    for cut in range(start + _LEAST_PART, stop - _LEAST_PART + 1):
        if costs[cut] or not costs[cut + 1] or cut - start < _LEAST_PART:
            continue
        before, after = acts[start:cut].mean(axis=0), acts[cut:stop].mean(axis=0)
        if np.abs(before - after).sum() / 2 >= _OTHER_ACT:
            yield start, cut
            start = cut
    yield start, stop


def _without_joints(run: Span, runs: list[Span], outside: Vectors) -> Span:
    """Where two spans meet, the "and" between them has gone to one, since that spares a cut."""
    start, stop = run
    if stop - start > 1 and outside[stop - 1] > _JOINT and any(stop == s for s, _ in runs):
        stop -= 1
    if stop - start > 1 and outside[start] > _JOINT and any(start == s for _, s in runs):
        start += 1
    return start, stop


def trimmed(text: str, start: int, stop: int) -> Span:
    lead, tail = _LOOSE_START.match(text, start, stop), _LOOSE_END.search(text, start, stop)
    return lead.end() if lead else start, tail.start() if tail else stop


def tag_of(span: Span, scores: Vectors, sureness: float) -> Tag:
    mean = scores.mean(axis=0)
    acts, topics, lasts = (one_of(mean, head) for head in ("act", "topic", "lasts"))
    chances = zip(Flag, any_of(mean, "flags").tolist(), strict=True)
    flags = frozenset(flag for flag, chance in chances if chance >= _FLAGGED[flag])
    is_passing = 1 - lasts[0] >= (_PASSING_THOUGH_SERIOUS if Flag.SERIOUS in flags else _PASSING)
    return Tag(
        span,
        [*Act][acts.argmax()],
        [*Topic][topics.argmax()],
        [*Lasts][1 + lasts[1:].argmax()] if is_passing else Lasts.ALWAYS,
        flags,
        sureness,
        dict(zip(Act, acts.tolist(), strict=True)),
    )
