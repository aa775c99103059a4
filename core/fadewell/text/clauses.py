"""Cutting sentences into clauses, at their marks and conjunctions."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fadewell.text.sentences import sentence_spans
from fadewell.text.spans import Span, covers

_CONJUNCTION = r"(?:and|but|so|also|btw|anyway|oh|plus)\b,?\s+"
_JOINT = re.compile(
    rf"(?:[,;:—–]|\s-|(?=\s+{_CONJUNCTION}))\s+(?:{_CONJUNCTION})*|[，；]|\s{{3,}}", re.IGNORECASE
)
_BODY = re.compile(
    rf"[\s,;:—–，；.!?-]*(?:{_CONJUNCTION})*(?P<body>.*\w[^\w\s,;:，；]*)?", re.I | re.S
)
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+(?:['’]\w+)?")
_FEWEST_WORDS = 2
# What joins a clause to its neighbour would be left dangling.
_JOINT_BEFORE = re.compile(r"(?:,|,? \b(?:and|but)) +$", re.IGNORECASE)
_JOINT_AFTER = re.compile(r"[.,;:!。！，]*(?: +(?:and|but)\b)?", re.IGNORECASE)


class Clause(NamedTuple):
    span: Span
    sentence: Span


def clauses_in(text: str, claims: Sequence[Span] = ()) -> list[Clause]:
    """A sentence with no marks is cut where its `claims` start and stop."""
    edges = {edge for span in claims for edge in span}
    return [
        Clause(span, sentence)
        for sentence in sentence_spans(text)
        for span in _cut(text, sentence, edges, claims)
    ]


def with_joints(text: str, spans: Sequence[Span]) -> list[Span]:
    """Each span with one of its joints: the one before it, or else the one after."""
    widened = []
    for start, stop in spans:
        before = _JOINT_BEFORE.search(text, max(0, start - 8), start)
        after = _JOINT_AFTER.match(text, stop)
        widened.append(
            (before.start(), stop) if before else (start, after.end() if after else stop)
        )
    return widened


def _cut(text: str, sentence: Span, edges: set[int], claims: Sequence[Span]) -> list[Span]:
    """A lone word stays with its neighbour, unless it is a claim."""
    start, stop = sentence
    cuts = {joint.start() for joint in _JOINT.finditer(text, start, stop)}
    cuts |= {edge for edge in edges if start < edge < stop}
    bodies = (_BODY.match(text, *piece) for piece in pairwise(sorted({start, *cuts, stop})))

    def is_lone(span: Span) -> bool:
        is_short = len(_WORD.findall(text, *span)) < _FEWEST_WORDS
        return is_short and not any(covers(span, claim) for claim in claims)

    spans: list[Span] = []
    for span in (body.span("body") for body in bodies if body and body["body"]):
        if spans and (is_lone(span) or is_lone(spans[-1])):
            span = spans.pop()[0], span[1]
        spans.append(span if spans else (start, span[1]))
    return spans
