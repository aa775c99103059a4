"""The namespaces of a user's projects, and the person's own."""

import re
from dataclasses import replace

from fadewell.calls.operation import Operation
from fadewell.storage.ledger import ScopeName

PERSON = "default"

_PROJECT = re.compile(r"project:.*-[0-9a-f]{8}")


def is_project(namespace: str) -> bool:
    return bool(_PROJECT.fullmatch(namespace))


def person_of(op: Operation) -> ScopeName | None:
    """The person's own scope, if this is a project that reads it."""
    person = ScopeName(op.name.user_id, PERSON)
    return person if person in op.shared and is_project(op.name.namespace) else None


def in_namespace(op: Operation, namespace: str) -> Operation:
    """The same user at the same moment."""
    return replace(op, name=ScopeName(op.name.user_id, namespace), shared=(), began_with=None)


def projects_of(op: Operation) -> list[Operation]:
    namespaces = op.parts.ledger.namespaces(op.name.user_id)
    return [in_namespace(op, each) for each in namespaces if is_project(each)]


def with_person(op: Operation) -> list[Operation]:
    """The scope and, if it is a project, the person's own."""
    return [op, in_namespace(op, PERSON)] if is_project(op.name.namespace) else [op]
