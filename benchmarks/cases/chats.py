"""Chats with an assistant's long replies, and messy chats of many short messages."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.cases import fresh_memory, load
from benchmarks.scoring import Figures, average
from fadewell import Turn

PLAIN_VECTORS = ("keywords", "graph", "conversation", "dates")
_BUDGET = 330


def measure(name: str, without: Sequence[str] = ()) -> Figures:
    chat = load("chats")[name]
    with fresh_memory(search={"without": without}) as (memory, clock):
        for number, lines in enumerate(chat["threads"]):
            memory.add_turns(_turns(lines, chat["speakers"]), thread=str(number))
            clock.advance(days=9)
        return average(_figures(memory, *question) for question in chat["questions"])


def _turns(lines: list[str], speakers: list[str]) -> Iterator[Turn]:
    speaking = 1
    for line in lines:
        speaking = speaking if line.startswith("+") else 1 - speaking
        yield Turn(speakers[speaking], line.removeprefix("+"))


def _figures(memory: Any, question: str, evidence: str) -> Figures:
    found = [evidence in hit.memory.text for hit in memory.search(question, reinforce=False)]
    shown = memory.context(question, _BUDGET, reinforce=False).text
    return {
        "recall@1": found[0],
        "recall@5": any(found),
        f"evidence in {_BUDGET}": evidence in shown,
    }
