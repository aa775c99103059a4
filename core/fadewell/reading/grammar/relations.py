"""Whether a newer statement repeats an older one, outdates it, or leaves it alone."""

import re
from enum import StrEnum
from typing import NamedTuple

from fadewell.reading.grammar import lexicon, measures, places
from fadewell.reading.grammar.attributes import (
    CHANGE,
    MOVED_TO,
    SPEAKERS,
    attributes,
    is_doubtful_move,
    is_headship,
    is_occupation,
    is_routine,
    is_same_thing,
    leaves_job,
    may_be_one_of_several,
    names_place,
    object_shape,
    purpose_of,
    split_qualifier,
    subject_head,
)
from fadewell.reading.grammar.features import Aspect, ValueKind
from fadewell.reading.grammar.statement import Statement

_POSITIONS = frozenset({"live in", "work at", "work as"})
_CIRCUMSTANCES = frozenset({"with", "near", "since", "because"})
_SUPPORTED = lexicon.PLACING | lexicon.MEASURING | {"change", "drive", "drink", "eat", "have"}
_CODED = re.compile(r"[\d@/]")
_RECURRENCE = re.compile(r"\b(?:again|never)\b")


class Relation(StrEnum):
    SAME = "same"
    OUTDATES = "outdates"
    MAY_CHANGE = "may change"  # It may be a change, or both may hold.
    UNRELATED = "unrelated"


class Verdict(NamedTuple):
    relation: Relation
    reason: str  # Holds none of the user's words, so that it can outlive them.


def relate(older: Statement, newer: Statement) -> Verdict:
    """Compare two statements by one speaker. A change that is in doubt outdates nothing."""
    if set(older.keys).isdisjoint(newer.keys):
        return Verdict(Relation.UNRELATED, "they are about different things")
    if _repeats(older, newer):
        return Verdict(Relation.SAME, "it was said again")
    if _is_handed_over(older, newer):
        return Verdict(Relation.OUTDATES, "someone else took over")
    if _are_comparable(older, newer):
        for outdates, reason in (
            (_reverses, "the opposite now holds"),
            (_ends, "it came to an end"),
            (_names_as_former, "it was replaced"),
        ):
            if outdates(older, newer):
                return Verdict(Relation.OUTDATES, reason)
        if _may_move_house(older, newer):
            return Verdict(Relation.MAY_CHANGE, "the move may not be to a place")
        for changes, reason in (
            (_changes_value, "the value changed"),
            (_changes_time, "the time changed"),
        ):
            if changes(older, newer):
                return _doubt(older, newer) or Verdict(Relation.OUTDATES, reason)
    return Verdict(Relation.UNRELATED, "both can hold")


def _may_move_house(older: Statement, newer: Statement) -> bool:
    """Whether one tells of a home, and the other of a move to what may be a town or a firm."""
    return any(
        home.predicate == "live in" and names_place(home) and is_doubtful_move(move)
        for home, move in ((older, newer), (newer, older))
    ) and not _overlap(older, newer)


def _doubt(older: Statement, newer: Statement) -> Verdict | None:
    """Why the older value may still hold beside the newer, if it may."""
    is_news = newer.aspect is not Aspect.STATE
    is_measured_again = newer.verb in lexicon.MEASURING - {"be"}
    if may_be_one_of_several(newer) and not (is_news or is_measured_again):
        return Verdict(Relation.MAY_CHANGE, "there may be two who fit the description")
    if names_place(older) and names_place(newer) and not _are_other_places(older, newer):
        return Verdict(Relation.MAY_CHANGE, "they may not be two different places")
    return None


def _are_other_places(older: Statement, newer: Statement) -> bool:
    """A name that is not recognised may be a district, a county or, after "moved to", a firm."""
    old, new = older.object, newer.object
    if places.may_overlap(old, new):
        return False
    if newer.aspect is not Aspect.STATE:
        return (
            not MOVED_TO.search(newer.text)
            or newer.verb != "live"
            or places.is_recognised(new, old)
        )
    if newer.verb != "live":  # Not every "is in" tells a place.
        return bool(places.places_named(old)) == bool(places.places_named(new))
    return places.is_recognised(old, new) and places.is_recognised(new, old)


def _repeats(older: Statement, newer: Statement) -> bool:
    return (
        (older.subject, older.negated, older.qualifiers)
        == (newer.subject, newer.negated, newer.qualifiers)
        and _say_the_same(older, newer)
        and _history(older) == _history(newer)
        and (newer.aspect is not Aspect.CHANGE or older.aspect is Aspect.CHANGE)
        and newer.former in {"", older.former}
        and {older.kind, newer.kind} != {ValueKind.DEFINITE, ValueKind.INDEFINITE}
        and not any(map(measures.is_relative, (newer.object, *newer.qualifiers)))
    )


