"""Kernel ridge regression: a text takes the labels of the examples that it is like.

Likeness has two parts. The vector tells what a text is about. Its words tell its form, which
sentence embeddings mostly drop: "I'm vegan" and "is it vegan" lie close together. The words are
English, so a second set of weights, fitted to the vectors alone, serves other languages.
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

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.products import dots
from fadewell.text.language import is_english

VERSION = 3  # Raise it when a change here makes the fits that are kept wrong.

_WORD = re.compile(r"\w+|\?")
_SHARPNESS = 1.8  # How quickly likeness falls with the cosine.
_WORD_WEIGHT = 0.7
_PENALTY = 0.3
_GAIN = 2.0  # The penalty shrinks the scores, which would leave every chance too near the others.
_ARRAYS = ("centre", "examples", "weights", "word_weights", "wordless_weights")


@dataclass(frozen=True, eq=False)
class Classifier:
    """Each matrix of weights has a column for each label."""

    labels: list[str]
    words: list[str]
    centre: Vectors  # Some models keep all their vectors in a narrow cone around this.
    examples: Vectors
    weights: Vectors  # A row for each example.
    word_weights: Vectors  # A row for each word.
    wordless_weights: Vectors

    @classmethod
    def fit(cls, vectors: Vectors, texts: Sequence[str], labels: Sequence[str]) -> Self:
        names = list(dict.fromkeys(labels))
        targets = np.eye(len(names), dtype=np.float32)[[names.index(each) for each in labels]]
        counts = Counter(word for text in texts for word in _words_of(text))
        words = [word for word, count in counts.items() if count > 1]
        used = _used(texts, {word: place for place, word in enumerate(words)})
        examples = _unit(vectors - (centre := vectors.mean(axis=0)))
        likeness = _likeness(examples, examples) + _PENALTY * np.eye(len(texts), dtype=np.float32)
        weights = np.linalg.solve(likeness + used @ used.T, targets)
        wordless = np.linalg.solve(likeness, targets)
        return cls(names, words, centre, examples, weights, used.T @ weights, wordless)

    def probabilities(self, vectors: Vectors, texts: Sequence[str]) -> Vectors:
        """A row for each text, and a column for each of `labels`."""
        likeness = _likeness(_unit(vectors - self.centre), self.examples)
        scores = dots(likeness, self.weights.T)
        scores += dots(_used(texts, self._places), self.word_weights.T)
        if foreign := [place for place, text in enumerate(texts) if not is_english(text)]:
            scores[foreign] = dots(likeness[foreign], self.wordless_weights.T)
        return _nearest_shares(np.asarray(_GAIN * scores, np.float32))

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self, name).astype(np.float16) for name in _ARRAYS}
        arrays["examples"] = np.rint(self.examples * (127 / abs(self.examples).max(initial=1e-6)))
        arrays["examples"] = arrays["examples"].astype(np.int8)
        arrays["centre"] = self.centre
        arrays |= {name: np.char.encode(getattr(self, name)) for name in ("labels", "words")}
        # Compressed, or a search of the ledger for a forgotten word would find it among these.
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored)) as found:
            labels, words = ([each.decode() for each in found[n]] for n in ("labels", "words"))
            centre, examples, *weights = (found[name].astype(np.float32) for name in _ARRAYS)
        return cls(labels, words, centre, _unit(examples), *map(np.asfortranarray, weights))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}


def _words_of(text: str) -> list[str]:
    """Words and pairs of words, the opening marked by "^". "I'm" and "im" are one word."""
    words = _WORD.findall(re.sub("['’]", "", text.lower()))
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words]))]))


def _used(texts: Sequence[str], places: dict[str, int]) -> Vectors:
    used = np.zeros((len(texts), len(places)), np.float32)
    for row, words in zip(used, map(_words_of, texts), strict=True):
        known = [places[word] for word in words if word in places]
        row[known] = _WORD_WEIGHT / max(len(words), 1) ** 0.5
    return used


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    return unit


def _likeness(vectors: Vectors, examples: Vectors) -> Vectors:
    likeness: Vectors = np.exp(_SHARPNESS * (dots(vectors, examples) - 1))
    return likeness


def _nearest_shares(scores: Vectors) -> Vectors:
    """For each row, the nearest one that is nowhere negative and adds up to 1."""
    descending = -np.sort(-scores, axis=1)
    excess = (descending.cumsum(axis=1) - 1) / np.arange(1, scores.shape[1] + 1, dtype=np.float32)
    shares: Vectors = (scores - excess.max(axis=1, keepdims=True)).clip(0)
    return shares
