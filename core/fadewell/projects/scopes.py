"""The namespaces of a user's projects, and the person's own."""

import os
import re
from dataclasses import replace

from fadewell.calls.operation import Operation
from fadewell.projects.repositories import origin_of
from fadewell.storage.ledger import ScopeName
from fadewell.text.digest import digest

PERSON = "default"

_NAMESPACE = re.compile(r"project:.*-[0-9a-f]{8}")
_HAS_ADDRESS = digest("the project has an address")


def is_project(namespace: str) -> bool:
    return bool(_NAMESPACE.fullmatch(namespace))


def person_of(op: Operation) -> ScopeName | None:
    """The person's own scope, if this is a project that reads it."""
    person = ScopeName(op.name.user_id, PERSON)
    return person if person in op.shared and is_project(op.name.namespace) else None


def in_namespace(op: Operation, namespace: str) -> Operation:
    """The same user at the same moment."""
    return replace(op, name=ScopeName(op.name.user_id, namespace), shared=(), began_with=None)


def projects_of(op: Operation) -> list[Operation]:
    return [
        in_namespace(op, namespace)
        for user_id, namespace in op.parts.ledger.scopes().values()
        if user_id == op.name.user_id and is_project(namespace)
    ]


def namespace_for(op: Operation, folder: str | os.PathLike[str]) -> str:
    """A project that began with no remote keeps its namespace once it has one."""
    origin = origin_of(folder)
    if origin.address is None:
        return _named(origin.folder)
    projects = {each.name.namespace: each for each in projects_of(op)}
    if (by_address := _named(origin.address)) in projects:
        return by_address
    addresses = {namespace: _address_of(each) for namespace, each in projects.items()}
    if adopted := next((name for name in addresses if addresses[name] == by_address), None):
        return adopted
    if (by_folder := _named(origin.folder)) not in projects or addresses[by_folder]:
        return by_address
    with projects[by_folder].maintain() as tables:
        tables.receipts.add(_HAS_ADDRESS, by_address)
    return by_folder


def _address_of(project: Operation) -> str | None:
    with project.read() as tables:
        return tables.receipts.find(_HAS_ADDRESS)


def _named(place: str) -> str:
    """Such as "project:shop-3fa91c07". The digits keep two that are called "shop" apart."""
    place = place.encode(errors="backslashreplace").decode()
    name = re.split(r"[/\\]", place.rstrip("/\\"))[-1]
    return "project:{}-{:08x}".format(re.sub(r"[^\w.-]", "_", name)[:60], digest(place) % 16**8)
