"""Which single-valued attributes a statement fills, and the lookup keys that follow from them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fadewell.reading.grammar import grammar, lexicon, measures
from fadewell.reading.grammar.features import Aspect, ValueKind
from fadewell.reading.grammar.values import is_named, is_place_name
from fadewell.text.terms import stem

if TYPE_CHECKING:
    from fadewell.reading.grammar.statement import Statement

CHANGE = "change to"
SPEAKERS = frozenset({"I", "we"})
_PLACES = frozenset({"be in", "be on", "be at", "be under", "be behind", "be inside", "be near"})
_ANSWERING = frozenset({"answer in", "reply in", "respond in"})
_WORKS_FOR = re.compile(r"\bwork\w* (?:\w+ )?for\b", re.IGNORECASE)
MOVED_TO = re.compile(r"\bmov\w+ (?:over |back )?to\b", re.IGNORECASE)
_IN_LAW = re.compile(r"\W*in\W*law$")
_PERSONAL = frozenset({"live", "work", "study"})
_NUMBER_ENDING = re.compile(r"(?:ies|e?s|e|y)\b")


class Attribute(NamedTuple):
    """Something of which a subject has one value at a time."""

    name: str
    certain: bool = True  # Otherwise a value is replaced only by one that is said to be new.


def attributes(statement: Statement) -> list[Attribute]:
    if statement.negated or statement.aspect is Aspect.PAST or not statement.object:
        return []
    return [*_relations(statement), *_quantities(statement), *_descriptions(statement)]


def lookup_keys(statement: Statement) -> tuple[str, ...]:
    names = [attribute.name for attribute in attributes(statement)]
    names.append(f"={topic(statement.object) or statement.predicate}")
    if statement.former:
        names.append(f"={topic(statement.former)}")
    if leaves_job(statement):
        names.append("employer")
    if is_doubtful_move(statement):
        names.append("home")
    keys = [f"{statement.subject}|{name}" for name in names]
    if statement.predicate == "prefer":
        keys += [
            f"{statement.subject}|={topic(split_qualifier(q)[1])}" for q in statement.qualifiers
        ]
    if is_headship(statement):
        keys.append(f"{topic(statement.object)}|{statement.predicate}")
    if purpose := purpose_of(statement):
        keys.append(f"{purpose}|={topic(statement.object)}")
    return tuple(dict.fromkeys(keys))


def topic(value: str) -> str:
    """What a value is about, whatever its number or owner: "my cats" and "a cat" are one topic."""
    return " ".join(map(stem, _unowned(value).split()))


def is_same_thing(one: str, other: str) -> bool:
    """Stricter than the topic, which also joins "parks" and "parking"."""
    return _NUMBER_ENDING.sub("", _unowned(one)) == _NUMBER_ENDING.sub("", _unowned(other))


def _unowned(value: str) -> str:
    first, _, rest = value.partition(" ")
    return rest if rest and (first in grammar.POSSESSIVES or first == "any") else value


def leaves_job(statement: Statement) -> bool:
    ends_work = "work at" in lexicon.ENDINGS.get(statement.predicate, ())
    return ends_work and statement.object == "my job" and statement.aspect is Aspect.CHANGE


def is_doubtful_move(statement: Statement) -> bool:
    """Whether someone moved to a name that was not taken for a place, but may be one."""
    return (
        statement.predicate == CHANGE
        and not statement.negated
        and bool(statement.object and MOVED_TO.search(statement.text))
        and is_place_name(statement.object, statement.kind, cased=not statement.text.islower())
    )


def names_place(statement: Statement) -> bool:
    """Whether it tells where someone lives, or where something is, by a name."""
    if statement.predicate == "live in":
        return Attribute("home") in attributes(statement)
    return statement.predicate in {"be in", "be headquartered in", "be hosted in"} and (
        statement.kind is ValueKind.NAME
    )


def may_be_one_of_several(statement: Statement) -> bool:
    """As "my brother" and "my brother's car" may be, unlike "my wife" or "my brother Tom"."""
    owner, _, owned = statement.subject.partition("'s ")
    words = re.findall(r"\w+", _IN_LAW.sub("", owner))
    is_described = statement.text.lower().startswith(("my ", "our "))
    if not (words and is_described) or _is_particular(words, statement.text):
        return False
    if owned:  # An appointment is put off, but a birthday is not.
        is_event = object_shape(statement) in measures.TIMES and owned != "birthday"
        return words[-1] in lexicon.RELATIVES and not is_event
    acts_as_person = statement.verb in _PERSONAL and statement.kind is not ValueKind.DEFINITE
    return words[-1] in lexicon.RELATIVES or acts_as_person


def _is_particular(words: list[str], text: str) -> bool:
    """Whether a description fits one person: by their role, their name or a word like "eldest"."""
    *sorts, head = words
    is_sole = head in lexicon.SOLE_PEOPLE or is_occupation(head)
    has_name = head.title() in text or not lexicon.PEOPLE.isdisjoint(sorts[-1:])
    return is_sole or has_name or any(w in lexicon.SINGLING or w.endswith("est") for w in sorts)


def is_headship(statement: Statement) -> bool:
    """Whether it says who is in charge of one particular thing: "Jane leads the project"."""
    particular = statement.kind is ValueKind.DEFINITE and not statement.object.startswith("my ")
    return statement.predicate in lexicon.HEADING and particular and not statement.negated


def is_routine(statement: Statement) -> bool:
    """Whether a person does this, who may do it at several times, and not an event."""
    subject = statement.subject
    named = " " not in subject and statement.text.lower().startswith(subject)
    person = named or subject in SPEAKERS or subject_head(statement) in lexicon.PEOPLE
    return person and (statement.verb not in lexicon.HAPPENING or _has_adjective(statement))


def _has_adjective(statement: Statement) -> bool:
    """As in "is free at", and unlike "is delivered at" or "is due at"."""
    verb, *rest = statement.predicate.split()
    return verb == "be" and len(rest) == 2 and not rest[0].endswith(("ed", "due"))


def purpose_of(statement: Statement) -> str:
    """What a tool is used for, which a change may take as its subject."""
    if statement.predicate != "use":
        return ""
    uses = (split_qualifier(qualifier) for qualifier in statement.qualifiers)
    return next((v.removeprefix("our ") for prep, v in uses if prep in {"for", "in", "as"}), "")


def split_qualifier(qualifier: str) -> tuple[str, str]:
    preposition, _, value = qualifier.partition(" ")
    return (preposition, value) if preposition in grammar.PREPOSITIONS else ("", qualifier)


def subject_head(statement: Statement) -> str:
    words = statement.subject.split()
    ends = (i for i, word in enumerate(words) if i and word in grammar.PREPOSITIONS | {"of"})
    return words[next(ends, len(words)) - 1]


def object_shape(statement: Statement) -> str:
    return measures.shape(statement.object, statement.predicate.rpartition(" ")[2])


def _relations(statement: Statement) -> Iterator[Attribute]:
    predicate, kind, value = statement.predicate, statement.kind, statement.object
    if measures.is_time_word(value.split()[-1]) and kind is not ValueKind.NAME:
        return
    if predicate == "live in":
        yield from _homes(statement)
    elif predicate == "live at" and value[0].isdigit():
        yield Attribute("address")
    elif predicate == "work at":
        yield from _employers(statement)
    elif predicate in lexicon.SINGLE_VALUED:
        yield from _single_values(statement)
    elif _is_habit(statement):
        yield Attribute(f"{predicate} {kind}", certain=False)
    if predicate in _PLACES | {CHANGE} and kind is ValueKind.DEFINITE and " " in value:
        yield Attribute(f"which {value.split()[-1]}", certain=False)
    if predicate == "prefer" and " " in value:
        yield from _preferences(value)
    if predicate in {"be", "work as"} and is_occupation(value) and kind is ValueKind.INDEFINITE:
        yield Attribute("occupation", certain=False)


def _preferences(value: str) -> Iterator[Attribute]:
    """Two sorts of one thing compete only where they lie on one scale."""
    *_, sort, head = value.split()
    yield Attribute(f"prefer {topic(head)}", certain=head in lexicon.SETTINGS)
    if scale := "time" if measures.is_time_word(sort) else lexicon.SCALES.get(sort):
        yield Attribute(f"prefer {scale} {topic(head)}")


def _homes(statement: Statement) -> Iterator[Attribute]:
    value, last = statement.object, statement.object.split()[-1]
    named = is_place_name(value, statement.kind, cased=not statement.text.islower())
    if named and not last.isdigit():  # "District 3" is part of a place.
        yield Attribute("home")
    elif last in lexicon.DWELLINGS:
        yield Attribute("dwelling", certain=False)


def _employers(statement: Statement) -> Iterator[Attribute]:
    """One works at a firm and for a person in it, so only names in the same role compete."""
    value, words = statement.object, statement.object.split()
    if value == "home":
        return
    yield Attribute("employer", certain=False)
    named = is_named(value, statement.kind, cased=not statement.text.islower())
    if named and not words[-1].isdigit() and words[0] not in lexicon.PLACES:
        yield Attribute("worked for" if _WORKS_FOR.search(statement.text) else "worked at")


def _single_values(statement: Statement) -> Iterator[Attribute]:
    predicate, value = statement.predicate, statement.object
    bare = statement.kind not in {ValueKind.DEFINITE, ValueKind.INDEFINITE}
    if predicate == "work as":
        if lexicon.SIDELINES.isdisjoint(value.split()) and statement.kind is not ValueKind.QUALITY:
            yield Attribute(predicate)
    elif predicate in _ANSWERING:  # An answer has one language, and any number of formats.
        is_language = value.split()[-1] in lexicon.NATIONALITIES
        yield Attribute(f"{predicate} {is_language}", certain=is_language)
    elif predicate == "belong to":  # A thing has one owner, but a person joins many clubs.
        yield Attribute(f"{predicate} {bare}", certain=_is_thing(statement))
    else:
        one_of_several = predicate == "be called" and subject_head(statement) in lexicon.RELATIVES
        yield Attribute(f"{predicate} {bare}", certain=not one_of_several)


def _is_habit(statement: Statement) -> bool:
    """People use and prefer many things at once, so only those for one purpose compete."""
    if statement.predicate not in lexicon.HABITS or object_shape(statement) in measures.TIMES:
        return False
    if statement.predicate == "prefer" and " " not in statement.object:
        return True
    return statement.predicate not in {"use", "prefer"} or bool(statement.qualifiers)


def is_occupation(value: str) -> bool:
    head = value.rpartition(" ")[2]
    return head in lexicon.OCCUPATIONS or head.endswith("ologist")


def _quantities(statement: Statement) -> Iterator[Attribute]:
    shape, verb = object_shape(statement), statement.verb
    personal = statement.subject in SPEAKERS
    if shape in measures.CALENDAR:
        yield Attribute(shape, certain=not personal and not is_routine(statement))
        yield Attribute("day", certain=False)
    elif shape in {measures.CLOCK, measures.RATE}:
        yield Attribute(shape, certain=not (verb == "be" and is_routine(statement)))
    elif shape:
        counts = shape.lstrip("$€£¥ ").startswith(measures.NUMBER) and shape != measures.NUMBER
        placed = verb in lexicon.PLACING and not (personal and verb in {"be", "work"})
        certain = (
            (counts and _is_tally(statement, shape)) or placed or _is_measured(statement, shape)
        )
        yield Attribute(shape, certain)
        if verb in {"be", "cost", "change"} and not personal and counts:
            yield Attribute("amount", certain=False)


def _is_tally(statement: Statement, shape: str) -> bool:
    """Whether the number says how much there is, and not which one: "a 2015 Honda"."""
    if statement.verb in lexicon.LIKING | lexicon.DISLIKING | {"need"}:
        return False
    if statement.verb in {"have", "own"} and statement.kind is ValueKind.INDEFINITE:
        return False
    return (statement.verb, shape) != ("have", f"{measures.NUMBER} {measures.DURATION}")


def _is_measured(statement: Statement, shape: str) -> bool:
    return shape == measures.NUMBER and statement.verb in lexicon.MEASURING | {"change", "default"}


def _descriptions(statement: Statement) -> Iterator[Attribute]:
    """What "be" and "change to" say of a thing: its state, its place, or which one it is."""
    predicate, kind, value = statement.predicate, statement.kind, statement.object
    if predicate in {"be", CHANGE} and value in lexicon.STATES:
        yield Attribute(f"state {lexicon.STATES[value]}")
    if statement.subject in SPEAKERS or object_shape(statement) in measures.TIMES:
        return
    if predicate in _PLACES | {CHANGE} and kind in {ValueKind.NAME, ValueKind.DEFINITE}:
        is_place = kind is ValueKind.NAME or value.split()[-1] in lexicon.PLACES
        yield Attribute(f"place {kind}", certain=is_place and _is_thing(statement))
    if predicate in {"be", CHANGE}:
        yield from _identities(statement)


def _is_thing(statement: Statement) -> bool:
    """A thing is in one place, while a person can be in Lisbon, in Marketing and in the choir."""
    text = statement.text.lower()
    determined = "'s " in statement.subject or text.startswith(("the ", "my ", "our "))
    return determined and subject_head(statement) not in lexicon.PEOPLE


def _is_appraisal(value: str) -> bool:
    words = value.split()
    return not lexicon.APPRAISALS.isdisjoint(words) or words[-1].endswith(
        ("ed", "ing", "ful", "ble")
    )


def _identities(statement: Statement) -> Iterator[Attribute]:
    head, kind = subject_head(statement), statement.kind
    chosen = not lexicon.SELECTORS.isdisjoint(statement.subject.split())
    if head in lexicon.RELATIVES:
        return
    if chosen or head in lexicon.SETTINGS:
        may_name = (chosen or head == "language") and not _is_appraisal(statement.object)
        describes = kind is ValueKind.QUALITY and not may_name and head != "status"
        if not describes and not measures.is_count(statement.object):
            yield Attribute("value", certain=kind is not ValueKind.INDEFINITE)
    elif kind is ValueKind.NAME:
        yield Attribute("identity")
    elif kind is ValueKind.INDEFINITE and statement.subject.startswith("my "):
        capitalised = statement.object not in statement.text
        if capitalised and head not in lexicon.PEOPLE:
            yield Attribute("model", certain=False)
