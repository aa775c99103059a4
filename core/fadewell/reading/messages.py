"""Reading a message of any length with the model: its claims, whose words it holds, its intent."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fadewell.reading.authorship import Borrowed, marked_spans, merged
from fadewell.reading.edges import mended
from fadewell.reading.labels import (
    BORROWED,
    KEEPING_OUT,
    ORDERING,
    TELLING,
    Act,
    Flag,
    Intent,
    Topic,
)
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network, Scores, any_of, one_of
from fadewell.reading.reader import LEAST_TELLING_ANSWER, Claim, Sense, Told
from fadewell.reading.tagging import Tag, tag_of, tags_in
from fadewell.text.secrets import MASK
from fadewell.text.sentences import sentence_spans
from fadewell.text.spans import Span, blank, overlap

_WINDOW_CHARS = 600
_OPENING_CHARS = 120  # A later window is read behind this much, which says what the text is.
_MOST_CLAIMS = 24
_LONGEST_CLAIM = 300
# How sure the model must be that words do something. A false order would be obeyed.
_SURE_OF_CLAIM, _SURE_OF_ORDER, _SURE_OF_ITEM, _SURE_OF_BORROWED = 0.5, 0.6, 0.65, 0.5
_SURE_OF_ENDING = 0.3  # It does nothing unless it has a clear target.
_SURE_OF_TERSE_ORDER = 0.85  # Two words may be a mere complaint: "too long".
_SURE_OF_TAKING_BACK = 0.6
_DOUBT_OF_WHOLE = 0.1  # A request to forget is at most so much surer than its message as a whole.
_ODDS_OF_TELLING, _OF_WHOLE = 0.6, 0.3  # A span's log odds, with a share of its message's.
_MAY_ORDER = 0.4  # From here, words that lift no order are one.
_TAKING_BACK = {*KEEPING_OUT, Act.RETRACT}
_OF_LIFE = (*TELLING, Act.CLOSE, Act.CORRECT, Act.DECIDE)
_MAY_FORGET = 0.1  # From here, words that take back what was just said also withhold it.
_FEW_WORDS = 5
_LONG_REST = 40  # Characters.
_QUOTED = re.compile(r"""(?<!\S)['"‘“]\w[^"“”\n]{0,300}?['"’”](?!\w)""")
_CLOSING = re.compile(r"[^\w\s]*")


def read_message(network: Network, text: str, lead: Lead, most_windows: int) -> Sense:
    """Of a text with more windows than `most_windows`, the first and the last are read."""
    marked = marked_spans(text)
    prose = blank(text, (each[:2] for each in marked))
    windows = _windows(prose, most_windows)
    scores = [_scores(network, prose, window, lead) for window in windows]
    found = [tags_in(prose, each) for each in scores]
    tags = mended(prose, [tag for of_window in found for tag in of_window])
    tags = tags or _pointing_back(network, prose, lead)
    borrowed = merged(text, [*marked, *_borrowed(text, tags), *_unread(windows, found)])
    wholes = np.array([each.whole for each in scores])
    own = [tag for tag in tags if not any(overlap(tag.span, each[:2]) for each in borrowed)]
    claims = [_claim(tag, lead) for tag in own if _is_claim(tag, text, lead)]
    claims = [claim for claim in claims if not _is_stray_order(network, text, claim)]
    claims += _afterthought(network, prose, claims)
    if any(claim.act is Act.PRIVATE for claim in claims):
        claims = [claim for claim in claims if claim.act in KEEPING_OUT]
    told = (Told(*tag.span, round(tag.chance_of(*_OF_LIFE), 1)) for tag in own[:_MOST_CLAIMS])
    return Sense(
        dict(zip(Intent, one_of(wholes, "intent").mean(axis=0).tolist(), strict=True)),
        dict(zip(Topic, any_of(wholes, "needs").max(axis=0).tolist(), strict=True)),
        borrowed,
        tuple(_weightiest(claims)),
        tuple(each for each in told if each.chance),
    )


def read_entry(network: Network, text: str, question: str | None) -> Claim:
    """A text that is known to be one claim, such as an entry that a person has reworded."""
    lead = Lead(question or "")
    scores = network(text, lead.text)
    tag = tag_of((0, len(text)), scores.tokens if scores.spans else scores.whole[None], 1.0)
    act = max((Act.TELL, Act.INSTRUCT, Act.OPEN), key=tag.acts.__getitem__)
    is_answer = question and tag.acts[Act.ANSWER] > tag.acts[act]
    return _claim(tag._replace(act=Act.ANSWER if is_answer else act), lead)


