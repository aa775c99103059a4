"""Memory for a graph of your own, in two calls."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages

from fadewell import Chat, InvalidInputError, UserMemory
from fadewell.agents.conversation import Conversation
from fadewell.agents.matching import DEFAULT_THREAD
from fadewell.agents.settings import Settings
from fadewell_langchain import graph
from fadewell_langchain.callbacks import as_retriever_run
from fadewell_langchain.messages import DIALECT

_log = logging.getLogger("fadewell")


class FadewellChat(Chat):
    """`Chat` for LangChain's messages. In a node, the default thread is the run's own."""

    _dialect = DIALECT

    def _conversation(self) -> Conversation:
        thread = graph.thread_id() if self._thread is None else self._thread
        return conversation_in_graph(self._memory, thread, self._settings)

    def _in_dialect(self, messages: Sequence[Any]) -> Sequence[Any]:
        if all(isinstance(message, BaseMessage) for message in messages):
            return messages
        try:
            return convert_to_messages(messages)
        except (ValueError, NotImplementedError) as error:
            raise InvalidInputError(f"LangChain cannot read these messages: {error}") from error


def conversation_in_graph(memory: UserMemory, thread: object, settings: Settings) -> Conversation:
    """A subagent recalls as any agent does, but neither its brief nor its report is stored."""
    if graph.is_inside_a_tool():
        if settings.capture != "none":
            _warn_of_subagent()
        thread = f"{DEFAULT_THREAD if thread is None else thread}/subagents"
        settings = replace(settings, capture="none")
    return Conversation(memory, thread, settings, as_retriever_run)


@cache
def _warn_of_subagent() -> None:
    _log.warning(
        "An agent runs inside a tool, so its messages are taken for a model's brief and are not "
        "stored. If they are the user's own, add %r to the tool's tags. If not, pass "
        'capture="none" to silence this.',
        graph.USER_SPEAKS,
    )
