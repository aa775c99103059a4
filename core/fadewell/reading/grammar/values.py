"""The words of a noun phrase as a value that can be compared."""

import re

from fadewell.reading.grammar import grammar, lexicon, measures
from fadewell.reading.grammar.features import ValueKind
from fadewell.reading.grammar.words import Word, norms

_IDENTIFIER = re.compile(r"[^\W\d]-?\d|^\d+[a-f]$|\w[@/_.]\w|^[/~]")
_QUALITIES = lexicon.NATIONALITIES | lexicon.FAITHS | lexicon.APPRAISALS
_COUNTRY_ROOTS = frozenset(country[:4] for country in lexicon.COUNTRIES)


def value_of(words: list[Word]) -> str:
    """The phrase in lower case, less its article. "A few" keeps it: "few" says the opposite."""
    said = [grammar.ORDINALS.get(w.norm, w.norm) if w.tag == "JJ" else w.norm for w in words]
    if said[1:] and said[0] in grammar.ARTICLES and said[1] not in {"few", "little"}:
        del said[0]
    return measures.standard(" ".join(said).replace(" 's", "'s"))


def kind_of(words: list[Word]) -> ValueKind:
    first, last = words[0], words[-1]
    if first.norm in {"a", "an"} and len(words) > 1:
        return ValueKind.INDEFINITE
    if first.norm in grammar.POSSESSIVES or "'s" in norms(words):
        return ValueKind.DEFINITE
    if first.norm == "the":
        return (
            ValueKind.NAME
            if len(words) > 1 and all(w.capital for w in words[1:])
            else ValueKind.DEFINITE
        )
    if len(words) == 1 and (last.norm in _QUALITIES or _is_demonym(last)):
        return ValueKind.QUALITY
    if _is_name(last) or (len(words) > 1 and first.capital and first.tag == "NNP"):
        return ValueKind.NAME
    if last.tag.startswith(("JJ", "RB")) or last.tag == "VBN":
        return ValueKind.QUALITY
    return ValueKind.PLAIN


def is_named(value: str, kind: ValueKind, *, cased: bool) -> bool:
    """A bare noun passes for a name only from someone who writes without capitals."""
    bare = kind in {ValueKind.PLAIN, ValueKind.QUALITY} and " of " not in value
    return kind is ValueKind.NAME or value in lexicon.REGIONS or (bare and not cased)


def is_place_name(value: str, kind: ValueKind, *, cased: bool) -> bool:
    """Any name may be a town's, unless it is known as a tool's or a department's."""
    return is_named(value, kind, cased=cased) and lexicon.NOT_PLACES.isdisjoint(value.split())


def _is_demonym(word: Word) -> bool:
    derived = word.norm.endswith(("an", "ese", "ish")) and word.norm not in lexicon.REGIONS
    return derived and len(word.norm) > 5 and word.norm[:4] in _COUNTRY_ROOTS


def _is_name(word: Word) -> bool:
    if _IDENTIFIER.search(word.norm):
        return True
    if word.norm in grammar.SPEAKERS or word.norm[0].isdigit():
        return False
    return word.tag.startswith("NNP") or (word.capital and not word.tag.startswith("PRP"))
