"""The user's own days: which time zone counts, and on which day a moment falls there."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fadewell.errors import InvalidInputError


@dataclass(frozen=True)
class Calendar:
    """The zone in which days are counted.

    A zone that was chosen, for the user or in the config, holds for every memory. The clock's zone
    is only a guess at where the user is, so a time that came with an offset from UTC keeps it.
    """

    zone: tzinfo = UTC
    is_chosen: bool = False

    @classmethod
    def of(cls, now: datetime, chosen: str | tzinfo | None) -> Self:
        return cls(now.tzinfo or UTC) if chosen is None else cls(time_zone(chosen), is_chosen=True)

    def local(self, moment: datetime) -> datetime:
        """The same moment, with the user's date and time of day."""
        return moment.astimezone(self.zone) if self.is_chosen or not offset_of(moment) else moment


def time_zone(given: object) -> tzinfo:
    if isinstance(given, tzinfo):
        return given
    try:
        return ZoneInfo(given)  # type: ignore[arg-type]
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise InvalidInputError(
            f'{given!r:.80} is not a time zone. Give a name such as "Asia/Tokyo" or "UTC".'
        ) from None


def offset_of(moment: datetime) -> int:
    """Seconds east of UTC."""
    offset = moment.utcoffset()
    return int(offset.total_seconds()) if offset else 0


def wall_seconds(moment: datetime) -> float:
    """Seconds since 1970 as the moment's own clocks count them, so that days start at midnight."""
    return moment.timestamp() + offset_of(moment)
