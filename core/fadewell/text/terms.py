"""Keyword terms: stems with no accents, character pairs for CJK, and whole identifiers.

Every word has a plain term, which is made the same way whatever the language. A foreign word has
its language's stem as well. So two texts that share a word share a term, even where their
languages are guessed differently.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from fadewell.text.english import IRREGULAR_FORMS, STOP_WORDS
from fadewell.text.folding import LETTER, UNSPACED, fold, without_vowel_marks
from fadewell.text.identifiers import identifiers
from fadewell.text.language.catalogue import Language, script_of, stop_words
from fadewell.text.language.guessing import languages_of
from fadewell.text.language.stemming import stem_with

FOREIGN = "language:any"  # A term of every passage that has a language's own marker.

_TOKEN = re.compile(rf"([{UNSPACED}]+)|({LETTER}++(?:'{LETTER}++)?(?:\+\+|#)?)")
_CAMEL_HUMP = re.compile(r"[A-Z](?<=[a-z]{2}.)(?=[a-z])")
_VERSION_MARK = re.compile(r"\b[vV](?=\d+\.\d)")  # "v4.2" is "4.2".


class Word(NamedTuple):
    """A word of a foreign text."""

    terms: list[str]  # The plain one, then its stems.
    is_stop_word: bool


def words(text: str) -> list[str]:
    """The folded words of a text, less English stop words. CJK gives each character and pair."""
    return list(_tokens(fold(_spelled_out(text))))


def terms(text: str) -> list[str]:
    """The terms of the words that carry a text's topic, with repeats, then its identifiers."""
    if not (languages := languages_of(text)):
        return plain_terms(text)
    return [
        t for word in foreign_words(text, languages) if not word.is_stop_word for t in word.terms
    ]


def index_terms(text: str) -> list[str]:
    """What a passage is found by. It keeps foreign stop words, lest its language is misjudged.

    Its languages are terms too, from which a search learns how to stem a query in this scope.
    """
    if not (languages := languages_of(text)):
        return plain_terms(text)
    found = [term for word in foreign_words(text, languages) for term in word.terms]
    return [*found, FOREIGN, *map(marker, languages)]


def plain_terms(text: str) -> list[str]:
    text = _VERSION_MARK.sub("", text)
    return [stem(word) for word in (*words(text), *identifiers(fold(text)))]


def foreign_words(
    text: str, languages: Collection[Language], also_stemmed_as: Collection[Language] = ()
) -> list[Word]:
    text = unicodedata.normalize("NFKC", _spelled_out(_VERSION_MARK.sub("", text)))
    stops = [stop_words(language) for language in languages]
    found = []
    # Accents stay until the end: Vietnamese "chó" is a dog, and "cho" a stop word.
    for token in _tokens(text.replace("İ", "i").lower().replace("’", "'")):
        head, _, word = token.rpartition("'")
        if head and not _is_listed(head, stops):  # French "l'eau", but Turkish "Ankara'da".
            word = head
        stems = _stems(word, [*languages, *also_stemmed_as])
        found.append(Word([stem(fold(token)), *stems], _is_listed(word, stops)))
    return found + [Word([stem(each)], False) for each in identifiers(fold(text))]


def marker(language: Language) -> str:
    return f"language:{language.code}"


def stem(word: str) -> str:
    return stem_with("english", IRREGULAR_FORMS.get(word, word))


def _spelled_out(text: str) -> str:
    """The text, and then the parts of its camelCase words."""
    humped = filter(_CAMEL_HUMP.search, text.split() if _CAMEL_HUMP.search(text) else ())
    return without_vowel_marks(
        " ".join([text, *(_CAMEL_HUMP.sub(r" \g<0>", each) for each in humped)])
    )


def _tokens(lowered: str) -> Iterator[str]:
    for run, token in _TOKEN.findall(lowered):
        if run:
            yield from run
            yield from (run[i : i + 2] for i in range(len(run) - 1))
        elif (word := token.removesuffix("'s")) not in STOP_WORDS:
            yield word


def _stems(word: str, languages: list[Language]) -> list[str]:
    """Each is marked with its stemmer, so that Spanish "cara" does not match an English "car"."""
    script = None if any(map(str.isdigit, word)) else script_of(word)
    names = dict.fromkeys(each.stemmer for each in languages if each.script == script)
    return [f"{name}:{fold(stem_with(name, word))}" for name in names if name]


def _is_listed(word: str, lists: list[frozenset[str]]) -> bool:
    """A pair of CJK characters also counts if each of them does."""
    if any(word in listed for listed in lists):
        return True
    is_pair = len(word) == 2 and script_of(word) == "han"
    return is_pair and all(_is_listed(each, lists) for each in word)
