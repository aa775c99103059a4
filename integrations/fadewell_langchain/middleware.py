"""Memory for `create_agent`."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse
from langchain_core.messages import AIMessage, BaseMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from fadewell import MemoryBank, UserMemory
from fadewell.agents.conversation import Conversation
from fadewell.agents.layout import Writer
from fadewell.agents.messages import Message
from fadewell.agents.settings import Capture, OnError, Placement, Settings, Shared
from fadewell_langchain import graph
from fadewell_langchain.callbacks import ModelWatch, watching
from fadewell_langchain.chat import conversation_in_graph
from fadewell_langchain.messages import DIALECT
from fadewell_langchain.runs import MemoryState, RunView
from fadewell_langchain.tools import tools_for
from fadewell_langchain.users import Users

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
        call, response = _ModelCall(self._conversation(request.runtime), request), None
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
        call, response = _ModelCall(self._conversation(request.runtime), request), None
        request = await asyncio.to_thread(call.with_memories)
        try:
            with watching(call.watch):
                response = await handler(request)
        finally:
            update = await asyncio.to_thread(call.save, response)
        return ExtendedModelResponse(response, Command(update=update))

    def after_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any] | None:
        """Other middleware may still change the answer, so it is stored when the run has ended."""
        save = self._saving(state, runtime)
        if not (deferred := graph.defer(save)):
            save(list(state["messages"]))
        return _ending(state, deferred)

    async def aafter_agent(
        self, state: MemoryState, runtime: Runtime[Any]
    ) -> dict[str, Any] | None:
        save = self._saving(state, runtime)
        if not (deferred := graph.defer(save, in_thread=True)):
            await asyncio.to_thread(save, list(state["messages"]))
        return _ending(state, deferred)

    def _saving(self, state: MemoryState, runtime: Runtime[Any]) -> graph.Action:
        conversation = self._conversation(runtime)

        def save(messages: list[BaseMessage]) -> None:
            view = RunView(messages, {**state, "messages": messages}, finished=True)
            conversation.save(view.history, over=True)

        return save

    def _conversation(self, runtime: Runtime[Any]) -> Conversation:
        thread = runtime.execution_info.thread_id if runtime.execution_info else None
        return conversation_in_graph(self._users.of(runtime.context), thread, self._settings)


class _ModelCall:
    def __init__(self, conversation: Conversation, request: ModelRequest[Any]) -> None:
        self._conversation, self._request = conversation, request
        self._view = RunView(request.messages, request.state)
        self.watch = ModelWatch(
            request.model, request.messages[-1].id if request.messages else None
        )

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
        return self._request.override(system_message=system, messages=messages)

    def save(self, response: ModelResponse[Any] | None) -> dict[str, Any]:
        """Store what reached the model, even if the model failed. Returns a state update."""
        view, results = self._view, response.result if response else []
        reply = next((m for m in reversed(results) if isinstance(m, AIMessage)), None)
        if reply and not (self.watch.has_answered or _is_from_a_model(reply)):
            reply = None
        if reply:
            reply.id = reply.id or str(uuid4())
        run = view.run | {
            "reply_id": reply.id if reply else None,
            "ending": False,
            "structured": bool(response and response.structured_response is not None),
        }
        update: dict[str, Any] = {"fadewell_run": run, "fadewell_end": "running"}
        if not (self.watch.was_called or run["reply_id"]):
            run["saved"] = True  # A guard has held it back, so there is nothing to store.
        elif self._conversation.save(view.history):
            run["saved"] = True
            if self._is_captured():
                update["fadewell_stored"] = view.stored_ids()
        return update

    def _is_captured(self) -> bool:
        question = Message("user", self._view.run["question"] or "...")
        return bool(
            self._request.messages and self._conversation.settings.captured(question, question)
        )

    def _is_rewound(self) -> bool:
        """Whether the run goes on from an earlier checkpoint, or rewrites a stored message."""
        if not graph.has_checkpointer():
            return False
        has_last_stored = self._view.has_last_stored
        if has_last_stored or (has_last_stored is None and graph.began_at_a_checkpoint()):
            return True
        return self._conversation.has_stored(self._view.run["question_id"])


def _ending(state: MemoryState, deferred: graph.Deferred | None) -> dict[str, Any]:
    run = state.get("fadewell_run")
    return {"fadewell_end": deferred, "fadewell_run": run and run | {"ending": True}}


def _is_from_a_model(reply: AIMessage) -> bool:
    """True for a cached reply too. A message that middleware wrote has a plain "lc_" id or none."""
    return bool(reply.id) and bool(re.match("lc_run|(?!lc_)", str(reply.id)))
