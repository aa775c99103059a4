"""Which of two things was said last."""

from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row


def is_earlier(one: Row, one_at: float, other: Row, other_at: float, *, is_news: bool) -> bool:
    """The time of the event decides, unless it cannot be true.

    What was stored already cannot have been said after the present, so a later date on it comes
    from a wrong clock. A note that was given such a date may mean it, and yields only to news.
    """
    if one.seq > other.seq:
        return not is_earlier(other, other_at, one, one_at, is_news=is_news)
    now = other.created_at
    may_be_planned = one.is_fact and one.at != one.created_at and not is_news
    if one.at > now >= other.at and not may_be_planned:
        one_at = one.created_at if one.created_at <= now else now - DAY
    return one_at <= other_at