def _say_the_same(older: Statement, newer: Statement) -> bool:
    predicates = {older.predicate, newer.predicate}
    if predicates == {"be allergic to"}:
        return is_same_thing(older.object, newer.object)
    employed = predicates == {"be", "work as"} and is_occupation(older.object) and not older.negated
    return older.object == newer.object and (len(predicates) == 1 or employed)


def _history(statement: Statement) -> list[str] | None:
    """None for the present. "It failed again" is not the event that "it failed" was."""
    is_past = statement.aspect is Aspect.PAST
    return _RECURRENCE.findall(statement.text.lower()) if is_past else None


def _is_handed_over(older: Statement, newer: Statement) -> bool:
    return (
        is_headship(older)
        and is_headship(newer)
        and (older.predicate, older.object) == (newer.predicate, newer.object)
        and older.qualifiers == newer.qualifiers == ()
        and older.aspect is not Aspect.PAST
        and newer.aspect is Aspect.NEW
        and not any({"we", "and"} & set(s.subject.split()) for s in (older, newer))
        and older.subject != newer.subject
    )


def _are_comparable(older: Statement, newer: Statement) -> bool:
    """Whether both tell how one and the same thing stands, and not how it stood on some day."""
    if older.subject != newer.subject and purpose_of(older) != newer.subject:
        return False
    if subject_head(newer) in lexicon.UNSPECIFIC:
        return False
    return not any(
        statement.aspect is Aspect.PAST or any(map(measures.is_relative, _scope(statement)))
        for statement in (older, newer)
    )


def _scope(statement: Statement) -> set[str]:
    """The qualifiers that limit where or when the statement holds."""
    return {
        q
        for q in statement.qualifiers
        if q not in {"always", "fulltime"} and not _is_circumstance(statement, q)
    }


def _is_circumstance(statement: Statement, qualifier: str) -> bool:
    preposition, value = split_qualifier(qualifier)
    if statement.aspect is Aspect.CHANGE and (
        measures.is_recent(qualifier) or preposition == "because"
    ):
        return True
    if statement.predicate not in _POSITIONS:
        return False
    if preposition == "as":  # Not "as a volunteer", nor "moved to Rome as a child".
        return statement.verb == "work" and lexicon.SIDELINES.isdisjoint(value.split())
    if measures.is_time_word(value.rpartition(" ")[2]):
        lasted = (
            preposition == "for" and value.endswith("years") and statement.aspect is Aspect.STATE
        )
        moved = preposition == "in" and statement.aspect is Aspect.CHANGE
        return lasted or moved or preposition == "since"
    return preposition in _CIRCUMSTANCES | {"in", "at", "for"} or value in lexicon.REGIONS


def _reverses(older: Statement, newer: Statement) -> bool:
    if older.subject != newer.subject or not is_same_thing(older.object, newer.object):
        return False
    if {older.kind, newer.kind} == {
        ValueKind.PLAIN,
        ValueKind.DEFINITE,
    } and newer.aspect is Aspect.STATE:
        return False  # One can like coffee, and not like the coffee.
    if older.predicate == newer.predicate:
        opposed = older.negated != newer.negated
    else:
        opposed = _are_opposed_feelings(older, newer)
    # A denial covers every narrower claim, but a narrower claim may be an exception to a denial.
    denies = newer.negated or newer.predicate in lexicon.DISLIKING
    before, after = _scope(older) - {"also"}, _scope(newer) - {"also"}
    widened = after <= before if denies else newer.aspect is not Aspect.STATE and before <= after
    return opposed and (before == after or widened)


def _are_opposed_feelings(older: Statement, newer: Statement) -> bool:
    """Not loving leaves room for liking, and not hating says nothing of either."""
    feelings = {(statement.predicate, statement.negated) for statement in (older, newer)}
    liked = any((verb, False) in feelings for verb in lexicon.LIKING)
    return liked and bool(feelings & {("like", True), ("hate", False), ("dislike", False)})


def _ends(older: Statement, newer: Statement) -> bool:
    named = is_same_thing(older.object, newer.object)
    if newer.predicate == "leave":  # One leaves the office every day.
        named = named and newer.kind in {ValueKind.NAME, ValueKind.PLAIN}
    elif newer.predicate == "sell":  # "A bike" may be one of several.
        named = named and (
            newer.kind is ValueKind.DEFINITE or f"the {newer.object}" in newer.text.lower()
        )
    return (
        newer.aspect is Aspect.CHANGE
        and older.subject == newer.subject
        and older.predicate in lexicon.ENDINGS.get(newer.predicate, ())
        and not older.negated
        and (named or (leaves_job(newer) and older.predicate == "work at"))
        and _scope(newer) <= _scope(older)
    )


def _names_as_former(older: Statement, newer: Statement) -> bool:
    if not newer.former or older.negated or newer.negated:
        return False
    changed = newer.aspect is Aspect.CHANGE and older.verb in _SUPPORTED | {"prefer"}
    return (
        is_same_thing(older.object, newer.former)
        and (changed or older.predicate in {newer.predicate, CHANGE})
        and older.predicate not in {"be from", "be born in", "be allergic to"}
        and _scope(newer) <= _scope(older)
    )


