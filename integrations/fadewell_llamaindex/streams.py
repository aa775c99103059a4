"""Keeping a reply whose stream was stopped, which LlamaIndex never puts in a memory.

Its instrumentation tells of each streamed piece, and of the prompt that it answers.
"""

import logging
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events import BaseEvent
from llama_index.core.instrumentation.events.exception import ExceptionEvent
from llama_index.core.instrumentation.events.llm import LLMChatEndEvent, LLMChatInProgressEvent

from fadewell import FadewellError

Keep = Callable[[ChatMessage], object]

_log = logging.getLogger("fadewell")

# A ReAct agent's steps that have reached no answer, and a CodeAct agent's code.
_NO_ANSWER = re.compile(r"\AThought:(?!.*^Answer: ).*|<execute>.*", re.DOTALL | re.MULTILINE)

_keepers: dict[int, Keep] = {}  # By the `id` of a question, for as long as that object lives.
_streams: dict[str | None, tuple[Keep, list[str]]] = {}  # By span.


def keep_if_stopped(prompt: Sequence[ChatMessage], keep: Keep) -> None:
    """Give `keep` what has been streamed in reply to these very messages, if that is stopped."""
    if question := next((each for each in reversed(prompt) if each.role == "user"), None):
        _keepers[id(question)] = keep
        weakref.finalize(question, _keepers.pop, id(question), None)


class _Listener(BaseEventHandler):
    def handle(self, event: BaseEvent, **kwargs: Any) -> None:
        if isinstance(event, LLMChatInProgressEvent):
            _note(event)
        elif isinstance(event, LLMChatEndEvent):
            _streams.pop(event.span_id, None)
        elif isinstance(event, ExceptionEvent):
            stream = _streams.pop(event.span_id, None)
            if stream and not isinstance(event.exception, Exception):  # It did not fail.
                _keep(*stream)


def _note(event: LLMChatInProgressEvent) -> None:
    if event.span_id not in _streams:
        known = (_keepers.get(id(message)) for message in reversed(event.messages))
        if not (keep := next(filter(None, known), None)):
            return
        _streams[event.span_id] = keep, []
    _streams[event.span_id][1].append(event.response.delta or "")


def _keep(keep: Keep, pieces: list[str]) -> None:
    if text := _NO_ANSWER.sub("", "".join(pieces)).strip():
        try:
            keep(ChatMessage(text, role="assistant"))
        except FadewellError as error:  # The dispatcher would swallow it.
            _log.warning("Memory failed while storing a reply that was stopped: %s", error)


get_dispatcher().add_event_handler(_Listener())
