"""What the page can change."""

from fadewell import UserMemory
from fadewell_dashboard import shapes


def remember(memory: UserMemory, text: str) -> object:
    return vars(memory.remember(text))


def update(
    memory: UserMemory,
    id: str,
    revision: str | None = None,
    text: str | None = None,
    priority: int | None = None,
    pinned: bool | None = None,
) -> object:
    changed = memory.update(id, text, if_revision=revision, priority=priority, pinned=pinned)
    return shapes.whole(changed)


def restore(memory: UserMemory, id: str) -> object:
    return shapes.whole(memory.restore(id))


def reject(memory: UserMemory, id: str) -> object:
    return {"forgotten": memory.forget(id, keep_earlier=True)}


def forget(memory: UserMemory, id: str) -> object:
    return {"forgotten": memory.forget(id)}
