"""How a memory is written as a line, in a context and in a tool's result alike.

Each line starts with a mark that stored text cannot reach: see `marks.bullet`, and `[~]` for a
ghost. In a context, turns stand under their day, and all else carries its own date.
"""

from collections import Counter

from fadewell.recall import marks
from fadewell.records import RECALL_PREFIX
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row
from fadewell.text.entities import names_by_rule
from fadewell.text.envelope import escape
from fadewell.text.terms import words

_SMALL_SCOPE = 20_000  # Passages.
_GHOST_TERMS = 3
_GHOST_TERM_CHARS = 24
_KEY_TERMS_FROM_CHARS = 2_000
_DAY_CHARS = len("2000-01-01")


def day_of(row: Row) -> str:
    return row.moment.date().isoformat()


def _code_line(row: Row) -> int | None:
    """Where in its file a note on code points. None for any other memory."""
    line = row.metadata.get("line")
    return line if row.is_document and "path" in row.metadata and isinstance(line, int) else None


def split_title(row: Row, text: str) -> tuple[str, str]:
    """What stays and what may be shortened. A note on code is useless without its first line."""
    if not _code_line(row):
        return "", text
    title, line_break, body = text.partition("\n")
    return title + line_break, body


def key_digits(passages: int) -> int:
    """How many digits of an id make a short key, which two memories must seldom share."""
    return 6 if passages <= _SMALL_SCOPE else 9


def context_line(row: Row, text: str, now: float, digits: int, *, dated: bool, keyed: bool) -> str:
    """Only a shortened memory needs its key. A turn's is short, since there are many of those."""
    key = row.id[: 1 + digits] if row.is_turn else RECALL_PREFIX + row.id
    return _line(row, text, now, dated=dated, key=key if keyed else "")


def result_line(row: Row, text: str, now: float, *, shortened: bool = False) -> str:
    """A tool's results stand alone, and each has the full key that the other tools take."""
    note = "(shortened)" if shortened else ""
    return _line(row, text, now, dated=True, key=RECALL_PREFIX + row.id, note=note)


def _line(row: Row, text: str, now: float, *, dated: bool, key: str, note: str = "") -> str:
    line, text = _code_line(row), row.readable(text)
    parts = [
        marks.bullet(row, now),
        day_of(row) if dated else "",
        marks.validity(row, text, now) or marks.wrong_date(row, now),
        note,
        _shared_mark(row),
        f"{escape(row.speaker.name, ' ')}:" if row.speaker.name else "",
        marks.authorship(row, text),
        marks.purpose(row),
        escape(text),
        *_resolved_days(row, text),
        f"(line {line})" if line else "",
        f"[{key}]" if key else "",
    ]
    return " ".join(filter(None, parts))


def ghost_line(row: Row, now: float, links: int) -> str:
    labels = row.tags[:_GHOST_TERMS] or _key_terms(row.text[:_KEY_TERMS_FROM_CHARS])
    shown = ", ".join(escape(label[:_GHOST_TERM_CHARS], " ").replace("|", "/") for label in labels)
    age = max(0, int((now - row.at) / DAY))
    noun = "link" if links == 1 else "links"
    about = " ".join(filter(None, [marks.outcome(row), _shared_mark(row), shown or row.trace.kind]))
    return f"[~] {about} | {age}d ago | {links} {noun} | {RECALL_PREFIX}{row.id}"


def pointer_line(row: Row) -> str:
    """The least that a tool can tell of a result."""
    return f"[~] {day_of(row)} {_shared_mark(row)}".rstrip() + f" | {RECALL_PREFIX}{row.id}"


def _shared_mark(row: Row) -> str:
    return f"(from {escape(row.shared_from, ' ')})" if row.shared_from else ""


def _resolved_days(row: Row, text: str) -> list[str]:
    """Spell out "yesterday" and its like, which a reader would count from today."""
    return [
        f"[{escape(phrase, ' ')} = {date}]"
        for phrase, date in row.findings.dates.items()
        if len(date) == _DAY_CHARS and date != day_of(row) and phrase in text.lower()
    ]


def _key_terms(text: str) -> list[str]:
    """Names first, then the words that are used most and are longest."""
    names = names_by_rule(text)
    counts = Counter(words(text))
    for word in words(" ".join(names)):
        del counts[word]
    return (names + sorted(counts, key=lambda word: (-counts[word], -len(word))))[:_GHOST_TERMS]
