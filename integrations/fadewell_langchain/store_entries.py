"""A store item as a keyed note: the text is what search reads, and the metadata holds the rest."""

import hashlib
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from langgraph.store.base import PutOp, get_text_at_path

from fadewell import InvalidInputError, Memory, Note, NotFoundError, UserMemory
from fadewell_langchain.store_values import dumps, loads

WHOLE_VALUE = "$"

_NOT_INDEXED = "(not indexed)"
_INDEXED_CHARS = 100_000
_LOOKUP_CHARS = 200
_REFRESHED = "refreshed:"


@dataclass(frozen=True)
class Entry:
    """A stored item, decoded only as far as it is looked at."""

    owner: UserMemory
    memory: Memory
    score: float | None = None

    @cached_property
    def namespace(self) -> tuple[str, ...]:
        labels = self.memory.metadata["labels"]
        return tuple(loads(labels[str(position)]) for position in range(len(labels)))

    @cached_property
    def value(self) -> dict[str, Any]:
        value: dict[str, Any] = loads(self.memory.metadata["value"])
        return value

    @property
    def first_put(self) -> tuple[datetime, int]:
        """When it was first put, and a tie-breaker for a clock that stands still."""
        metadata = self.memory.metadata
        return datetime.fromisoformat(metadata["created_at"]), metadata["serial"]

    @property
    def updated_at(self) -> datetime:
        return datetime.fromisoformat(self.memory.metadata["updated_at"])

    def is_expired(self, now: datetime) -> bool:
        minutes: float | None = self.memory.metadata["ttl"]
        if minutes is None:
            return False
        stamps = (t.removeprefix(_REFRESHED) for t in self.memory.tags if t.startswith(_REFRESHED))
        last_used = max([self.updated_at, *map(datetime.fromisoformat, stamps)])
        return (now - last_used).total_seconds() >= minutes * 60

    def refresh(self, now: datetime) -> None:
        """Only a tag changes, so a reader can never write an old value over a new one."""
        if self.memory.metadata["ttl"] is not None:
            with suppress(NotFoundError):  # Deleted since it was read.
                self.owner.update(self.memory.id, tags=[_REFRESHED + now.isoformat()])

    def item_fields(self) -> dict[str, Any]:
        """The arguments of LangGraph's `Item`."""
        return {
            "namespace": self.namespace,
            "key": loads(self.memory.metadata["key"]),
            "value": self.value,
            "created_at": self.first_put[0],
            "updated_at": self.updated_at,
        }


def is_item(memory: Memory) -> bool:
    """Whether the store wrote it. Anything can be remembered into the same scope."""
    return memory.source_id is not None and memory.metadata.keys() >= {"labels", "serial", "value"}


def note_key(namespace: Sequence[str], key: str) -> str:
    """A digest, since keys and namespaces may be of any length."""
    return hashlib.sha256(dumps([*namespace, key]).encode()).hexdigest()


def to_note(op: PutOp, fields: Sequence[str], old: Entry | None, now: datetime) -> Note:
    if not isinstance(op.value, Mapping):
        raise InvalidInputError(f"A store value must be a dict, not {type(op.value).__name__}.")
    value = dict(op.value)
    encoded = dumps(value)
    text = _search_text(value, fields if op.index is None else checked_paths(op.index or []))
    created_at, serial = old.first_put if old else (now, time.time_ns())
    metadata = {
        **lookup(dict(enumerate(op.namespace)), value),
        "key": dumps(op.key),
        "value": encoded,
        "indexed": bool(text),
        "ttl": checked_minutes(op.ttl, "ttl"),
        "created_at": created_at.isoformat(),
        "updated_at": now.isoformat(),
        "serial": serial,
    }
    key = note_key(op.namespace, op.key)
    return Note(text or _NOT_INDEXED, metadata=metadata, fades=False, key=key)


def lookup(labels: Mapping[int, str], value: Mapping[str, Any]) -> dict[str, Any]:
    """Labels by position and short string fields, in a form that the bank's index can match.

    Made from an item it is metadata, and made from a search it is a filter on that metadata.
    """
    return {
        "labels": {str(position): dumps(label) for position, label in labels.items()},
        "fields": {
            dumps(field): dumps(text)
            for field, text in value.items()
            if type(field) is str and type(text) is str and len(text) <= _LOOKUP_CHARS
        },
    }


def checked_paths(paths: object) -> list[str]:
    if not isinstance(paths, list | tuple) or not all(isinstance(path, str) for path in paths):
        raise InvalidInputError(f'Name the fields to index in a list, as ["text"], not {paths!r}.')
    return list(paths)


def checked_minutes(minutes: object, what: str) -> float | None:
    if minutes is None or (isinstance(minutes, int | float) and 0 <= minutes < math.inf):
        return minutes
    raise InvalidInputError(f"{what} must be None or 0 or more minutes, not {minutes!r}.")


def _search_text(value: dict[str, Any], paths: Sequence[str]) -> str:
    plain = _plain(value)
    lines = [
        line
        for path in paths
        for line in (_lines(plain, "") if path == WHOLE_VALUE else get_text_at_path(plain, path))
    ]
    return "\n".join(lines).strip()[:_INDEXED_CHARS]


def _plain(value: Any) -> Any:
    """The value in the JSON types that LangGraph's field paths understand."""
    if isinstance(value, dict):
        return {str(_plain(key)): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(inner) for inner in value]
    wordless = isinstance(value, bytes | None) or (type(value) is int and value.bit_length() > 128)
    return None if wordless else str(value)


def _lines(plain: Any, field: str) -> Iterator[str]:
    """One line for each leaf, without the quotes and escapes of JSON."""
    if isinstance(plain, dict):
        for key, inner in plain.items():
            yield from _lines(inner, f"{field} {key}".strip())
    elif isinstance(plain, list):
        for inner in plain:
            yield from _lines(inner, field)
    elif plain:
        yield f"{field}: {plain}"
