"""A request to forget that is made in a project reaches the person's memory too."""

from collections.abc import Sequence

from fadewell.calls.namespaces import PERSON, in_namespace, person_of
from fadewell.calls.operation import Operation
from fadewell.privacy import requests
from fadewell.privacy.requests import Done, Outcome, Request
from fadewell.writing.rereading import read_queued


def forget_about(op: Operation, description: str) -> Done:
    """In the scope and, if it is a project that reads the person's memory, there as well."""
    done = [requests.forget_about(op, description)]
    if person_of(op):
        done.append(requests.forget_about(in_namespace(op, PERSON), description))
    return Done(best([each.outcome for each in done]), [id for each in done for id in each.ids])


def honour_for_person(person: Operation, request: Request) -> Outcome:
    read_queued(person)
    return requests.honour(person, request).outcome


def best(outcomes: Sequence[Outcome]) -> Outcome:
    return min(outcomes, key=list(Outcome).index)
