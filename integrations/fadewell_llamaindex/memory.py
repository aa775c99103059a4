"""Memory for LlamaIndex's agents, workflows and chat engines."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Self
from uuid import uuid4

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory, Memory
from pydantic import BaseModel, Field, PrivateAttr, field_serializer

from fadewell import InvalidInputError, MemoryBank, UserMemory
from fadewell.agents import addresses, window
from fadewell.agents.conversation import Conversation
from fadewell.agents.layout import Prompt, Writer
from fadewell.agents.messages import History, Message, label
from fadewell.agents.settings import Capture, OnError, Placement, Settings, guarded, user_memory
from fadewell.agents.tracing import Recalled
from fadewell.calls import checks
from fadewell_llamaindex.block import FadewellMemoryBlock
from fadewell_llamaindex.messages import DIALECT, copied, own_blocks, with_one_system_message
from fadewell_llamaindex.retriever import as_retrieval
from fadewell_llamaindex.runs import given_memory
from fadewell_llamaindex.streams import await_reply


class Entry(BaseModel):
    """A message of the history. Its id is kept apart, since providers are sent a message whole."""

    message: ChatMessage
    id: str = Field(default_factory=lambda: uuid4().hex)
    stored: bool = False
    replayed: bool = False  # It came with a whole history, so it may have been stored before.

    @field_serializer("message")
    def _as_json(self, message: ChatMessage) -> dict[str, Any]:
        """A `Context` is saved through `json.dumps`, which an image's bytes would stop."""
        return message.model_dump(mode="json")


