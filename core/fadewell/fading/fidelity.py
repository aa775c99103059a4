"""From retention and relevance to the level at which a memory is shown."""

from fadewell.config import FidelityConfig
from fadewell.fading.curve import importance
from fadewell.records import Level

GHOST_BOOST = 0.1
GHOST_BOOST_DAYS = 1.0


def resting(priority: int, retained: float, floor: float) -> float:
    """Fidelity when nothing cues the memory."""
    return max(floor, min(1.0, importance(priority) + 0.5) * retained)


def fidelity(at_rest: float, activation: float, boosted: bool) -> float:
    return max(at_rest, activation) + (GHOST_BOOST if boosted else 0.0)


def level(value: float, config: FidelityConfig, pressure: float = 0.0) -> Level:
    """The level for a fidelity. Full pressure doubles the thresholds."""
    if not config.enabled:
        return Level.FULL
    for candidate, threshold in (
        (Level.FULL, config.full_threshold),
        (Level.SUMMARY, config.summary_threshold),
        (Level.ESSENCE, config.essence_threshold),
    ):
        if value >= threshold * (1 + pressure):
            return candidate
    return Level.GHOST
