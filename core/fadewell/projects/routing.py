"""Storing what is said in a project. The words that are about the person go to the person.

They are moved and not copied, so a later change, made in any project, has one text to end.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

from fadewell.calls.namespaces import PERSON, in_namespace, with_person
from fadewell.calls.operation import Operation
from fadewell.history.abandoning import abandon
from fadewell.history.bearings import ENDING_ACTS
from fadewell.history.links import ABANDONED
from fadewell.privacy.requests import Done, Outcome, Request, asks_to_forget, honour, together
from fadewell.projects.belonging import personal_spans
from fadewell.projects.forgetting import PART, QUESTION, honour_for_person
from fadewell.reading.labels import TELLING, Act, Bearing, Flag, Topic
from fadewell.reading.reader import LOOK_BACK, Claim, Texts, lead_of
from fadewell.records import Action, Note, Saved, Turn
from fadewell.storage.row import Row
from fadewell.storage.tables.links import MadeBy
from fadewell.text.clauses import with_joints
from fadewell.text.language.guessing import taking_ascii_for_english
from fadewell.text.spans import Span, blank, close_gaps, has_words, overlap
from fadewell.writing.drafts import draft_note, draft_turn, masked_after
from fadewell.writing.excerpts import noting_orders
from fadewell.writing.preparing import embedding
from fadewell.writing.replays import locate
from fadewell.writing.rereading import read_queued
from fadewell.writing.turns import add_turns, pass_over

_ENDS = 0.9  # The reader's chance that some words end an entry.
_WEIGHED = 20  # Of the newest entries on their topic.
_POINTING_WORDS = 4  # A request to forget that is no longer than this names nothing.


class Routed(NamedTuple):
    saved: list[Saved]  # The project's turn, or the person's if all of it went there.
    personal: Sequence[Saved] = ()
    outcome: Outcome | None = None  # Of a request to forget in the last turn.


class _Last(NamedTuple):
    """Where the user's last message went."""

    to_project: bool
    to_person: bool


def is_personal_note(op: Operation, text: str) -> bool:
    """A note is stored whole, so all of it must be about the person."""
    row = draft_note(op, Note(text))._replace(via=None)
    [reading] = op.parts.reader.read(Texts([row], (), op.name.user_id, embedding(op, {})))
    spans = personal_spans(op, row.text, reading.claims or ())
    return bool(spans) and not has_words(_without(row.text, spans))


def store_turns(project: Operation, turns: Sequence[Turn], thread: str, *, wait: bool) -> Routed:
    """Each turn has an id, by which a replay is known."""
    return _Router(project, thread, wait).store(turns)


def take_back(op: Operation, thread: str, turn_ids: Sequence[str]) -> None:
    """Outdate turns that the user has rewound, with the parts of them that went to the person."""
    ids = [*turn_ids, *(f"{each}{end}" for each in turn_ids for end in (PART, QUESTION))]
    for scope in with_person(op):
        with scope.read() as tables:
            rows = tables.memories.with_ids(filter(None, locate(tables, thread, ids).values()))
        if holding := [row.id for row in rows if row.standing.reason != ABANDONED]:
            read_queued(scope)
            abandon(scope, holding, None)


