"""A query's terms, in the forms in which a scope holds its words.

A query is often too short to tell its language, so it is stemmed in those of the scope.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.storage.ledger import Tables
from fadewell.text.digest import digest
from fadewell.text.language.catalogue import LANGUAGES, Language
from fadewell.text.language.guessing import (
    is_english,
    is_plainly_english,
    languages_of,
    taking_ascii_for_english,
)
from fadewell.text.terms import FOREIGN, foreign_words, marker, plain_terms

_MOST_WORDS = 64  # From each end of a long message.
_COMPARED_POSTINGS = 200


class QueryTerms(NamedTuple):
    terms: list[str]
    is_english: bool


def in_languages_of(scopes: Iterable[Operation]) -> AbstractContextManager[None]:
    """Wraps a search. Where no scope has foreign text, ASCII needs no identifying."""
    for op in scopes:
        with op.read() as tables:
            if _has_foreign_text(tables):
                return nullcontext()
    return taking_ascii_for_english()


def query_terms(tables: Tables, text: str) -> QueryTerms:
    if text.isascii() and is_plainly_english(text):
        return QueryTerms(plain_terms(text), is_english=True)
    held = _languages_in(tables)
    guessed = languages_of(text, expected=held)
    every = foreign_words(text, guessed, also_stemmed_as=held)
    words = [word.terms for word in every if not word.is_stop_word] or [w.terms for w in every]
    if len(words) > 2 * _MOST_WORDS:
        words = words[:_MOST_WORDS] + words[-_MOST_WORDS:]
    holders = _holders(tables, [term for forms in words for term in forms], _COMPARED_POSTINGS)
    terms = [term for forms in words for term in _fewest_forms(forms, holders)]
    return QueryTerms(terms, is_english(text, expected=held))


def _has_foreign_text(tables: Tables) -> bool:
    return bool(tables.scope.passages and _holders(tables, [FOREIGN], 1)[FOREIGN])


def _languages_in(tables: Tables) -> list[Language]:
    if not _has_foreign_text(tables):
        return []
    holders = _holders(tables, [marker(language) for language in LANGUAGES], 1)
    return [language for language in LANGUAGES if holders[marker(language)]]


def _holders(tables: Tables, terms: list[str], limit: int) -> dict[str, set[int]]:
    """The newest passages that hold each term."""
    distinct = list(dict.fromkeys(terms))
    postings = tables.passages.postings([digest(term) for term in distinct], limit)
    return {term: set(seqs.tolist()) for term, seqs in zip(distinct, postings, strict=True)}


def _fewest_forms(forms: list[str], holders: dict[str, set[int]]) -> list[str]:
    """The terms that reach all passages with a word. Mostly that is one, so it counts once."""
    chosen: list[str] = []
    reached: set[int] = set()
    for term in sorted(forms, key=lambda term: -len(holders[term])):
        if not chosen or holders[term] - reached:
            chosen.append(term)
            reached |= holders[term]
    return chosen
