# mypy: disable-error-code="import-not-found,import-untyped"
"""LangChain's retriever over a persistent Chroma collection."""

from datetime import datetime
from pathlib import Path

from langchain_chroma import Chroma
from langchain_huggingface import HuggingFaceEmbeddings

from benchmarks.adapters import MINILM, USER, Adapter, Hit, Thread


class LangChainChroma(Adapter):
    def __init__(self, folder: Path, now: datetime) -> None:
        self._embeddings = HuggingFaceEmbeddings(model_name=MINILM)
        self._store = Chroma(USER, self._embeddings, persist_directory=str(folder))
        self._retriever = self._store.as_retriever()

    def add(self, thread: Thread) -> None:
        texts = [str(line) for line in thread.lines]
        self._store.add_texts(texts, ids=[line.id for line in thread.lines])

    def search(self, query: str, k: int) -> list[Hit]:
        found = self._retriever.invoke(query, k=k)
        return [Hit(id=document.id, text=document.page_content) for document in found]

    def embed(self, query: str) -> object:
        return self._embeddings.embed_query(query)
