"""Memory for LlamaIndex's agents, workflows and chat engines."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self
from uuid import uuid4

from llama_index.core.base.llms.types import ChatMessage, TextBlock
from llama_index.core.memory import BaseMemory
from pydantic import BaseModel, Field, PrivateAttr, field_serializer

from fadewell import InvalidInputError, MemoryBank, UserMemory, checks
from fadewell.agents import access, policy, window
from fadewell.agents.conversation import Conversation, Shown
from fadewell.agents.messages import Message, label
from fadewell.agents.policy import OnError
from fadewell.agents.recalling import Recaller
from fadewell.text.envelope import strip_blocks
from fadewell_llamaindex.messages import to_core, with_one_system_message, with_text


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

    The context opens the user's latest message. A system message of ours would be a second one
    beside an agent's own, and `ReActAgent` would drop it.
    """

    address: str = Field(description="Where the bank is found again. It holds no credentials.")
    user_id: str
    namespace: str
    thread: str
    token_limit: int
    budget: int
    on_error: OnError
    history: list[Entry] = Field(default_factory=list, repr=False)

    _memory: UserMemory | None = PrivateAttr(default=None)
    _recaller: Recaller = PrivateAttr(default_factory=Recaller)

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
    ) -> Self:
        """`budget` is the context's share of `token_limit`. A known `thread` is resumed."""
        made = cls(
            address=access.address(access.checked(memory)),
            user_id=memory.user_id,
            namespace=memory.namespace,
            thread=uuid4().hex if thread is None else label(thread),
            token_limit=checks.whole(token_limit, "token_limit", 1),
            budget=checks.whole(budget, "budget"),
            on_error=policy.checked(on_error),
        )
        made._memory = memory
        if chat_history is None:
            made._resume()
        else:
            made.set(chat_history)
        return made

    def connect(self, bank: MemoryBank) -> None:
        """Give a restored memory its bank, where a folder's name is not enough to open that."""
        self._memory = bank.user(self.user_id, self.namespace)
        self.address = access.address(self._memory)

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        """The prompt for `input`, or else for the user's latest message."""
        history = self._history()
        start, ahead = window.current(history), _is_ahead(input, history)
        limit = max(0, self.token_limit - kwargs.get("initial_token_count", 0))
        shown, block = _whole(history), ""
        with policy.guarded(self.on_error, "recalling"):
            conversation = self._conversation()
            kept = window.fit(history, limit - min(self.budget, limit // 2), conversation.count)
            answering = len(history) if ahead or _is_answered(history) else start
            shown = conversation.show(history, kept, answering)
            used = sum(window.cost(history[i], conversation.count) for i in shown.texts)
            budget = min(self.budget, max(0, limit - used - window.FRAME_TOKENS))
            question = (input if ahead else shown.texts.get(start)) or ""
            turn = uuid4() if ahead else (self.history[start].id, question)
            block = self._recaller.block(
                conversation.memory, turn, question, budget, shown.memory_ids
            )
        return _informed(self._messages(shown), block, ahead)

    def get_all(self) -> list[ChatMessage]:
        """The whole history, less what has been forgotten."""
        history = self._history()
        shown = _whole(history)
        with policy.guarded(self.on_error, "reading the history"):
            shown = self._conversation().show(history, list(shown.texts), len(history))
        return self._messages(shown)

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        self.history += [Entry(message=_copy(message)) for message in messages]
        self._store()

    def set(self, messages: list[ChatMessage]) -> None:
        """Replace the history. What is new in it is stored, and long-term memory loses nothing."""
        self.history = [Entry(message=_copy(message), replayed=True) for message in messages]
        self._store()

    def reset(self) -> None:
        """Empty the history. Long-term memory keeps its turns."""
        self.history = []

    @property
    def tokenizer_fn(self) -> Callable[[str], range]:
        """Chat engines measure their own prefix with this, and take it off the limit."""
        return lambda text: range(self._conversation().count(text))

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """A copy has its own history, and shares the bank."""
        return self.model_copy(update={"history": deepcopy(self.history, memo)})

    def _conversation(self) -> Conversation:
        if self._memory is None:
            self._memory = access.reconnect(self.address, self.user_id, self.namespace)
        return Conversation(self._memory, self.thread)

    def _history(self) -> list[Message]:
        return [to_core(entry.message, entry.id, entry.stored) for entry in self.history]

    def _messages(self, shown: Shown) -> list[ChatMessage]:
        return [with_text(self.history[i].message, text) for i, text in shown.texts.items()]

    def _resume(self) -> None:
        with policy.guarded(self.on_error, "resuming a thread"):
            self.history = [
                Entry(message=ChatMessage(m.text, role=m.role), id=str(m.id), stored=True)
                for m in self._conversation().resume()
            ]

    def _store(self) -> None:
        """Store every entry that is not stored yet, so that a failure is made up for later."""
        owed = [entry for entry in self.history if not entry.stored]
        with policy.guarded(self.on_error, "storing a turn"):
            conversation = self._conversation()
            conversation.catch_up(to_core(e.message, e.id) for e in owed if e.replayed)
            conversation.save(to_core(e.message, e.id) for e in owed if not e.replayed)
            for entry in owed:
                entry.stored = True


def _whole(history: list[Message]) -> Shown:
    return Shown({i: message.text for i, message in enumerate(history)})


def _is_answered(history: list[Message]) -> bool:
    return history[-1].role == "assistant" and not history[-1].calls


def _is_ahead(question: str | None, history: list[Message]) -> bool:
    """Whether the question is not in the history yet. Some chat engines get first, and then put."""
    if not history or (asked := history[window.current(history)]).role != "user":
        return True
    return bool(question) and (question != asked.text or _is_answered(history))


def _copy(message: ChatMessage) -> ChatMessage:
    """A message for the history. A context that comes back inside it is taken out again."""
    blocks = [b.model_copy() for b in message.blocks if message.role != "user" or not _is_ours(b)]
    return message.model_copy(update={"blocks": blocks or message.blocks})


def _is_ours(block: object) -> bool:
    return isinstance(block, TextBlock) and bool(block.text) and not strip_blocks(block.text)


def _informed(messages: list[ChatMessage], block: str, ahead: bool) -> list[ChatMessage]:
    asked = next((message for message in reversed(messages) if message.role == "user"), None)
    if block and asked and not ahead:
        asked.blocks.insert(0, TextBlock(text=block))
    elif block:
        messages.append(ChatMessage(block, role="user"))
    return with_one_system_message(messages)
