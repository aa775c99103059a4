"""Keeping a reply whose stream was stopped, which LlamaIndex never puts in a memory.

Its instrumentation tells of each piece that a model streams, with the prompt that it answers. Chat
engines may copy that prompt, but their streams are spans which name the memory.
"""

import logging
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.chat_engine.types import StreamingAgentChatResponse
from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events import BaseEvent
from llama_index.core.instrumentation.events.exception import ExceptionEvent
from llama_index.core.instrumentation.events.llm import LLMChatEndEvent, LLMChatInProgressEvent
from llama_index.core.instrumentation.span_handlers import NullSpanHandler

from fadewell import FadewellError

_log = logging.getLogger("fadewell")

# A ReAct agent's steps that have reached no answer, and a CodeAct agent's code.
_NO_ANSWER = re.compile(r"\AThought:(?!.*^Answer: ).*|<execute>.*", re.DOTALL | re.MULTILINE)


class _Keeper:
    """Stores one reply, whoever tells of it first."""

    def __init__(self, store: Callable[[ChatMessage], object]) -> None:
        self._store, self._is_done = store, False

    def keep(self, streamed: str) -> None:
        if self._is_done or not (text := _NO_ANSWER.sub("", streamed).strip()):
            return
        self._is_done = True
        try:
            self._store(ChatMessage(text, role="assistant"))
        except FadewellError as error:  # The dispatcher would swallow it.
            _log.warning("Memory failed while storing a streamed reply: %s", error)


_keepers: dict[int, _Keeper] = {}  # By the `id` of a memory or a question, for as long as it lives.
_model_streams: dict[str | None, tuple[_Keeper, list[str]]] = {}  # By span.
_engine_streams: dict[str, _Keeper] = {}


def await_reply(
    memory: object, prompt: Sequence[ChatMessage], store: Callable[[ChatMessage], object]
) -> None:
    """Give `store` the reply to this prompt, if it is stopped or a chat engine has streamed it.

    `store` must not refer to `memory` or to the prompt's messages, or they would never be freed.
    """
    keeper, questions = _Keeper(store), [message for message in prompt if message.role == "user"]
    for owner in (memory, *questions[-1:]):
        if id(owner) not in _keepers:
            weakref.finalize(owner, _keepers.pop, id(owner), None)
        _keepers[id(owner)] = keeper


class _ModelListener(BaseEventHandler):
    def handle(self, event: BaseEvent, **kwargs: Any) -> None:
        if isinstance(event, LLMChatInProgressEvent):
            _note(event)
        elif isinstance(event, LLMChatEndEvent):
            _model_streams.pop(event.span_id, None)
        elif isinstance(event, ExceptionEvent) and event.span_id in _model_streams:
            keeper, pieces = _model_streams.pop(event.span_id)
            if _is_a_stop(event.exception):
                keeper.keep("".join(pieces))


class _EngineListener(NullSpanHandler):
    def span_enter(
        self, id_: str, bound_args: Any, instance: Any = None, *_: Any, **__: Any
    ) -> None:
        is_stream = isinstance(instance, StreamingAgentChatResponse)
        if is_stream and (keeper := _keepers.get(id(bound_args.arguments.get("memory")))):
            _engine_streams[id_] = keeper

    def span_exit(
        self, id_: str, bound_args: Any, instance: Any = None, *_: Any, **__: Any
    ) -> None:
        if keeper := _engine_streams.pop(id_, None):
            keeper.keep(instance.response)

    def span_drop(
        self, id_: str, bound_args: Any, instance: Any = None, err: Any = None, **_: Any
    ) -> None:
        if (keeper := _engine_streams.pop(id_, None)) and _is_a_stop(err):
            keeper.keep(instance.unformatted_response)


def _note(event: LLMChatInProgressEvent) -> None:
    if event.span_id not in _model_streams:
        known = (_keepers.get(id(message)) for message in reversed(event.messages))
        if not (keeper := next(filter(None, known), None)):
            return
        _model_streams[event.span_id] = keeper, []
    _model_streams[event.span_id][1].append(event.response.delta or "")


def _is_a_stop(error: BaseException) -> bool:
    """A stream that was closed or cancelled has not failed, so nobody will try it again."""
    return not isinstance(error, Exception)


get_dispatcher().add_event_handler(_ModelListener())
get_dispatcher().add_span_handler(_EngineListener())
