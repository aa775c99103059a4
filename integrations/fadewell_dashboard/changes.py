"""What the page can change."""

from fadewell import UserMemory
from fadewell_dashboard import shapes
from fadewell_dashboard.views import Values

_EDITABLE = ("text", "priority", "pinned")


def remember(memory: UserMemory, values: Values) -> object:
    saved = memory.remember(values.get("text", ""))
    return {"id": saved.id, "action": saved.action}


def update(memory: UserMemory, values: Values) -> object:
    changes = {name: values[name] for name in _EDITABLE if name in values}
    revision = values.get("revision")
    return shapes.whole(memory.update(values.get("id", ""), if_revision=revision, **changes))


def restore(memory: UserMemory, values: Values) -> object:
    return shapes.whole(memory.restore(values.get("id", "")))


def reject(memory: UserMemory, values: Values) -> object:
    return {"forgotten": memory.forget(values.get("id", ""), keep_earlier=True)}


def forget(memory: UserMemory, values: Values) -> object:
    return {"forgotten": memory.forget(values.get("id", ""))}
