"""Memory as LlamaIndex tools."""

from collections.abc import Iterable
from typing import Any

from llama_index.core.tools import FunctionTool, ToolMetadata

from fadewell import UserMemory
from fadewell.agents.settings import user_memory
from fadewell.agents.tools import Toolkit, agent_tools, arguments, description


def memory_tools(
    memory: UserMemory,
    *,
    editing: bool = False,
    budget: int = 1000,
    shared: Iterable[UserMemory] = (),
) -> list[FunctionTool]:
    """Tools to remember, search and recall, and with `editing` to update and forget."""
    toolkit = Toolkit(user_memory(memory).with_shared(shared), budget)
    return [_tool(name, method, toolkit) for name, method in agent_tools(editing=editing).items()]


def _tool(name: str, method: str, toolkit: Toolkit) -> FunctionTool:
    schema = arguments(method)

    def run(*given: Any, **named: Any) -> str:
        """LlamaIndex passes on whatever the model wrote, so the schema is applied here."""
        checked = schema(**dict(zip(schema.model_fields, given, strict=False)), **named)
        return str(getattr(toolkit, method)(**dict(checked)))

    return FunctionTool(run, ToolMetadata(description(method), name, schema))
