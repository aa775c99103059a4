"""Where "now" comes from."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from dateutil import tz
from dateutil.relativedelta import relativedelta

from fadewell.errors import InvalidInputError

Clock = Callable[[], datetime]

DAY = 86_400.0  # The ledger keeps times as seconds since 1970; every formula works in days.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MOMENT = datetime(9999, 12, 29, tzinfo=UTC)  # Its day has an end in every zone.


def system_clock() -> datetime:
    """The time in this machine's zone."""
    return datetime.now(tz.tzlocal())


class SimulatedClock:
    """A clock that moves only when told to, for notebooks, demos and tests."""

    def __init__(self, start: datetime | None = None) -> None:
        self.set(start or system_clock().astimezone())

    def __call__(self) -> datetime:
        return self._now

    def __repr__(self) -> str:
        return f"SimulatedClock({self._now.isoformat()})"

    def set(self, now: datetime) -> None:
        """Jump to a moment."""
        self._now = aware(now, "The clock's time")

    def advance(self, days: float = 0, *, hours: float = 0, minutes: float = 0) -> datetime:
        """Jump ahead, and return the new time."""
        try:
            self._now += timedelta(days=days, hours=hours, minutes=minutes)
        except OverflowError:
            raise InvalidInputError("The clock cannot leave the years 1 to 9999.") from None
        return self._now


def aware(moment: object, name: str) -> datetime:
    """Refuse anything but a datetime with a time zone."""
    if not isinstance(moment, datetime) or moment.utcoffset() is None:
        raise InvalidInputError(
            f"{name} must be a datetime with a time zone, such as datetime.now(UTC); "
            f"got {moment!r}."
        )
    return moment


def after(moment: datetime, length: timedelta | relativedelta) -> datetime:
    """So much later, or else the calendar's end."""
    try:
        return min(moment + length, _LAST_MOMENT)
    except (OverflowError, ValueError):
        return _LAST_MOMENT


def from_seconds(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)
