"""A second look at what is said in a repository, where a rule or a to-do is dropped in passing.

The model often misses one that stands beside a request. Here it is likelier than in a chat, and
what is about the person has gone elsewhere, so less proof will do.
"""

import re
from collections.abc import Sequence

from fadewell.fading.condense.extractive import telling_terms
from fadewell.reading.conventions import OF_TEAM, as_convention, given_up
from fadewell.reading.labels import (
    CONVENTION,
    ESSENTIAL,
    KEEPING_OUT,
    Act,
    Flag,
    Intent,
    Lasts,
    Topic,
)
from fadewell.reading.model.network import Network
from fadewell.reading.reader import Claim, Embed, Sense
from fadewell.reading.tagging import tags_in, trimmed
from fadewell.text.clauses import clauses_in
from fadewell.text.sentences import sentence_spans
from fadewell.text.spans import Span, overlap

_LONGEST_MESSAGE, _FEWEST_WORDS = 600, 4
_SURE_OF_RULE, _SURE_OF_ORDER = 0.5, 0.9  # Of a sentence, and of one of its clauses.

# A ban, or what is always so. It need only read as a rule when the model is told to expect one.
_GENERAL = re.compile(r"(?:^|, )no \w|\b(?:is|are) always\b", re.IGNORECASE)
_AS_RULE, _SURE_IF_EXPECTED = "Our convention: ", 0.45
_SURE_ENOUGH = 0.9  # Any less sure convention is read once more, by itself.
_SHOWN_ALONE = (Act.DECIDE, Act.OPEN, Act.REMEMBER)

_PUTTING_OFF = (
    "we will do that later",
    "that can wait",
    "not now, some other day",
    "remind me to do it",
    "put it on the todo list",
    "todo for next week",
)
_NOT_PUTTING_OFF = ("do it now", "remind me how it works", "show me the list", "while we wait")
_LIKE_PUTTING_OFF = 0.5  # A cosine.
_TERMS_OF_ITEM = 3


def with_second_look(
    network: Network, text: str, claims: Sequence[Claim], sense: Sense, embed: Embed
) -> tuple[Claim, ...]:
    """It adds only to one line of prose, since any more may have been pasted."""
    found = [each for each in claims if not _is_stray(network, text, each, sense.intent)]
    may_be_pasted = sense.borrowed or "\n" in text or len(text) > _LONGEST_MESSAGE
    if may_be_pasted or any(e.act in KEEPING_OUT for e in found):
        return tuple(found)
    if all(each.act is not Act.OPEN for each in found) and (item := _put_off(text, embed)):
        found = [each for each in found if not overlap(each.span, item)]
        found.append(Claim(item, Act.OPEN, Topic.TODO))
    for sentence in sentence_spans(text):
        own = [each for each in found if overlap(each.span, sentence)]
        if all(map(_may_be_rule, own)) and (rule := _rule(network, text, sentence, found)):
            found = [*(each for each in found if each not in own), rule]
    if any(each.topic == CONVENTION and Flag.NEWS in each.flags for each in found):
        # "Jenkins was switched off" is no passing state, if the message tells what took its place.
        found = [as_convention(e, text[slice(*e.span)]) if _is_change(e) else e for e in found]
    return tuple(sorted((_with_cut_words(text, e, found) for e in found), key=lambda e: e.span))


def _is_stray(network: Network, text: str, claim: Claim, intent: Intent) -> bool:
    """A complaint may pass for a convention, and so may a line of the trace below a request."""
    words = text[slice(*claim.span)]
    if claim.topic != CONVENTION or claim.sureness >= _SURE_ENOUGH or given_up(words):
        return False
    has_trace = intent is Intent.TASK and "\n" in text
    return has_trace or not _is_rule_if_expected(network, words)


def _with_cut_words(text: str, claim: Claim, claims: Sequence[Claim]) -> Claim:
    """The model cuts a span at a word that it does not know: "we use st-flash" lacks "write"."""
    own = [each.span for each in clauses_in(text) if overlap(each.span, claim.span)]
    if claim.act not in _SHOWN_ALONE or not own:
        return claim
    start, stop = claim.span
    before, after = text[own[0][0] : start].split(" "), text[stop : own[-1][1]].split(" ")
    if len(before) > 1 and before[-2][-1:].isalnum() and telling_terms(before[-2]):
        start = own[0][0]
    if len(after) > 1 and not after[0] and telling_terms(after[1]):
        stop = own[-1][1]
    is_free = not any(overlap((start, stop), each.span) for each in claims if each is not claim)
    return claim._replace(span=trimmed(text, start, stop)) if is_free else claim


