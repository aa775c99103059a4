"""LangChain's callbacks: telling them of a recall, and hearing from them of a model call."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables.config import ensure_config, get_callback_manager_for_config
from langchain_core.tracers.context import register_configure_hook

from fadewell import Context
from fadewell.agents.retrieving import describe_item
from fadewell_langchain.messages import text_of

_model_reply_ids: deque[str] = deque(maxlen=10_000)  # Middleware may answer with one again.


def as_retriever_run(query: str, recall: Callable[[], Context]) -> Context:
    manager = get_callback_manager_for_config(ensure_config())
    run = manager.on_retriever_start(None, query, name="FadewellRecall")
    try:
        context = recall()
    except Exception as error:
        run.on_retriever_error(error)
        raise
    run.on_retriever_end(
        [
            Document(item.text, id=item.memory.id, metadata=describe_item(item))
            for item in context.items
        ]
    )
    return context


class ModelWatch(BaseCallbackHandler):
    """Tells what the model did with a prompt, since later middleware may answer in its place."""

    run_inline = True

    def __init__(self, model: object, last_message: BaseMessage | None) -> None:
        # A model that may not report to callbacks is taken to have answered.
        is_silent = getattr(type(model), "invoke", None) is not BaseChatModel.invoke
        self.was_called = self._has_answered = is_silent and not hasattr(model, "bound")
        self._last_message = last_message
        self._run_id: UUID | None = None
        self._streamed: list[str] = []

    @property
    def streamed(self) -> str:
        """The text that the model has sent out so far."""
        return "".join(self._streamed)

    def is_from_a_model(self, reply: AIMessage) -> bool:
        """True for a cached reply too, known by its id or by its provider's metadata."""
        has_metadata = bool(reply.response_metadata or reply.usage_metadata)
        return self._has_answered or has_metadata or reply.id in _model_reply_ids

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        """A guard's own model gets a prompt of its own, and does not count."""
        if any(map(self._is_last_message, reversed(messages[0]))):
            self.was_called, self._run_id, self._streamed = True, run_id, []

    def on_llm_new_token(self, token: Any, *, run_id: UUID, chunk: Any = None, **_: Any) -> None:
        if run_id == self._run_id:
            self._streamed.append(text_of(chunk.message) if chunk else str(token))

    def on_stream_event(self, event: Any, *, run_id: UUID, **kwargs: Any) -> None:
        """In place of `on_llm_new_token`, under `stream_events(version="v3")`."""
        delta = event.get("delta") or {}
        if run_id == self._run_id and delta.get("type") == "text-delta":
            self._streamed.append(delta["text"])

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        self._has_answered |= run_id == self._run_id
        replies = (getattr(each, "message", None) for row in response.generations for each in row)
        _model_reply_ids.extend([reply.id for reply in replies if reply and reply.id])

    def _is_last_message(self, message: BaseMessage) -> bool:
        if (last := self._last_message) is None:
            return False
        return message.id == last.id if last.id else text_of(message) == text_of(last)


_watch: ContextVar[ModelWatch | None] = ContextVar("fadewell_model_watch", default=None)
register_configure_hook(_watch, inheritable=False)


@contextmanager
def watching(watch: ModelWatch) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)
