"""Records as JSON. Lists carry excerpts, since one memory can run to megabytes."""

from collections.abc import Sequence

from fadewell import ContextItem, CurvePoint, Level, Memory
from fadewell_dashboard import excerpts

Json = dict[str, object]


def brief(memory: Memory, query: str = "") -> Json:
    return {
        "id": memory.id,
        "text": excerpts.from_match(memory.text, query),
        "kind": memory.kind,
        "speaker": memory.speaker,
        "day": memory.at.date().isoformat(),
        "pinned": memory.pinned,
        "strength": memory.strength,
        "level": memory.level,
        "state": memory.state,
        "outdated": memory.reason is not None,
        "in_part": memory.reason is not None and memory.valid_to is None,
        "reason": memory.reason,
        "withholds": bool(memory.withheld),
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
        "withheld_parts": memory.withheld,
    }


def history(versions: Sequence[Memory]) -> list[Json]:
    """Each version with when it ended, if that is known. A part ends when its successor is said."""
    said = {version.id: version.at for version in versions}

    def ended(version: Memory) -> str | None:
        at = version.edited_at or version.valid_to or said.get(version.superseded_by or "")
        return f"{at.astimezone(version.at.tzinfo):%Y-%m-%d %H:%M %Z}" if at else None

    return [brief(version) | {"ended": ended(version)} for version in versions]


def item(shown: ContextItem, tokens: int) -> Json:
    """`pieces` is None for a ghost, and for a text that is shown as it is."""
    is_excerpt = shown.level is not Level.GHOST and shown.text != shown.memory.text
    return {
        "memory": brief(shown.memory),
        "level": shown.level,
        "text": shown.text,
        "pieces": excerpts.compared(shown.memory.text, shown.text) if is_excerpt else None,
        "tokens": tokens,
        "section": shown.section,
        "score": shown.score,
    }


def point(on_curve: CurvePoint, memory: Memory) -> Json:
    day = on_curve.at.astimezone(memory.at.tzinfo).date()
    return vars(on_curve) | {"at": on_curve.at.timestamp(), "day": day.isoformat()}