def _windows(text: str, most: int) -> list[Span]:
    """Whole sentences, as many at a time as fit."""
    windows: list[Span] = []
    for start, stop in sentence_spans(text):
        if windows and stop - windows[-1][0] <= _WINDOW_CHARS:
            windows[-1] = windows[-1][0], stop
        else:
            windows += pairwise([*range(start, stop, _WINDOW_CHARS), stop])
    if len(windows) > most:
        del windows[most // 2 : -most // 2]
    return windows or [(0, 0)]


def _scores(network: Network, text: str, window: Span, lead: Lead) -> Scores:
    """With the spans of the window's own tokens, as they lie in the whole text."""
    start, stop = window
    opening = text[: min(start, _OPENING_CHARS)].strip()
    opening += " ... " if opening else ""
    scores = network(opening + text[start:stop], lead.text)
    own = [n for n, (_, end) in enumerate(scores.spans) if end > len(opening)]
    shift = start - len(opening)
    spans = [(max(start, scores.spans[n][0] + shift), scores.spans[n][1] + shift) for n in own]
    return Scores(spans, scores.tokens[own], scores.whole)


def _pointing_back(network: Network, text: str, lead: Lead) -> list[Tag]:
    """A message that nobody answered is no lead, but "forget that" means it all the same."""
    if lead.text or not lead.said or len(text.split()) > _FEW_WORDS:
        return []
    tags = tags_in(text, network(text, lead._replace(reply="OK.").text))
    return [tag for tag in tags if Flag.BACK in tag.flags and tag.act not in BORROWED]


def _afterthought(network: Network, text: str, claims: list[Claim]) -> list[Claim]:
    """The model overlooks a closing "forget that" after a fact, so that is also read alone."""
    if not claims or claims[-1].act not in TELLING:
        return []
    start, stop = list(sentence_spans(text))[-1]
    words, lead = text[start:stop], Lead("OK.", text[slice(*claims[-1].span)])
    if start < claims[-1].span[1] or len(words.split()) > _FEW_WORDS:
        return []
    tags = tags_in(words, network(words, lead.text))
    return [
        claim._replace(span=(start, stop))
        for claim in (_claim(tag, lead) for tag in tags if _is_claim(tag, words, lead))
        if claim.act is Act.FORGET and Flag.BACK in claim.flags
    ][:1]


def _borrowed(text: str, tags: list[Tag]) -> Iterator[Borrowed]:
    for tag in tags:
        if tag.act in BORROWED and tag.chance_of(*BORROWED) >= _SURE_OF_BORROWED:
            closing = _CLOSING.match(text, tag.span[1])
            yield tag.span[0], closing.end() if closing else tag.span[1], str(tag.act)


def _unread(windows: list[Span], found: list[list[Tag]]) -> Iterator[Borrowed]:
    """What was skipped between two windows is borrowed, if the words up to it were."""
    for (window, following), tags in zip(pairwise(windows), found, strict=False):
        if tags and tags[-1].act in BORROWED and window[1] - tags[-1].span[1] <= 2:
            yield tags[-1].span[1], following[0], str(tags[-1].act)


def _is_claim(tag: Tag, text: str, lead: Lead) -> bool:
    words = text[slice(*tag.span)]
    if tag.act in BORROWED or len(words) > _LONGEST_CLAIM:
        return False
    if tag.act is Act.ANSWER and MASK in text[max(0, tag.span[0] - 1) : tag.span[1] + 1]:
        return False
    if tag.act is Act.ANSWER and not lead.reply and len(words.split()) < LEAST_TELLING_ANSWER:
        return False
    if tag.act in (Act.WITHDRAW, Act.CLOSE):
        return tag.sureness >= _SURE_OF_ENDING
    if tag.act is Act.OPEN:
        return tag.chance_of(Act.OPEN) >= _SURE_OF_ITEM
    if tag.act in ORDERING:
        least = _SURE_OF_ORDER if len(words.split()) > 2 else _SURE_OF_TERSE_ORDER
        return tag.chance_of(*ORDERING, Act.REMEMBER) >= least
    if tag.act in _TAKING_BACK:
        # A mask reads as a plea for secrecy.
        is_stray = MASK in text[tag.span[0] : tag.span[1] + 1] or (
            tag.act in KEEPING_OUT and tag.in_whole < _DOUBT_OF_WHOLE
        )
        return tag.chance_of(*_TAKING_BACK) >= _SURE_OF_TAKING_BACK and not is_stray
    if tag.act not in TELLING:
        return tag.chance_of(tag.act) >= _SURE_OF_CLAIM
    chance = min(max(tag.chance_of(*TELLING), 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance)) + _OF_WHOLE * tag.backing >= _ODDS_OF_TELLING


def _weightiest(claims: list[Claim]) -> list[Claim]:
    """If there are too many, plain facts give way to essentials, orders and requests."""
    kept = sorted(claims, key=lambda claim: claim.act is Act.TELL and not claim.is_essential)
    return sorted(kept[:_MOST_CLAIMS], key=lambda claim: claim.span)


def _is_stray_order(network: Network, text: str, claim: Claim) -> bool:
    """An order is obeyed for good and shown by itself, so it must read as one by itself."""
    words = text[slice(*claim.span)]
    if claim.act not in (Act.INSTRUCT, Act.STOP) or len(text) - len(words) < _LONG_REST:
        return False
    start, stop = claim.span
    if any(each.start() < start < each.end() < stop for each in _QUOTED.finditer(text)):
        return True  # It runs out of a quotation.
    return all(tag.chance_of(*ORDERING) < _MAY_ORDER for tag in tags_in(words, network(words)))


def _claim(tag: Tag, lead: Lead) -> Claim:
    act, points_back = tag.act, Flag.BACK in tag.flags
    may_order = tag.acts[Act.INSTRUCT] + tag.acts[Act.STOP] >= _MAY_ORDER
    if act is Act.WITHDRAW and may_order and not points_back:
        act = Act.STOP
    elif act is Act.RETRACT and points_back and tag.acts[Act.FORGET] >= _MAY_FORGET:
        act = Act.FORGET
    sureness = tag.chance_of(act)
    if act in KEEPING_OUT and not points_back:
        sureness = min(sureness, tag.in_whole + _DOUBT_OF_WHOLE)
    return Claim(tag.span, act, tag.topic, tag.lasts, tag.flags, lead.question, sureness).settled()