def _is_rule_if_expected(network: Network, words: str) -> bool:
    tags = tags_in(text := _AS_RULE + words, network(text))
    chances = (e.chance_of(Act.DECIDE, Act.INSTRUCT) for e in tags if e.span[1] > len(_AS_RULE))
    return max(chances, default=0) >= _SURE_IF_EXPECTED


def _follows_dropping(text: str, sentence: Span, claims: Sequence[Claim]) -> bool:
    """After "we dropped X" comes what replaces it, often in few words."""
    earlier = (e.span for e in claims if e.topic == CONVENTION and e.span[1] <= sentence[0])
    return any(given_up(text[slice(*span)]) for span in earlier)


def _may_be_rule(claim: Claim) -> bool:
    is_vague = claim.act in (Act.TELL, Act.DECIDE) or claim.sureness < _SURE_OF_RULE
    return is_vague and isinstance(claim.topic, Topic)


def _has_order(network: Network, sentence: str) -> bool:
    clauses = (sentence[slice(*each.span)] for each in clauses_in(sentence))
    long = (each for each in clauses if len(each.split()) >= _FEWEST_WORDS and each != sentence)
    tags = (tag for each in long for tag in tags_in(each, network(each)))
    return any(tag.chance_of(Act.INSTRUCT) >= _SURE_OF_ORDER for tag in tags)


def _is_of_team(text: str, claim: Claim) -> bool:
    return claim.lasts is Lasts.ALWAYS and OF_TEAM.match(text, claim.span[0]) is not None


def _is_change(claim: Claim) -> bool:
    return claim.act is Act.TELL and Flag.NEWS in claim.flags and claim.topic not in ESSENTIAL


def _rule(network: Network, text: str, sentence: Span, claims: list[Claim]) -> Claim | None:
    """The whole sentence, if the model hears a decision in it, there or by itself."""
    own = [each for each in claims if overlap(each.span, sentence)]
    is_question = "?" in text[slice(*sentence)]
    sentence = trimmed(text, *sentence)
    if len((words := text[slice(*sentence)]).split()) < _FEWEST_WORDS:
        return None
    tags = tags_in(words, network(words))
    chances = [tag.chance_of(Act.DECIDE, Act.INSTRUCT) for tag in tags]
    chances += [each.sureness for each in own if each.act is Act.DECIDE or _is_of_team(text, each)]
    is_rule = max(chances, default=0) >= _SURE_OF_RULE or _has_order(network, words)
    if not is_question and (_GENERAL.search(words) or _follows_dropping(text, sentence, claims)):
        is_rule = is_rule or _is_rule_if_expected(network, words)
    if not is_rule:
        return None
    heard = [each.flags for each in own] + [each.flags for each in tags]
    flags = frozenset({Flag.NEWS}) & frozenset().union(*heard)
    return as_convention(Claim(sentence, Act.DECIDE, CONVENTION, flags=flags), words)


def _put_off(text: str, embed: Embed) -> Span | None:
    """The sentence with "that can wait" in it, or the one before, if it names nothing itself."""
    if len(clauses := clauses_in(text)) < 2:
        return None
    words = [text[slice(*each.span)] for each in clauses]
    likeness = (embed(words) @ embed([*_PUTTING_OFF]).T).max(axis=1)
    unlikeness = (embed(words) @ embed([*_NOT_PUTTING_OFF]).T).max(axis=1)
    if not (puts_off := (likeness >= _LIKE_PUTTING_OFF) & (likeness > unlikeness)).any():
        return None
    said_in = clauses[puts_off.argmax()].sentence
    naming = [
        clause.sentence
        for clause, own, is_wish in zip(clauses, words, puts_off, strict=True)
        if clause.sentence <= said_in and not is_wish and len(telling_terms(own)) >= _TERMS_OF_ITEM
    ]
    return trimmed(text, *naming[-1]) if naming else None