class FadewellMemory(BaseMemory):
    """Recent turns and recalled context, inside one token limit. Make one with `from_defaults`.

    Each turn's context opens that turn's message of the user's, and stays there.
    """

    address: str = Field(description="Where the bank is found again. It holds no credentials.")
    user_id: str
    namespace: str
    zone: str | None = None
    shared: list[tuple[str, str]] = Field(default_factory=list)
    thread: str
    token_limit: int
    budget: int
    on_error: OnError
    placement: Placement = "user"
    capture: str = "both"
    tool_results: bool = False
    history: list[Entry] = Field(default_factory=list, repr=False)

    _memory: UserMemory | None = PrivateAttr(default=None)
    _capture: Capture | None = PrivateAttr(default=None)
    _under_way: Prompt | None = PrivateAttr(default=None)

    def __init__(self, *given: object, **fields: Any) -> None:
        if given or "address" not in fields:
            raise InvalidInputError(
                'Make one with FadewellMemory.from_defaults(memory=bank.user("ana")).'
            )
        super().__init__(**fields)

    @classmethod
    def class_name(cls) -> str:
        return "FadewellMemory"

    @classmethod
    def from_defaults(  # type: ignore[override]  # The base class takes any keywords.
        cls,
        memory: UserMemory,
        thread: object = None,
        *,
        token_limit: int = 4000,
        budget: int = 1000,
        chat_history: list[ChatMessage] | None = None,
        on_error: OnError = "raise",
        placement: Placement = "user",
        capture: Capture = "both",
        tool_results: bool = False,
        shared: Iterable[UserMemory] = (),
    ) -> Self:
        """`budget` is the context's share of `token_limit`. A known `thread` is resumed."""
        memory = user_memory(memory).with_shared(shared)
        Settings(budget, None, placement, capture, tool_results, on_error)  # Checks them.
        made = cls(
            address=addresses.address(memory.bank),
            user_id=memory.user_id,
            namespace=memory.namespace,
            zone=memory.zone if isinstance(memory.zone, str) else getattr(memory.zone, "key", None),
            shared=[(scope.user_id, scope.namespace) for scope in memory.shared],
            thread=uuid4().hex if thread is None else label(thread),
            token_limit=checks.whole(token_limit, "token_limit", 1),
            budget=budget,
            on_error=on_error,
            placement=placement,
            capture=addresses.name_function(capture) if callable(capture) else capture,
            tool_results=tool_results,
        )
        made._memory, made._capture = memory, capture
        if chat_history is None:
            made._resume()
        else:
            made.set(chat_history)
        return made

    def connect(self, bank: MemoryBank, *, capture: Callable[..., object] | None = None) -> None:
        """Give a restored memory what could not be saved: its bank, and a `capture` function."""
        shared = [bank.user(*name) for name in self.shared]
        self._memory = bank.user(self.user_id, self.namespace, zone=self.zone, shared=shared)
        if callable(capture):
            self.capture, self._capture = addresses.name_function(capture), capture
        self.address = addresses.address(bank)

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        """The prompt for `input`, or else for the user's latest message."""
        history = self._history()
        is_ahead = _is_ahead(input, history)
        if input and not is_ahead and self._under_way:
            # A later step of a tool loop. The agent holds that loop's messages, with thinking that
            # is valid only after the same prompt, so even a forgetting waits for the next turn.
            return self._messages(self._under_way)
        limit = max(0, self.token_limit - kwargs.get("initial_token_count", 0))
        prompt = Prompt(list(range(len(history))))
        with guarded(self.on_error, "recalling"):
            asked = self._history(Message("user", input or "")) if is_ahead else history
            prompt = self._conversation(limit).prompt(asked, apart=is_ahead)
        self._under_way = None if is_ahead else prompt
        return self._messages(prompt, is_ahead=is_ahead)

    def get_all(self) -> list[ChatMessage]:
        """The whole history, less what has been forgotten."""
        prompt = Prompt(list(range(len(self.history))))
        with guarded(self.on_error, "reading the history"):
            prompt = self._conversation().without_forgotten(self._history())
        return [copied(message) for message in Writer(DIALECT, prompt).messages(self._given())]

    def recalled(self, turns_back: int = 0) -> Recalled:
        """What the latest turn was given, with scores and tokens."""
        return self._conversation().recalled(turns_back)

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        self._refuse_other_users()
        self.history += [Entry(message=copied(m, own_blocks(m))) for m in messages]
        self._store()

    def set(self, messages: list[ChatMessage]) -> None:
        """Replace the history. What is new in it is stored, and long-term memory loses nothing."""
        self._refuse_other_users()
        self.history = [Entry(message=copied(m, own_blocks(m)), replayed=True) for m in messages]
        self._store()

    def reset(self) -> None:
        """Empty the history. Long-term memory keeps its turns."""
        self.history, self._under_way = [], None

    @property
    def tokenizer_fn(self) -> Callable[[str], range]:
        """Chat engines measure their own prefix with this, and take it off the limit."""
        return lambda text: range(self._connected().bank.count_tokens(text))

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """A copy has its own history, and shares the bank."""
        return self.model_copy(update={"history": deepcopy(self.history, memo)})

    def _connected(self) -> UserMemory:
        if self._memory is None:
            self.connect(addresses.reconnect(self.address))
        return user_memory(self._memory)

    def _refuse_other_users(self) -> None:
        """Whatever `on_error` says, since the run would go on with this user's history."""
        if (meant := _users_of(given_memory.get())) and not meant & _users_of(self):
            raise InvalidInputError(
                "This Context holds another user's memory, which LlamaIndex would use in place of "
                "the memory= that you passed. Give each user a Context of their own."
            )

    def _conversation(self, limit: int = 0) -> Conversation:
        self._capture = self._capture or addresses.find_function(self.capture)
        if self._capture is None and self.capture.startswith(addresses.FUNCTION):
            raise InvalidInputError(
                "This restored memory had a function for capture, which cannot be saved. "
                "Pass it again, to the memory's connect(bank, capture=...)."
            )
        settings = replace(
            Settings.among(dict(self) | {"capture": self._capture or self.capture}),
            history_limit=limit - min(self.budget, limit // 2),
            total_limit=limit,
        )
        return Conversation(self._connected(), self.thread, settings, as_retrieval)

    def _history(self, *more: Message) -> History:
        entries = self.history

        def read(i: int) -> Message:
            if i >= len(entries):
                return more[i - len(entries)]
            entry = entries[i]
            return replace(DIALECT.read(entry.message), id=entry.id, stored=entry.stored)

        return History(len(entries) + len(more), read)

    def _given(self) -> list[ChatMessage]:
        return [entry.message for entry in self.history]

    def _messages(self, prompt: Prompt, *, is_ahead: bool = False) -> list[ChatMessage]:
        sent = Writer(DIALECT, prompt).messages(self._given())
        messages = with_one_system_message([copied(message) for message in sent])
        put = partial(_put_reply, weakref.ref(self), len(self.history) + is_ahead)
        await_reply(self, [] if is_ahead else messages, put)
        return messages

    def _resume(self) -> None:
        with guarded(self.on_error, "resuming a thread"):
            self.history = [
                Entry(message=DIALECT.write(m.role, m.text), id=str(m.id), stored=True)
                for m in self._conversation().resume()
            ]

    def _store(self) -> None:
        """Store every entry that is not stored yet, so that a failure is made up for later."""
        self._under_way, start = None, len(self.history)
        while start and not self.history[start - 1].stored:
            start -= 1
        owed = self.history[start:]
        fresh_from = start + sum(entry.replayed for entry in owed)
        with guarded(self.on_error, "storing a turn"):
            if self._conversation().save(self._history(), fresh_from=fresh_from):
                for entry in owed:
                    entry.stored = True


def _users_of(memory: object) -> set[tuple[str | None, str, str]]:
    """Whose memory it is: the folder of each one's bank, their id and their namespace."""
    if isinstance(memory, FadewellMemory):
        return {(addresses.folder(memory.address), memory.user_id, memory.namespace)}
    if not isinstance(memory, Memory):
        return set()
    blocks = (each for each in memory.memory_blocks if isinstance(each, FadewellMemoryBlock))
    users = (block.user(memory.session_id) for block in blocks)
    return {(addresses.folder(addresses.address(u.bank)), u.user_id, u.namespace) for u in users}


def _put_reply(owner: weakref.ref[FadewellMemory], position: int, reply: ChatMessage) -> None:
    """Unless the framework has put it, or a dropped stream is being collected turns later."""
    memory = owner()
    if memory and len(memory.history) == position and memory.history[-1].message.role == "user":
        memory.put(reply)


def _is_ahead(question: str | None, history: Sequence[Message]) -> bool:
    """Whether the question is not in the history yet. Some chat engines get first, and then put."""
    start = window.current(history)
    if start == len(history) or history[start].role != "user":
        return True
    return bool(question) and (question != history[start].text or history[-1].is_answer)
