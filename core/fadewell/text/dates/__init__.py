"""The times that a text mentions, such as "last Friday" or "hace 3 días", as runs of days."""

from fadewell.text.dates.finding import Mention, Period, describe, find_periods

__all__ = ["Mention", "Period", "describe", "find_periods"]
