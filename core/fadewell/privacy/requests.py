"""Doing what a request to forget asks. Done again, it changes nothing and says the same."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.history.links import was_restored
from fadewell.privacy.leaning import stands_alone
from fadewell.privacy.marking import Marks, withhold_marked
from fadewell.privacy.replies import Told, told_to_others, withhold_replies
from fadewell.privacy.sayings import Saying, Sayings
from fadewell.privacy.targets import Target, targets_of
from fadewell.reading.labels import KEEPING_OUT, TELLING, Act, Flag
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import LOOK_BACK, Claim
from fadewell.storage.row import Row, Via
from fadewell.storage.tables.links import MadeBy
from fadewell.text.clauses import clauses_in
from fadewell.text.spans import Span, overlap

_SURE_OF_REQUEST = 0.85
LONGEST_STEP = 300  # Seconds from a model's call to its tool's.


class Outcome(Enum):
    FORGOTTEN = auto()
    GUESSED = auto()
    NOTHING = auto()
    OFF_THE_RECORD = auto()


class Done(NamedTuple):
    outcome: Outcome
    ids: Sequence[str] = ()  # The memories that have withheld words now.


class Request(NamedTuple):
    """A message that asks to forget. It need not be stored."""

    turn: Row
    claims: Sequence[Claim]  # All of the message's.
    made_by: MadeBy  # PERSON if the user has just said it, and READER if it was found later.
    at: float


def asks_to_forget(claims: Sequence[Claim] | None) -> bool:
    return any(claim.act in KEEPING_OUT for claim in claims or ())


def honour(op: Operation, request: Request) -> Done:
    turn = request.turn

    def came_before(row: Row) -> bool:
        is_earlier = not turn.seq or (row.at, row.seq) < (turn.at, turn.seq)
        return is_earlier and row.full_text != turn.full_text

    def mark(sayings: Sayings, marks: Marks) -> Outcome:
        if not (asking := _standing_claims(op, request)):
            return Outcome.NOTHING
        own = _own_words(sayings, request, asking)
        if any(claim.act is Act.PRIVATE for claim in asking):
            marks.add(sayings.of([turn] if turn.seq else []), is_sure=False)
            return Outcome.OFF_THE_RECORD
        targets = [each for claim in asking for each in _meant(sayings, request, claim, own)]
        is_sure = all(claim.sureness >= _SURE_OF_REQUEST for claim in asking)
        outcome = _mark_targets(marks, targets, is_sure=is_sure, is_all=_is_all(asking))
        marks.add(own if turn.seq else (), is_sure=outcome is Outcome.FORGOTTEN)
        return outcome

    return _done(op, request.made_by, request.at, came_before, mark)


def forget_about(op: Operation, description: str) -> Done:
    """From a model's tool, the message that it answers is the request, and goes along."""
    with op.read() as tables:
        ids = tables.prompts.under_way(op.now - LONGEST_STEP) if op.via is Via.TOOL else []
        asking = [row for row in tables.memories.with_ids(ids) if row.speaker.is_user]
    words = f"forget about {description}"
    sense = op.parts.reader.sense(words, Lead())
    topic = next((claim.topic for claim in sense.claims), None) if sense else None

    def mark(sayings: Sayings, marks: Marks) -> Outcome:
        targets = targets_of(sayings, words, topic)
        own = [each for each in sayings.of(asking) if not each.row.standing.withheld]
        alike = sayings.likeness([each.words for each in own], [words])
        marks.add([own[alike.index(max(alike))]] if own else (), is_sure=False)
        return _mark_targets(marks, targets, is_sure=True)

    made_by = MadeBy.LLM if op.via is Via.TOOL else MadeBy.PERSON
    return _done(op, made_by, op.now, lambda row: row.id not in ids, mark)


