"""A request to forget that is made in a project reaches the person's memory too."""

from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.privacy import requests
from fadewell.privacy.marking import Marks, withhold_marked
from fadewell.privacy.requests import Done, Outcome, Request
from fadewell.privacy.restatements import said_again
from fadewell.privacy.sayings import Sayings
from fadewell.projects.scopes import PERSON, in_namespace, person_of, projects_of
from fadewell.storage.tables.links import MadeBy
from fadewell.writing.rereading import read_queued


def forget_about(op: Operation, description: str) -> Done:
    """In the scope and, if it is a project that reads the person's memory, there as well."""
    done = [requests.forget_about(op, description)]
    if person_of(op):
        done.append(requests.forget_about(person := in_namespace(op, PERSON), description))
        _withhold_restatements(person, done[-1].ids)
    return Done(best([each.outcome for each in done]), [id for each in done for id in each.ids])


def honour_for_person(person: Operation, request: Request) -> Outcome:
    read_queued(person)
    done = requests.honour(person, request)
    _withhold_restatements(person, done.ids)
    return done.outcome


def best(outcomes: Sequence[Outcome]) -> Outcome:
    return min(outcomes, key=list(Outcome).index)


def _withhold_restatements(person: Operation, ids: Sequence[str]) -> None:
    """The replies to what the person told have stayed in the projects where they were given."""
    with person.read() as tables:
        rows = [row for row in tables.memories.with_ids(ids) if row.speaker.is_person]
    words = [each.words for row in rows for each in row.standing.withheld if each.words.strip()]

    def mark(sayings: Sayings, marks: Marks) -> None:
        for saying, _ in said_again(sayings, words):
            marks.add([] if saying.row.speaker.is_person else [saying], is_sure=False)

    for project in projects_of(person) if words else ():
        withhold_marked(project, MadeBy.READER, person.now, mark)
