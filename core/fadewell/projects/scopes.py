"""Which namespace has the project in a folder."""

import os
import re

from fadewell.calls.namespaces import projects_of
from fadewell.calls.operation import Operation
from fadewell.projects.repositories import origin_of
from fadewell.text.digest import digest

_HAS_ADDRESS = digest("the project has an address")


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
