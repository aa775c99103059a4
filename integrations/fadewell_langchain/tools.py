"""Memory as LangChain tools."""

from typing import Any

from langchain.tools import ToolRuntime
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from fadewell import MemoryBank, UserMemory
from fadewell.agents.settings import OnError, Shared, check_choice, guarded
from fadewell.agents.tools import MIN_BUDGET, MISTAKES, Toolkit, agent_tools, arguments, description
from fadewell.calls import checks
from fadewell_langchain.users import Users

_NO_RUNTIME: Any = None  # LangGraph injects by annotation, and does not look inside an Optional.


def memory_tools(
    memory: UserMemory | MemoryBank,
    *,
    editing: bool = False,
    budget: int = 1000,
    namespace: str = "default",
    on_error: OnError = "raise",
    shared: Shared = (),
) -> list[BaseTool]:
    """Tools to remember, search, recall and withhold, and with `editing` to update and delete.

    Given a bank, they take the user from the `user_id` in the run's context.
    """
    users = Users(memory, namespace=namespace, shared=shared)
    return tools_for(users, editing, checks.whole(budget, "budget", MIN_BUDGET), on_error)


def tools_for(users: Users, editing: bool, budget: int, on_error: OnError) -> list[BaseTool]:
    check_choice(on_error, OnError, "on_error")
    return [
        _tool(name, method, users, budget, on_error)
        for name, method in agent_tools(editing=editing).items()
    ]


def _tool(name: str, method: str, users: Users, budget: int, on_error: OnError) -> BaseTool:
    def run(*given: Any, runtime: ToolRuntime[Any] = _NO_RUNTIME, **named: Any) -> str:
        toolkit = Toolkit(users.of(getattr(runtime, "context", None)), budget)
        with guarded(on_error, f"running {name}"):
            try:
                return str(getattr(toolkit, method)(*given, **named))
            except MISTAKES as mistake:
                raise ToolException(str(mistake)) from mistake
        raise ToolException("Memory is unavailable just now. Go on without it.")

    return StructuredTool(
        name=name,
        description=description(method),
        args_schema=arguments(method),
        func=run,
        handle_tool_error=True,
    )
