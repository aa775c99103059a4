"""Replies that a request does not reach: later ones, other users', and those to what is deleted."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fadewell.calls.namespaces import PERSON, projects_of
from fadewell.calls.operation import Operation
from fadewell.history.links import ASKED, ON_REQUEST
from fadewell.privacy.marking import Marks, withhold_marked
from fadewell.privacy.restatements import replies_to, restating, said_again
from fadewell.privacy.sayings import Saying, Sayings
from fadewell.storage.ledger import ScopeName
from fadewell.storage.row import Row, Via
from fadewell.storage.tables.links import Effect, MadeBy

_MOST_CLAUSES = 20  # Of the memories that one call deletes.


class Replies(NamedTuple):
    """Some words, and the replies of one scope that were written with them in sight."""

    scope: ScopeName
    replies: Sequence[int]
    words: Sequence[str]
    rest: Sequence[str] = ()  # What else the replies answer.


def withhold_late_reply(op: Operation, reply: Row, turn: Row) -> None:
    """For a reply that came after some words of its turn were withheld on request."""
    with op.read() as tables:
        links = tables.links.withholding(ON_REQUEST)
        own = [each for each in links if each.target == turn.seq]
        if not own or any(e.effect == Effect.RESTORES for e in tables.links.onto([reply.seq])):
            return
        named = own + [each for each in links if (each.reason, each.at) == (ASKED, own[-1].at)]
        texts = {e.seq: e.full_text for e in tables.memories.with_seqs(e.target for e in named)}
    words = [texts[each.target][slice(*each.span)] for each in named]

    def mark(_: Sayings, marks: Marks) -> None:
        marks.add_replies(turn, words, is_sure=True)
        marks.add_leaning()

    withhold_marked(op, MadeBy(own[-1].made_by), own[-1].at, mark)


def replies_in_other_scopes(op: Operation, sayings: Sequence[Saying]) -> list[Replies]:
    """Call it before the clauses go, since the record of who was shown them goes too."""
    words, replies = defaultdict(list), defaultdict(list)
    for each in sayings:
        words[each.row.seq].append(each.telling)
    with op.read() as tables:
        for user_id, namespace, memory, reply in tables.prompts.replies_to_others([*words]):
            replies[ScopeName(user_id, namespace), memory].append(reply)
    shown = [Replies(name, seqs, words[of]) for (name, of), seqs in replies.items()]
    return shown + _replies_in_projects(op, sayings)


def _replies_in_projects(op: Operation, sayings: Sequence[Saying]) -> list[Replies]:
    """What the person told in a project is stored as theirs, but its replies stay there."""
    words = [each.telling for each in sayings if each.row.speaker.is_person]
    projects = projects_of(op) if words and op.name.namespace == PERSON else []
    return [Replies(project.name, (), words) for project in projects]


def replies_before_delete(op: Operation, ids: Sequence[str]) -> list[Replies]:
    """The replies, in any scope, that may restate memories which are about to be deleted."""
    with op.read() as tables:
        rows = [row for row in map(tables.memories.get, ids) if row.speaker.is_person]
        rows = [row for row in rows if not row.is_document][:_MOST_CLAUSES]
        sources = {row.id: tables.memories.get(row.memory_id) for row in rows}
    sayings = Sayings(op)
    going = sayings.of(rows)[:_MOST_CLAUSES]
    found = replies_in_other_scopes(op, going)
    for row in {each.row.id: each.row for each in going}.values():
        beside = sayings.of([sources[row.id]]) if row.is_copy else []
        rest = [each.telling for each in beside if not row.rests_on(each.span)]
        replies = [reply.seq for reply in replies_to(op, sources[row.id])]
        found.append(Replies(op.name, replies, [e.telling for e in going if e.row is row], rest))
    return found


def withhold_replies(op: Operation, told: Sequence[Replies]) -> None:
    """Which sentences restate the words is a guess, so they are never erased."""
    for each in told:
        _withhold_restating(
            op if each.scope == op.name else Operation(op.parts, each.scope, op.moment), each
        )


def _withhold_restating(op: Operation, told: Replies) -> None:
    """When a model deletes its note, the user's turns that said the same are withheld too."""

    def mark(sayings: Sayings, marks: Marks) -> None:
        with op.read() as tables:
            replies = tables.memories.with_seqs(told.replies)
        again = [each for each, _ in said_again(sayings, told.words)]
        marks.add(restating(sayings, sayings.of(replies), told.words, told.rest), is_sure=False)
        marks.add(again, is_sure=False)
        (marks.complete if op.via is Via.TOOL else marks.add_leaning)()

    def counts(row: Row) -> bool:
        return not row.speaker.is_person or (op.via is Via.TOOL and row.is_turn)

    withhold_marked(op, MadeBy.READER, op.now, mark, counts)