def _changes_value(older: Statement, newer: Statement) -> bool:
    if older.subject != newer.subject or "also" in newer.qualifiers or _overlap(older, newer):
        return False
    if _is_inverted(older, newer):
        return True
    if not _share_attribute(older, newer) or not _share_predicate(older, newer):
        return False
    if newer.aspect is Aspect.STATE and _add_up(older, newer):
        return False
    if newer.former and newer.subject in SPEAKERS and older.predicate == "live in":
        return older.object in lexicon.REGIONS and newer.object in lexicon.REGIONS
    before, after = _scope(older), _scope(newer)
    if object_shape(older) in measures.TIMES:
        before, after = _untimed(before), _untimed(after)
    return before == after


def _share_attribute(older: Statement, newer: Statement) -> bool:
    held = {attribute.name: attribute.certain for attribute in attributes(older)}
    is_news = newer.aspect is not Aspect.STATE
    return any(
        name in held and (is_news or (certain and held[name]))
        for name, certain in attributes(newer)
    )


def _share_predicate(older: Statement, newer: Statement) -> bool:
    predicates = {older.predicate, newer.predicate}
    if len(predicates) == 1 or predicates == {"be", "work as"}:
        return True
    if CHANGE in predicates:
        other = newer if older.predicate == CHANGE else older
        allowed = other.verb in {"use", "run", "have", "own"} or other.subject not in SPEAKERS
        allowed = allowed or (other.verb == "be" and older.kind is newer.kind is ValueKind.DEFINITE)
        return allowed and other.verb not in lexicon.FINISHING
    return all(p.split()[0] == "be" and len(p.split()) == 2 for p in predicates) and (
        older.kind is newer.kind is ValueKind.DEFINITE and not object_shape(older)
    )


def _overlap(older: Statement, newer: Statement) -> bool:
    """Whether one value may be the other, told in more detail: "June" and "5 June"."""
    before, after = set(older.object.split()), set(newer.object.split())
    return before <= after or after <= before


def _add_up(older: Statement, newer: Statement) -> bool:
    """Whether two values are so unlike that, unless the second is news, both may hold."""
    before, after = older.object, newer.object
    if object_shape(older) == measures.CLOCK:
        return is_routine(older) and measures.are_hours_apart(before, after)
    if " per " in before and " per " in after:  # A price per month, and one per year.
        return before.split()[-1] != after.split()[-1]
    if lexicon.REGIONS.get(before) != lexicon.REGIONS.get(after):
        return not (names_place(older) and names_place(newer))  # Those are left to the gazetteer.
    if before.split()[-1] in lexicon.ROOMS and after.split()[-1] in lexicon.FURNITURE:
        return True
    coded, recoded = bool(_CODED.search(before)), bool(_CODED.search(after))
    if older.predicate != "be":  # "In London" and "in Building 4".
        return (
            coded != recoded and older.verb == "be" and older.kind is newer.kind is ValueKind.NAME
        )
    if coded and not recoded and (newer.kind is not ValueKind.NAME or "@" in before):
        return True  # "My address is 14 Elm Street" and "My address is the problem".
    described = {older.kind, newer.kind} in (
        {ValueKind.QUALITY, ValueKind.NAME},
        {ValueKind.QUALITY, ValueKind.DEFINITE},
    )
    return described and subject_head(older) != "language" and after not in lexicon.STATES


def _is_inverted(older: Statement, newer: Statement) -> bool:
    """Whether a preference was turned round: "tea to coffee", then "coffee to tea"."""
    return (
        older.predicate == newer.predicate == "prefer"
        and not (older.negated or newer.negated)
        and any(q in {f"to {older.object}", f"over {older.object}"} for q in newer.qualifiers)
    )


def _time_shape(qualifier: str) -> str:
    preposition, value = split_qualifier(qualifier)
    shape = measures.shape(value, preposition)
    return shape if shape in {measures.CLOCK, measures.RATE} else ""


def _untimed(scope: set[str]) -> set[str]:
    return {qualifier for qualifier in scope if not _time_shape(qualifier)}


def _changes_time(older: Statement, newer: Statement) -> bool:
    """Whether the same routine now has another hour or frequency."""
    if (older.subject, older.predicate, older.object) != (
        newer.subject,
        newer.predicate,
        newer.object,
    ):
        return False
    if older.negated or newer.negated or newer.kind is ValueKind.INDEFINITE:
        return False
    before, after = _scope(older), _scope(newer)
    dropped, added = ({_time_shape(q) for q in only} for only in (before - after, after - before))
    personal = newer.subject in SPEAKERS or is_routine(newer)
    if personal and newer.aspect is Aspect.STATE and added != {measures.RATE}:
        return False  # People do the same thing at several hours.
    return dropped == added and bool(added) and "" not in added
