"""What a clause's wording shows, where the reader cannot judge it: on a product's own topics."""

import re
from collections.abc import Collection, Iterator, Sequence

from fadewell.fading.condense.extractive import telling_terms
from fadewell.fading.condense.negation import negates
from fadewell.reading.grammar import Aspect, Statement, grammar, lexicon
from fadewell.reading.grammar.features import ValueKind
from fadewell.reading.reader import Sense
from fadewell.reading.tagging import trimmed
from fadewell.text.clauses import clauses_in
from fadewell.text.sentences import question_share
from fadewell.text.spans import Span, overlap
from fadewell.text.terms import plain_terms, terms

_LONGEST_CLAUSE = 300
_WORDS_OF_ANSWER = 4

_OPENS_WITH_SPEAKER = re.compile(r"(?:i|we|im|ive|my|mine|ours?)\b", re.IGNORECASE)
_OPEN_QUESTION = re.compile(r"\b(?:wh(?:at|ich|ere|en|o)|how|or)\b.*\?$", re.IGNORECASE)
_RUN_ON_QUESTION = re.compile(
    r" (?:(?:how|why|wh(?:at|ere|en)) (?:do|does|can|is|are)|(?:can|could|do|does) (?:i|we|you))\b",
    re.IGNORECASE,
)
_THEIR_THING = re.compile(r"\b(?:on|with|about|of|in|for) (?:my|our) (\w+)", re.IGNORECASE)
_PAST = re.compile(r"\b(?:was|we were|used to)\b(?! \w+ed\b|.*\bnow\b)", re.IGNORECASE)
_WISH = re.compile(
    r"\b(?:(?:plans?|going) to|thinking|planning|interested|would)\b|['’](?:d|ll)\b", re.IGNORECASE
)
_MONTH_OF_MAY = re.compile(r"\b(?:in|of|since|last|\d+\w*) may\b")
_WISHING = frozenset(plain_terms(" ".join(lexicon.WISHING - {"plan"})))
_OPINIONS = frozenset(plain_terms(" ".join(lexicon.LIKING | lexicon.DISLIKING)))
_OTHER_PEOPLE = (lexicon.PEOPLE | lexicon.ACQUAINTANCES) - {"family", "user"}
_STATES = frozenset({"be", "be on", "be in", "have", "use"})
_CHOOSING = frozenset({"buy", "get", "choose", "sign up for", "subscribe to"})
_CHANGING = frozenset(plain_terms(" ".join(lexicon.CHANGING | {"swap"})))
_AS_IT_IS_NOW = re.compile(r"\bnow\W*$|\bback (?:to|on)\b", re.IGNORECASE)
_NO_VALUES = lexicon.UNSPECIFIC | {"question", "trouble"}


def unclaimed_clauses(text: str, sense: Sense) -> Iterator[Span]:
    """The speaker's own clauses that ask nothing, and in which the reader found nothing."""
    claimed = [claim.span for claim in sense.claims]
    taken = [*claimed, *(each[:2] for each in sense.borrowed)]
    for (start, stop), sentence in clauses_in(text, claimed):
        asking = _RUN_ON_QUESTION.search(text, start, stop)
        words = text[start : (stop := asking.start() if asking else stop)]
        if not 0 < len(words) <= _LONGEST_CLAUSE or any(overlap((start, stop), e) for e in taken):
            continue
        if not (question_share(words) or is_remote(text[sentence[0] : start])):
            yield trimmed(text, start, stop)


def opens_with_speaker(words: str) -> bool:
    return bool(_OPENS_WITH_SPEAKER.match(words))


def may_answer(words: str, question: str) -> bool:
    is_brief = len(words.split()) <= _WORDS_OF_ANSWER and bool(telling_terms(words))
    return is_brief and bool(_OPEN_QUESTION.search(question)) and not negates(words)


def tells_state(said: Statement, examples: Sequence[Statement]) -> bool:
    """Whether it says how things are with the speaker now, and is no complaint or story."""
    if said.aspect is Aspect.PAST or (said.negated and said.aspect is not Aspect.NEW):
        return False
    if said.opaque or said.kind is ValueKind.QUALITY or _NO_VALUES & {*said.object.split()[-1:]}:
        return False
    is_own = said.subject.lower() in grammar.SPEAKERS or opens_with_speaker(said.text)
    return is_own and said.predicate in _STATES | {each.predicate for each in examples}


def tells_new_value(words: str, said: Sequence[Statement]) -> bool:
    """Of news: "switched to Gold" and "we get it on Fridays now", but not "we just renewed"."""
    before, to, _ = words.lower().rpartition(" to ")
    if (to and _CHANGING.intersection(terms(before))) or _AS_IT_IS_NOW.search(words):
        return True
    return any(each.aspect is Aspect.CHANGE for each in said)


def tells_value(
    said: Statement, examples: Sequence[Statement], name: str, usual_terms: Collection[str]
) -> bool:
    """Whether the speaker has or took one. "I have a meter" does not say which."""
    named = terms(said.object)
    if {*named} <= {*terms(name)}:
        return False
    is_chosen = said.predicate in _CHOOSING and named[-1] in usual_terms  # A bike, not a bike lock.
    return is_chosen or tells_state(said, examples)


def is_aside(words: str, usual_terms: Collection[str]) -> bool:
    """Whether they deny a value, judge one, or take it as known: "5 seats on our plan"."""
    is_opinion = not _OPINIONS.difference(usual_terms).isdisjoint(terms(words))
    is_known = any(term in usual_terms for term in terms(" ".join(_THEIR_THING.findall(words))))
    return negates(words) or is_opinion or is_known


def is_wish(words: str) -> bool:
    return bool(_WISH.search(words) or _WISHING.intersection(terms(words)))


def is_remote(words: str) -> bool:
    """Whether they tell of another person, or of what was or may be."""
    spelt = re.findall(r"\w+", _MONTH_OF_MAY.sub("", words.lower()))
    said = [grammar.SPELLINGS.get(word, word) for word in spelt]
    if len(said) > 1 and said[0] in grammar.POSSESSIVES and said[1] in _OTHER_PEOPLE:
        return True
    is_unreal = not (grammar.MODALS | grammar.CONDITIONS).isdisjoint(said)
    return is_unreal or is_wish(words) or bool(_PAST.search(words))
