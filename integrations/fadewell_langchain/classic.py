"""Memory for classic chains. Nothing else here needs langchain-classic."""

from typing import Any
from uuid import uuid4

from langchain_classic.base_memory import BaseMemory
from langchain_core.messages import BaseMessage, SystemMessage, get_buffer_string
from pydantic import ConfigDict, Field, PrivateAttr

from fadewell import InvalidInputError, UserMemory
from fadewell.agents.conversation import Conversation
from fadewell.agents.layout import Writer
from fadewell.agents.messages import Message
from fadewell.agents.settings import Capture, OnError, Placement, Settings, guarded, user_memory
from fadewell.agents.window import FRAME_TOKENS
from fadewell_langchain.callbacks import as_retriever_run
from fadewell_langchain.messages import DIALECT, text_of

_NOT_SPEECH = {"stop", "intermediate_steps", "source_documents", "generated_question"}


class FadewellMemory(BaseMemory):
    """Fills one prompt variable with the thread's latest turns, each after its recalled context."""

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
    placement: Placement = "user"
    capture: Capture = Field(default="both", exclude=True)

    _cleared: set[object] = PrivateAttr(default_factory=set)

    def __init__(self, memory: UserMemory, **settings: Any) -> None:
        Settings.among(settings)
        settings["memory"] = user_memory(memory).with_shared(settings.pop("shared", ()))
        super().__init__(**settings)

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        question = self._text(inputs, self.input_key, "input") if inputs else ""
        messages: list[BaseMessage] = []
        with guarded(self.on_error, "recalling"):
            recent = self._recent()
            # The chain adds the question itself, so it takes none of the history's room.
            asked = Message("user", "", words=question)
            conversation = self._conversation().using(
                history_limit=self.history_limit + FRAME_TOKENS
            )
            prompt = conversation.prompt([*recent, asked], apart=True)
            given = [DIALECT.write(message.role, message.text) for message in recent]
            messages = Writer(DIALECT, prompt).messages(given)
            if prompt.kept[0] in prompt.blocks:  # It stays the same, so it can be a system prompt.
                messages[0] = SystemMessage(messages[0].content)
        return {self.memory_key: messages if self.return_messages else get_buffer_string(messages)}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        asked = Message("user", self._text(inputs, self.input_key, "input"), uuid4())
        answered = Message("assistant", self._text(outputs, self.output_key, "output"), uuid4())
        with guarded(self.on_error, "storing a turn"):
            self._conversation().save([*self._recent(), asked, answered])

    def clear(self) -> None:
        """Take the turns so far out of the prompt. Long-term memory keeps them."""
        self._cleared = {message.id for message in self._conversation().resume()}

    def _conversation(self) -> Conversation:
        return Conversation(self.memory, self.thread, Settings.among(dict(self)), as_retriever_run)

    def _recent(self) -> list[Message]:
        return [m for m in self._conversation().resume() if m.id not in self._cleared]

    def _text(self, values: dict[str, Any], key: str | None, side: str) -> str:
        keys = [key] if key else sorted(values.keys() - _NOT_SPEECH - {self.memory_key})
        if len(keys) > 1 and side in keys:
            keys = [side]
        if len(keys) != 1 or keys[0] not in values:
            raise InvalidInputError(
                f"Cannot tell which {side} to remember. Set {side}_key to one of {sorted(values)}."
            )
        value = values[keys[0]]
        return text_of(value) if isinstance(value, BaseMessage) else str(value)
