# mypy: disable-error-code="import-not-found,import-untyped"
"""LlamaIndex's `VectorMemory` over embedded Qdrant. Chroma refuses its nested metadata."""

from datetime import datetime
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import VectorMemory
from llama_index.core.schema import TextNode
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient

from benchmarks.adapters import MINILM, USER, Adapter, Hit, Line, Thread


class LlamaIndexVectorMemory(Adapter):
    def __init__(self, folder: Path, now: datetime) -> None:
        self._client = QdrantClient(path=str(folder))
        self._embedder = HuggingFaceEmbedding(MINILM, cache_folder=HF_HUB_CACHE)
        store = QdrantVectorStore(USER, client=self._client)
        self._memory = VectorMemory.from_defaults(store, self._embedder)

    def add(self, thread: Thread) -> None:
        """`put` takes one message, so a batch goes to the memory's index as the same nodes."""
        if len(thread.lines) == 1 and self._client.collection_exists(USER):
            self._memory.put(_message(thread.lines[0]))
        else:  # This also makes the collection, without which `put` fails.
            self._memory.vector_index.insert_nodes([_node(line) for line in thread.lines])

    def search(self, query: str, k: int) -> list[Hit]:
        self._memory.retriever_kwargs = {"similarity_top_k": k}
        found = self._memory.get(query)
        return [Hit(id=hit.additional_kwargs["line"], text=hit.content or "") for hit in found]

    def embed(self, query: str) -> object:
        return self._embedder.get_query_embedding(query)

    def close(self) -> None:
        self._client.close()


def _message(line: Line) -> ChatMessage:
    """Every turn is a user's, as `VectorMemory` joins other roles to the turn before."""
    return ChatMessage(str(line), role="user", additional_kwargs={"line": line.id})


def _node(line: Line) -> TextNode:
    return TextNode(
        text=str(line),
        metadata={"sub_dicts": [_message(line).model_dump(mode="json")]},
        excluded_embed_metadata_keys=["sub_dicts"],
    )
