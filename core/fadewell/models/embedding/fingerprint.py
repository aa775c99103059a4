"""Knowing an embedder by what it does, since a name or a class may stand for many models."""

from base64 import b64decode, b64encode

import numpy as np

from fadewell.models.embedding.base import Vectors

# Stores keep the vector of this sentence, so it must never change.
PROBE = "On 3 May my sister Ana moved to Lisbon, where she teaches piano and keeps two cats."

_TOLERANCE = 0.05  # Of the way to an unrelated text. One model differs a little between processors.


def to_text(vector: Vectors) -> str:
    return b64encode(vector.astype("<f2").tobytes()).decode()


def from_text(fingerprint: str) -> Vectors:
    return np.frombuffer(b64decode(fingerprint), "<f2").astype(np.float32)


def are_alike(one: Vectors, other: Vectors, baseline: float) -> bool:
    """Whether two unit vectors of one text come from the same model."""
    if one.shape != other.shape:
        return False
    one_minus_cosine = float(np.square(one - other).sum()) / 2
    return one_minus_cosine <= _TOLERANCE * (1 - baseline)
