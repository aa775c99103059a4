"""Running a base model and its adapter on onnxruntime."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.onnx import open_session
from fadewell.reading.model.bases import Base
from fadewell.reading.model.graph import build_graph
from fadewell.reading.model.inputs import HEADS, Tokenizer
from fadewell.runtime.forking import no_fork
from fadewell.text.spans import Span


class Scores(NamedTuple):
    """What the model makes of a text, in log odds."""

    spans: list[Span]  # Of its tokens.
    tokens: Vectors  # A row for each of those.
    whole: Vectors


class Network:
    """Runs one text at a time: the model scales by batch, which would change each result."""

    def __init__(self, base: Base, place: str, threads: int) -> None:
        from safetensors.numpy import load_file

        layers, self._words = base.load(place)
        adapter = {name: each.astype(np.float32) for name, each in load_file(base.adapter).items()}
        self._session = open_session(build_graph(layers, adapter, base.depth), threads)
        self._tokenize = Tokenizer(place)

    def __call__(self, text: str, beside: str = "") -> Scores:
        with no_fork():
            ids, types, spans = self._tokenize(text, beside)
            inputs = {
                "words": self._words(ids)[None],
                "places": np.arange(len(ids), dtype=np.int64),
                "types": np.array(types, np.int64),
            }
            own = self._session.run(None, inputs)[0][0, : len(spans) + 2]
        return Scores(spans, own[1:-1], own.mean(axis=0))


@lru_cache(maxsize=2)
def shared_network(base: Base, place: str, threads: int) -> Network:
    """Building one takes a moment and it holds nothing of a user's, so banks share it."""
    return Network(base, place, threads)


def one_of(scores: Vectors, head: str) -> Vectors:
    """The chances of a head's labels, where just one is true."""
    odds = np.exp(scores[..., HEADS[head]] - scores[..., HEADS[head]].max(axis=-1, keepdims=True))
    chances: Vectors = odds / odds.sum(axis=-1, keepdims=True)
    return chances


def any_of(scores: Vectors, head: str) -> Vectors:
    """The same, where any number may be."""
    chances: Vectors = (1 + np.tanh(scores[..., HEADS[head]] / 2)) / 2
    return chances
