"""Records as JSON. Lists carry excerpts, since one memory can run to megabytes."""

from fadewell import Memory
from fadewell.records import ContextItem, CurvePoint

Json = dict[str, object]

_EXCERPT_CHARS = 700


def brief(memory: Memory) -> Json:
    text = memory.text
    return {
        "id": memory.id,
        "text": text if len(text) <= _EXCERPT_CHARS else text[:_EXCERPT_CHARS] + "…",
        "kind": memory.kind,
        "speaker": memory.speaker,
        "day": memory.at.date().isoformat(),
        "pinned": memory.pinned,
        "strength": memory.strength,
        "level": memory.level,
        "state": memory.state,
        "outdated": memory.superseded_by is not None,
        "reason": memory.reason,
    }


def whole(memory: Memory) -> Json:
    return brief(memory) | {
        "text": memory.text,
        "priority": memory.priority,
        "tags": memory.tags,
        "thread": memory.thread,
        "key": memory.recall_key,
    }


def item(shown: ContextItem, tokens: int) -> Json:
    memory = brief(shown.memory)
    return {"memory": memory, "level": shown.level, "text": shown.text, "tokens": tokens}


def point(at: CurvePoint) -> Json:
    seconds = at.at.timestamp()
    return {"at": seconds, "strength": at.strength, "level": at.level, "recalled": at.recalled}
