"""Which statements of a turn had an entry in a format 1 store. Never change or extend these rules.

That format left no mark for a forgotten entry, so one that they name and the store lacks was
forgotten. Nothing else uses them.
"""

from collections.abc import Iterable

from fadewell.reading.grammar import lexicon, measures
from fadewell.reading.grammar.attributes import SPEAKERS, attributes, is_occupation
from fadewell.reading.grammar.extraction import ASSISTANT
from fadewell.reading.grammar.features import Aspect, ValueKind
from fadewell.reading.grammar.grammar import listed
from fadewell.reading.grammar.statement import Statement

_OWN_DETAILS = listed("""
    name 1st_name last_name full_name surname nickname pronouns address home_address hometown
    job job_title employer timezone time_zone birthday
""")
_SENSITIVITIES = listed("be_allergic_to be_intolerant_to")
_AILMENTS = listed("allergy allergies intolerance diabetes asthma epilepsy")
_DEPARTURES = listed("quit leave resign_from retire_from move_out_of move_away_from")
# "Never give up" and "always believe in yourself" encourage a person and instruct nobody.
_ENCOURAGING = listed("""
    give_up give_in forget remember stop quit lose let believe underestimate doubt mind know stay
    love like enjoy feel hesitate fear dream look hope have get go think find seem want need try
    cherish appreciate strive settle wonder happen help
""")
_LONGEST = 240


def entry_texts(statements: Iterable[Statement]) -> list[str]:
    return list(dict.fromkeys(each.text for each in statements if _is_standing(each)))[:8]


def _is_standing(statement: Statement) -> bool:
    if statement.opaque or statement.aspect is Aspect.PAST or len(statement.text) > _LONGEST:
        return False
    if statement.subject == ASSISTANT:
        return _is_order(statement)
    if statement.aspect is not Aspect.CHANGE and any(
        map(measures.is_relative, statement.qualifiers)
    ):
        return False
    if statement.subject == "we" or statement.subject.endswith(" and i"):
        return statement.predicate == "live in" and _is_home_or_work(statement)
    if statement.subject.startswith("my "):
        return _is_own_detail(statement)
    return statement.subject in SPEAKERS and (
        _is_name(statement) or _is_home_or_work(statement) or _is_health(statement)
    )


def _is_order(statement: Statement) -> bool:
    verbs = {statement.verb, " ".join(statement.predicate.split()[:2])}
    addressed = {"yourself", "heart", "dreams"} & {*statement.object.split()}
    return verbs.isdisjoint(_ENCOURAGING) and not addressed


def _is_name(statement: Statement) -> bool:
    last = statement.text.split()[-1]
    introduces = statement.kind is ValueKind.NAME and last.istitle() and not statement.qualifiers
    return statement.predicate == "be called" or (statement.predicate == "be" and introduces)


def _is_own_detail(statement: Statement) -> bool:
    detail = statement.subject.removeprefix("my ")
    if detail == "job":
        return statement.predicate == "be" and is_occupation(statement.object)
    told = statement.predicate in {"be", "change to"} and statement.kind is not ValueKind.INDEFINITE
    return (
        detail in _OWN_DETAILS
        and told
        and (detail == "name" or statement.kind is not ValueKind.QUALITY)
    )


def _is_home_or_work(statement: Statement) -> bool:
    predicate, kind = statement.predicate, statement.kind
    if predicate in _DEPARTURES:
        left_job = statement.object == "my job"
        return statement.aspect is Aspect.CHANGE and (kind is ValueKind.NAME or left_job)
    if predicate == "be":
        return is_occupation(statement.object) and kind is ValueKind.INDEFINITE
    if predicate == "work from":
        return statement.object == "home"
    if predicate in {"be from", "work in", "live at"}:
        return kind is ValueKind.NAME or (predicate != "be from" and kind is ValueKind.PLAIN)
    if predicate in {"live in", "work at", "work as"}:
        return statement.negated or bool(attributes(statement))
    return False


def _is_health(statement: Statement) -> bool:
    predicate, words = statement.predicate, set(statement.object.split())
    if predicate in _SENSITIVITIES:
        return True
    if (
        predicate in {"be", "keep", "eat"}
        and statement.object.split()[-1:]
        and (statement.object.split()[-1] in lexicon.CONDITIONS_OF_LIFE)
    ):
        return True
    if predicate == "have":
        return not words.isdisjoint(_AILMENTS | {"coeliac", "celiac"})
    if predicate in {"be on", "follow"}:
        return "diet" in words and len(words) > 1
    if predicate in {"eat", "drink", "can eat", "can drink", "can have", "avoid", "give up"}:
        restricts = statement.negated or predicate in {"avoid", "give up"}
        if statement.negated and predicate.endswith("eat") and statement.kind is ValueKind.PLAIN:
            return bool(words) and not statement.qualifiers
        return (restricts or statement.aspect is not Aspect.STATE) and bool(words & lexicon.FOODS)
    return False
