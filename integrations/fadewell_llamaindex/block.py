"""Fadewell as one block of LlamaIndex's own `Memory`."""

import asyncio
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemoryBlock
from pydantic import ConfigDict, Field

from fadewell import InvalidInputError, MemoryBank, UserMemory, checks
from fadewell.agents import policy, window
from fadewell.agents.conversation import Conversation
from fadewell.agents.messages import Message, as_query
from fadewell.agents.policy import OnError
from fadewell_llamaindex.messages import to_core


class _Recalled(str):
    """A context that can be made again, smaller. It carries its user, so the block need not."""

    shortened_by: Callable[[int], str]


class FadewellMemoryBlock(BaseMemoryBlock[str]):
    """Recalls up to `budget` tokens. Given a bank, it takes the `session_id` as the user id."""

    model_config = ConfigDict(extra="forbid")

    memory: UserMemory | MemoryBank = Field(exclude=True, repr=False)
    name: str = "fadewell"
    priority: int = 1
    budget: int = 1000
    on_error: OnError = "raise"

    def __init__(self, memory: UserMemory | MemoryBank, **settings: Any) -> None:
        if not isinstance(memory, UserMemory | MemoryBank):
            raise InvalidInputError(
                f"memory takes bank.user(...) or a bank, not a {type(memory).__name__}."
            )
        checks.whole(settings.get("budget", 0), "budget")
        policy.checked(settings.get("on_error", "raise"))
        settings["memory"] = memory
        super().__init__(**settings)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        conversation = self._conversation(block_kwargs.get("session_id"))
        with policy.guarded(self.on_error, "recalling"):
            return await asyncio.to_thread(self._recall, conversation, _history(messages or []))
        return ""

    async def _aput(self, messages: list[ChatMessage]) -> None:
        if messages:
            conversation = self._conversation(messages[0].additional_kwargs.get("session_id"))
            with policy.guarded(self.on_error, "storing turns"):
                await asyncio.to_thread(conversation.catch_up, _history(messages))

    async def atruncate(self, content: str, tokens_to_truncate: int) -> str | None:
        """The same memories at lower fidelity. None only if not even one of them fits."""
        if isinstance(content, _Recalled):
            with policy.guarded(self.on_error, "shortening the context"):
                return await asyncio.to_thread(content.shortened_by, tokens_to_truncate) or None
        return None

    def _conversation(self, session_id: str | None) -> Conversation:
        if isinstance(self.memory, UserMemory):
            return Conversation(self.memory, session_id)
        if session_id is None:
            raise InvalidInputError(
                "No user id. Give Memory a session_id, or give the block bank.user(...)."
            )
        return Conversation(self.memory.user(session_id), session_id)

    def _recall(self, conversation: Conversation, history: list[Message]) -> str:
        if self.accept_short_term_memory and history:
            # A user's message at the end may be the query, which Memory adds for this call alone.
            conversation.catch_up(history[:-1] if history[-1].role == "user" else history)
        in_prompt = conversation.show(history, list(range(len(history))), 0).memory_ids
        query = as_query(history[window.current(history)].text) if history else None

        def within(budget: int, reinforce: bool) -> str:
            context = conversation.memory.context(query, max(0, budget), reinforce, in_prompt)
            recalled = _Recalled(context.text)
            recalled.shortened_by = lambda tokens: within(context.tokens - tokens, False)
            return recalled

        return within(self.budget, True)


def _history(messages: list[ChatMessage]) -> list[Message]:
    return [to_core(message, uuid4().hex) for message in messages]
