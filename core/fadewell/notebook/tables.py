"""Records as HTML tables. They need no extra, and take their colours from the notebook's theme."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from html import escape
from typing import Any, TypeVar

from fadewell.notebook.style import INK, LEVEL_COLOURS, one_line
from fadewell.records import Context, ContextItem, Hit, HitList, Memory, MemoryList, State, Stats

T = TypeVar("T")

_MOST_ROWS = 50
_CELL_CHARS = 400
_DETAIL_CHARS = 4_000
_MOST_REASONS = 3
_LEFT = 'style="text-align:left;vertical-align:top"'
_NO_FORMULAS = 'class="tex2jax_ignore mathjax_ignore"'  # Or Jupyter typesets "$5 to $9".


def to_html(record: object) -> str:
    match record:
        case Hit():
            return to_html(HitList([record]))
        case HitList():
            return _listing(record, _hit_cells, _counted(len(record), "hit", "hits"))
        case MemoryList():
            return _listing(record, _memory_cells, _counted(len(record), "memory", "memories"))
        case Context(_, tokens, items, pressure):
            shown = _counted(len(items), "memory", "memories")
            caption = f"{shown} in {tokens:,} tokens, at pressure {pressure:.2f}"
            return _listing(items, _item_cells, caption)
        case Stats():
            return _two_columns(_stats_cells(record))
        case Memory():
            return _two_columns(_detail_cells(record))
    raise TypeError(f"No table is defined for {type(record).__name__}.")


def _memory_cells(memory: Memory) -> dict[str, str]:
    return {
        "text": _said(memory, memory.text, _CELL_CHARS),
        "level": _badge(memory.level),
        "strength": f"{memory.strength:.2f}",
        "kind": _word(memory.kind),
        "state": _word(memory.state) + (_aside(memory.reason) if memory.reason else ""),
        "date": _word(memory.at.date().isoformat()),
        "id": _word(memory.id),
    }


def _hit_cells(hit: Hit) -> dict[str, str]:
    reasons = sorted(hit.why.items(), key=lambda reason: -abs(reason[1]))[:_MOST_REASONS]
    cells = _memory_cells(hit.memory)
    return {
        "score": f"{hit.score:.2f}",
        "text": cells["text"],
        "why": "<br>".join(_word(f"{name} {part:+.1f}") for name, part in reasons),
        **{name: cells[name] for name in ("level", "date", "id")},
    }


def _item_cells(item: ContextItem) -> dict[str, str]:
    cells = _memory_cells(item.memory)
    return {
        "level": _badge(item.level),
        "shown as": _said(item.memory, item.text, _DETAIL_CHARS),
        **{name: cells[name] for name in ("strength", "date", "id")},
    }


def _detail_cells(memory: Memory) -> dict[str, str]:
    cells = _memory_cells(memory) | {"text": _said(memory, memory.text, _DETAIL_CHARS)}
    others = {
        name.replace("_", " "): _text(_spelled(value), _CELL_CHARS)
        for name, value in vars(memory).items()
        if name not in (*cells, "at", "reason") and value not in (None, (), {})
    }
    return cells | {"date": _word(_spelled(memory.at))} | others


def _stats_cells(stats: Stats) -> dict[str, str]:
    def tally(*names: str) -> str:
        return ", ".join(f"{getattr(stats, name):,} {name}" for name in names)

    return {
        "memories": f"{stats.total:,} ({tally('active', 'dormant')})",
        "levels": " &ensp;".join(f"{_badge(level)} {n:,}" for level, n in stats.levels.items()),
        "kinds": ", ".join(f"{n:,} {escape(kind)}" for kind, n in stats.kinds.items()),
        **{n: f"{getattr(stats, n):,}" for n in ("superseded", "pinned", "profile", "threads")},
        "jobs": tally("queued", "failing"),
        "LLM use": f"{stats.llm_calls:,} calls, {stats.llm_tokens:,} tokens",
    }


def _listing(records: Sequence[T], cells: Callable[[T], Mapping[str, str]], caption: str) -> str:
    rows = [cells(record) for record in records[:_MOST_ROWS]]
    if not rows:
        return f"<p>{caption}</p>"
    if len(records) > len(rows):
        caption += f"; the first {len(rows)} are shown, and to_dataframe() has all"
    head = "".join(f"<th {_LEFT}>{name}</th>" for name in rows[0])
    body = ["".join(f"<td {_LEFT}>{cell}</td>" for cell in row.values()) for row in rows]
    return _table(f"<caption {_LEFT}>{caption}</caption><thead><tr>{head}</tr></thead>", body)


def _two_columns(cells: Mapping[str, str]) -> str:
    return _table("", [f"<th {_LEFT}>{n}</th><td {_LEFT}>{cell}</td>" for n, cell in cells.items()])


def _table(head: str, rows: Sequence[str]) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table {_NO_FORMULAS} style="table-layout:auto">{head}<tbody>{body}</tbody></table>'


def _said(memory: Memory, text: str, limit: int) -> str:
    speaker = f"<b>{_text(memory.speaker, 40)}:</b> " if memory.speaker else ""
    words = _text(text, limit)
    return speaker + (f"<s>{words}</s>" if memory.state == State.SUPERSEDED else words)


def _text(text: str, limit: int) -> str:
    """Isolated, so that right-to-left text does not reorder what stands around it."""
    return f'<bdi style="overflow-wrap:anywhere">{escape(one_line(text, limit))}</bdi>'


def _word(text: str) -> str:
    return f'<span style="white-space:nowrap">{escape(text)}</span>'


def _aside(text: str) -> str:
    return f"<br><small>{_text(text, _CELL_CHARS)}</small>"


def _badge(level: str) -> str:
    colours = f"background:{LEVEL_COLOURS[level]};color:{INK}"
    return f'<span style="{colours};padding:1px 7px;border-radius:9px">{level}</span>'


def _spelled(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
