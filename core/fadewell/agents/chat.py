"""Memory for a loop of your own, in two calls."""

from collections.abc import Iterable, Sequence
from typing import Any

from fadewell.agents.conversation import Conversation
from fadewell.agents.layout import Dialect, Writer
from fadewell.agents.messages import History
from fadewell.agents.providers import ProviderDialect, with_results_apart
from fadewell.agents.settings import Capture, OnError, Placement, Settings, user_memory
from fadewell.agents.tracing import Recalled
from fadewell.errors import InvalidInputError
from fadewell.runtime.threaded import threaded
from fadewell.user import UserMemory


class Chat:
    """One thread of an OpenAI or Anthropic loop: `prepare` before each call, `record` after it.

    Both take your whole list of messages, and leave it as it is. The object holds no state, so
    make one for each request if you like.
    """

    _dialect: Dialect[Any] = ProviderDialect()

    def __init__(
        self,
        memory: UserMemory,
        thread: object = None,
        *,
        budget: int = 1000,
        history_limit: int | None = None,
        placement: Placement = "user",
        capture: Capture = "both",
        tool_results: bool = False,
        shared: Iterable[UserMemory] = (),
        on_error: OnError = "raise",
    ) -> None:
        self._memory = user_memory(memory).with_shared(shared)
        self._thread = thread
        self._settings = Settings(budget, history_limit, placement, capture, tool_results, on_error)

    def prepare(self, messages: Sequence[Any]) -> list[Any]:
        """The messages to send, with what memory recalls. The user's latest one is stored."""
        messages = self._listed(messages)
        history = History.of(messages, self._dialect.read)
        prompt = self._conversation().prompt(history, store_all=True)
        return Writer(self._dialect, prompt).messages(messages)

    def record(self, messages: Sequence[Any]) -> None:
        """Store the reply, once you have added it to your messages."""
        self._conversation().save(History.of(self._listed(messages), self._dialect.read))

    def recalled(self, turns_back: int = 0) -> Recalled:
        """What the thread's latest turn was given, whichever adapter or process made it."""
        return self._conversation().recalled(turns_back)

    aprepare = threaded(prepare)
    arecord = threaded(record)

    def _conversation(self) -> Conversation:
        return Conversation(self._memory, self._thread, self._settings)

    def _listed(self, messages: Sequence[Any]) -> Sequence[Any]:
        if not isinstance(messages, list | tuple):
            raise InvalidInputError(
                f"Pass the whole list of messages, not a {type(messages).__name__}."
            )
        return self._in_dialect(messages)

    def _in_dialect(self, messages: Sequence[Any]) -> Sequence[Any]:
        return with_results_apart(messages)
