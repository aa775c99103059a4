"""Checks that a model's rewording says nothing that the original does not.

They compare words, so they refuse some fair paraphrases. That only costs a fallback.
"""

import re

from fadewell.fading.condense.negation import negates
from fadewell.fading.condense.sentence_groups import sentence_groups
from fadewell.text.sentences import split_sentences
from fadewell.text.terms import plain_terms, stem, terms, words

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_DIGITS = re.compile(r"\d+(?:[.:]\d+)*")
_THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3})")
_COUNTING_WORDS = """
two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty
"""
_LARGE_WORDS = "thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
# "One" is left out, as it is more often a pronoun.
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_COUNTING_WORDS.split(), 2)}
_NUMBER_WORDS |= {word: word for word in _LARGE_WORDS.split()}
_NAMELESS_SUBJECTS = frozenset(plain_terms("user speaker writer author someone"))
_LEAST_SHARE_FROM_ORIGINAL = 0.5
_TERMS_OF_A_CLAIM = 2


def find_fault(rewording: str, original: str) -> str | None:
    """What is wrong with a rewording, in words that quote neither text, or None."""
    if addition := find_addition(rewording, original):
        return addition
    return "loses or adds a negation" if _flips_negation(rewording, original) else None


def find_addition(rewording: str, original: str) -> str | None:
    if not _numbers(rewording) <= _numbers(original):
        return "has a number that the original lacks"
    if _adds_name(rewording, original):
        return "has a name that the original lacks"
    if _strays(rewording, original):
        return "has too little in common with the original"
    return None


def _numbers(text: str) -> set[str]:
    spelled = {_NUMBER_WORDS[word] for word in words(text) if word in _NUMBER_WORDS}
    return spelled.union(_DIGITS.findall(_THOUSANDS_MARK.sub("", text)))


def _adds_name(rewording: str, original: str) -> bool:
    """Any word with a capital may be a name. One that opens a sentence may be inflected."""
    known = set(words(original))
    known_stems = {*map(stem, known), *_NAMELESS_SUBJECTS}
    return any(
        word not in known and (position > 0 or stem(word) not in known_stems)
        for sentence in split_sentences(rewording)
        for position, token in enumerate(_WORD.findall(sentence))
        if token != token.lower()
        for word in words(token)
    )


def _strays(rewording: str, original: str) -> bool:
    """This catches refusals, chatter and another language, which may hold no new name."""
    used = set(terms(rewording)) - _NAMELESS_SUBJECTS
    shared = used.intersection(terms(original))
    return not shared or len(shared) < _LEAST_SHARE_FROM_ORIGINAL * len(used)


def _flips_negation(rewording: str, original: str) -> bool:
    """Each claim must be as negative as the passages that it draws on."""
    sources = _claims(original)
    for claim_terms, negated in _claims(rewording):
        overlaps = [(len(claim_terms & found), denies) for found, denies in sources]
        enough = max(1, min(_TERMS_OF_A_CLAIM, max(overlaps)[0]))
        if negated != any(denies for overlap, denies in overlaps if overlap >= enough):
            return True
    return False


def _claims(text: str) -> list[tuple[set[str], bool]]:
    return [(set(terms(claim)), negates(claim)) for claim in map(" ".join, sentence_groups(text))]
