"""Forgetting over time: one memory's curve, and the levels of all."""

from datetime import timedelta
from itertools import groupby
from typing import TYPE_CHECKING

from fadewell.calls import checks
from fadewell.notebook.style import ACCENT, INK, LEVEL_COLOURS, MUTED, add_legend, canvas, one_line
from fadewell.records import Level
from fadewell.user import UserMemory

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLE_CHARS = 70
_STEPS = 60


def plot_curve(
    memory: UserMemory, id: str, days_ahead: float = 30, *, ax: "Axes | None" = None
) -> "Axes":
    """A memory's strength over bands of its levels: solid so far, dashed if nothing recalls it."""
    points = memory.curve(id, days_ahead)
    days = [(point.at - points[0].at) / timedelta(days=1) for point in points]
    strengths = [point.strength for point in points]
    today = days[-1] - days_ahead
    ax = canvas(ax, one_line(memory.get(id).text, _TITLE_CHARS))
    _shade_levels(ax, days, [point.level for point in points])
    past = sum(day <= today + 1e-6 for day in days)
    ax.plot(days[:past], strengths[:past], color=INK, linewidth=2)
    ax.plot(days[past - 1 :], strengths[past - 1 :], "--", color=INK, label="if not recalled")
    if recalls := [(d, p.strength) for d, p in zip(days, points, strict=True) if p.recalled]:
        ax.plot(*zip(*recalls, strict=True), "o", color=ACCENT, mec="white", ms=8, label="recall")
    ax.axvline(today, color=MUTED, linewidth=1, linestyle=":", label="now")
    ax.set(xlabel="days since it was stored", ylabel="strength", ylim=(0, 1.12 * max(strengths)))
    ax.margins(x=0)
    add_legend(ax)
    return ax


def plot_levels(memory: UserMemory, days_ahead: float = 30, *, ax: "Axes | None" = None) -> "Axes":
    """How many memories will rest at each level, if nothing recalls them."""
    days = [checks.days(days_ahead) * step / _STEPS for step in range(_STEPS + 1)]
    counts = [memory.later(day).stats().levels for day in days]
    ax = canvas(ax, "Levels if nothing is recalled")
    ax.stackplot(
        days,
        [[count[level] for count in counts] for level in Level],
        labels=list(LEVEL_COLOURS),
        colors=list(LEVEL_COLOURS.values()),
        step="post",
    )
    ax.set(xlabel="days from now", ylabel="memories", ylim=(0, max(1, sum(counts[0].values()))))
    ax.locator_params(axis="y", integer=True)
    ax.margins(x=0)
    add_legend(ax)
    return ax


def _shade_levels(ax: "Axes", days: list[float], levels: list[Level]) -> None:
    start = 0
    for level, run in groupby(levels):
        stop = start + len(list(run))
        span = days[start], days[min(stop, len(days) - 1)]
        ax.axvspan(*span, color=LEVEL_COLOURS[level], alpha=0.5, linewidth=0, label=level.value)
        start = stop
