"""Memory for `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AnyMessage, SystemMessage
from langgraph.runtime import Runtime

from fadewell import MemoryBank, UserMemory, checks
from fadewell.agents import policy, window
from fadewell.agents.conversation import Conversation
from fadewell.agents.messages import Message
from fadewell.agents.policy import OnError
from fadewell.agents.recalling import Recaller
from fadewell_langchain.messages import to_core, with_block, with_text
from fadewell_langchain.tools import tools_for
from fadewell_langchain.users import Users

_LEAST_RESULT_BUDGET = 500  # A tool must have room for what a small context had to shorten.


class MemoryState(AgentState[Any]):
    # The ids of stored messages, so that a checkpoint cannot bring an erased user back.
    fadewell_stored: NotRequired[Annotated[list[str], PrivateStateAttr]]


class FadewellMiddleware(AgentMiddleware[MemoryState, Any]):
    """Stores each turn, and puts up to `budget` tokens of recalled context before the model.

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
    ) -> None:
        self._users = Users(bank, user_id, namespace)
        self._budget = checks.whole(budget, "budget")
        self._limit = (
            None if history_limit is None else checks.whole(history_limit, "history_limit")
        )
        self._on_error = policy.checked(on_error)
        self._recaller = Recaller()
        result_budget = max(budget, _LEAST_RESULT_BUDGET)
        self.tools = tools_for(self._users, editing, result_budget, on_error) if tools else []

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._prepare(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._prepare, request))

    def after_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any] | None:
        """Turns are stored last, as other middleware has left them: redacted, for example."""
        conversation, history = self._conversation(runtime), _history(state["messages"], state)
        start = window.current(history)
        self._recaller.end(_turn(conversation, history))
        with policy.guarded(self._on_error, "storing a turn"):
            conversation.catch_up(history[:start])
            conversation.save(message for message in history[start:] if not message.stored)
            return {"fadewell_stored": [message.id for message in state["messages"]]}
        return None

    async def aafter_agent(
        self, state: MemoryState, runtime: Runtime[Any]
    ) -> dict[str, Any] | None:
        return await asyncio.to_thread(self.after_agent, state, runtime)

    def _prepare(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        conversation = self._conversation(request.runtime)
        history = _history(request.messages, request.state)
        start = window.current(history)
        answering = start + sum(message.stored for message in history[start:])
        with policy.guarded(self._on_error, "recalling"):
            shown = conversation.show(history, self._kept(conversation, history), answering)
            request = request.override(
                messages=[with_text(request.messages[i], text) for i, text in shown.texts.items()]
            )
            turn, question = _turn(conversation, history), shown.texts.get(start, "")
            block = self._recaller.block(
                conversation.memory, turn, question, self._budget, shown.memory_ids
            )
            request = _informed(request, block)
        return request

    def _kept(self, conversation: Conversation, history: list[Message]) -> list[int]:
        """The messages that stay in the prompt. The others must be in memory to come back."""
        if self._limit is None:
            return list(range(len(history)))
        kept = window.fit(history, self._limit, conversation.count)
        if len(kept) < len(history):
            with policy.guarded(self._on_error, "storing earlier turns"):
                conversation.catch_up(history[: window.current(history)])
        return kept

    def _conversation(self, runtime: Runtime[Any]) -> Conversation:
        thread = runtime.execution_info.thread_id if runtime.execution_info else None
        return Conversation(self._users.of(runtime.context), thread)


def _history(messages: Sequence[AnyMessage], state: Any) -> list[Message]:
    stored = set(state.get("fadewell_stored", ()))
    return [to_core(message, stored) for message in messages]


def _turn(conversation: Conversation, history: Sequence[Message]) -> Hashable:
    asked = history[window.current(history)] if history else None
    return conversation.memory.user_id, conversation.thread, asked and (asked.id, hash(asked.text))


def _informed(request: ModelRequest[Any], block: str) -> ModelRequest[Any]:
    """The block goes behind the system prompt, even where that came as the first message."""
    system, messages = request.system_message, request.messages
    if system is None and messages and isinstance(messages[0], SystemMessage):
        system, messages = messages[0], messages[1:]
    return request.override(system_message=with_block(system, block), messages=messages)
