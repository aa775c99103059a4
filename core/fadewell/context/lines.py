"""How memories are written in a context.

Each item starts a line with a mark that stored text cannot reach: `-` for a turn, `*` for a note
and `[~]` for a ghost. Turns stand under their day, and all else carries its own date.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from fadewell.clock import DAY
from fadewell.records import RECALL_PREFIX, Level
from fadewell.storage.tables.memories import Row
from fadewell.text.entities import names_by_rule
from fadewell.text.envelope import escape
from fadewell.text.terms import words

_GHOST_TERMS = 3
_GHOST_TERM_CHARS = 24
_KEY_TERMS_FROM_CHARS = 2_000
_DAY_CHARS = len("2000-01-01")


def day_of(row: Row) -> str:
    return row.moment.date().isoformat()


def stands_under_day(row: Row, level: Level) -> bool:
    return row.is_turn and row.successor is None and level is not Level.GHOST


def metadata_of(row: Row) -> Mapping[str, Any]:
    return row.metadata if row.is_document else {}


def code_line(metadata: Mapping[str, Any]) -> int | None:
    """Where in its file a note on code points. None for any other memory."""
    line = metadata.get("line")
    return line if "path" in metadata and isinstance(line, int) else None


def split_title(text: str, metadata: Mapping[str, Any]) -> tuple[str, str]:
    """What stays and what may be shortened. A note on code is useless without its first line."""
    if not code_line(metadata):
        return "", text
    title, line_break, body = text.partition("\n")
    return title + line_break, body


def item_line(row: Row, level: Level, text: str) -> str:
    parts = ["-" if row.is_turn else "*"]
    if not stands_under_day(row, level):
        parts.append(day_of(row))
    if row.successor is not None:
        parts.append(_outdated_mark(row))
    if row.speaker:
        parts.append(f"{escape(row.speaker, ' ')}:")
    parts.append(escape(text))
    if row.dates:
        parts += _resolved_days(row, text)
    if line := code_line(metadata_of(row)):
        parts.append(f"(line {line})")
    if level is not Level.FULL:
        parts.append(f"[{RECALL_PREFIX}{row.id}]")
    return " ".join(parts)


def ghost_line(row: Row, now: float, links: int) -> str:
    labels = row.tags[:_GHOST_TERMS] or _key_terms(row.text[:_KEY_TERMS_FROM_CHARS])
    shown = ", ".join(escape(label[:_GHOST_TERM_CHARS], " ").replace("|", "/") for label in labels)
    age = max(0, int((now - row.at) / DAY))
    noun = "link" if links == 1 else "links"
    return f"[~] {shown or row.kind} | {age}d ago | {links} {noun} | {RECALL_PREFIX}{row.id}"


def _outdated_mark(row: Row) -> str:
    if row.valid_to is not None:
        return "(outdated)"
    return f"(outdated in part: {escape('; '.join(row.outdated), ' ')})"


def _resolved_days(row: Row, text: str) -> list[str]:
    """Spell out "yesterday" and its like, which a reader would count from today."""
    return [
        f"[{escape(phrase, ' ')} = {date}]"
        for phrase, date in row.dates.items()
        if len(date) == _DAY_CHARS and date != day_of(row) and phrase in text.lower()
    ]


def _key_terms(text: str) -> list[str]:
    """Names first, then the words that are used most and are longest."""
    names = names_by_rule(text)
    counts = Counter(words(text))
    for word in words(" ".join(names)):
        del counts[word]
    return (names + sorted(counts, key=lambda word: (-counts[word], -len(word))))[:_GHOST_TERMS]
