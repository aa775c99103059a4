"""Memory for classic chains. Nothing else here needs langchain-classic."""

from typing import Any
from uuid import uuid4

from langchain_classic.base_memory import BaseMemory
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    get_buffer_string,
)
from pydantic import ConfigDict, Field, PrivateAttr

from fadewell import InvalidInputError, UserMemory, checks
from fadewell.agents import access, policy, window
from fadewell.agents.conversation import Conversation
from fadewell.agents.messages import Message, as_query
from fadewell.agents.policy import OnError
from fadewell.records import RECALL_PREFIX
from fadewell_langchain.messages import to_core

_NOT_SPEECH = {"stop", "intermediate_steps", "source_documents", "generated_question"}


class FadewellMemory(BaseMemory):
    """Fills one prompt variable with recalled context, followed by the thread's latest turns."""

    model_config = ConfigDict(extra="forbid")

    memory: UserMemory = Field(exclude=True)
    thread: Any = Field(default_factory=lambda: uuid4().hex)
    budget: int = 1000
    history_limit: int = 1000
    memory_key: str = "history"
    input_key: str | None = None
    output_key: str | None = None
    return_messages: bool = False
    on_error: OnError = "raise"

    _cleared: set[object] = PrivateAttr(default_factory=set)

    def __init__(self, memory: UserMemory, **settings: Any) -> None:
        for name in ("budget", "history_limit"):
            checks.whole(settings.get(name, 0), name)
        policy.checked(settings.get("on_error", "raise"))
        settings["memory"] = access.checked(memory)
        super().__init__(**settings)

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        question = self._text(inputs, self.input_key, "input") if inputs else ""
        messages: list[BaseMessage] = []
        with policy.guarded(self.on_error, "recalling"):
            recent = self._recent()
            messages = [
                (AIMessage if m.role == "assistant" else HumanMessage)(m.text) for m in recent
            ]
            in_prompt = [str(message.id).removeprefix(RECALL_PREFIX) for message in recent]
            if block := self.memory.context(
                as_query(question), self.budget, exclude=in_prompt
            ).text:
                messages.insert(0, SystemMessage(block))
        return {self.memory_key: messages if self.return_messages else get_buffer_string(messages)}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        asked = Message("user", self._text(inputs, self.input_key, "input"), uuid4())
        answered = Message("assistant", self._text(outputs, self.output_key, "output"), uuid4())
        with policy.guarded(self.on_error, "storing a turn"):
            self._conversation().save([asked, answered])

    def clear(self) -> None:
        """Take the turns so far out of the prompt. Long-term memory keeps them."""
        self._cleared = {message.id for message in self._conversation().resume()}

    def _conversation(self) -> Conversation:
        return Conversation(self.memory, self.thread)

    def _recent(self) -> list[Message]:
        conversation = self._conversation()
        history = [m for m in conversation.resume() if m.id not in self._cleared]
        history.append(Message("user", ""))  # The question, which the chain adds itself.
        kept = window.fit(history, self.history_limit + window.FRAME_TOKENS, conversation.count)
        return [history[i] for i in kept[:-1]]

    def _text(self, values: dict[str, Any], key: str | None, side: str) -> str:
        keys = [key] if key else sorted(values.keys() - _NOT_SPEECH - {self.memory_key})
        if len(keys) > 1 and side in keys:
            keys = [side]
        if len(keys) != 1 or keys[0] not in values:
            raise InvalidInputError(
                f"Cannot tell which {side} to remember. Set {side}_key to one of {sorted(values)}."
            )
        value = values[keys[0]]
        return to_core(value).text if isinstance(value, BaseMessage) else str(value)
