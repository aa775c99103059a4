"""Running a base model and its adapter on onnxruntime."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.onnx import open_session
from fadewell.reading.labels import Bearing
from fadewell.reading.model.bases import Base
from fadewell.reading.model.graph import build_graph
from fadewell.reading.model.inputs import HEADS, SHARED, Tokenizer
from fadewell.reading.model.pairs import PairHead
from fadewell.runtime.forking import no_fork
from fadewell.runtime.recent import Recent
from fadewell.text.spans import Span

_VECTORS_KEPT, _SCORES_KEPT = 2_048, 256


class Scores(NamedTuple):
    """What the model makes of a text, in log odds."""

    spans: list[Span]  # Of its tokens.
    tokens: Vectors  # A row for each of those.
    whole: Vectors


class Network:
    """Runs one text at a time: the model scales by batch, which would change each result."""

    def __init__(self, base: Base, place: str, threads: int, *, is_plain: bool = False) -> None:
        """One that `is_plain` leaves the base as it is, and only its `vector` means anything."""
        from safetensors.numpy import load_file

        layers, self._words = base.load(place)
        adapter = {name: each.astype(np.float32) for name, each in load_file(base.adapter).items()}
        merged = {n: e for n, e in adapter.items() if not (is_plain and n.startswith("encoder."))}
        self._session = open_session(build_graph(layers, merged, base.depth), threads)
        self._tokenize = Tokenizer(place)
        self._pairs = PairHead(adapter)
        self._vectors = Recent[Vectors](_VECTORS_KEPT)  # An entry is weighed against many claims.
        self._scores = Recent[Scores](_SCORES_KEPT)  # A message is recalled for, and then stored.

    @no_fork()
    def __call__(self, text: str, beside: str = "") -> Scores:
        if (scores := self._scores.get(key := f"{len(text)} {text}{beside}")) is None:
            self._scores.add(key, scores := self._scored(text, beside))
        return scores

    def _scored(self, text: str, beside: str) -> Scores:
        spans, scores, _ = self._run(text, beside)
        whole = scores.mean(axis=0)
        scores[:, SHARED] += whole[HEADS["shared"]]  # So that the words of a clause tend to agree.
        return Scores(spans, scores[1:-1], whole)

    def bearing(self, later: str, earlier: str) -> dict[Bearing, float]:
        chances = _softmax(self._pairs(self.vector(later), self.vector(earlier)))
        return dict(zip(Bearing, chances.tolist(), strict=True))

    def vector(self, text: str) -> Vectors:
        with no_fork():
            if (vector := self._vectors.get(text)) is None:
                vector = self._run(text)[2].mean(axis=0)
                self._vectors.add(text, vector := vector / np.linalg.norm(vector))
        return vector

    def _run(self, text: str, beside: str = "") -> tuple[list[Span], Vectors, Vectors]:
        """The text's own tokens, with the opening and the closing one: their scores and vectors."""
        with no_fork():
            ids, types, spans = self._tokenize(text, beside)
            inputs = {
                "words": self._words(ids)[None],
                "places": np.arange(len(ids), dtype=np.int64),
                "types": np.array(types, np.int64),
            }
            scores, vectors = (e[0, : len(spans) + 2] for e in self._session.run(None, inputs))
        return spans, scores, vectors


@lru_cache(maxsize=4)
def shared_network(base: Base, place: str, threads: int, *, is_plain: bool = False) -> Network:
    """Building one takes a moment and it keeps no text, so banks share it."""
    return Network(base, place, threads, is_plain=is_plain)


def one_of(scores: Vectors, head: str) -> Vectors:
    """The chances of a head's labels, where just one is true."""
    return _softmax(scores[..., HEADS[head]])


def any_of(scores: Vectors, head: str) -> Vectors:
    """The same, where any number may be."""
    chances: Vectors = (1 + np.tanh(scores[..., HEADS[head]] / 2)) / 2
    return chances


def _softmax(scores: Vectors) -> Vectors:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Vectors = odds / odds.sum(axis=-1, keepdims=True)
    return chances
