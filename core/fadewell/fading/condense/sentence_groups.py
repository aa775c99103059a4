"""Grouping sentences that must be kept or dropped together, such as a claim and its retraction."""

import re
from collections.abc import Iterator
from itertools import pairwise

from fadewell.fading.condense.negation import DENIAL, negates
from fadewell.text.sentences import sentence_spans
from fadewell.text.terms import terms

SentenceGroup = list[str]

_STOPS = tuple(".!?…。！？")
_BULLET = re.compile(r"[-*•]\s|\d{1,3}[.)]\s")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|next)\b|[:：]$", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"^\W{0,3}(?:but|actually|however|wait|well|sorry|oops|no|not|except|unless|yet|turns out"
    r"|(?:un)?fortunately|sadly|in (?:fact|the end)|that|this|it|none|nhưng|thực ra|thật ra)\b"
    r"|\b(?:any ?more|no longer|after all|though|(?:that|it|this|so)\W{0,3}$)"
    r"|\b(?:\w{2,6}n['’]t|not)\W{0,3}$"
    r"|^(?:但|可是|不过|其实|这|那|でも|しかし|実は|それ|하지만|사실)",
    re.IGNORECASE,
)
_FEW_TERMS = 2


def sentence_groups(text: str) -> list[SentenceGroup]:
    """The text's sentences in order, in runs that do not change each other's meaning."""
    sentences = list(_unwrapped_sentences(text))
    found = [[first] for first in sentences[:1]]
    for before, sentence in pairwise(sentences):
        if _retracts(sentence, before) or _governs(before, sentence, found[-1]):
            # "We eloped. Ha! Just kidding." takes back more than the laugh.
            if len(found) > 1 and len(found[-1]) == 1 and _is_slight(before):
                found[-2:] = [found[-2]]
                found[-1].append(before)
            found[-1].append(sentence)
        else:
            found.append([sentence])
    return found


def _unwrapped_sentences(text: str) -> Iterator[str]:
    """Sentences with plain spacing, mended where a line break fell inside one."""
    lines: list[str] = []
    for start, end in sentence_spans(text):
        line = " ".join(text[start:end].split())
        if lines and (lines[-1].endswith(_STOPS) or not line[0].islower()):
            yield " ".join(lines)
            lines = []
        lines.append(line)
    if lines:
        yield " ".join(lines)


def _retracts(sentence: str, before: str) -> bool:
    if not negates(sentence):
        return False
    if DENIAL.search(sentence) or _POINTS_BACK.search(sentence) or _is_slight(sentence):
        return True
    return not set(terms(sentence)).isdisjoint(terms(before))


def _governs(before: str, sentence: str, group: SentenceGroup) -> bool:
    """Whether a negation reaches ahead, as "Never do these:" does over its list."""
    if len(group) > 1 and _BULLET.match(before) and _BULLET.match(sentence):
        return True
    runs_on = not before.endswith(_STOPS) and not _BULLET.match(before)
    return bool(runs_on or _POINTS_AHEAD.search(before)) and negates(before)


def _is_slight(sentence: str) -> bool:
    return len(terms(sentence)) <= _FEW_TERMS
