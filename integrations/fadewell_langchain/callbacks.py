"""LangChain's callbacks: telling them of a recall, and hearing from them of a model call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.runnables.config import ensure_config, get_callback_manager_for_config
from langchain_core.tracers.context import register_configure_hook

from fadewell import Context
from fadewell.agents.retrieving import describe_item


def as_retriever_run(query: str, recall: Callable[[], Context]) -> Context:
    manager = get_callback_manager_for_config(ensure_config())
    if not manager.handlers:
        return recall()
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
    """Tells whether the model was called, since later middleware may answer in its place."""

    run_inline = True

    def __init__(self, model: object, last_message_id: str | None) -> None:
        # A model that may not report to callbacks is taken to have answered.
        is_silent = getattr(type(model), "invoke", None) is not BaseChatModel.invoke
        self.was_called = self.has_answered = is_silent and not hasattr(model, "bound")
        self._last_message_id = last_message_id
        self._run_id: UUID | None = None

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        """A guard's own model gets a prompt of its own, and does not count."""
        if any(message.id == self._last_message_id for message in reversed(messages[0])):
            self.was_called, self._run_id = True, run_id

    def on_llm_end(self, response: Any, *, run_id: UUID, **kwargs: Any) -> None:
        self.has_answered |= run_id == self._run_id


_watch: ContextVar[ModelWatch | None] = ContextVar("fadewell_model_watch", default=None)
register_configure_hook(_watch, inheritable=False)


@contextmanager
def watching(watch: ModelWatch) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)
