"""Recall keys: a memory's id or the start of it, with or without the prefix."""

import re
import string

from fadewell.calls import checks
from fadewell.calls.operation import Operation
from fadewell.errors import NotFoundError
from fadewell.recall import sharing
from fadewell.recall.hits import to_hits
from fadewell.recall.use import record_use
from fadewell.records import RECALL_PREFIX, Hit, State
from fadewell.storage.filters import Filter

_KEY = re.compile(rf"{RECALL_PREFIX}\w+|m\d{{6,12}}")
_AROUND = string.whitespace + "[]`'\""  # What a model may copy along with a key.


def is_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text.strip(_AROUND)))


def id_of(key: object) -> str:
    return checks.name(key, "The id").strip(_AROUND).removeprefix(RECALL_PREFIX)


def hits_by_key(op: Operation, query: str, wanted: Filter, *, reinforce: bool) -> list[Hit] | None:
    """The memory that a query is the key of, if it passes the filter. None for any other query."""
    if not is_key(query) or len(query) > checks.MAX_NAME_CHARS:
        return None
    holder = sharing.holder(op, id_of(query))
    with holder.read() as tables:
        try:
            row = tables.memories.get(id_of(query))
        except NotFoundError:  # A part number may look like a key.
            return None
        is_out = row.id in wanted.exclude or row.state == State.WITHHELD
        if is_out or (wanted.narrows and not tables.memories.passes(row, wanted)):
            return []
        hits = to_hits(holder, tables, holder.fading(tables), [(row, 1.0, {"key": 1.0})], wanted)
    if reinforce and holder.shared_from is None:
        record_use(op, tables.scope, [row], ())
    return hits
