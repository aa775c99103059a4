"""What the frameworks' retrievers share."""

from typing import Any

from fadewell.agents.messages import as_query
from fadewell.records import ContextItem, Hit, Memory
from fadewell.user import UserMemory


def retrieve(memory: UserMemory, text: str, options: dict[str, Any]) -> list[Hit]:
    """Search for whatever a pipeline hands over. A blank query finds nothing."""
    return memory.search(query, **options) if (query := as_query(text)) else []


def describe(memory: Memory) -> dict[str, Any]:
    """A memory's metadata and our own fields, as plain JSON for a framework's document."""
    ours = {
        "recall_key": memory.recall_key,
        "kind": str(memory.kind),
        "at": memory.at.isoformat(),
        "state": str(memory.state),
        "tags": list(memory.tags),
        "speaker": memory.speaker,
        "thread": memory.thread,
        "shared_from": memory.shared_from,
    }
    return memory.metadata | {key: value for key, value in ours.items() if value}


def describe_item(item: ContextItem) -> dict[str, Any]:
    """The same for a memory of a context, with why and how it is shown."""
    shown = {"score": item.score, "section": item.section, "level": str(item.level)}
    return describe(item.memory) | shown
