"""A question, what it demands of a prompt, and the file in which a person writes such questions."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime, time
from typing import Any

from fadewell.calls import checks
from fadewell.errors import InvalidInputError
from fadewell.evaluation.blocks import has_phrase, reads_as_current, shows
from fadewell.runtime.decoding import decode
from fadewell.runtime.paths import file_path
from fadewell.transfer.decoding import unfenced
from fadewell.transfer.formats.moments import lone_moment

_MOST_BYTES = 5_000_000
_TABLE = "question"
_DEMANDS = ("expect", "stale", "never")
_SHARED = ("user", "budget")  # The keys that may stand above the questions, for all of them.


@dataclass(frozen=True)
class Verdict:
    """What became of a question's words in one prompt."""

    found: tuple[str, ...]
    missing: tuple[str, ...]
    stale: tuple[str, ...]
    leaked: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not (self.missing or self.stale or self.leaked)


@dataclass(frozen=True)
class Question:
    """A user's message, and the words that its prompt must have and must not have."""

    ask: str
    expect: Sequence[str] = ()  # They must read as current or, if also `stale`, show with a mark.
    stale: Sequence[str] = ()  # They must not read as current.
    never: Sequence[str] = ()  # They must not show at all.
    user: str | None = None
    at: datetime | date | None = None  # A date counts to its end.
    days_later: float | None = None  # After the user's last message. With no `at`, 1 by default.
    budget: int | None = None

    def __post_init__(self) -> None:
        checks.text(self.ask, "ask", checks.MAX_QUERY_CHARS)
        for name in _DEMANDS:
            object.__setattr__(self, name, _phrases(getattr(self, name), name))
        if not (self.expect or self.stale or self.never):
            raise InvalidInputError("It checks nothing. Give it expect, stale or never.")
        for words in self.never:
            if any(has_phrase(expected, words) for expected in self.expect):
                raise InvalidInputError(f"{words!r} is under both expect and never.")
        if self.user is not None:
            checks.name(self.user, "user")
        if self.budget is not None:
            checks.whole(self.budget, "budget")
        if self.days_later is not None:
            checks.number(self.days_later, "days_later", 36_500)
        if self.at is not None and not (isinstance(self.at, date) and 1 < self.at.year < 9_999):
            raise InvalidInputError(f"at must be a date such as 2025-03-01, not {self.at!r}.")
        if self.at is not None and self.days_later is not None:
            raise InvalidInputError("Give it at or days_later, and not both.")

    def judge(self, prompt: str) -> Verdict:
        """`prompt` is a context's text, or any other, such as a model's reply."""
        found = [
            words
            for words in self.expect
            if (shows if words in self.stale else reads_as_current)(words, prompt)
        ]
        return Verdict(
            found=tuple(found),
            missing=tuple(words for words in self.expect if words not in found),
            stale=tuple(words for words in self.stale if reads_as_current(words, prompt)),
            leaked=tuple(words for words in self.never if shows(words, prompt)),
        )


def _phrases(given: object, name: str) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) else [given]
    texts = (checks.text(each, f"An entry of {name}", checks.MAX_QUERY_CHARS) for each in listed)
    return tuple(dict.fromkeys(texts))


def read_questions(path: str | os.PathLike[str]) -> list[Question]:
    """A TOML file with a `[[question]]` for each, whose keys are the fields of `Question`."""
    try:
        with file_path(path).open("rb") as file:
            return _questions_in(file.read(_MOST_BYTES + 1))
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInputError(f"Cannot read {path} as TOML: {error}.") from None
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None


def _questions_in(data: bytes) -> list[Question]:
    if len(data) > _MOST_BYTES:
        raise InvalidInputError(f"it has over {_MOST_BYTES:,} bytes, which is the limit.")
    text = re.sub("\r\n?", "\n", decode(data, "it").text)
    shared = tomllib.loads(unfenced(text).replace("\N{NO-BREAK SPACE}", " "))  # As pasted text has.
    _check_keys(shared, [*_SHARED, _TABLE])
    tables = shared.pop(_TABLE, None)
    if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
        raise InvalidInputError(f"it has no questions. Start each with a line [[{_TABLE}]].")
    questions = []
    for number, table in enumerate(tables, start=1):
        try:
            questions.append(_question(shared | table))
        except InvalidInputError as error:
            raise InvalidInputError(f"question {number}: {error}") from None
    return questions


def _question(table: dict[str, Any]) -> Question:
    _check_keys(table, [field.name for field in fields(Question)])
    if "ask" not in table:
        raise InvalidInputError('it has no message. Add a line ask = "...".')
    table |= {name: _as_text(table[name]) for name in ("user", *_DEMANDS) if name in table}
    if isinstance(written := table.get("at"), str) and (at := lone_moment(written, None)):
        table["at"] = at.date() if at.time() == time() and ":" not in written else at
    return Question(**table)


def _check_keys(table: Mapping[str, Any], known: Iterable[str]) -> None:
    if unknown := [key for key in table if key not in known]:
        raise InvalidInputError(f"{unknown[0]!r} is no key here. Use: {', '.join(known)}.")


def _as_text(value: object) -> object:
    """People leave the quotes off an order's number, or a user's."""
    if isinstance(value, list):
        return [_as_text(each) for each in value]
    return str(value) if type(value) is int else value
