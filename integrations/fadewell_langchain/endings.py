"""Acting when a graph's run ends, which is after every hook that middleware can have."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from fadewell_langchain import graph

_MODEL = "model"  # The node that calls it, within every `wrap_model_call`.
_NO_GUARDS = (  # Their hooks come after the model, but leave its words alone.
    "AsyncSubAgentMiddleware",
    "HumanInTheLoopMiddleware",
    "ModelCallLimitMiddleware",
    "ShellToolMiddleware",
    "TodoListMiddleware",
    "ToolCallLimitMiddleware",
)


@dataclass
class Ending:
    """What to do at the end of one run. A run that fails or pauses does neither."""

    # It gets the final messages, or None if the caller's `output_keys` leave them out.
    when_finished: Callable[[list[BaseMessage] | None], object] | None = None
    # It is told whether a stream was closed, which has shown its steps. A cancelled run may not.
    when_stopped: Callable[[bool], object] | None = None
    reply: AIMessage | None = None  # The latest, as the guards so far have left it.
    guards_to_come: set[str] = field(default_factory=set)  # The nodes that have yet to see it.
    running_nodes: dict[UUID, str] = field(default_factory=dict)  # Less the first model call.
    invocation: str = field(default_factory=lambda: uuid4().hex)  # A caller may reuse a run's id.


_endings: dict[UUID | None, Ending] = {}


def of(run_id: UUID) -> Ending:
    return _endings.setdefault(run_id, Ending())


def guards_among(nodes: Iterable[str], own_name: str) -> set[str]:
    """The nodes in which other middleware may redact or refuse a reply."""
    return {
        _MODEL if node.startswith("PIIMiddleware[") else node  # It wraps the model call too.
        for node in nodes
        if node.endswith((".after_model", ".after_agent"))
        and not node.startswith((f"{own_name}.", *_NO_GUARDS))
    }


class _Ender(BaseCallbackHandler):
    """It is not inline, so an async run waits for it in a thread."""

    raise_error = True
    ignore_llm = ignore_chat_model = ignore_agent = ignore_retriever = ignore_custom_event = True

    @property
    def ignore_chain(self) -> bool:
        return not _endings

    def on_chain_start(
        self, *_: Any, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        if outer := _endings.get(parent_run_id):
            outer.running_nodes[run_id] = details.get("name", "")

    def on_chain_end(
        self, outputs: Any, *, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        if (ending := _endings.pop(run_id, None)) and ending.when_finished:
            ending.when_finished(outputs.get("messages") if isinstance(outputs, dict) else None)
        if outer := _endings.get(parent_run_id):
            node = outer.running_nodes.pop(run_id, _MODEL)
            if outer.reply and node in (_MODEL, *outer.guards_to_come):
                outer.reply = _rewritten(outer.reply, outputs)
            outer.guards_to_come.discard(node)

    def on_chain_error(
        self, error: BaseException, *, run_id: UUID, parent_run_id: UUID | None = None, **_: Any
    ) -> None:
        if isinstance(error, GraphBubbleUp) and (outer := _endings.get(parent_run_id)):
            outer.when_finished = None  # A node has paused the run, which then ends as if finished.
        ending = _endings.pop(run_id, None)
        if ending and ending.when_stopped and not isinstance(error, Exception):
            ending.when_stopped(isinstance(error, GeneratorExit))


def _rewritten(reply: AIMessage, update: object) -> AIMessage:
    """The reply after a node's update. One that was removed is empty."""
    for message in _messages_in(update):
        if isinstance(message, AIMessage):
            reply = message
        elif isinstance(message, RemoveMessage) and message.id == reply.id:
            reply = AIMessage("")
    return reply


def _messages_in(update: object) -> list[BaseMessage]:
    """Those that a node has written, in any of the forms that it may return."""
    if isinstance(update, Command):
        return _messages_in(update.update)
    if isinstance(update, dict):
        return _messages_in(update.get("messages"))
    if isinstance(update, list):
        return [message for each in update for message in _messages_in(each)]
    return [update] if isinstance(update, BaseMessage) else []


graph.listen_everywhere(_Ender())
