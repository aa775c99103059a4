"""Fadewell as one block of LlamaIndex's own `Memory`.

`Memory` puts a block's content in the system prompt or the latest message, and keeps none of it.
So that prompts only grow, this block returns nothing, and writes each turn's context into the copy
of the history that `Memory` hands it and then sends.
"""

import asyncio
import logging
import weakref
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from llama_index.core.base.llms.types import ChatMessage, MessageRole, TextBlock
from llama_index.core.memory import BaseMemoryBlock, Memory
from pydantic import ConfigDict, Field, PrivateAttr

from fadewell import InvalidInputError, MemoryBank, UserMemory
from fadewell.agents import window
from fadewell.agents.conversation import Conversation
from fadewell.agents.layout import Prompt, Writer
from fadewell.agents.messages import FORGOTTEN, History
from fadewell.agents.settings import (
    Capture,
    OnError,
    Placement,
    Settings,
    Shared,
    checked_shared,
    shared_with,
)
from fadewell_llamaindex.internals import reading_memory
from fadewell_llamaindex.messages import DIALECT, copied
from fadewell_llamaindex.retriever import as_retrieval
from fadewell_llamaindex.streams import await_reply

_log = logging.getLogger("fadewell")

_TURNS_UNDER_WAY = 1_024
_NO_HOLDER = (
    "FadewellMemoryBlock was not read by Memory.aget, so it returns its text as any block does. "
    "Prompts will change from turn to turn, and a last message of the user's is not stored yet."
)


class _Recalled(str):
    """A context that can be made again, smaller. It carries its user, so the block need not."""

    shortened_by: Callable[[int], str]


class _UnderWay(NamedTuple):
    """The prompt of a turn whose tool loop may go on, and what it was made for."""

    holder: weakref.ref[Memory]
    length: int
    question: str | None
    prompt: Prompt

    def is_for(self, holder: Memory | None, messages: list[ChatMessage]) -> bool:
        asked = len(messages), messages[-1].content
        return self.holder() is holder and (self.length, self.question) == asked


