"""Memory for `create_agent`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from fadewell import MemoryBank, UserMemory
from fadewell.agents.conversation import Conversation
from fadewell.agents.layout import Writer
from fadewell.agents.messages import Message
from fadewell.agents.settings import Capture, OnError, Placement, Settings, Shared, guarded
from fadewell_langchain import endings, graph, internals
from fadewell_langchain.callbacks import ModelWatch, watching
from fadewell_langchain.chat import conversation_in_graph
from fadewell_langchain.messages import DIALECT, text_of
from fadewell_langchain.runs import MemoryState, RunView
from fadewell_langchain.tools import tools_for
from fadewell_langchain.users import Users

_log = logging.getLogger("fadewell")

_NOT_STORED = (
    "The user's message was not stored: other middleware took it out of the model's request. "
    "List FadewellMiddleware before that middleware to store it."
)
_UNGUARDED = "A reply was not stored, since its run was stopped before the guards in %s had run."
_LEAST_RESULT_BUDGET = 500  # A tool must have room for what a small context had to shorten.


class FadewellMiddleware(AgentMiddleware[MemoryState, Any]):
    """Stores each turn, and opens the user's message with up to `budget` tokens of memories.

    The user is the `user_id` in the run's context, unless one is fixed here. With a
    `history_limit` in tokens, older messages leave the prompt and come back through memory.
    """

    state_schema = MemoryState

    def __init__(
        self,
        bank: MemoryBank | UserMemory,
        budget: int = 1000,
        *,
        user_id: str | None = None,
        namespace: str = "default",
        history_limit: int | None = None,
        tools: bool = True,
        editing: bool = False,
        on_error: OnError = "raise",
        placement: Placement = "user",
        capture: Capture = "both",
        tool_results: bool = False,
        shared: Shared = (),
    ) -> None:
        self._users = Users(bank, user_id, namespace, shared)
        self._settings = Settings(budget, history_limit, placement, capture, tool_results, on_error)
        result_budget = max(budget, _LEAST_RESULT_BUDGET)
        self.tools = tools_for(self._users, editing, result_budget, on_error) if tools else []

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        call, response = _ModelCall(self._turn(request.runtime), request), None
        request = call.with_memories()
        try:
            with watching(call.watch):
                response = handler(request)
        finally:
            update = call.save(response)
        return ExtendedModelResponse(response, Command(update=update))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        call, response = _ModelCall(self._turn(request.runtime), request), None
        request = await asyncio.to_thread(call.with_memories)
        try:
            with watching(call.watch):
                response = await handler(request)
        finally:
            update = await asyncio.to_thread(call.save, response)
        return ExtendedModelResponse(response, Command(update=update))

    def after_agent(self, state: MemoryState, runtime: Runtime[Any]) -> None:
        """Other middleware may still change the answer, so it is stored when the run has ended."""
        turn = self._turn(runtime)
        turn.ending.when_finished = partial(turn.finish, state)

    async def aafter_agent(self, state: MemoryState, runtime: Runtime[Any]) -> None:
        self.after_agent(state, runtime)

    def _turn(self, runtime: Runtime[Any]) -> "_Turn":
        internals.hide_node(f"{self.name}.after_agent")
        if (run_id := graph.run_id()) is None:
            raise internals.unsupported()
        memory = self._users.of(runtime.context)
        conversation = conversation_in_graph(memory, graph.thread_id(), self._settings)
        return _Turn(conversation, run_id, endings.guards_among(internals.node_names(), self.name))


class _Turn:
    """One run of the agent, in one user's thread."""

    def __init__(self, conversation: Conversation, run_id: UUID, guards: set[str]) -> None:
        self.conversation, self.ending, self.guards = conversation, endings.of(run_id), guards

    def view(self, state: Mapping[str, Any], sent: Sequence[BaseMessage] | None = None) -> RunView:
        return RunView(state, self.ending.invocation, self._has_stored, sent)

    def finish(self, state: Mapping[str, Any], messages: list[BaseMessage] | None) -> None:
        if messages is None:
            reply = self.ending.reply
            messages = [*state["messages"], *([reply] if reply and not reply.tool_calls else [])]
        self.save({**state, "messages": messages})

    def save(self, state: Mapping[str, Any]) -> None:
        self.conversation.save(self.view(state).history, over=True)

    def _has_stored(self, message_id: object) -> bool:
        with guarded(self.conversation.settings.on_error, "reading the history"):
            return self.conversation.has_stored(message_id)
        return False


