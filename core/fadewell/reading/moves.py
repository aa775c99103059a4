"""Grammar cannot tell "I moved to Bari" from "I moved to Vodafone", so the classifier is asked."""

from dataclasses import replace

from fadewell.reading.classify.model import Classifier
from fadewell.reading.grammar import Aspect, Statement, lexicon, places
from fadewell.reading.grammar.attributes import CHANGE, MOVED_TO
from fadewell.reading.reader import Embed

# How sure the classifier must be of a place, by what the gazetteer knows of the name.
_SURE_OF_CITY, _SURE_OF_TOWN, _SURE_OF_UNKNOWN = 0.2, 0.5, 0.75


def with_move_checked(statement: Statement, classifier: Classifier, embed: Embed) -> Statement:
    """A move changes where someone lives only if it is known to be to a place."""
    is_doubtful = _is_doubtful(statement, classifier, embed)
    return replace(statement, predicate=CHANGE) if is_doubtful else statement


def _is_doubtful(statement: Statement, classifier: Classifier, embed: Embed) -> bool:
    is_move = (statement.predicate, statement.aspect) == ("live in", Aspect.CHANGE)
    if not (is_move and statement.object and MOVED_TO.search(statement.text)):
        return False
    if statement.object in lexicon.REGIONS or statement.object.split()[-1] in lexicon.DWELLINGS:
        return False
    texts = [f"I moved to {statement.object.title()}"]
    [chances] = classifier.probabilities(embed(texts), texts)
    return bool(chances[classifier.labels.index("place")] < _sureness_needed(statement.object))


def _sureness_needed(name: str) -> float:
    known = places.places_named(name)
    if any(place.position is None or place.population >= places.CITY_SIZE for place in known):
        return _SURE_OF_CITY
    return _SURE_OF_TOWN if known else _SURE_OF_UNKNOWN
