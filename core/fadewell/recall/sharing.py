"""Reading the scopes that are shared with a user. Another user's is never reinforced."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache

from fadewell.calls.namespaces import in_namespace, person_of
from fadewell.calls.operation import Operation
from fadewell.errors import NotFoundError
from fadewell.recall.use import record_use
from fadewell.storage.row import PERSONAL, Row


def scopes(op: Operation) -> list[Operation]:
    """Each shared scope, read-only, at the user's moment and on the user's days."""
    return [replace(op, name=name, shared=(), shared_from=_label(op, *name)) for name in op.shared]


def embedding_once(op: Operation) -> Operation:
    """The same operation, in which all scopes use one embedding of the query."""
    if not op.shared:
        return op
    encoder = copy(op.parts.encoder)
    encoder.query = cache(encoder.query)  # type: ignore[method-assign]
    return replace(op, parts=replace(op.parts, encoder=encoder))


def holder(op: Operation, memory_id: str) -> Operation:
    """The shared scope that holds a memory, or else the user's own."""
    if not op.shared:
        return op
    return next((scope for scope in [op, *scopes(op)] if _holds(scope, memory_id)), op)


def record_personal_use(op: Operation, recalled: Sequence[Row]) -> None:
    """What a project recalls of the person is in use, or it would fade while they work."""
    if name := person_of(op):
        record_use(in_namespace(op, name.namespace), op.parts.ledger.scope(name), recalled, ())


def _label(op: Operation, user_id: str, namespace: str) -> str:
    if (user_id, namespace) == person_of(op):
        return PERSONAL
    is_plain = namespace == "default" and user_id != op.name.user_id
    return user_id if is_plain else f"{user_id}/{namespace}"


def _holds(scope: Operation, memory_id: str) -> bool:
    with scope.read() as tables:
        try:
            tables.memories.get(memory_id)
        except NotFoundError:
            return False
    return True
