"""Fadewell for LlamaIndex."""

from fadewell.errors import require

require("llama_index.core", "llamaindex")

from fadewell_llamaindex.block import FadewellMemoryBlock  # noqa: E402
from fadewell_llamaindex.memory import FadewellMemory  # noqa: E402
from fadewell_llamaindex.retriever import FadewellRetriever  # noqa: E402
from fadewell_llamaindex.tools import memory_tools  # noqa: E402

__all__ = ["FadewellMemory", "FadewellMemoryBlock", "FadewellRetriever", "memory_tools"]
