"""What is said and asked, and when. A question that the transcripts cannot bear out is refused."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo
from typing import NamedTuple

from fadewell.errors import InvalidInputError
from fadewell.evaluation.blocks import has_phrase
from fadewell.evaluation.questions import Question
from fadewell.records import Note, Turn
from fadewell.runtime.clock import after
from fadewell.transfer.listing import Found

_MOST_NAMED = 10
_END_OF_DAY = time(23, 59, 59)


class Said(NamedTuple):
    at: datetime
    user: str
    thread: str | None
    what: Turn | Note


class Asked(NamedTuple):
    at: datetime
    user: str
    number: int
    question: Question


@dataclass(frozen=True)
class Script:
    said: dict[str, list[Said]]  # By user.
    zone: tzinfo  # Of the times that name none.
    default_user: str
    is_export: bool  # It holds a store's last state, and cannot be stopped halfway.

    def events(self, questions: Sequence[Question]) -> list[Said | Asked]:
        """In order of time, without what no question can see."""
        asked, faults = [], []
        for number, question in enumerate(questions, start=1):
            user = question.user or self._only_user or self.default_user
            if user not in self.said:
                fault = f"there is no user {user!r}" if question.user else "it names no user"
                faults.append(f"Question {number}: {fault}. The users are {_few(self.said)}.")
                continue
            asked.append(each := Asked(self._when(question, user), user, number, question))
            faults += [f"Question {number}: {fault}." for fault in self._faults(each)]
        if more := faults[_MOST_NAMED:]:
            faults[_MOST_NAMED:] = [f"There are {len(more):,} more such faults."]
        if faults:
            raise InvalidInputError(" ".join([*faults, "Nothing was asked."]))
        last = max(each.at for each in asked)
        said = [e for user in self._needed(asked) for e in self.said[user] if e.at <= last]
        events: list[Said | Asked] = [*said, *asked]
        return sorted(events, key=lambda event: event.at)

    @property
    def _only_user(self) -> str | None:
        return next(iter(self.said)) if len(self.said) == 1 else None

    def _when(self, question: Question, user: str) -> datetime:
        if (at := question.at) is None:
            days = 1 if question.days_later is None else question.days_later
            return after(max(each.at for each in self.said[user]), timedelta(days))
        at = at if isinstance(at, datetime) else datetime.combine(at, _END_OF_DAY)
        return at if at.tzinfo else at.replace(tzinfo=self.zone)

    def _faults(self, asked: Asked) -> Iterator[str]:
        """Such a question would fail, or pass, whatever memory did."""
        question, own = asked.question, self.said[asked.user]
        if self.is_export and asked.at < (last := max(each.at for each in own)):
            yield f"an export cannot be asked before its last memory, of {last:%Y-%m-%d}"
            return
        if asked.at < (first := min(each.at for each in own)):
            yield f"it is asked before the user's first message, of {first:%Y-%m-%d}"
            return
        for words in dict.fromkeys([*question.expect, *question.stale]):
            times = [each.at for each in own if has_phrase(each.what.text, words)]
            if not times:
                yield f"{words!r} is in no transcript of {asked.user!r}"
            elif min(times) > asked.at:
                yield f"{words!r} is first said on {min(times):%Y-%m-%d}, after it is asked"
        for words in question.never:
            if not self._teller(words, asked):
                yield f"{words!r} is in no transcript up to {asked.at:%Y-%m-%d}"

    def _needed(self, asked: list[Asked]) -> list[str]:
        """The users who ask, and those whose words must never reach another."""
        tellers = (self._teller(words, e) for e in asked for words in e.question.never)
        return list(dict.fromkeys([*(each.user for each in asked), *filter(None, tellers)]))

    def _teller(self, words: str, asked: Asked) -> str | None:
        """Who had said the words by then. The user who asks comes first."""
        users = dict.fromkeys([asked.user, *self.said])
        said = (each for user in users for each in self.said[user] if each.at <= asked.at)
        return next((each.user for each in said if has_phrase(each.what.text, words)), None)


def with_times(found: Sequence[Found], now: datetime) -> dict[str, list[Said]]:
    """What has no date takes the nearest one in its thread, or else its user's last, or `now`."""
    last: dict[str, datetime] = {}
    in_thread: dict[tuple[str, str | None], datetime] = {}
    for user, thread, what in found:
        if what.at:
            last[user] = max(what.at, last.get(user, what.at))
            in_thread.setdefault((user, thread), what.at)
    said = defaultdict(list)
    for user, thread, what in found:
        at = what.at or (thread and in_thread.get((user, thread))) or last.get(user, now)
        in_thread[user, thread] = at
        said[user].append(Said(at, user, thread, replace(what, at=at)))
    return dict(said)


def _few(users: dict[str, list[Said]]) -> str:
    return ", ".join(map(repr, list(users)[:_MOST_NAMED])) + ", …" * (len(users) > _MOST_NAMED)