class _ModelCall:
    def __init__(self, turn: _Turn, request: ModelRequest[Any]) -> None:
        self._turn, self._conversation, self._request = turn, turn.conversation, request
        self._view = turn.view(request.state, request.messages)
        self.watch = ModelWatch(request.model, None)
        turn.ending.when_stopped, turn.ending.reply = self._save_what_was_shown, None
        turn.ending.guards_to_come = set(turn.guards)

    def with_memories(self) -> ModelRequest[Any]:
        """The request with memory's blocks. The agent's state stays as it is."""
        view, system = self._view, self._request.system_message
        prompt = self._conversation.prompt(
            view.history, question=view.lost_question, is_rewound=self._is_rewound
        )
        if system and prompt.system_block:
            system = DIALECT.with_ending(system, prompt.system_block)  # type: ignore[assignment]
            prompt = replace(prompt, system_block="")
        messages: list[Any] = Writer(DIALECT, prompt).messages(self._request.messages)
        if prompt.system_block:
            system, *messages = messages
        self.watch = ModelWatch(self._request.model, messages[-1] if messages else None)
        return self._request.override(system_message=system, messages=messages)

    def save(self, response: ModelResponse[Any] | None) -> dict[str, Any]:
        """Store what reached the model, even if the model failed. Returns a state update."""
        view, results = self._view, response.result if response else []
        reply = next((m for m in reversed(results) if isinstance(m, AIMessage)), None)
        if reply and not self.watch.is_from_a_model(reply):
            reply = None
        if reply:
            reply.id = reply.id or str(uuid4())
        self._turn.ending.reply = reply
        run = view.run | {
            "reply_id": reply.id if reply else None,
            "ending": not _leaves_a_tool_to_run(results),
            "structured": bool(response and response.structured_response is not None),
        }
        update: dict[str, Any] = {"fadewell_run": run}
        if not (self.watch.was_called or run["reply_id"]):
            run["saved"] = True  # A guard has held it back, so there is nothing to store.
        elif self._conversation.save(view.history):
            if view.lost_question and not run["saved"]:
                _log.warning(_NOT_STORED)
            run["saved"] = True
            if self._is_captured():
                update["fadewell_stored"] = view.stored_ids()
        return update

    def _save_what_was_shown(self, is_closed: bool) -> None:
        """The run was stopped, so this is as much of an answer as there will be."""
        ending, streamed = self._turn.ending, self.watch.streamed
        reply = ending.reply if is_closed or streamed else None
        if not (text := text_of(reply) if reply else streamed):
            return
        if ending.guards_to_come:
            _log.warning(_UNGUARDED, ", ".join(sorted(ending.guards_to_come)))
            return
        shown = AIMessage(text, id=(reply and reply.id) or str(uuid4()))
        state = self._request.state
        run = self._view.run | {"reply_id": shown.id, "structured": False}
        self._turn.save({**state, "messages": [*state["messages"], shown], "fadewell_run": run})

    def _is_captured(self) -> bool:
        question = Message("user", self._view.run["question"] or "...")
        return bool(
            self._request.messages and self._conversation.settings.captured(question, question)
        )

    def _is_rewound(self) -> bool:
        """Whether the run goes on from an earlier checkpoint, or rewrites a stored message."""
        if not internals.has_checkpointer():
            return False
        has_last_stored = self._view.has_last_stored
        if has_last_stored or (has_last_stored is None and graph.began_at_a_checkpoint()):
            return True
        return self._conversation.has_stored(self._view.run["question_id"])


def _leaves_a_tool_to_run(results: Sequence[BaseMessage]) -> bool:
    calls = {call["id"] for m in results if isinstance(m, AIMessage) for call in m.tool_calls}
    return bool(calls - {m.tool_call_id for m in results if isinstance(m, ToolMessage)})
