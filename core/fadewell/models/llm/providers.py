"""Each sort of model, as a function from messages to a reply. No framework is imported."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from fadewell.config import LlmConfig
from fadewell.errors import ConfigError, require
from fadewell.models.llm.replies import Messages, Reply
from fadewell.runtime.forking import no_fork

Call = Callable[[Messages], Reply]

_MAX_REPLY_TOKENS = 2000
_LLAMAINDEX_TYPES = "llama_index.core.llms"
_LOCAL_DATA_SWITCHES = ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS")


def through_litellm(config: LlmConfig) -> Call:
    litellm = _litellm()

    def call(messages: Messages) -> Reply:
        response = litellm.completion(
            model=config.model,
            messages=messages,
            api_base=config.api_base,
            timeout=config.timeout,
            max_tokens=_MAX_REPLY_TOKENS,
            temperature=0,
            drop_params=True,
            num_retries=0,
            max_retries=0,
            **{"no-log": True},  # Keeps the text from the application's litellm loggers.
        )
        choice = response.choices[0] if response.choices else None
        return Reply(
            _text(_field(choice, "message", "content")),
            _field(response, "usage", "total_tokens") or 0,
            _field(choice, "finish_reason") == "length",
        )

    return call


def through_own(model: Any) -> Call:
    if not isinstance(model, type):
        if hasattr(model, "invoke"):
            return partial(_langchain, model)
        if hasattr(model, "chat") and _LLAMAINDEX_TYPES in sys.modules:
            return partial(_llamaindex, model)
        if callable(model):
            return lambda messages: Reply(_text(model(messages)))
    raise ConfigError(
        "llm= takes a LangChain or LlamaIndex model, or a function from a list of messages to a "
        "string. To name a model for litellm, set llm.model."
    )


def _langchain(model: Any, messages: Messages) -> Reply:
    answer = model.invoke(messages)
    ending = [_field(answer, "response_metadata", key) for key in ("finish_reason", "stop_reason")]
    return Reply(
        _text(getattr(answer, "text", answer)),  # `text` leaves out any thinking blocks.
        _field(answer, "usage_metadata", "total_tokens") or 0,
        "length" in ending or "max_tokens" in ending,
    )


def _llamaindex(model: Any, messages: Messages) -> Reply:
    """`chat` takes only LlamaIndex's own messages, whose class came in with the model's."""
    message_class = sys.modules[_LLAMAINDEX_TYPES].ChatMessage
    answer = model.chat([message_class(**message) for message in messages])
    return Reply(_text(answer.message.content), _field(answer, "raw", "usage", "total_tokens") or 0)


def _field(value: Any, *path: str) -> Any:
    """Follow keys or attributes, whichever a provider uses. None if one is missing."""
    for name in path:
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value


def _text(content: object) -> str:
    return str(content) if isinstance(content, str) else ""


@cache
def _litellm() -> Any:
    """litellm, set to download nothing, report nothing and print nothing."""
    for switch in _LOCAL_DATA_SWITCHES:
        os.environ.setdefault(switch, "True")
    with no_fork():
        litellm: Any = require("litellm", "llm")
    litellm.telemetry = False
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    return litellm
