"""Grammar cannot tell "I moved to Bari" from "I moved to Vodafone", so the classifier is asked."""

import re
from dataclasses import replace

from fadewell.calls.operation import Operation
from fadewell.reading.grammar import Aspect, Statement, lexicon
from fadewell.reading.grammar.attributes import CHANGE
from fadewell.reading.profile.selection import Embed
from fadewell.reading.reader import Reading

_MOVED_TO = re.compile(r"\bmov\w+ (?:over |back )?to\b", re.IGNORECASE)
_SURELY_A_PLACE = 0.6


def with_moves_checked(op: Operation, reading: Reading, embed: Embed) -> Reading:
    """A move changes where someone lives only if it is known to be to a place."""
    return reading._replace(
        statements=[
            replace(each, predicate=CHANGE) if _is_doubtful(op, each, embed) else each
            for each in reading.statements
        ]
    )


def _is_doubtful(op: Operation, statement: Statement, embed: Embed) -> bool:
    is_move = (statement.predicate, statement.aspect) == ("live in", Aspect.CHANGE)
    if not (is_move and statement.object and _MOVED_TO.search(statement.text)):
        return False
    if statement.object in lexicon.REGIONS or statement.object.split()[-1] in lexicon.DWELLINGS:
        return False
    classifier, texts = op.parts.classifiers["move"], [f"I moved to {statement.object.title()}"]
    [chances] = classifier.probabilities(embed(texts), texts)
    return bool(chances[classifier.labels.index("place")] < _SURELY_A_PLACE)
