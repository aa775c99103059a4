"""The curve applied to stored memories, at one moment."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import NamedTuple

from fadewell.config import Config
from fadewell.fading import curve, fidelity
from fadewell.records import Level
from fadewell.runtime.clock import DAY, from_seconds
from fadewell.runtime.zones import wall_seconds


class Trace(NamedTuple):
    """What places a memory on the curve: its rate of fading, and how it has been used."""

    kind: str
    priority: int
    pinned: int
    fades: int
    stability: float
    reinforced_at: float
    ghosted_at: float | None = None
    recalls: Sequence[tuple[float, float]] = ()  # When, and the stability from then on.


@dataclass(frozen=True)
class Fading:
    """`active_days` are the sorted numbers of the days that count, or None if all do."""

    config: Config
    now: float
    active_days: Sequence[int] | None = None
    zone: tzinfo = UTC  # Where those days start and end.

    def retention(self, trace: Trace) -> float:
        forgetting = self.config.forgetting
        if trace.pinned or not trace.fades or not forgetting.enabled:
            return 1.0
        base = getattr(forgetting.rates, trace.kind)
        rate = curve.decay_rate(base, trace.priority, trace.stability)
        return curve.retention(rate, self._days(self.now) - self._days(trace.reinforced_at))

    def strength(self, trace: Trace) -> float:
        return curve.strength(trace.priority, self.retention(trace))

    def resting(self, trace: Trace) -> float:
        return fidelity.resting(trace.priority, self.retention(trace), self.config.fidelity.floor)

    def level(self, trace: Trace) -> Level:
        return fidelity.level(self.resting(trace), self.config.fidelity)

    def is_spent(self, trace: Trace) -> bool:
        """Whether the memory rests as a ghost and is weak enough to prune."""
        return (
            self.retention(trace) < 1
            and self.strength(trace) < self.config.forgetting.prune_below
            and self.resting(trace) < self.config.fidelity.essence_threshold
        )

    def is_boosted(self, ghosted_at: float | None) -> bool:
        return ghosted_at is not None and (
            0 <= self.now - ghosted_at < fidelity.GHOST_BOOST_DAYS * DAY
        )

    def _days(self, seconds: float) -> float:
        """A moment on the scale along which memories fade."""
        if self.active_days is None:
            return seconds / DAY
        day, part = divmod(wall_seconds(from_seconds(seconds).astimezone(self.zone)) / DAY, 1)
        before = bisect_left(self.active_days, day)
        is_active = before < len(self.active_days) and self.active_days[before] == day
        return before + (part if is_active else 0.0)
