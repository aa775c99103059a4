"""Acting when a graph's run ends, which is after every hook that middleware can have."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from fadewell_langchain import graph


@dataclass
class Ending:
    """What to do at the end of one run. A run that fails or pauses does neither."""

    # It gets the final messages, or None if the caller's `output_keys` leave them out.
    when_finished: Callable[[list[BaseMessage] | None], object] | None = None
    # It gets `reply`, if the caller can have seen that.
    when_stopped: Callable[[AIMessage | None], object] | None = None
    reply: AIMessage | None = None  # The latest, as the guards so far have left it.
    invocation: str = field(default_factory=lambda: uuid4().hex)  # A caller may reuse a run's id.


_endings: dict[UUID | None, Ending] = {}


def of(run_id: UUID) -> Ending:
    return _endings.setdefault(run_id, Ending())


class _Ender(BaseCallbackHandler):
    """It is not inline, so an async run waits for it in a thread."""

    raise_error = True
    ignore_llm = ignore_chat_model = ignore_agent = ignore_retriever = ignore_custom_event = True

    @property
    def ignore_chain(self) -> bool:
        return not _endings

    def on_chain_end(
        self, outputs: Any, *, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        if (ending := _endings.pop(run_id, None)) and ending.when_finished:
            ending.when_finished(outputs.get("messages") if isinstance(outputs, dict) else None)
        outer = _endings.get(parent_run_id)
        if outer and outer.reply and not outer.reply.tool_calls:
            outer.reply = [outer.reply, *_replies_in(outputs)][-1]

    def on_chain_error(
        self, error: BaseException, *, run_id: UUID, parent_run_id: UUID | None = None, **_: Any
    ) -> None:
        if isinstance(error, GraphBubbleUp) and (outer := _endings.get(parent_run_id)):
            outer.when_finished = None  # A node has paused the run, which then ends as if finished.
        ending = _endings.pop(run_id, None)
        if ending and ending.when_stopped and not isinstance(error, Exception):
            # A closed stream has shown its steps. A cancelled run may have shown nothing.
            ending.when_stopped(ending.reply if isinstance(error, GeneratorExit) else None)


def _replies_in(update: object) -> list[AIMessage]:
    """Those that a node has written, in any of the forms that it may return."""
    if isinstance(update, Command):
        return _replies_in(update.update)
    if isinstance(update, dict):
        return _replies_in(update.get("messages"))
    if isinstance(update, list):
        return [reply for each in update for reply in _replies_in(each)]
    return [update] if isinstance(update, AIMessage) else []


graph.listen_everywhere(_Ender())
