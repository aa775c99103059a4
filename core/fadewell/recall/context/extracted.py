"""Extracted facts in a context. Each restates words of a turn, and the two are not shown twice."""

from collections.abc import Collection, Sequence

from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.entities import names_by_rule
from fadewell.writing.extracting import content_terms, quote_of

_LONGEST_CHAIN = 8


def is_from(row: Row, turn_ids: Collection[str]) -> bool:
    """Whether it is an extracted fact that only restates one of these turns."""
    return row.is_extracted and not row.is_edited and row.derived_from in turn_ids


def are_kin(fact: Row, other: Row) -> bool:
    """Whether the first is an extracted fact, and the other is its turn or an entry of that."""
    return fact.is_extracted and is_from(fact, [_turn_of(other)])


def is_told_by(fact: Row, text: str) -> bool:
    """Whether a text of its turn has the words that a fact quotes, and all the names in it."""
    needed = content_terms(" ".join([quote_of(fact), *names_by_rule(fact.text)]))
    return needed <= content_terms(text)


def tell_all_of(facts: Sequence[Row], sentence: str) -> bool:
    """Whether a sentence of their turn adds no word to these facts."""
    own = content_terms(sentence)
    return bool(facts and own) and own <= content_terms(" ".join(fact.text for fact in facts))


def later_facts(tables: Tables, rows: Sequence[Row]) -> dict[str, list[Row]]:
    """For each turn or entry, whatever has since replaced a fact that was extracted from it."""
    if not tables.scope.llm_calls:
        return {}
    sources = set(map(_turn_of, rows))
    ended = [
        f for f in tables.memories.derived_from(sources) if f.is_extracted and f.standing.successor
    ]
    later: dict[str, list[Row]] = {}
    for fact in ended:
        latest = _latest(tables, fact)
        for row in rows:
            if row.id == fact.derived_from or _is_entry_for(row, fact):
                later.setdefault(row.id, []).append(latest)
    return later


def _turn_of(row: Row) -> str:
    return (row.derived_from or "") if row.is_entry else row.id


def _is_entry_for(row: Row, fact: Row) -> bool:
    shares_words = content_terms(row.text) & content_terms(quote_of(fact))
    return row.is_entry and row.derived_from == fact.derived_from and bool(shares_words)


def _latest(tables: Tables, row: Row) -> Row:
    for _ in range(_LONGEST_CHAIN):
        if row.standing.successor and not row.is_turn:
            row = next(iter(tables.memories.with_ids([row.standing.successor])), row)
    return row
