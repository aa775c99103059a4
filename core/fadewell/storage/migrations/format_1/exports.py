"""A record of an export of version 1, as version 2 has it."""

from typing import Any

from fadewell.storage.migrations.format_2.receipts import RECEIPTS_THREAD

_RENAMED = {"origin": "derived_from", "voice": "speaker_id"}


def from_version_1(record: Any) -> Any:
    """What is malformed passes unchanged, for validation to name its fault."""
    match record:
        case {"type": "memory"}:
            fields = {_RENAMED.get(name, name): value for name, value in record.items()}
            return fields | {"memory_type": _type_of(record), "reader_version": 1}
        case {"type": "thread", "name": name, "turns": list(turns)} if name in (
            RECEIPTS_THREAD,
            f"{RECEIPTS_THREAD:x}",
        ) and all(isinstance(turn, dict) for turn in turns):
            receipts = [{"digest": t.get("source"), "memory": t.get("memory")} for t in turns]
            return {"type": "receipts", "receipts": receipts}
    return record


def _type_of(record: dict[str, Any]) -> str:
    """Version 1 told the type by which fields were set."""
    if record.get("origin") is not None:
        return "profile"
    if record.get("thread") is not None:
        return "turn"
    return "fact" if record.get("source_id") is None else "document"
