"""Logistic regression on a text's vector and its commonest words.

The vector tells what a text is about. The words tell its form, which sentence embeddings mostly
drop: "I'm vegan" and "is it vegan" lie close together. The words are English, so a second set of
weights, fitted to the vectors alone, serves other languages.
"""

import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from fadewell.embedding.base import Vectors
from fadewell.text.language import is_english

VERSION = 1  # Raise it when a change here makes the fits that are kept wrong.

_WORD = re.compile(r"\w+|\?")
_MOST_WORDS = 1_000
_WORD_WEIGHT = 0.25  # Beside a vector of length 1.
_PENALTY = 0.05
_STEPS = 150


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: list[str]
    words: list[str]
    weights: Vectors  # A row for each dimension, then for the bias, then for each word.
    wordless_weights: Vectors

    @classmethod
    def fit(cls, vectors: Vectors, texts: Sequence[str], labels: Sequence[str]) -> Self:
        names = list(dict.fromkeys(labels))
        targets = np.eye(len(names), dtype=np.float32)[[names.index(each) for each in labels]]
        counts = Counter(word for text in texts for word in _words_of(text))
        words = [word for word, count in counts.most_common(_MOST_WORDS) if count > 1]
        used = _used(texts, {word: place for place, word in enumerate(words)})
        return cls(names, words, _fit(vectors, used, targets), _fit(vectors, used[:, :0], targets))

    def probabilities(self, vectors: Vectors, texts: Sequence[str]) -> Vectors:
        """A row for each text, and a column for each of `labels`."""
        biased = np.hstack([vectors, np.ones((len(texts), 1), np.float32)])
        english = np.array([is_english(text) for text in texts], bool)[:, None]
        with_words = np.hstack([biased, _used(texts, self._places)]) @ self.weights
        return _softmax(np.where(english, with_words, biased @ self.wordless_weights))

    def to_bytes(self) -> bytes:
        np.savez(
            file := io.BytesIO(),
            labels=np.char.encode(self.labels),
            words=np.char.encode(self.words),
            weights=self.weights,
            wordless_weights=self.wordless_weights,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored)) as arrays:
            labels, words = ([each.decode() for each in arrays[n]] for n in ("labels", "words"))
            return cls(labels, words, arrays["weights"], arrays["wordless_weights"])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}


def _words_of(text: str) -> list[str]:
    """Words and pairs of words, the opening marked by "^". "I'm" and "im" are one word."""
    words = _WORD.findall(re.sub("['’]", "", text.lower()))
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words]))]))


def _used(texts: Sequence[str], places: dict[str, int]) -> Vectors:
    used = np.zeros((len(texts), len(places)), np.float32)
    for row, text in zip(used, texts, strict=True):
        row[[places[word] for word in _words_of(text) if word in places]] = _WORD_WEIGHT
    return used


def _fit(vectors: Vectors, used: Vectors, targets: Vectors) -> Vectors:
    """Gradient descent with momentum.

    The vectors are centred and scaled for it, since some models keep all theirs in a narrow cone.
    The weights that it returns take vectors as they come.
    """
    centre, width = vectors.mean(axis=0), vectors.shape[1]
    spread = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
    bias = np.full((len(vectors), 1), _WORD_WEIGHT, np.float32)
    inputs = np.hstack([(vectors - centre) / spread, bias, used])
    rate = 4 / (_greatest_curvature(inputs) + 4 * _PENALTY)
    weights = ahead = np.zeros((inputs.shape[1], targets.shape[1]), np.float32)
    for step in range(_STEPS):
        slope = inputs.T @ (_softmax(inputs @ ahead) - targets) + _PENALTY * ahead
        weights, before = ahead - rate * slope, weights
        ahead = weights + step / (step + 3) * (weights - before)
    weights[:width] /= spread
    weights[width] = _WORD_WEIGHT * weights[width] - centre @ weights[:width]
    return weights


def _greatest_curvature(inputs: Vectors) -> float:
    """The largest eigenvalue of `inputs.T @ inputs`, by power iteration."""
    direction = np.ones(inputs.shape[1], np.float32)
    for _ in range(12):
        direction = inputs.T @ (inputs @ (direction / np.linalg.norm(direction)))
    return float(np.linalg.norm(direction))


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Vectors = raised / raised.sum(axis=1, keepdims=True)
    return shares
