"""What the adapters need to know of the LangGraph run that they are in.

A node is told neither which run it belongs to nor what started that run. LangChain's callbacks are,
so one handler follows every run of the process, and keeps no more than its place.
"""

from collections import OrderedDict
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import ensure_config
from langchain_core.tracers.context import register_configure_hook

from fadewell import InvalidInputError

USER_SPEAKS = "user_speaks"  # The tag of a tool that hands its agent the user's own words.

_TOOL_RUNS_KEPT = 10_000  # They are kept past their end: a tool may start an agent and not wait.


class _Place(NamedTuple):
    node: str | None = None  # The task of a graph that the run is, or is part of.
    graph_run: UUID | None = None
    is_under_a_tool: bool = False


_places: dict[UUID | None, _Place] = {}
_tool_runs: OrderedDict[UUID | None, None] = OrderedDict()
_shared_ids: set[UUID] = set()  # Given to two runs at once, whose ends cannot be told apart.


class _Follower(BaseCallbackHandler):
    run_inline = True
    ignore_llm = ignore_chat_model = ignore_custom_event = True

    def on_chain_start(
        self, *_: Any, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        if run_id in _places:
            _shared_ids.add(run_id)
        node = (details.get("metadata") or {}).get("langgraph_checkpoint_ns")
        outer = _places.get(parent_run_id, _Place())
        graph_run = outer.graph_run if node == outer.node else parent_run_id
        _places[run_id] = _Place(node, graph_run, _is_under_a_tool(parent_run_id))

    def on_chain_end(self, *_: Any, run_id: UUID, **details: Any) -> None:
        _places.pop(run_id, None)

    on_chain_error = on_chain_end

    def on_retriever_start(
        self, *_: Any, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        if _is_under_a_tool(parent_run_id):
            _note_tool_run(run_id)

    def on_tool_start(
        self, *_: Any, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        if USER_SPEAKS not in (details.get("tags") or ()) or _is_under_a_tool(parent_run_id):
            _note_tool_run(run_id)


def _note_tool_run(run_id: UUID) -> None:
    _tool_runs[run_id] = None
    if len(_tool_runs) > _TOOL_RUNS_KEPT:
        _tool_runs.popitem(last=False)


def listen_everywhere(handler: BaseCallbackHandler) -> None:
    always = ContextVar[BaseCallbackHandler | None](type(handler).__name__, default=handler)
    register_configure_hook(always, inheritable=True, handle_class=type(handler))


listen_everywhere(_Follower())


def run_id() -> UUID | None:
    """That of the graph whose node is running, if one is."""
    graph_run = _places.get(_current_run(), _Place()).graph_run
    if graph_run in _shared_ids:
        raise InvalidInputError(
            f"Two runs have the run_id {graph_run}. Give each its own, or none."
        )
    return graph_run


def is_inside_a_tool() -> bool:
    """Whether a tool runs this agent, which makes it a subagent whose "user" is another model."""
    return _is_under_a_tool(_current_run())


def thread_id() -> object:
    return ensure_config().get("configurable", {}).get("thread_id")


def began_at_a_checkpoint() -> bool:
    """Whether the caller named the checkpoint to go on from, as one does to fork a thread."""
    return "checkpoint_id" in ensure_config().get("metadata", {})


def _current_run() -> UUID | None:
    return getattr(ensure_config().get("callbacks"), "parent_run_id", None)


def _is_under_a_tool(run: UUID | None) -> bool:
    return run in _tool_runs or _places.get(run, _Place()).is_under_a_tool
