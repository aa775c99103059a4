"""Models that run through sentence-transformers: any embedder, and the reranker."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fadewell.errors import require
from fadewell.models.embedding.base import Vectors
from fadewell.runtime.downloads import check_hub_answers, model_error


class SentenceTransformerEmbedder:
    def __init__(self, name: str, *, own_prompts: bool) -> None:
        """Without `own_prompts`, the model adds no prefix, since the texts come with theirs."""
        self._model = _load("SentenceTransformer", name)
        self._options = {"show_progress_bar": False, "prompt": None if own_prompts else ""}

    def embed_documents(self, texts: list[str]) -> Vectors:
        return np.asarray(self._model.encode_document(texts, **self._options))

    def embed_query(self, text: str) -> Vectors:
        return np.asarray(self._model.encode_query(text, **self._options))


class CrossEncoder:
    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name)

    def logits(self, query: str, texts: Sequence[str]) -> Vectors:
        """How well each text answers the query, as log odds."""
        from torch.nn import Identity

        pairs = [(query, text) for text in texts]
        return np.asarray(
            self._model.predict(
                pairs, batch_size=8, activation_fn=Identity(), show_progress_bar=False
            )
        )


def _load(class_name: str, name: str) -> Any:
    model_class = getattr(require("sentence_transformers", "models"), class_name)
    try:
        try:
            return model_class(name, local_files_only=True)
        except (OSError, ValueError):
            check_hub_answers()
            return model_class(name)
    except Exception as error:  # The hub's client raises its transport's errors as they come.
        raise model_error(f"Cannot load the model {name!r}", error) from error
