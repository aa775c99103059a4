"""Spans of a text, by the rules of this format. The package `text` may change, and these do not."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

Span = tuple[int, int]

WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_STOP_WORDS = """
a about above after again against all also am an and any are aren't as at be because been before
being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
don't done down during each either else ever for from had hadn't has hasn't have haven't having he
he'd he'll her here hers herself him himself his how i i'd i'll i'm i've if in into is isn't it
it'll its itself just let me might more most much must my myself no nor not of off on once only or
other our ours ourselves out over own please same shall she she'd she'll should shouldn't so some
such than that the their theirs them themselves then there these they they'd they'll they're
they've this those through to too under until up us very was wasn't we we'd we'll we're we've were
weren't what when where whether which while who whom whose why will with won't would wouldn't you
you'd you'll you're you've your yours yourself yourselves
"""
_STOPS = frozenset(_STOP_WORDS.split())


def terms(text: str) -> set[str]:
    tokens = _TOKEN.findall(text.casefold().replace("’", "'"))
    return {token.removesuffix("'s") for token in tokens} - _STOPS


def overlap(one: Span | None, other: Span | None) -> bool:
    return one is not None and other is not None and one[0] < other[1] and other[0] < one[1]


def covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    for start, stop in spans:
        text = text[:start] + filler * len(text[start:stop]) + text[stop:]
    return text


def locate(text: str, words: str, start: int = 0) -> Span | None:
    """Where the words stand, or else as many of the last ones as stand together."""
    for word in re.finditer(r"\S+", words):
        if (found := text.find(rest := words[word.start() :], start)) >= 0:
            return found, found + len(rest)
    return None


def is_respelling(old: str, new: str) -> bool:
    """Whether they differ only in case, punctuation and the spelling of some words."""
    before, after = WORD.findall(old.casefold()), WORD.findall(new.casefold())
    if max(len(old), len(new)) > 1_200:
        return before == after
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    pairs = (("".join(before[a:b]), "".join(after[c:d])) for _, a, b, c, d in changes)
    return all(
        re.findall(r"\d", one) == re.findall(r"\d", other)
        and (one == other or SequenceMatcher(None, one, other).ratio() >= 0.6)
        for one, other in pairs
    )
