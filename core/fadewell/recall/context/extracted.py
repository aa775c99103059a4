"""Extracted facts in a context. Each restates words of a turn, and the two are not shown twice."""

from collections.abc import Sequence

from fadewell.recall.beside import is_among
from fadewell.storage.row import Row
from fadewell.text.entities import names_by_rule
from fadewell.writing.extraction.turns import content_terms, quote_of


def are_kin(fact: Row, other: Row) -> bool:
    """Whether the first is an extracted fact, and the other is its turn or an entry of that."""
    return fact.is_extracted and fact.id != other.id and is_among(fact, [_turn_of(other)])


def is_told_by(fact: Row, text: str) -> bool:
    """Whether a text of its turn has the words that a fact quotes, and all the names in it."""
    needed = content_terms(" ".join([quote_of(fact), *names_by_rule(fact.text)]))
    return needed <= content_terms(text)


def tell_all_of(facts: Sequence[Row], sentence: str) -> bool:
    """Whether a sentence of their turn adds no word to these facts."""
    own = content_terms(sentence)
    return bool(facts and own) and own <= content_terms(" ".join(fact.text for fact in facts))


def _turn_of(row: Row) -> str:
    return (row.derived_from or "") if row.is_entry else row.id
