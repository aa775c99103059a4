"""How each adapter is trained."""

from pathlib import Path
from typing import NamedTuple

from fadewell.reading.model.bases import ENGLISH, MULTILINGUAL, Base
from training import examples


class Recipe(NamedTuple):
    base: Base
    epochs: int
    rank: int
    rate: float
    fixed_layers: int  # So many of the lowest get no adapter.
    times: dict[str, int]  # How often a file's examples count, if not once.

    @property
    def files(self) -> list[Path]:
        return [path for path in examples.files() if self.times.get(path.stem, 1)]


_ENGLISH_ONLY = ("at_length", "conversing", "drafting", "errands", "musing", "plain")

# In a short trial, Muon at rank 64 found more spans than Adam at rank 32, or than a lower rate.
RECIPES = (
    Recipe(
        ENGLISH,
        epochs=4,
        rank=64,
        rate=3.5e-3,
        fixed_layers=0,
        times={"notes": 2, "errands": 3, "plain": 3, "languages": 0},
    ),
    # The lowest layers bring all languages together, which mostly English examples would undo.
    Recipe(
        MULTILINGUAL,
        epochs=2,
        rank=48,
        rate=3e-3,
        fixed_layers=3,
        times={"notes": 2, "languages": 3} | dict.fromkeys(_ENGLISH_ONLY, 0),
    ),
)
