"""Doing what a request to forget asks. Done again, it changes nothing and says the same."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from fadewell.calls.namespaces import PERSON, projects_of
from fadewell.calls.operation import Operation
from fadewell.history.links import was_restored
from fadewell.privacy.marking import Marks, withhold_marked
from fadewell.privacy.replies import replies_in_other_scopes, withhold_replies
from fadewell.privacy.restatements import clauses_about
from fadewell.privacy.sayings import Saying, Sayings
from fadewell.privacy.targets import Target, meant_by, targets_in_project, targets_of
from fadewell.reading.labels import KEEPING_OUT, Act, Flag, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Claim
from fadewell.storage.row import Row, Via
from fadewell.storage.tables.links import MadeBy
from fadewell.text.clauses import clauses_in
from fadewell.text.spans import overlap

# Under these, nothing is erased. Most look-alikes name something, and do not point back.
_SURE_OF_REQUEST, _SURE_IF_BACK = 0.98, 0.95
# Under this it may be no request at all, and everyday words could take hundreds of turns along.
_LIKELY_REQUEST, _MOST_IN_DOUBT = 0.8, 3
_ASKS_IT = 0.3  # How like a model's description the user's own request must be.
_MOST_BESIDE = 20  # Clauses.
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
        is_earlier = not (turn.seq or turn.via) or (row.at, row.seq) < (turn.at, turn.seq)
        return is_earlier and row.full_text != turn.full_text

    def mark(sayings: Sayings, marks: Marks) -> Outcome:
        if not (asking := _still_asking(op, request)):
            return Outcome.NOTHING
        wishes = [claim for claim in asking if claim.act is Act.FORGET]
        outcome = _mark_wishes(sayings, marks, request, wishes) if wishes else None
        if len(wishes) < len(asking):
            marks.add(sayings.of([turn] if turn.seq else []), is_sure=False)
        return outcome or Outcome.OFF_THE_RECORD

    done = [_carry_out(op, request.made_by, request.at, came_before, mark)]
    for wish in _still_asking(op, request):
        if wish.act is Act.FORGET and wish.flags.isdisjoint({Flag.BACK, Flag.ALL}):
            words, is_sure = turn.full_text[slice(*wish.span)], wish.sureness >= _SURE_OF_REQUEST
            mark_there = partial(_mark_in_project, words, wish.known_topic, is_sure)
            done += [
                _carry_out(each, request.made_by, request.at, came_before, mark_there)
                for each in _projects(op)
            ]
    return together(done)


def forget_about(op: Operation, description: str) -> Done:
    """If a model's tool calls this, the user's request that led to it is withheld too."""
    with op.read() as tables:
        ids = tables.prompts.under_way(op.now - LONGEST_STEP) if op.via is Via.TOOL else []
        asking = [row for row in tables.memories.with_ids(ids) if row.speaker.is_user]
    words = f"forget about {description}"
    sense = op.parts.reader.sense(words, Lead())
    topic = next((claim.known_topic for claim in sense.claims), None) if sense else None

    def mark(sayings: Sayings, marks: Marks) -> Outcome:
        outcome = _mark_targets(marks, targets_of(sayings, words, topic), is_sure=True)
        own = sayings.of(asking) if outcome is not Outcome.NOTHING else []
        alike = sayings.likeness([each.words for each in own], [description])
        marks.add(
            (e for e, like in zip(own, alike, strict=True) if like >= _ASKS_IT), is_sure=False
        )
        return outcome

    made_by = MadeBy.LLM if op.via is Via.TOOL else MadeBy.PERSON
    done = _carry_out(op, made_by, op.now, lambda row: row.id not in ids, mark)
    mark_there = partial(_mark_in_project, words, topic, True)
    there = (
        _carry_out(each, made_by, op.now, lambda _: True, mark_there) for each in _projects(op)
    )
    return together([done, *there])


def together(done: Sequence[Done]) -> Done:
    best = min((each.outcome for each in done), key=list(Outcome).index)
    return Done(best, list(dict.fromkeys(id for each in done for id in each.ids)))


def _projects(op: Operation) -> list[Operation]:
    """What the person asks to forget, they may have said in any of their projects."""
    return projects_of(op) if op.name.namespace == PERSON else []


def _mark_in_project(
    words: str, topic: Topic | None, is_sure: bool, sayings: Sayings, marks: Marks
) -> Outcome:
    return _mark_targets(marks, targets_in_project(sayings, words, topic), is_sure=is_sure)


def _carry_out(
    op: Operation,
    made_by: MadeBy,
    at: float,
    counts: Callable[[Row], bool],
    mark: Callable[[Sayings, Marks], Outcome],
) -> Done:
    def mark_all(sayings: Sayings, marks: Marks) -> Outcome:
        outcome = mark(sayings, marks)
        marks.complete()
        withhold_replies(op, replies_in_other_scopes(op, marks.sayings))
        return outcome

    outcome, withheld = withhold_marked(op, made_by, at, mark_all, counts)
    return Done(outcome, list(dict.fromkeys(each.row.id for each in withheld)))


def _still_asking(op: Operation, request: Request) -> list[Claim]:
    """The claims that ask to forget, unless a person has since edited or restored their words."""
    turn, asking = request.turn, [each for each in request.claims if each.act in KEEPING_OUT]
    if not turn.seq:
        return asking
    with op.read() as tables:
        if [each.full_text for each in tables.memories.with_ids([turn.id])] != [turn.full_text]:
            return []
        return [each for each in asking if not was_restored(tables, turn, each.span)]


def _mark_wishes(sayings: Sayings, marks: Marks, request: Request, wishes: list[Claim]) -> Outcome:
    """Mark what the request names, the request itself, and its message's clauses on that."""
    turn = request.turn
    others = [claim.span for claim in request.claims if claim not in wishes]
    clauses = [Saying(turn, *each) for each in clauses_in(turn.text, others)]
    asking = [each for each in clauses if any(overlap(each.span, e.span) for e in wishes)]
    if everything := next((claim for claim in wishes if Flag.ALL in claim.flags), None):
        found = sayings.everything(turn.thread if Flag.BACK in everything.flags else None)
        marks.add(found, is_sure=False)  # That is too much to do for good on a reading.
        outcome = Outcome.GUESSED if found else Outcome.NOTHING
    else:
        targets = meant_by(sayings, turn, request.claims, asking)
        is_sure = all(
            e.sureness >= (_SURE_IF_BACK if Flag.BACK in e.flags else _SURE_OF_REQUEST)
            for e in wishes
        )
        is_likely = any(each.sureness >= _LIKELY_REQUEST for each in wishes)
        most = None if is_likely else _MOST_IN_DOUBT
        outcome = _mark_targets(marks, targets[:most], is_sure=is_sure, most_again=most)
        beside = [e for e in clauses if not any(overlap(e.span, span) for span in others)]
        asking += clauses_about(sayings, beside[:_MOST_BESIDE], [e.saying.telling for e in targets])
    marks.add(asking if turn.seq else (), is_sure=outcome is Outcome.FORGOTTEN)
    return outcome


def _mark_targets(
    marks: Marks, targets: Sequence[Target], *, is_sure: bool, most_again: int | None = None
) -> Outcome:
    for saying, is_clear in targets:
        marks.add_named(saying, is_sure=is_sure and is_clear, most_again=most_again)
    if not targets:
        return Outcome.NOTHING
    is_clear = is_sure and any(each.is_clear for each in targets)
    return Outcome.FORGOTTEN if is_clear else Outcome.GUESSED
