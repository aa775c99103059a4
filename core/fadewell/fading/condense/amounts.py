"""The part of a sentence that gives an amount, for a log of which every line counts."""

import re

from fadewell.fading.condense.negation import negates
from fadewell.text.clauses import clauses_in
from fadewell.text.language import is_english
from fadewell.text.sentences import speaks_of_self
from fadewell.text.terms import terms

_DIGIT = re.compile(r"\d")
_QUALIFIES = re.compile(
    r"""\?
    | \b(?:but|if|unless|though|although|until|except|then|when)\b
    | ^(?:in|on|at|for|during|last|next|every|each)\b             # It sets the scene,
    | \b(?:\w*day|tonight|tomorrow|week|month|year|ago)\b          # or the time.
    | \b(?:two|three|four|five|six|seven|eight|nine|ten|twice|another)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def amount_in(sentence: str, wanted: frozenset[str]) -> str:
    """From the clause that says who did it to the last with a number or a wanted term.

    It is the whole sentence if that has no number, or if the rest might change its sense.
    """
    spans = [clause.span for clause in clauses_in(sentence)]
    clauses = [sentence[slice(*span)] for span in spans]
    if not (numbered := [n for n, clause in enumerate(clauses) if _DIGIT.search(clause)]):
        return sentence
    first = next((n for n in range(numbered[0], -1, -1) if speaks_of_self(clauses[n])), 0)
    missing = wanted.difference(terms(" ".join(clauses[first : numbered[-1] + 1])))
    kept = [first, numbered[-1], *(n for n, c in enumerate(clauses) if missing & {*terms(c)})]
    start, stop = spans[min(kept)][0], spans[max(kept)][1]
    rest = f"{sentence[:start]} {sentence[stop:]}"
    is_safe = is_english(sentence) and not (negates(rest) or _QUALIFIES.search(rest))
    return sentence[start:stop] if is_safe else sentence
