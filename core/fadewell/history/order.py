"""Which of two things was said last."""

from fadewell.records import MemoryType
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row


def said_at(stored: Row, at: float, new: Row, now: float, *, is_news: bool) -> float:
    """When something stored counts as said, against a new text. Mostly that is `at`.

    But it cannot have been said after `now`, so a later date on it comes from a wrong clock. A fact
    that was given such a date may mean it, and yields only to news of a change.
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
