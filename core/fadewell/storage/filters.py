"""Filters as SQL, and the labels that make tags and metadata filterable."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fadewell.errors import InvalidInputError
from fadewell.runtime.clock import DAY
from fadewell.text.digest import digest
from fadewell.text.speakers import ASSISTANT

TURNS_PER_THREAD = 1 << 28

_COMPARISONS = {"$eq": "=", "$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}
_ROLE = (  # Of a turn that was given none, or another word for it.
    f"CASE WHEN m.is_user = 1 THEN 'user' WHEN m.speaker_id = {ASSISTANT} THEN 'assistant' "
    "ELSE lower(coalesce(m.role, m.speaker)) END"
)
_LONGEST_WORD = 200
_MOST_COMPARISONS = 100

Sql = tuple[str, list[Any]]


@dataclass(frozen=True)
class Filter:
    kinds: Sequence[str] = ()
    types: Sequence[str] = ()
    role: str | None = None
    speaker: str | None = None
    topic: str | None = None
    pinned: int | None = None
    tags: Sequence[str] = ()
    thread: str | None = None
    since: float | None = None
    until: float | None = None
    # A bound that was given as a day, in `wall_seconds`, for rows that keep their own UTC offset.
    since_day: float | None = None
    until_day: float | None = None
    as_of: float | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    state: str | None = None
    seq_over: int | None = None
    seq_under: int | None = None

    @property
    def narrows(self) -> bool:
        """Whether it may rule out most of a scope."""
        return self != Filter(exclude=self.exclude)

    def beyond(self, seq: int, *, newest_first: bool) -> "Filter":
        return replace(self, seq_under=seq) if newest_first else replace(self, seq_over=seq)


def condition(wanted: Filter, scope: int) -> Sql:
    """A condition on `memories m`."""
    parts = [*_by_what_it_is(wanted), *_conditions(wanted, scope), *_by_seq(wanted)]
    return " AND ".join(sql for sql, _ in parts), [v for _, values in parts for v in values]


def _by_what_it_is(wanted: Filter) -> Iterator[Sql]:
    if wanted.types:
        yield "m.type IN ?", [list(wanted.types)]
    else:  # An entry's source stands for it, unless it has words of its own.
        yield "(m.type != 'profile' OR m.edited = 1)", []
    if wanted.role is not None:
        yield f"m.speaker IS NOT NULL AND (lower(m.role) = ? OR {_ROLE} = ?)", [wanted.role] * 2
    if wanted.pinned is not None:
        yield "m.pinned = ?", [wanted.pinned]
    if wanted.speaker is not None:
        yield "m.speaker = ?", [wanted.speaker]
    if wanted.topic is not None:
        entries = "SELECT 1 FROM memories e WHERE e.derived_from = m.id AND +e.scope = m.scope"
        yield f"(m.topic = ? OR EXISTS ({entries} AND e.topic = ?))", [wanted.topic] * 2


def _by_seq(wanted: Filter) -> Iterator[Sql]:
    if wanted.seq_over is not None:
        yield "m.seq > ?", [wanted.seq_over]
    if wanted.seq_under is not None:
        yield "m.seq < ?", [wanted.seq_under]


def _conditions(wanted: Filter, scope: int) -> Iterator[Sql]:
    if wanted.exclude:
        yield "NOT m.id IN ?", [list(wanted.exclude)]
    if wanted.state is not None:
        yield "m.state = ?", [wanted.state]
    if wanted.kinds:
        yield "m.kind IN ?", [list(wanted.kinds)]
    if wanted.thread is not None:
        first = f"(SELECT seq FROM threads WHERE scope = ? AND name = ?) * {TURNS_PER_THREAD}"
        yield (
            f"m.turn_number >= {first} AND m.turn_number < {first} + {TURNS_PER_THREAD}",
            [scope, digest(wanted.thread)] * 2,
        )
    if wanted.since is not None:
        yield _bound(">=", wanted.since, wanted.since_day)
    if wanted.until is not None:
        yield _bound("<=", wanted.until, wanted.until_day)
    if wanted.as_of is not None:
        yield "m.valid_from <= ? AND (m.valid_to IS NULL OR m.valid_to > ?)", [wanted.as_of] * 2
    for tag in wanted.tags:
        yield _compare(digest(str(scope)), "$eq", tag)
    comparisons = list(_metadata_conditions(wanted.metadata, (), scope))
    if len(comparisons) > _MOST_COMPARISONS:
        raise InvalidInputError(
            f"A metadata filter takes up to {_MOST_COMPARISONS} comparisons. Use fewer, or $in."
        )
    yield from comparisons


def _bound(operator: str, moment: float, day: float | None) -> Sql:
    if day is None:
        return f"m.at {operator} ?", [moment]
    loose = day - DAY if operator == ">=" else day + DAY  # This one can use the index.
    return (
        f"m.at {operator} ? AND CASE WHEN m.utc_offset = 0 THEN m.at {operator} ? "
        f"ELSE m.at + m.utc_offset {operator} ? END",
        [loose, moment, day],
    )


def _metadata_conditions(wanted: Any, path: tuple[str, ...], scope: int) -> Iterator[Sql]:
    name = digest(str(scope), *path)
    if not isinstance(wanted, Mapping):
        yield _compare(name, "$eq", wanted)
        return
    for key, value in wanted.items():
        if path and key.startswith("$"):
            yield _compare(name, key, value)
        else:
            yield from _metadata_conditions(value, (*path, key), scope)


def _compare(name: int, operator: str, value: Any) -> Sql:
    if operator == "$ne":
        sql, values = _compare(name, "$eq", value)
        return f"NOT {sql}", values
    if operator == "$in" and isinstance(value, list):
        return _one_of(name, value)
    if operator not in _COMPARISONS:
        raise InvalidInputError(
            f"Cannot filter metadata with {operator!r}. "
            f"Use {', '.join(_COMPARISONS)}, $ne, or $in with a list."
        )
    word, number = _cell(value)
    test = "word IS NULL AND number" if word is None else "substr(word, 1, 1) = ? AND word"
    test += f" {_COMPARISONS[operator]} ?"
    return (
        f"m.seq IN (SELECT memory FROM labels WHERE name = ? AND {test})",
        [name, number] if word is None else [name, word[0], word],
    )


def _one_of(name: int, options: list[Any]) -> Sql:
    """Flat lists, since a chain of ORs would soon be too deep for SQLite."""
    cells = [_cell(option) for option in options]
    words = [word for word, _ in cells if word is not None]
    numbers = [number for word, number in cells if word is None]
    tests = [
        f"{column} IN ({', '.join('?' * len(values))})"
        for column, values in (("word", words), ("number", numbers))
        if values
    ]
    test = " OR ".join(tests) or "1 = 0"
    sql = f"m.seq IN (SELECT memory FROM labels WHERE name = ? AND ({test}))"
    return sql, [name, *words, *numbers]


def labels_of(
    tags: Sequence[str], metadata: Mapping[str, Any], scope: int
) -> Iterator[tuple[int, str | None, float | None]]:
    """One label for each tag, each value in the metadata, and each member of a list there."""
    for tag in tags:
        yield digest(str(scope)), *_cell(tag)
    for path, value in _leaves(metadata, ()):
        yield digest(str(scope), *path), *_cell(value)


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
        return
    yield path, value
    if isinstance(value, list):
        yield from ((path, member) for member in value if not isinstance(member, list | dict))


def _cell(value: Any) -> tuple[str | None, float | None]:
    """A value as (word, number). A word's first letter keeps strings apart from other JSON."""
    if isinstance(value, float) or (type(value) is int and abs(value) <= 2**53):
        return None, float(value)
    word = f"s{value}" if isinstance(value, str) else f"j{json.dumps(value, sort_keys=True)}"
    if len(word) > _LONGEST_WORD:
        word = f"{word[:_LONGEST_WORD]}{digest(word)}"
    return word.encode("utf-8", "backslashreplace").decode(), None
