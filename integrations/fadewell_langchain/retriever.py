"""Memory as a LangChain retriever."""

import asyncio
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, Field

from fadewell import UserMemory
from fadewell.agents.retrieving import describe, retrieve
from fadewell.agents.settings import user_memory


class FadewellRetriever(BaseRetriever):
    """Searches one user's memory. Keywords of `invoke` override these settings and filters."""

    model_config = ConfigDict(extra="forbid")

    memory: UserMemory = Field(exclude=True)
    k: int = 5
    min_score: float = 0.0
    reinforce: bool = True
    filters: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, memory: UserMemory, **settings: Any) -> None:
        settings["memory"] = user_memory(memory).with_shared(settings.pop("shared", ()))
        super().__init__(**settings)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **overrides: Any
    ) -> list[Document]:
        return self._search(query, overrides)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **overrides: Any
    ) -> list[Document]:
        return await asyncio.to_thread(self._search, query, overrides)

    def _search(self, query: str, overrides: dict[str, Any]) -> list[Document]:
        options = {"k": self.k, "min_score": self.min_score, "reinforce": self.reinforce}
        options |= self.filters | overrides.pop("filters", {}) | overrides
        options.pop("verbose", None)  # LangChain's own.
        return [
            Document(
                hit.text,
                id=hit.memory.id,
                metadata=describe(hit.memory) | {"score": hit.score},
            )
            for hit in retrieve(self.memory, query, options)
        ]
