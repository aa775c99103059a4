"""Which of two things was said last."""

from fadewell.records import MemoryType
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row


def said_at(stored: Row, at: float, new: Row, now: float, *, is_news: bool) -> float:
    """The time by which to order a stored text against a new one. Mostly that is `at`.

    A date after `now` is put down to a wrong clock, and replaced by an earlier one. But a fact that
    was given such a date may be a plan, so it keeps it, unless the new text is news of a change.
    """
    may_be_planned = stored.is_fact and stored.at != stored.created_at and not is_news
    if stored.at > now >= new.at and not may_be_planned:
        return min(at, stored.created_at if stored.created_at <= now else now - DAY)
    return at


def is_planned(row: Row, now: float) -> bool:
    """Whether a fact was given a date that is still days ahead. Until then it ends nothing."""
    return row.type == MemoryType.FACT and row.at > max(now, row.created_at + DAY)


def is_earlier(stored: Row, new: Row, now: float, *, is_news: bool) -> bool:
    return (said_at(stored, stored.at, new, now, is_news=is_news), stored.seq) < (new.at, new.seq)