class _Router:
    def __init__(self, project: Operation, thread: str, wait: bool) -> None:
        self._project, self._person = project, in_namespace(project, PERSON)
        self._thread, self._wait = thread, wait
        self._personal: list[Saved] = []
        # A turn that is only queued needs its language told only if screening may drop it.
        self._needs_language = wait or bool(project.config.privacy.never)

    def store(self, turns: Sequence[Turn]) -> Routed:
        """Turns that make no claim are stored together, which is quicker."""
        with self._project.read() as tables:
            known = locate(tables, self._thread, [turn.id or "" for turn in turns])
        saved: list[Saved] = []
        plain: list[Turn] = []
        outcome = None
        for turn in turns:
            row = None if turn.id in known else draft_turn(self._project, turn, self._thread)
            outcome = None
            claims: Sequence[Claim] = ()
            if row and row.speaker.is_user:
                row, claims = self._read(row, plain)
            if row and claims:
                self._needs_language |= asks_to_forget(claims)
                saved += self._add(self._project, plain)
                plain, outcome = [], self._forget(row, claims)
                saved += self._divide(replace(turn, text=row.text), row, claims)
            else:
                plain.append(turn)
        return Routed(saved + self._add(self._project, plain), self._personal, outcome)

    def _read(self, row: Row, unstored: list[Turn]) -> tuple[Row, Sequence[Claim]]:
        """The turn, masked, and its claims.

        Telling its language loads a model, so that waits until the claims would matter.
        """
        with self._project.read() as tables:
            before = tables.memories.turns_before(row, LOOK_BACK)
        row = masked_after(self._project, row, [*before, *unstored])
        with taking_ascii_for_english():
            sense = self._project.parts.reader.sense(row.text, lead_of(row, [*before, *unstored]))
        return row, sense.claims if sense else ()

    def _divide(self, turn: Turn, row: Row, claims: Sequence[Claim]) -> list[Saved]:
        """The person's part is stored first, since the project's marks the turn as done."""
        given, taken = self._parts(row, claims)
        if not (given and self._project.parts.reader.can_read(row.text)):
            return self._add(self._project, [turn])
        asked = (e.question for e in claims if any(overlap(e.span, span) for span in given))
        lead = [
            Turn("assistant", question, turn.at, f"{turn.id}{QUESTION}", "assistant")
            for question in list(filter(None, asked))[:1]
        ]
        words = ". ".join(row.text[slice(*span)].rstrip(".") for span in given)
        is_whole = not has_words(_without(row.text, given))
        part = _excerpt(turn, row.text if is_whole else words, row, claims, given)
        saved = self._add(self._person, [*lead, replace(part, id=f"{turn.id}{PART}")])[-1:]
        self._personal += saved
        if has_words(rest := _without(row.text, taken)):
            left = [span for claim in claims for span in _outside(claim.span, taken)]
            return self._add(self._project, [_excerpt(turn, rest, row, claims, left)])
        is_kept = saved[0].action is not Action.NOT_KEPT
        pass_over(self._project, turn, self._thread, with_replies=not is_kept)
        return saved

    def _parts(self, row: Row, claims: Sequence[Claim]) -> tuple[list[Span], list[Span]]:
        """The spans that the person gets, and those of them that the project loses."""
        wishes = [claim.span for claim in claims if claim.act is Act.FORGET]
        claims = [claim for claim in claims if claim.span > max(wishes, default=(-1, -1))]
        pointing = [e for e in claims if Flag.BACK in e.flags and _may_end(e)]
        given = personal_spans(self._project, row.text, [e for e in claims if e not in pointing])
        taken = [
            span
            for span in given
            if not any(overlap(e.span, span) and self._ends(self._project, row, e) for e in claims)
        ]
        for claim in claims:
            if any(overlap(claim.span, span) for span in given):
                continue
            if claim in pointing and (last := self._last(row)).to_person:
                given.append(claim.span)
                taken += [] if last.to_project else [claim.span]
            elif not claim.makes_entry and self._ends(self._person, row, claim):
                given.append(claim.span)
        return sorted(given), sorted(taken)

    def _ends(self, op: Operation, row: Row, claim: Claim) -> bool:
        """Whether a claim may end one of a scope's entries, and so must be stored there."""
        if not (_may_end(claim) or claim.topic is Topic.INSTRUCTION):
            return False
        if _may_end(claim):
            read_queued(op)
        with op.read() as tables:
            entries = [e for e in tables.entries.own() if e.findings.topic == claim.topic]
        words, bearing = row.text[slice(*claim.span)], op.parts.reader.bearing
        return any(bearing(words, e.telling)[Bearing.ENDS] >= _ENDS for e in entries[-_WEIGHED:])

    def _forget(self, row: Row, claims: Sequence[Claim]) -> Outcome | None:
        """The project's queue does its part of an import. Said live, the model must be told."""
        if not (asks_to_forget(claims) and self._project.parts.reader.can_read(row.text)):
            return None
        made_by = MadeBy.READER if row.via else MadeBy.PERSON
        request = Request(row, claims, made_by, self._project.now)
        done, for_person = [Done(Outcome.NOTHING)], self._as_meant_for_person(row, claims)
        if not row.via:
            read_queued(self._project)
            done.append(honour(self._project, request))
        if for_person:
            done.append(honour_for_person(self._project, request._replace(claims=for_person)))
        is_wish = any(claim.act is Act.FORGET for claim in claims)
        return together(done).outcome if is_wish else Outcome.OFF_THE_RECORD

    def _as_meant_for_person(self, row: Row, claims: Sequence[Claim]) -> list[Claim]:
        """After words that stayed in the project, "forget that" means nothing of the person's."""
        wishes = [claim for claim in claims if claim.act is Act.FORGET]
        if told := [e for e in claims if wishes and e.act in TELLING and e.span < wishes[0].span]:
            return told + wishes  # The person may have told the same before.
        if not any(Flag.BACK in each.flags and Flag.ALL not in each.flags for each in wishes):
            return wishes
        if self._last(row).to_person:
            return wishes
        naming = (e for e in wishes if len(row.text[slice(*e.span)].split()) > _POINTING_WORDS)
        return [each._replace(flags=each.flags - {Flag.BACK}) for each in naming]

    def _last(self, row: Row) -> _Last:
        own, personal = (_last_said(op, row) for op in (self._project, self._person))
        if not (own and personal):
            return _Last(bool(own), bool(personal))
        if personal.source_id == f"{own.source_id}{PART}":
            return _Last(True, True)
        return _Last(own.seq > personal.seq, own.seq < personal.seq)

    def _add(self, op: Operation, turns: Sequence[Turn]) -> list[Saved]:
        with nullcontext() if self._needs_language else taking_ascii_for_english():
            return add_turns(op, turns, self._thread, wait=self._wait) if turns else []