def _done(
    op: Operation,
    made_by: MadeBy,
    at: float,
    counts: Callable[[Row], bool],
    mark: Callable[[Sayings, Marks], Outcome],
) -> Done:
    def mark_all(sayings: Sayings, marks: Marks) -> tuple[Outcome, list[Told]]:
        outcome = mark(sayings, marks)
        marks.complete()
        return outcome, told_to_others(op, marks.sayings)

    (outcome, told), withheld = withhold_marked(op, made_by, at, mark_all, counts)
    withhold_replies(op, told)
    return Done(outcome, list(dict.fromkeys(each.row.id for each in withheld)))


def _standing_claims(op: Operation, request: Request) -> list[Claim]:
    """Those that ask, unless a person has edited their words since, or restored them."""
    turn, asking = request.turn, [each for each in request.claims if each.act in KEEPING_OUT]
    if not turn.seq:
        return asking
    with op.read() as tables:
        if [each.full_text for each in tables.memories.with_ids([turn.id])] != [turn.full_text]:
            return []
        return [each for each in asking if not was_restored(tables, turn, each.span)]


def _mark_targets(
    marks: Marks, targets: Sequence[Target], *, is_sure: bool, is_all: bool = False
) -> Outcome:
    """To forget everything is too much to do for good on a reading."""
    if is_all:
        marks.add((each.saying for each in targets), is_sure=False)
    for saying, is_clear in () if is_all else targets:
        marks.add_named(saying, is_sure=is_sure and is_clear)
    if not targets:
        return Outcome.NOTHING
    is_clear = is_sure and not is_all and any(each.is_clear for each in targets)
    return Outcome.FORGOTTEN if is_clear else Outcome.GUESSED


def _is_all(claims: Sequence[Claim]) -> bool:
    return any(Flag.ALL in claim.flags for claim in claims)


def _own_words(sayings: Sayings, request: Request, asking: Sequence[Claim]) -> list[Saying]:
    """The asking, with all else in its message that neither tells nor asks anything."""
    text, reader = request.turn.text, sayings.op.parts.reader
    others = [claim.span for claim in request.claims if claim not in asking]

    def goes(span: Span) -> bool:
        if any(overlap(span, claim.span) for claim in asking):
            return True
        is_claim = any(overlap(span, each) for each in others)
        return not (is_claim or stands_alone(reader, text[slice(*span)]))

    clauses = clauses_in(text, [claim.span for claim in request.claims])
    return [Saying(request.turn, *each) for each in clauses if goes(each.span)]


def _meant(sayings: Sayings, request: Request, claim: Claim, own: list[Saying]) -> list[Target]:
    if Flag.ALL in claim.flags:
        thread = request.turn.thread if Flag.BACK in claim.flags else None
        return [Target(each, False) for each in sayings.everything(thread)]
    if Flag.BACK in claim.flags and (found := _just_said(sayings, request, claim)):
        return found
    others = [each.span for each in request.claims if each is not claim]
    words = [e.words for e in own if not any(overlap(e.span, span) for span in others)]
    return targets_of(sayings, " ".join(words), claim.topic)


def _just_said(sayings: Sayings, request: Request, claim: Claim) -> list[Target]:
    """What "forget that" means: the facts in the user's last words, or else all of those."""
    turn = request.turn
    if told := [e.span for e in request.claims if e.act in TELLING and e.span < claim.span]:
        return [Target(Saying(turn, told[-1], told[-1]), True)]
    with sayings.op.read() as tables:
        before = tables.memories.turns_before(turn, LOOK_BACK)
    own = [e for e in before if e.speaker.is_user and e.full_text != turn.full_text][-1:]
    if withheld := [each for each in sayings.withheld() if each.row in own]:
        return [Target(each, True) for each in withheld]
    found = sayings.of(own)
    facts = [each for each in found if each.entry]
    is_clear = len({each.entry.id for each in facts if each.entry}) == 1 or len(found) == 1
    return [Target(each, is_clear) for each in facts or found]
