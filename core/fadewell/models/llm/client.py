"""The one client, for extraction and for the LLM essence."""

import logging
from collections.abc import Callable
from functools import cache

from fadewell.config import Config
from fadewell.models.llm.providers import Call, through_litellm, through_own
from fadewell.models.llm.replies import BadRequest, Messages, Outage, Reply, Unusable, explain
from fadewell.runtime.deadline import within

_log = logging.getLogger("fadewell")


class Llm:
    def __init__(self, load: Callable[[], Call]) -> None:
        self._load = cache(load)

    def ask(self, messages: Messages) -> Reply:
        """Make one request. Raises `Outage`, or `Unusable` if the provider refuses this text."""
        call = self._load()
        try:
            reply = call(messages).without_thinking()
        except (Outage, Unusable):
            raise
        except Exception as error:  # noqa: BLE001 - The model may be anyone's code.
            raise explain(error) from None
        if reply.is_spent_on_thinking:
            raise BadRequest(
                "the model's thinking used up its tokens: raise max_tokens or lower "
                "reasoning_effort, in llm.params or on the model that is passed as llm="
            )
        return reply


def open_llm(config: Config, own_model: object) -> Llm | None:
    """None unless a feature that needs it is on. Nothing is imported until the first request."""
    settings = config.llm
    own = None if own_model is None else _timed(settings.timeout, through_own(own_model))
    if config.uses_llm:
        return Llm(lambda: own or through_litellm(settings))
    if own:
        _log.warning("llm= is not used. Turn on llm.extract, or the LLM essence.")
    return None


def _timed(seconds: float, call: Call) -> Call:
    """An application's model may never answer, so it gets a thread that can be left behind.

    That also keeps the request out of the callbacks and token stream of any agent run around it.
    """
    return lambda messages: within(seconds, lambda: call(messages))
