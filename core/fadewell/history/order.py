"""Which of two things was said last."""

from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row


def is_earlier(stored: Row, at: float, new: Row, new_at: float, now: float, is_news: bool) -> bool:
    """The time of the event decides, and then the order of storing.

    But what is stored cannot have been said after `now`, so a later date on it comes from a wrong
    clock. A fact that was given such a date may mean it, and yields only to news of a change.
    """
    may_be_planned = stored.is_fact and stored.at != stored.created_at and not is_news
    if stored.at > now >= new.at and not may_be_planned:
        at = stored.created_at if stored.created_at <= now else now - DAY
    return (at, stored.seq) < (new_at, new.seq)
