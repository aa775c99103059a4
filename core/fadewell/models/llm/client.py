"""The one client, for extraction and for the LLM essence."""

import logging
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future

from fadewell.config import Config
from fadewell.models.llm.providers import Call, through_litellm, through_own
from fadewell.models.llm.replies import Messages, Reply, explain

_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)

_log = logging.getLogger("fadewell")


class Llm:
    def __init__(self, load: Callable[[], Call]) -> None:
        self._load = load

    def ask(self, messages: Messages) -> Reply:
        """Make one request. Raises `Outage`, or `Unusable` if the provider refuses this text."""
        call = self._load()
        try:
            reply = call(messages)
        except Exception as error:  # noqa: BLE001 - The model may be anyone's code.
            raise explain(error) from None
        return reply._replace(text=_THINKING.sub("", reply.text))


def open_llm(config: Config, own_model: object) -> Llm | None:
    """None unless a feature that needs it is on. Nothing is imported until the first request."""
    settings = config.llm
    own = None if own_model is None else _within(settings.timeout, through_own(own_model))
    if config.uses_llm:
        return Llm(lambda: own or through_litellm(settings))
    if own:
        _log.warning("llm= is not used. Turn on llm.extract, or the LLM essence.")
    return None


def _within(seconds: float, call: Call) -> Call:
    """An application's model may never answer, so it gets a thread that can be left behind.

    That also keeps the request out of the callbacks and token stream of any agent run around it.
    """

    def limited(messages: Messages) -> Reply:
        reply: Future[Reply] = Future()

        def run() -> None:
            try:
                reply.set_result(call(messages))
            except Exception as error:  # noqa: BLE001 - It is raised again below.
                reply.set_exception(error)

        threading.Thread(target=run, name="fadewell-llm", daemon=True).start()
        return reply.result(seconds)

    return limited
