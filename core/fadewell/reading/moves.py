"""Grammar cannot tell "I moved to Bari" from "I moved to Vodafone", so the classifier is asked."""

import re
from dataclasses import replace

from fadewell.reading.classify.model import Classifier
from fadewell.reading.grammar import Aspect, Statement, lexicon
from fadewell.reading.grammar.attributes import CHANGE
from fadewell.reading.reader import Embed

_MOVED_TO = re.compile(r"\bmov\w+ (?:over |back )?to\b", re.IGNORECASE)
_SURELY_A_PLACE = 0.6


def with_move_checked(statement: Statement, classifier: Classifier, embed: Embed) -> Statement:
    """A move changes where someone lives only if it is known to be to a place."""
    is_doubtful = _is_doubtful(statement, classifier, embed)
    return replace(statement, predicate=CHANGE) if is_doubtful else statement


def _is_doubtful(statement: Statement, classifier: Classifier, embed: Embed) -> bool:
    is_move = (statement.predicate, statement.aspect) == ("live in", Aspect.CHANGE)
    if not (is_move and statement.object and _MOVED_TO.search(statement.text)):
        return False
    if statement.object in lexicon.REGIONS or statement.object.split()[-1] in lexicon.DWELLINGS:
        return False
    texts = [f"I moved to {statement.object.title()}"]
    [chances] = classifier.probabilities(embed(texts), texts)
    return bool(chances[classifier.labels.index("place")] < _SURELY_A_PLACE)
