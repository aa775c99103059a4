"""Which of a message's decisions are a project's conventions, and what a decision gives up.

The model also hears one in "we switched from Tesco to Aldi", and in fragments. A convention never
fades, so it has to be plain that software is meant.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fadewell.reading.labels import CONVENTION, Act, Flag, Lasts, Topic
from fadewell.reading.messages import read_message
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network
from fadewell.reading.reader import Claim
from fadewell.text.sentences import sentence_spans
from fadewell.text.terms import terms

_FEWEST_WORDS = 3
_WORDS_OF_LEAD_IN = 3  # "ok so", "just a note"
_LIKELY, _SURE = 0.7, 0.95  # Of the act.
_MAY_BE_SOFTWARE, _IS_SOFTWARE = 0.5, 0.8
_AS_TASK = "{}. How do I do that?"  # The model tells which topics a task needs, and no statement.
_OF_PROJECTS = (Topic.OTHER, Topic.TOOLS, Topic.WORK)
_WE = re.compile(r"we\b", re.IGNORECASE)
OF_TEAM = re.compile(r"(?:we|our)\b", re.IGNORECASE)

_THING = r"[\w./@'’+#-]+"
_ENDS_THING = "to|for|with|and|in|on|from|as|because|since|now|any|anymore|today|yesterday|last"
_DROPS = r"""
    drop(?:ped|ping)? | (?:remov|abandon|ditch|retir|scrapp|replac|dump)(?:ed|ing)
    | (?:got|getting)\ rid\ of | (?:gave|giving)\ up(?:\ on)? | done\ with | no\ more
    | (?:stopp(?:ed|ing)|no\ longer)(?:\ us(?:e|ing))? | instead\ of | in\ place\ of
    | (?:mov|switch|migrat)(?:ed|ing)\ (?:away\ from|from|off(?:\ of)?) | (?:are|re)\ off
"""
_GIVING_UP = re.compile(
    rf"""\b(?:{_DROPS}) (?P<object> (?:\ (?!(?:{_ENDS_THING})\b){_THING})+ )
    | (?P<subject>{_THING}) (?:\ is|\ are|['’]s)\ (?:out|gone|dead|banned)\b(?!\ of)""",
    re.IGNORECASE | re.VERBOSE,
)
_UNDOES_IT = re.compile(
    r"\b(?:not|never|\w+(?:n['’]t|[sd]nt)|(?:do|are|were|have|ca|wo)nt|might|may|if|about)\b",
    re.IGNORECASE,
)


class Setting(NamedTuple):
    """What else tells whether a text is about software."""

    need_of_tools: float = 0.0  # Its message's.
    is_project: Callable[[], bool] = lambda: False  # A repository's scope, or one with conventions.
    is_repository: bool = False


def with_conventions(
    network: Network, text: str, claims: Sequence[Claim], setting: Setting
) -> tuple[Claim, ...]:
    """One plain convention vouches for the other decisions of its message."""
    worded = {each: text[slice(*each.span)] for each in claims}
    whole = {each: words for each, words in worded.items() if len(words.split()) >= _FEWEST_WORDS}
    if not setting.is_repository:
        whole = {each: words for each, words in whole.items() if _stands_alone(text, each)}
    plain = {each for each, words in whole.items() if _is_plain(network, words, each, setting)}
    plain |= {each for each in whole if plain and each.act is Act.DECIDE}
    return tuple(as_convention(each, worded[each]) if each in plain else each for each in claims)


def given_up(words: str) -> list[set[str]]:
    """The terms of each thing that the words give up: "we moved off yarn", "formik is out"."""
    found = (m for m in _GIVING_UP.finditer(words) if not _UNDOES_IT.search(words, 0, m.start()))
    return [named for each in found if (named := set(terms(each["object"] or each["subject"])))]


def _stands_alone(text: str, claim: Claim) -> bool:
    """A phrase from within a sentence, as in "a plan to scale our sensor network", is no rule."""
    start = claim.span[0]
    opening = max((first for first, _ in sentence_spans(text) if first <= start), default=0)
    return len(text[opening:start].split()) <= _WORDS_OF_LEAD_IN or bool(_WE.match(text, start))


def _is_plain(network: Network, words: str, claim: Claim, setting: Setting) -> bool:
    def is_software(least: float) -> bool:
        if setting.need_of_tools >= least:
            return True
        return read_message(network, _AS_TASK.format(words), Lead(), 2).needs[Topic.TOOLS] >= least

    if claim.act is Act.TELL:
        is_of_team = claim.topic is Topic.TOOLS and OF_TEAM.match(words) is not None
        lasts = claim.lasts is Lasts.ALWAYS
        return is_of_team and lasts and setting.is_project() and is_software(_IS_SOFTWARE)
    if claim.act is not Act.DECIDE:
        return False
    if claim.sureness >= _LIKELY and is_software(
        _MAY_BE_SOFTWARE if claim.sureness >= _SURE else _IS_SOFTWARE
    ):
        return True
    if not setting.is_project():
        return False
    is_clear = claim.sureness >= _LIKELY or bool(given_up(words))
    return (is_clear and claim.topic in _OF_PROJECTS) or is_software(_IS_SOFTWARE)


def as_convention(claim: Claim, words: str) -> Claim:
    flags = claim.flags - {Flag.SERIOUS} | ({Flag.NEWS} if given_up(words) else set())
    return claim._replace(act=Act.DECIDE, topic=CONVENTION, lasts=Lasts.ALWAYS, flags=flags)
