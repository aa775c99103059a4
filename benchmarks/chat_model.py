"""The chat model behind the agents that benchmarks play their chats through."""

from typing import Any, Self

from langchain_core.language_models import SimpleChatModel


class RecordingModel(SimpleChatModel):
    """Gives the reply that it is handed, and keeps the last prompt."""

    reply: str = ""
    prompt: str = ""

    def bind_tools(self, *args: Any, **kwargs: Any) -> Self:
        return self

    @property
    def _llm_type(self) -> str:
        return "recording"

    def _call(self, messages: Any, *args: Any, **kwargs: Any) -> str:
        self.prompt = "\n".join(message.text for message in messages)
        return self.reply
