"""The settings that all adapters share: what is sent, what is stored, and what a failure does."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self, get_args

from fadewell.agents.messages import Message
from fadewell.bank import MemoryBank
from fadewell.calls import checks
from fadewell.errors import FadewellError, InvalidInputError
from fadewell.records import Turn
from fadewell.user import UserMemory

_log = logging.getLogger("fadewell")


@dataclass(frozen=True)
class Said:
    """What a `capture` function is asked about. `question` is the user's message of its turn."""

    role: str
    text: str
    name: str | None
    question: str


OnError = Literal["raise", "log"]
Placement = Literal["user", "system"]
CaptureName = Literal["both", "user", "none"]
Capture = CaptureName | Callable[[Said], object]
Shared = Sequence[UserMemory] | Callable[[str], Iterable[UserMemory]]  # A function of the user id.


@dataclass(frozen=True)
class Settings:
    budget: int = 1000  # For one turn's block.
    history_limit: int | None = None  # For the messages and the earlier blocks.
    placement: Placement = "user"
    capture: Capture = "both"
    tool_results: bool = False
    on_error: OnError = "raise"

    total_limit: int | None = None  # For the whole prompt. The turn's block gets what is left.
    block_limit: int | None = None  # For the earlier blocks alone.

    def __post_init__(self) -> None:
        checks.whole(self.budget, "budget")
        if self.history_limit is not None:
            checks.whole(self.history_limit, "history_limit")
        checks.flag(self.tool_results, "tool_results")
        check_choice(self.placement, Placement, "placement")
        check_choice(self.on_error, OnError, "on_error")
        if not callable(self.capture):
            check_choice(self.capture, CaptureName, "capture", "a function")

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of an adapter's arguments that are settings."""
        return cls(**{f.name: values[f.name] for f in fields(cls) if f.name in values})

    def captured(self, message: Message, question: Message) -> list[Turn]:
        """What is stored of a message, in the exchange that `question` opened."""
        if self.capture == "none" or (message.role == "tool" and not self.tool_results):
            return []
        if self.capture == "user" and message.role == "assistant":
            return []
        if (turns := message.turns()) and callable(self.capture):
            name = None if message.name is None else str(message.name)
            asked = question.speech if question.role == "user" else ""
            verdict = self.capture(Said(message.role, message.speech, name, asked))
            if isinstance(verdict, str):
                return replace(message, words=verdict).turns()
            return turns if verdict else []
        return turns


def check_choice(value: object, options: Any, what: str, *others: str) -> None:
    if value not in get_args(options):
        *first, last = [*(f'"{each}"' for each in get_args(options)), *others]
        raise InvalidInputError(f"{what} must be {', '.join(first)} or {last}, not {value!r}.")


def user_memory(memory: object) -> UserMemory:
    if not isinstance(memory, UserMemory):
        raise InvalidInputError(
            f'Pass one user\'s memory, as in bank.user("ana"), not a {type(memory).__name__}.'
        )
    return memory


def checked_shared(source: MemoryBank | UserMemory, shared: Any) -> Shared:
    """Refuses a wrong list at once, and not at the first turn."""
    if callable(shared):
        return shared  # type: ignore[no-any-return]
    scopes = tuple(checks.batch(shared, UserMemory))
    (source if isinstance(source, UserMemory) else source.user("anyone")).with_shared(scopes)
    return scopes


def shared_with(memory: UserMemory, shared: Shared) -> UserMemory:
    return memory.with_shared(shared(memory.user_id) if callable(shared) else shared)


@contextmanager
def guarded(on_error: OnError, doing: str) -> Iterator[None]:
    """With "log", a failure is logged and the rest of the block is skipped."""
    try:
        yield
    except FadewellError as error:
        if on_error == "raise":
            raise
        _log.warning("Memory failed while %s, and the run goes on: %s", doing, error)
