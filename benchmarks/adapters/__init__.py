"""One interface over every memory system. Each adapter imports only in its own environment."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
USER = "reader"


@dataclass(frozen=True)
class Line:
    """A turn to store or, with no speaker, a free-standing note."""

    id: str
    speaker: str | None
    text: str

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True)
class Thread:
    name: str
    at: datetime
    lines: tuple[Line, ...]


class Hit(TypedDict):
    id: str
    text: str


class Block(TypedDict):
    """Text for a prompt, and the ids of the lines that it shows whole or shortened."""

    text: str
    ids: list[str]
    peoples_texts: list[str]  # Each of its items that is not the assistant's.


class Adapter(ABC):
    """One user's persistent store. The constructor takes a folder, the time and any settings."""

    depth = 100
    """How many hits to ask for when scoring: enough to fill the largest budget."""

    reinforce = True
    """Whether reading strengthens memories, in a system that offers the choice."""

    @abstractmethod
    def add(self, thread: Thread) -> None:
        """Store the lines durably, in one batch where the system has batches."""

    @abstractmethod
    def search(self, query: str, k: int) -> list[Hit]:
        """The best hits, in rank order."""

    @abstractmethod
    def embed(self, query: str) -> object:
        """Embed a query as `search` does."""

    def fill(self, threads: list[Thread]) -> None:
        """Load a whole history. This is never timed."""
        for thread in threads:
            self.add(thread)

    def set_time(self, now: datetime) -> None:  # noqa: B027
        """Move the clock of a system that has one."""

    def close(self) -> None:  # noqa: B027
        """Release the store of a system that holds it."""


class BudgetedAdapter(Adapter):
    """A system that fits memories to a token budget itself, so its hits need no packing."""

    depth = 10

    @abstractmethod
    def context(self, query: str, budget: int) -> Block:
        """The text that the system would put in a prompt."""
