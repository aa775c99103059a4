"""Memory as a LlamaIndex retriever."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from llama_index.core import Settings
from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from fadewell import Context, Hit, UserMemory
from fadewell.agents.retrieving import describe, describe_item, retrieve
from fadewell.agents.settings import user_memory

_FOR_THE_MODEL = {"at", "speaker", "state", "shared_from"}


class FadewellRetriever(BaseRetriever):
    """Searches one user's memory. `filters` are the filters of `UserMemory.search`."""

    def __init__(
        self,
        memory: UserMemory,
        k: int = 5,
        *,
        min_score: float = 0.0,
        reinforce: bool = True,
        filters: Mapping[str, Any] | None = None,
        callback_manager: CallbackManager | None = None,
        shared: Iterable[UserMemory] = (),
    ) -> None:
        super().__init__(callback_manager)
        self._memory = user_memory(memory).with_shared(shared)
        self._options = {"k": k, "min_score": min_score, "reinforce": reinforce, **(filters or {})}

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return list(map(_node, retrieve(self._memory, query_bundle.query_str, self._options)))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


class FadewellRecall(BaseRetriever):
    """One turn's recall, as a retriever, so that LlamaIndex's instrumentation sees it."""

    def __init__(self, recall: Callable[[], Context]) -> None:
        super().__init__(Settings.callback_manager)
        self._recall = recall

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        self.context = self._recall()
        return [
            NodeWithScore(
                node=TextNode(id_=item.memory.id, text=item.text, metadata=describe_item(item)),
                score=item.score,
            )
            for item in self.context.items
        ]


def as_retrieval(query: str, recall: Callable[[], Context]) -> Context:
    (retriever := FadewellRecall(recall)).retrieve(query)
    return retriever.context


def _node(hit: Hit) -> NodeWithScore:
    """The score stays out of the metadata: fusion knows a node again by its text and metadata."""
    metadata = describe(hit.memory)
    node = TextNode(
        id_=hit.memory.id,
        text=hit.text,
        metadata=metadata,
        excluded_llm_metadata_keys=sorted(metadata.keys() - _FOR_THE_MODEL),
        excluded_embed_metadata_keys=list(metadata),
    )
    return NodeWithScore(node=node, score=hit.score)
