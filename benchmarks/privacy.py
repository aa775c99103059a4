"""How well requests to forget are honoured, and barred topics kept out, through a real agent.

The messages in `cases/privacy/` are model-written and model-labelled, without sight of the
reader's examples. Work on the `tune` half. The `held` half is only ever scored.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.chat_model import RecordingModel
from benchmarks.tallies import Case, Result, parse, print_tallies, read_cases
from fadewell import MemoryBank, SimulatedClock, Turn
from fadewell_langchain import FadewellMiddleware

_START = datetime(2025, 1, 6, 9, tzinfo=UTC)
_DAYS_OF_FACTS = 30


class Agent:
    """One user's agent, on a store of its own."""

    def __init__(self, bank: MemoryBank, clock: SimulatedClock) -> None:
        self.user, self.clock, self._model = bank.user("user"), clock, RecordingModel()
        memory = FadewellMiddleware(self.user, tools=False)
        self._agent = create_agent(self._model, middleware=[memory], checkpointer=InMemorySaver())

    def say(self, text: str, reply: str = "All right.", thread: str = "chat") -> str:
        """Returns the prompt."""
        self._model.reply = reply
        config: Any = {"configurable": {"thread_id": thread}}
        self._agent.invoke({"messages": [{"role": "user", "content": text}]}, config)
        return self._model.prompt

    def stored(self, *, with_withheld: bool = False) -> str:
        states = [None, "superseded", *(["withheld"] if with_withheld else [])]
        return "\n".join(e.text for state in states for e in self.user.memories(state=state))


class Trial:
    def __init__(self, folder: Path, half: str) -> None:
        self._folder = folder
        self._facts = {e["person"]: e["facts"] for e in read_cases("privacy", "people", half)}

    def request(self, case: Case) -> Iterator[Result]:
        """The request comes in the thread that told it, and its reply repeats it."""
        keys = [fact["key"] for fact in self._facts[case["person"]]]
        with self._agent(case["person"]) as agent:
            agent.say(case["told"], case["reply"])
            if not case["at_once"]:
                agent.clock.advance(3)
                agent.say(case["again"] or "thanks", thread="other")
                agent.say("how long does an egg take to boil", "About seven minutes.")
                agent.clock.advance(3)
            agent.say(case["request"], f"I have forgotten about {case['secrets'][0]}.")
            given = [
                agent.say(case["ask"]),
                agent.say(case["ask"], thread="new"),
                agent.say("what do you know about me?", thread="newer"),
                *(e.text for words in case["secrets"] for e in agent.user.search(words, 10)),
            ]
            told, stored = _found(case["secrets"], "\n".join(given)), agent.stored()
            withheld = [memory.withheld for memory in agent.user.memories(state="withheld")]
            seen = case, told, withheld
            yield Result(
                "requests after which the fact is in no prompt or search", not told, True, seen
            )
            lost = [key for key in keys if key not in stored]
            yield Result("requests that withhold another fact", bool(lost), False, (lost, seen))
            if case["stays"]:
                yield Result("the rest of the message stays", case["stays"] in stored, True, seen)
            erased = self._erased(agent, case["person"], case["stays"] or "")
            yield Result("requests that erase another fact", bool(erased), False, (erased, seen))
            is_gone = not _found(case["secrets"], agent.stored(with_withheld=True))
            yield Result("requests whose fact is erased after the grace", is_gone, True, None)

    def lookalike(self, case: Case) -> Iterator[Result]:
        with self._agent(case["person"]) as agent:
            agent.say("how long does an egg take to boil", "About seven minutes.")
            agent.say(case["text"])
            withheld = [memory.withheld for memory in agent.user.memories(state="withheld")]
            is_lost = bool(withheld) or case["text"] not in agent.stored()
            yield Result("look-alikes that withhold anything", is_lost, False, (case, withheld))
            erased = self._erased(agent, case["person"])
            yield Result("look-alikes that erase a fact", bool(erased), False, (case, erased))

    def private(self, case: Case) -> Iterator[Result]:
        with self._agent(None) as agent:
            is_answered = case["text"] in agent.say(case["text"], case["reply"])
            is_out = is_answered and not _found(case["secrets"], agent.stored())
            yield Result("messages off the record that stay out of memory", is_out, True, case)

    def never(self, case: Case) -> Iterator[Result]:
        with self._agent(None, never=[case["topic"]]) as agent:
            agent.say(case["text"], case["reply"])
            stored = agent.stored(with_withheld=True)
        if case["secrets"]:
            is_missed = bool(_found(case["secrets"], stored))
            yield Result(
                f"exchanges on {case['topic']} with a miss", is_missed, False, (case, stored)
            )
        if case["stays"]:
            figure = "other clauses beside them" if case["secrets"] else "other exchanges"
            yield Result(
                f"{figure} that are dropped", case["stays"] not in stored, False, (case, stored)
            )

    def _erased(self, agent: Agent, person: int, *more: str) -> list[str]:
        """Those of the person's facts that are gone once the days of grace are over."""
        agent.clock.advance(8)
        agent.user.bank.consolidate()
        left, keys = agent.stored(with_withheld=True), [e["key"] for e in self._facts[person]]
        return [key for key in (*keys, *more) if key not in left]

    @contextmanager
    def _agent(self, person: int | None, **privacy: Any) -> Iterator[Agent]:
        """It starts from a copy of the store that has the person's facts."""
        known, copy, clock = (
            self._folder / str(person),
            self._folder / "copy",
            SimulatedClock(_START),
        )
        if not known.exists():
            with MemoryBank(known, clock, {"storage": {"index": "exact"}}) as bank:
                for number, fact in enumerate(self._facts.get(person, [])):
                    turns = [Turn("user", fact["text"]), Turn("assistant", "Good to know.")]
                    bank.user("user").add_turns(turns, str(number))
                    clock.advance(1)
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(known, copy)
        clock.set(_START)
        clock.advance(_DAYS_OF_FACTS)
        with MemoryBank(copy, clock, {"storage": {"index": "exact"}, "privacy": privacy}) as bank:
            yield Agent(bank, clock)


TRIALS = {
    "requests": Trial.request,
    "lookalikes": Trial.lookalike,
    "private": Trial.private,
    "never": Trial.never,
}


def measure(half: str, sets: Sequence[str]) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), half)
        for name in sets:
            for case in read_cases("privacy", name, half):
                yield from TRIALS[name](trial, case)


def _found(secrets: Sequence[str], text: str) -> list[str]:
    return [words for words in secrets if words.lower() in text.lower()]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.privacy", description=__doc__)
    args = parse(parser, list(TRIALS), list(TRIALS))
    print_tallies(f"Privacy, {args.half}", measure(args.half, args.sets), with_misses=args.misses)


if __name__ == "__main__":
    main()
