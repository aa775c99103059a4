"""What an embedding model has to offer."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    """LangChain's `Embeddings` fit as they are. A `model_name` or `model` attribute names it."""

    def embed_documents(self, texts: list[str], /) -> ArrayLike: ...

    def embed_query(self, text: str, /) -> ArrayLike: ...


class LlamaIndexEmbedder(Protocol):
    """The part of LlamaIndex's `BaseEmbedding` that is used."""

    def get_text_embedding_batch(self, texts: list[str], /) -> Sequence[Sequence[float]]: ...

    def get_query_embedding(self, query: str, /) -> Sequence[float]: ...
