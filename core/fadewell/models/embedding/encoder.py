"""Any embedder, behind one checked interface that yields unit vectors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fadewell.config import EmbeddingConfig
from fadewell.errors import ConfigError, ModelError
from fadewell.models.embedding.base import Embedder, LlamaIndexEmbedder, Vectors
from fadewell.models.embedding.fingerprint import PROBE, are_alike, from_text, to_text
from fadewell.models.embedding.onnx import OnnxEmbedder, is_copy_of_default
from fadewell.models.embedding.prefixes import Prefixes, prefixes_known_for, prefixes_set_in
from fadewell.models.embedding.transformers import SentenceTransformerEmbedder
from fadewell.runtime.downloads import DEFAULT_EMBEDDER
from fadewell.runtime.lazy import Lazy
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
            self._model = DEFAULT_EMBEDDER if is_copy_of_default(config.model) else config.model
            self._embedder = Lazy(lambda: _load(self._model, config, self._prefixes))
            usual = prefixes_known_for(self._model)
        else:
            embedder = _adapt(given)
            self._model = _name_of(given)
            self._embedder = Lazy(lambda: embedder)
            usual = Prefixes()  # An application's own embedder may add its own.
        self._prefixes_are_set = prefixes_set_in(config) is not None
        self._best_prefixes = self._prefixes = prefixes_set_in(config) or usual
        self._verdicts: dict[tuple[Prefixes, str], bool] = {}

    @property
    def name(self) -> str:
        """As a store records it."""
        if not any(self._prefixes):
            return self._model
        return f"{self._model} with the prefixes {tuple(self._prefixes)}"

    @property
    def lacks_prefixes(self) -> bool:
        return self._prefixes != self._best_prefixes

    def suit_store(self, written_by: str | None) -> None:
        """A store that was written without its model's usual prefixes goes on without them."""
        if written_by == self._model and not self._prefixes_are_set:
            self._prefixes = Prefixes()

    def use_best_prefixes(self) -> None:
        self._prefixes = self._best_prefixes

    def passages(self, texts: list[str]) -> Vectors:
        embedder, prefixed = self._embedder(), [self._prefixes.passage + text for text in texts]
        return self._checked(lambda: embedder.embed_documents(prefixed), texts)

    def embedding_once(self, known: dict[str, Vectors]) -> Callable[[Sequence[str]], Vectors]:
        """Like `passages`, but it reuses the `known` vectors, and adds each new one to them."""

        def embed(texts: Sequence[str]) -> Vectors:
            if new := [text for text in dict.fromkeys(texts) if text not in known]:
                known.update(zip(new, self.passages(new), strict=True))
            return np.array([known[text] for text in texts])

        return embed

    def query(self, text: str) -> Vectors:
        embedder, prefixed = self._embedder(), self._prefixes.query + text
        vector: Vectors = self._checked(lambda: [embedder.embed_query(prefixed)], [text])[0]
        return vector

    def fingerprint(self) -> str:
        return to_text(self.query(PROBE))

    def has_fingerprint(self, fingerprint: str, baseline: float) -> bool:
        """Each fingerprint costs one query, once."""
        if (key := (self._prefixes, fingerprint)) not in self._verdicts:
            known = from_text(fingerprint)
            self._verdicts[key] = _repeats(lambda: self.query(PROBE), known, baseline)
        return self._verdicts[key]

    def made(self, vector: Vectors, passage: str, baseline: float) -> bool:
        """Whether this model gave a stored passage its vector."""
        return _repeats(lambda: self.passages([passage])[0], vector, baseline)

    @property
    def is_english_only(self) -> bool:
        return self._model == DEFAULT_EMBEDDER

    def can_read(self, text: str) -> bool:
        """The default model knows English alone, and finds all text of another language alike."""
        return not self.is_english_only or is_english(text)

    def measure(self) -> tuple[int, float]:
        """The vectors' width, and the cosine that this model gives to unrelated texts.

        That cosine is near 0 for some models and above 0.7 for others; scores are counted from it.
        """
        vectors = self.passages(_UNRELATED)
        pairs = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return vectors.shape[1], float(np.clip(pairs.mean(), 0, 0.9))

    def _checked(self, embed: Callable[[], Any], texts: list[str]) -> Vectors:
        """An error may quote a user's text, and ours goes to logs. So it gives only the type."""
        try:
            vectors = np.asarray(embed(), np.float32)
        except Exception as error:  # The embedder may be anyone's code.
            is_ours = {*texts} <= {PROBE, *_UNRELATED}
            cause = repr(error) if is_ours else type(error).__name__
            raise ModelError(f"The embedder {self.name} failed: {cause}.") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ModelError(f"The embedder {self.name} must give one finite vector for each text.")
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return unit


def similarity(cosines: Vectors, baseline: float) -> Vectors:
    """Cosines on a scale where unrelated texts have 0 and equal ones 1."""
    return ((cosines - baseline) / (1 - baseline)).clip(0, 1)


def _repeats(embed: Callable[[], Vectors], known: Vectors, baseline: float) -> bool:
    """An embedder that disagrees with itself, as a random test double does, is taken on trust."""
    vector = embed()
    return are_alike(vector, known, baseline) or not are_alike(vector, embed(), baseline)


class _FromLlamaIndex:
    def __init__(self, model: Any) -> None:
        self.embed_documents = model.get_text_embedding_batch
        self.embed_query = model.get_query_embedding


def _load(name: str, config: EmbeddingConfig, prefixes: Prefixes) -> Embedder:
    if name == DEFAULT_EMBEDDER:
        return OnnxEmbedder(config)
    return SentenceTransformerEmbedder(config.model, own_prompts=not any(prefixes))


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
