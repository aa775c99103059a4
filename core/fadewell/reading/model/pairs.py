"""The head that says what a later claim does to an earlier one, from a vector of each.

Two texts read side by side learn far less from a few thousand pairs: the base model was trained to
give one text a vector.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.products import dots


def pair_features(later: Any, earlier: Any) -> list[Any]:
    """Of two unit vectors, numpy's or torch's. Each part is scaled to numbers of about 0.4."""
    return [8 * later, 8 * earlier, 100 * later * earlier, 8 * abs(later - earlier)]


class PairHead:
    def __init__(self, adapter: Mapping[str, Vectors]) -> None:
        self._weights = {n: each for n, each in adapter.items() if n.startswith("pairs.")}

    def __call__(self, later: Vectors, earlier: Vectors) -> Vectors:
        """The log odds of each `Bearing`."""
        hidden = self._layer("hidden", np.concatenate(pair_features(later, earlier))).clip(min=0)
        return self._layer("out", hidden) + self._layer("cosine", later[None] @ earlier)

    def _layer(self, name: str, given: Vectors) -> Vectors:
        weight, bias = (self._weights[f"pairs.{name}.{part}"] for part in ("weight", "bias"))
        values: Vectors = dots(given[None], weight)[0] + bias
        return values
