"""Any embedder, behind one checked interface that yields unit vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fadewell.config import DEFAULT_EMBEDDER, EmbeddingConfig
from fadewell.embedding.base import Embedder, LlamaIndexEmbedder, Vectors
from fadewell.embedding.onnx import OnnxEmbedder, is_copy_of_default
from fadewell.embedding.transformers import SentenceTransformerEmbedder
from fadewell.errors import ConfigError, ModelError
from fadewell.lazy import Lazy
from fadewell.text.language import is_english

_UNRELATED = [
    "The ferry leaves from the north pier at dawn.",
    "She whisked three eggs into the batter.",
    "Our quarterly tax return is overdue.",
    "A violin string snapped during rehearsal.",
    "The compiler rejects this recursive type.",
    "My knee has hurt since the marathon.",
]


class Encoder:
    def __init__(
        self, config: EmbeddingConfig, given: Embedder | LlamaIndexEmbedder | None
    ) -> None:
        if given is None:
            self.name = DEFAULT_EMBEDDER if is_copy_of_default(config.model) else config.model
            self._embedder = Lazy(lambda: _load(self.name, config))
        else:
            embedder = _adapt(given)
            self.name = _name_of(given)
            self._embedder = Lazy(lambda: embedder)

    def passages(self, texts: list[str]) -> Vectors:
        embedder = self._embedder()
        return self._checked(lambda: embedder.embed_documents(texts), len(texts))

    def query(self, text: str) -> Vectors:
        embedder = self._embedder()
        vector: Vectors = self._checked(lambda: [embedder.embed_query(text)], 1)[0]
        return vector

    def can_read(self, text: str) -> bool:
        """The default model knows English alone, and finds all text of another language alike."""
        return self.name != DEFAULT_EMBEDDER or text.isascii() or is_english(text)

    def measure(self) -> tuple[int, float]:
        """The vectors' width, and the cosine that this model gives to unrelated texts.

        That cosine is near 0 for some models and above 0.7 for others; scores are counted from it.
        """
        vectors = self.passages(_UNRELATED)
        pairs = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return vectors.shape[1], float(np.clip(pairs.mean(), 0, 0.9))

    def _checked(self, embed: Callable[[], Any], count: int) -> Vectors:
        try:
            vectors = np.asarray(embed(), np.float32)
        except Exception as error:  # The embedder may be anyone's code.
            raise ModelError(f"The embedder {self.name} failed: {error!r}.") from error
        if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
            raise ModelError(f"The embedder {self.name} must give one finite vector for each text.")
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return unit


def similarity(cosines: Vectors, baseline: float) -> Vectors:
    """Cosines on a scale where unrelated texts have 0 and equal ones 1."""
    return ((cosines - baseline) / (1 - baseline)).clip(0, 1)


class _FromLlamaIndex:
    def __init__(self, model: Any) -> None:
        self.embed_documents = model.get_text_embedding_batch
        self.embed_query = model.get_query_embedding


def _load(name: str, config: EmbeddingConfig) -> Embedder:
    if name == DEFAULT_EMBEDDER:
        return OnnxEmbedder(config)
    return SentenceTransformerEmbedder(config.model)


def _adapt(given: Any) -> Embedder:
    if hasattr(given, "get_text_embedding_batch"):
        return _FromLlamaIndex(given)
    if not (hasattr(given, "embed_documents") and hasattr(given, "embed_query")):
        raise ConfigError(
            "embedder= takes a LangChain or LlamaIndex embedding object, or any object with "
            "embed_documents(texts) and embed_query(text). To name a model, set embedding.model."
        )
    embedder: Embedder = given
    return embedder


def _name_of(given: object) -> str:
    names = (getattr(given, attribute, None) for attribute in ("model_name", "model", "model_id"))
    return next((n for n in names if isinstance(n, str) and n != "unknown"), type(given).__name__)