def _may_end(claim: Claim) -> bool:
    return claim.act in (*ENDING_ACTS, Act.CORRECT)


def _last_said(op: Operation, row: Row) -> Row | None:
    with op.read() as tables:
        before = tables.memories.turns_before(row, LOOK_BACK)
    return next((turn for turn in reversed(before) if turn.speaker.is_user), None)


def _without(text: str, spans: Sequence[Span]) -> str:
    return close_gaps(blank(text, with_joints(text, spans))).lstrip(".,;:!").strip()


def _outside(span: Span, taken: Sequence[Span]) -> list[Span]:
    inner = [each for each in taken if overlap(each, span)]
    edges = [span[0], *(edge for each in inner for edge in each), span[1]]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def _excerpt(turn: Turn, text: str, row: Row, claims: Sequence[Claim], spans: list[Span]) -> Turn:
    """The turn with only this text, in which those of the spans that gave orders still do."""
    if text == row.text:
        return turn
    orders = [claim.span for claim in claims if claim.act is Act.INSTRUCT]
    said = (row.text[slice(*span)] for span in spans if any(overlap(span, e) for e in orders))
    found = (_shared_end(words.strip(" .,;"), text) for words in said)
    noted = noting_orders(text, filter(None, found))
    return replace(turn, text=text, metadata={**(turn.metadata or {}), **noted})


def _shared_end(words: str, text: str) -> Span | None:
    """Where they stand in a text, which may have lost the conjunction before or after them."""
    for kept in (words, words.partition(" ")[2], words.rpartition(" ")[0]):
        if " " in kept and (start := text.find(kept)) >= 0:
            return start, start + len(kept)
    return None