class FadewellMemoryBlock(BaseMemoryBlock[str]):
    """Recalls up to `budget` tokens. Given a bank, it takes the `session_id` as the user id."""

    model_config = ConfigDict(extra="forbid")

    memory: UserMemory | MemoryBank = Field(exclude=True, repr=False)
    name: str = "fadewell"
    priority: int = 1
    budget: int = 1000
    on_error: OnError = "raise"
    placement: Placement = "user"
    capture: Capture = Field(default="both", exclude=True)
    tool_results: bool = False
    shared: Shared = Field(default=(), exclude=True, repr=False)

    _under_way: OrderedDict[str | None, _UnderWay] = PrivateAttr(default_factory=OrderedDict)

    def __init__(self, memory: UserMemory | MemoryBank, **settings: Any) -> None:
        if not isinstance(memory, UserMemory | MemoryBank):
            raise InvalidInputError(
                f"memory takes bank.user(...) or a bank, not a {type(memory).__name__}."
            )
        Settings.among(settings)
        settings |= {"memory": memory, "shared": checked_shared(memory, settings.get("shared", ()))}
        super().__init__(**settings)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        session, messages = block_kwargs.get("session_id"), messages or []
        holder, query = reading_memory()
        if holder is None and session is not None:
            _log.warning(_NO_HOLDER)
        conversation = self._conversation(session)
        # `Memory` adds its `input` to the history as a user's message, for this call alone.
        has_query = (
            isinstance(query, str) if holder else bool(messages) and messages[-1].role == "user"
        )
        if has_query and [(m.role, m.content) for m in messages[-2:-1]] == [("user", query)]:
            messages, has_query = messages[:-1], False
            if (turn := self._under_way.get(session)) and turn.is_for(holder, messages):
                _await_reply(holder, messages, conversation)
                return _apply(turn.prompt, messages)  # A later step of a tool loop.
        is_in_place = holder is not None and not has_query and self.placement == "user"
        target = holder if is_in_place else None
        prompt = await asyncio.to_thread(self._recall, conversation, messages, target, has_query)
        self._under_way.pop(session, None)
        if holder and messages and messages[-1].role == "user" and not has_query:
            turn = _UnderWay(weakref.ref(holder), len(messages), messages[-1].content, prompt)
            self._under_way[session] = turn
            if len(self._under_way) > _TURNS_UNDER_WAY:
                self._under_way.popitem(last=False)
        _await_reply(holder, messages, conversation)
        return _apply(prompt, messages)

    async def _aput(self, messages: list[ChatMessage]) -> None:
        if messages:
            conversation = self._conversation(messages[0].additional_kwargs.get("session_id"))
            await asyncio.to_thread(conversation.save, _history(messages), fresh_from=len(messages))

    async def atruncate(self, content: str, tokens_to_truncate: int) -> str | None:
        """The same memories at lower fidelity. None only if not even one of them fits."""
        if isinstance(content, _Recalled):
            return await asyncio.to_thread(content.shortened_by, tokens_to_truncate) or None
        return None

    def user(self, session_id: str | None) -> UserMemory:
        """Whose memory it reads and writes in this session."""
        if isinstance(self.memory, UserMemory):
            return self.memory
        if session_id is None:
            raise InvalidInputError(
                "No user id. Give Memory a session_id, or give the block bank.user(...)."
            )
        return self.memory.user(session_id)

    def _conversation(self, session_id: str | None) -> Conversation:
        memory, settings = self.user(session_id), Settings.among(dict(self))
        if not self.accept_short_term_memory:
            settings = replace(settings, capture="none")
        return Conversation(shared_with(memory, self.shared), session_id, settings, as_retrieval)

    def _recall(
        self,
        conversation: Conversation,
        messages: list[ChatMessage],
        holder: Memory | None,
        has_query: bool,
    ) -> Prompt:
        """With a `holder`, the blocks go into the messages. Without, one goes back to `Memory`."""
        said = messages[:-1] if has_query else messages
        conversation.save(_history(said), fresh_from=len(said))
        history, count = _history(messages), conversation.memory.bank.count_tokens
        if holder and any(message.role == "user" for message in messages):
            free = holder.token_limit - sum(window.cost(message, count) for message in history)
            room = max(0, free // len(holder.memory_blocks))
            budget = min(self.budget, room) if self.priority else self.budget
            return conversation.using(budget=budget, block_limit=max(0, room - budget)).prompt(
                history
            )

        def within(budget: int, *, anew: bool) -> Prompt:
            in_system = conversation.using(budget=max(0, budget), placement="system")
            prompt = in_system.prompt(history, apart=anew)
            text = _Recalled(prompt.system_block)
            text.shortened_by = lambda tokens: within(count(text) - tokens, anew=True).system_block
            return replace(prompt, system_block=text)

        return within(self.budget, anew=has_query or not messages)


def _await_reply(
    holder: Memory | None, messages: list[ChatMessage], conversation: Conversation
) -> None:
    if holder and messages and messages[-1].role == "user":
        said = [copied(message) for message in messages]
        await_reply(holder, messages, lambda reply: conversation.save(_history([*said, reply])))


def _apply(prompt: Prompt, messages: list[ChatMessage]) -> str:
    """A block cannot take a message out, so a forgotten one is emptied, and is no tool step."""
    for i, edited in Writer(DIALECT, prompt).edited(messages).items():
        messages[i].blocks = edited.blocks
    for i in set(range(len(messages))).difference(prompt.kept):
        message = messages[i]
        message.blocks, message.additional_kwargs = [TextBlock(text=FORGOTTEN)], {}
        if message.role != MessageRole.USER:
            message.role = MessageRole.ASSISTANT
    return prompt.system_block


def _history(messages: list[ChatMessage]) -> History:
    return History.of(messages, DIALECT.read)
