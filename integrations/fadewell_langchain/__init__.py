"""Fadewell for LangChain and LangGraph."""

from typing import TYPE_CHECKING, Any

from fadewell.errors import require

require("langchain.agents", "langchain")

from fadewell_langchain.chat import FadewellChat  # noqa: E402
from fadewell_langchain.middleware import FadewellMiddleware  # noqa: E402
from fadewell_langchain.retriever import FadewellRetriever  # noqa: E402
from fadewell_langchain.store import FadewellStore  # noqa: E402
from fadewell_langchain.tools import memory_tools  # noqa: E402

if TYPE_CHECKING:
    from fadewell_langchain.classic import FadewellMemory as FadewellMemory

# FadewellMemory is left out, so that `import *` works without langchain-classic.
__all__ = [
    "FadewellChat",
    "FadewellMiddleware",
    "FadewellRetriever",
    "FadewellStore",
    "memory_tools",
]


def __getattr__(name: str) -> Any:
    if name != "FadewellMemory":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("langchain_classic", "langchain-classic")
    from fadewell_langchain.classic import FadewellMemory

    return FadewellMemory
