"""What both demos share: a throwaway store, and how a question's context is shown."""

import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from fadewell import Context, MemoryBank, SimulatedClock, Turn, UserMemory
from fadewell_cli.terminal import say

_WIDTH = 96


@dataclass
class Stage:
    clock: SimulatedClock
    memory: UserMemory
    history: list[str] = field(default_factory=list)  # What a prompt with no memory would carry.

    def play(self, thread: str, at: datetime, turns: list[Turn]) -> None:
        self.clock.set(at)
        self.memory.add_turns(turns, thread)
        self.history += [f"{at:%Y-%m-%d}", *(f"{turn.speaker}: {turn.text}" for turn in turns)]

    def ask(self, question: str, budget: int) -> Context:
        """Asking reinforces nothing here, so that one question does not help the next."""
        context = self.memory.context(question, budget, reinforce=False)
        whole = self.memory.bank.count_tokens("\n".join(self.history))
        say("", f"Question: {question}")
        quote(context.text or "(nothing relevant fits)")
        say(f"Context: {context.tokens:,} tokens (budget {budget:,}). Full history: {whole:,}.")
        return context


@contextmanager
def temporary_stage() -> Iterator[Stage]:
    clock = SimulatedClock()
    with (
        tempfile.TemporaryDirectory(prefix="fadewell-demo-", ignore_cleanup_errors=True) as folder,
        MemoryBank(folder, clock) as bank,
    ):
        yield Stage(clock, bank.user("demo"))


def heading(title: str) -> None:
    say("", title, "=" * len(title))


def quote(output: str) -> None:
    """Whatever is indented came from the store."""
    for line in output.split("\n"):
        say(*textwrap.wrap(line, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 6))
