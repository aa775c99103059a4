"""Each sort of model, as a function from messages to a reply. No framework is imported."""

import os
import sys
import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from fadewell.config import LlmConfig
from fadewell.errors import ConfigError, require
from fadewell.models.llm.parameters import Parameters
from fadewell.models.llm.replies import Messages, RefusedParameter, Reply, explain
from fadewell.runtime.forking import no_fork

Call = Callable[[Messages], Reply]

_CUT_OFF = {"length", "max_tokens", "max_output_tokens"}
_LLAMAINDEX_TYPES = "llama_index.core.llms"
_LOCAL_DATA_SWITCHES = ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS")


def through_litellm(config: LlmConfig) -> Call:
    """A request is made again, within its time, if other parameters may help."""
    litellm, parameters = _litellm(), Parameters(config.params)

    def call(messages: Messages) -> Reply:
        deadline, spent = time.monotonic() + config.timeout, 0
        while (seconds := deadline - time.monotonic()) > 0:
            try:
                reply = _complete(litellm, config, messages, seconds, parameters.values())
            except RefusedParameter as refusal:
                if not parameters.give_up(refusal.name):
                    raise
            else:
                spent += reply.tokens
                if not (reply.is_spent_on_thinking and parameters.make_room_to_think()):
                    return reply._replace(tokens=spent)
        raise TimeoutError

    return call


def _complete(
    litellm: Any, config: LlmConfig, messages: Messages, seconds: float, values: dict[str, Any]
) -> Reply:
    # "no-log" keeps the text from the application's litellm loggers.
    options = {"drop_params": True, "num_retries": 0, "max_retries": 0, "no-log": True} | values
    try:
        response = litellm.completion(
            model=config.model,
            messages=messages,
            api_base=config.api_base,
            timeout=seconds,
            **options,
        )
    except Exception as error:  # noqa: BLE001 - Its errors have no common base.
        raise explain(error, options) from None
    choice = response.choices[0] if response.choices else None
    thought = _field(response, "usage", "completion_tokens_details", "reasoning_tokens")
    return Reply(
        _text(_field(choice, "message", "content")),
        _field(response, "usage", "total_tokens") or 0,
        _is_cut_off(choice),
        bool(thought or _field(choice, "message", "reasoning_content")),
    ).without_thinking()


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
    return Reply(
        _text(getattr(answer, "text", answer)),  # `text` leaves out any thinking blocks.
        _field(answer, "usage_metadata", "total_tokens") or 0,
        _is_cut_off(_field(answer, "response_metadata")),
        bool(_field(answer, "usage_metadata", "output_token_details", "reasoning")),
    )


def _llamaindex(model: Any, messages: Messages) -> Reply:
    """`chat` takes only LlamaIndex's own messages, whose class came in with the model's."""
    message_class = sys.modules[_LLAMAINDEX_TYPES].ChatMessage
    answer = model.chat([message_class(**message) for message in messages])
    raw = _field(answer, "raw")
    return Reply(
        _text(answer.message.content),
        _field(raw, "usage", "total_tokens") or 0,
        any(map(_is_cut_off, _field(raw, "choices") or [raw])),
        any(block.block_type == "thinking" for block in answer.message.blocks),
    )


def _is_cut_off(ending: Any) -> bool:
    reasons = [_field(ending, name) for name in ("finish_reason", "stop_reason", "done_reason")]
    reasons.append(_field(ending, "incomplete_details", "reason"))
    return any(str(reason).lower() in _CUT_OFF for reason in reasons)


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
