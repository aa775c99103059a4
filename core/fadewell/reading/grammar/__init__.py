"""What a text claims, and whether a later claim repeats or outdates an earlier one.

A parse is cut into clauses (`clauses`), each clause is read as a frame (`frames`), ways of saying
one thing are brought to one form (`paraphrases`), and the result is a `Statement` (`extraction`).
`relations` compares two of them by the single-valued attributes (`attributes`) that they fill,
and asks a gazetteer (`places`) whether two places are apart.
"""

from fadewell.reading.grammar.extraction import extract_statements
from fadewell.reading.grammar.features import Aspect
from fadewell.reading.grammar.relations import Relation, Verdict, relate
from fadewell.reading.grammar.statement import Statement

__all__ = [
    "Aspect",
    "Relation",
    "Statement",
    "Verdict",
    "extract_statements",
    "relate",
]
