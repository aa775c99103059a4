"""Summaries and essences made of a text's own sentences."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from fadewell.fading.condense.clipping import CUT, clip
from fadewell.fading.condense.sentence_groups import SentenceGroup, sentence_groups
from fadewell.text.language.guessing import is_plainly_english, taking_ascii_for_english
from fadewell.text.terms import plain_terms, terms

ESSENCE_CHARS = 150
SUMMARY_CHARS = 600

_WHOLE_SENTENCE_CHARS = 240  # A summary would rather run over its third than cut a sentence.
_GAP = f" {CUT} "
_FILLER_WORDS = """
hi hey hello dear morning evening bye goodbye cheers regards thanks thank welcome sorry oh ah wow
haha ha lol hmm um well yeah yes yep ok okay sure anyway really totally definitely absolutely good
great nice cool awesome amazing glad happy congrats congratulations hope hear see talk chat catch
sounds soon later long time going things stuff lot like know think mean way care take day wait
"""
_FILLER = frozenset(plain_terms(_FILLER_WORDS))
_FULL_STATEMENT_TERMS = 4
_STRETCH = re.compile(r".{1,80}(?= |$)|.{80}")
_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u0dff\u1e00-\u1eff'’+#]+|\S")


class Condensed(NamedTuple):
    """A text's two shorter forms."""

    summary: str
    essence: str


def condense(text: str, entities: Sequence[str]) -> Condensed:
    """Keep the sentences that are richest in entities and nearest the start."""
    with taking_ascii_for_english() if is_plainly_english(text) else nullcontext():
        if _is_brief(text, found := sentence_groups(text)):
            return Condensed(text, text)
        entity_terms = frozenset(terms(" ".join(set(entities))))
        scores = {n: _score(" ".join(each), n, entity_terms) for n, each in enumerate(found)}
    worthwhile = {index: score for index, score in scores.items() if score}
    return _assemble(text, found, worthwhile or scores, clip)


def shorten(text: str, query_terms: Sequence[str]) -> Condensed:
    """What bears on the query or, if nothing does, what matters most."""
    return focus(text, query_terms) or condense(text, ())


def focus(text: str, query_terms: Collection[str]) -> Condensed | None:
    """Keep the sentences that bear on a query, or give None if none does."""
    wanted = frozenset(query_terms)
    found = sentence_groups(text) if wanted else []
    matches = [wanted.intersection(terms(" ".join(passage))) for passage in found]
    spread = Counter(term for matched in matches for term in matched)
    if not spread:
        return None
    scores = {
        index: sum(sorted(1 / spread[term] for term in matched))
        for index, matched in enumerate(matches)
        if matched
    }
    return _assemble(text, found, scores, lambda part, limit: clip_around(part, limit, wanted))


def clip_around(passage: str, limit: int, wanted: frozenset[str]) -> str:
    """At most `limit` characters, from where the wanted terms are."""
    return passage if len(passage) <= limit else clip(passage, limit, _locate(passage, wanted))


def telling_terms(text: str) -> set[str]:
    """A text's terms, less those of small talk."""
    return set(terms(text)) - _FILLER


def _is_brief(text: str, found: list[SentenceGroup]) -> bool:
    return len(text) <= ESSENCE_CHARS and sum(map(len, found)) <= 1


def _score(passage: str, position: int, entity_terms: frozenset[str]) -> float:
    """Entity density plus earliness, scaled down for small talk and questions."""
    every = terms(passage)
    telling = [term for term in every if term not in _FILLER or term in entity_terms]
    named = sum(term in entity_terms or term[0].isdigit() for term in telling)
    if named == len(telling) < _FULL_STATEMENT_TERMS - 1:
        return 0.0  # "Hey Mel!" is dense in entities, and says nothing.
    density = named / (len(every) + 1)
    earliness = 1 / (position + 1)
    substance = min(1, len(telling) / _FULL_STATEMENT_TERMS) * len(telling) / len(every)
    asks = passage.endswith(("?", "？"))
    return (0.2 + density + 0.2 * earliness) * substance * (0.4 if asks else 1)


def _assemble(
    text: str, found: list[SentenceGroup], scores: dict[int, float], cut: Callable[[str, int], str]
) -> Condensed:
    """Build both forms from the scored passages, shortening a long one with `cut`."""
    if _is_brief(text, found):
        return Condensed(text, text)
    if not found:
        return Condensed("", "")
    best, *others = sorted(scores, key=lambda index: -scores[index])
    room = min(SUMMARY_CHARS, len(text) // 3)
    kept = {best: cut(" ".join(found[best]), max(room, _WHOLE_SENTENCE_CHARS))}
    room -= len(kept[best])
    for index in others:
        passage = " ".join(found[index])
        if len(passage) + len(_GAP) <= room and passage not in kept.values():
            kept[index] = passage
            room -= len(passage) + len(_GAP)
    return Condensed(in_order(kept), cut(_as_one_sentence(found[best]), ESSENCE_CHARS))


def in_order(kept: dict[int, str]) -> str:
    """Join numbered sentences, with a mark wherever some are left out."""
    first, *rest = sorted(kept)
    return kept[first] + "".join((" " if i - 1 in kept else _GAP) + kept[i] for i in rest)


def _as_one_sentence(passage: SentenceGroup) -> str:
    *opening, last = passage
    return "; ".join([*map(_without_stop, opening), last])


def _without_stop(sentence: str) -> str:
    """A question keeps its mark, or it would turn into a claim."""
    body = sentence.rstrip("\"'”’)]」』）")
    return body.rstrip(".!:。！") + sentence[len(body) :]


def _locate(passage: str, wanted: frozenset[str]) -> int:
    """Where the query's terms stand thickest, rare ones counting most."""
    stretches = {m.span(): wanted.intersection(terms(m[0])) for m in _STRETCH.finditer(passage)}
    spread = Counter(term for matched in stretches.values() for term in matched)
    best = max(stretches, key=lambda span: sum(sorted(1 / spread[t] for t in stretches[span])))
    rarities = {
        word.start(): min(spread[term] for term in matched)
        for word in _WORD.finditer(passage, *best)
        if (matched := wanted.intersection(terms(word[0])))
    }
    return min(rarities, key=rarities.__getitem__, default=best[0])
