"""The forgetting curve. Time is in days."""

import math

_SPACING_GAIN = 3.0


def importance(priority: int) -> float:
    return max(0.1, priority / 10)


def decay_rate(base: float, priority: int, stability: float) -> float:
    """Decay per day: slower for important memories, and for well-rehearsed ones."""
    return base * (1 - 0.8 * importance(priority)) / stability


def retention(rate: float, days: float) -> float:
    """The share that is left. A clock that went back counts as no time."""
    return math.exp(-rate * max(0.0, days))


def strength(priority: int, retained: float) -> float:
    return importance(priority) * retained


def reinforced_stability(stability: float, retained: float) -> float:
    """The more had been forgotten, the more a recall adds, so cramming earns nothing."""
    return stability + _SPACING_GAIN * (1 - retained) * math.sqrt(stability)
