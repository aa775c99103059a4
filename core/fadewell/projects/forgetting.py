"""Forgetting in a project reaches the person's memory, and from there their other projects."""

from fadewell.calls.namespaces import PERSON, in_namespace, is_project, projects_of, with_person
from fadewell.calls.operation import Operation
from fadewell.privacy import erasure, requests
from fadewell.privacy.requests import Done, Request, together
from fadewell.writing.rereading import read_queued

# These end the ids of the turns that a project hands to the person.
PART, QUESTION = "/personal", "/question"


def reach_of(op: Operation) -> list[Operation]:
    """The person and all their projects, if the scope is one of those."""
    if op.name.namespace != PERSON and not is_project(op.name.namespace):
        return [op]
    return [in_namespace(op, PERSON), *projects_of(op)]


def forget_about(op: Operation, description: str) -> Done:
    _read_others(op)
    return together([requests.forget_about(each, description) for each in with_person(op)])


def honour_for_person(project: Operation, request: Request) -> Done:
    _read_others(project)
    return requests.honour(in_namespace(project, PERSON), request)


def forget_thread(op: Operation, thread: str) -> int:
    """A session in a project lies partly with the person. A chat of their own is no such part."""
    with in_namespace(op, PERSON).read() as tables:
        ids = [row.source_id or "" for row in tables.memories.in_thread(thread) if row.is_turn]
    others = reach_of(op) if all(id.endswith((PART, QUESTION)) for id in ids) else []
    others = [each for each in others if each.name != op.name and _has_thread(each, thread)]
    return sum(erasure.forget_thread(each, thread) for each in (op, *others))


def _has_thread(op: Operation, thread: str) -> bool:
    with op.read() as tables:
        return bool(tables.memories.in_thread(thread))


def _read_others(op: Operation) -> None:
    for each in reach_of(op):
        if each.name != op.name:
            read_queued(each)
