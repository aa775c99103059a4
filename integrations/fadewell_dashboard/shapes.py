"""Records as JSON. Lists carry excerpts, since one memory can run to megabytes."""

from collections.abc import Sequence

from fadewell import Memory
from fadewell.records import ContextItem, CurvePoint

Json = dict[str, object]

_EXCERPT_CHARS = 700
_AROUND_CHARS = 60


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
        "in_part": memory.superseded_by is not None and memory.valid_to is None,
        "reason": memory.reason,
        "type": memory.type,
        "expired": memory.expired,
        "successor": memory.superseded_by,
    }


def whole(memory: Memory) -> Json:
    return brief(memory) | {
        "text": memory.text,
        "priority": memory.priority,
        "tags": memory.tags,
        "thread": memory.thread,
        "key": memory.recall_key,
        "revision": memory.revision,
        "outdated_parts": memory.outdated,
    }


def history(versions: Sequence[Memory]) -> list[Json]:
    """Each version with when it ended. One that holds in part ends when its successor is said."""
    said = {version.id: version.at for version in versions}

    def ended(version: Memory) -> str | None:
        at = version.edited_at or version.valid_to or said.get(version.superseded_by or "")
        return f"{at.astimezone(version.at.tzinfo):%Y-%m-%d %H:%M %Z}" if at else None

    return [brief(version) | {"ended": ended(version)} for version in versions]


def source(memory: Memory, entry: Memory) -> Json:
    """The memory that an entry was taken from, cut to the words around the entry."""
    at = max(memory.text.find(entry.text), 0)
    start, stop = max(at - _AROUND_CHARS, 0), at + len(entry.text) + _AROUND_CHARS
    text = "…" * (start > 0) + memory.text[start:stop] + "…" * (stop < len(memory.text))
    return brief(memory) | {"text": text}


def item(shown: ContextItem, tokens: int) -> Json:
    return {
        "memory": brief(shown.memory),
        "level": shown.level,
        "text": shown.text,
        "tokens": tokens,
        "section": shown.section,
        "score": shown.score,
    }


def point(on_curve: CurvePoint, memory: Memory) -> Json:
    return {
        "at": on_curve.at.timestamp(),
        "day": on_curve.at.astimezone(memory.at.tzinfo).date().isoformat(),
        "strength": on_curve.strength,
        "level": on_curve.level,
        "recalled": on_curve.recalled,
    }
