import numpy as np
import pytest

from fadewell.text.digest import digest
from fadewell.text.terms import terms


class WordEmbedder:
    """Quick enough for long threads, and fails on request."""

    broken = False

    def embed_query(self, text):
        if self.broken:
            raise ConnectionError("the embedding service is down")
        vector = np.zeros(256)
        for term in terms(text):
            vector[digest(term) % 256] += 1
        return vector

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def quick_bank(open_bank, embedder):
    return open_bank(embedder=embedder, storage={"index": "exact"})


@pytest.fixture
def long_chat():
    """`long_chat(n)`: n turns as (role, text). Only the first one is about the boiler."""

    def long_chat(length):
        said = ["The boiler code is 4471."] + [f"Parcel {n:03} left." for n in range(1, length)]
        return [(("user", "assistant")[n % 2], text) for n, text in enumerate(said)]

    return long_chat
