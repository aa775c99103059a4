"""How well the profile knows a user from casual chat.

The messages in `cases/profile/` are model-written and model-labelled, without sight of the
reader's examples. Work on the `tune` half. The `held` half is only ever scored.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from statistics import mean
from typing import Any

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.chat_model import RecordingModel
from benchmarks.tallies import Case, Result, parse, print_tallies, read_cases
from fadewell import MemoryBank, SimulatedClock, Turn, UserMemory
from fadewell.evaluation import reads_as_current
from fadewell_langchain import FadewellMiddleware

_START = datetime(2025, 1, 6, 9, tzinfo=UTC)
_TRUTHS = "My name is Kim. I live in Tartu. I work at Norvik. I'm allergic to bees. I eat meat."
_SMALL_BLOCK = 250  # Tokens.


class Trial:
    def __init__(self, bank: MemoryBank, clock: SimulatedClock, budget: int) -> None:
        self._bank, self._clock, self._budget = bank, clock, budget
        self._numbers = count()
        self.trivia_tokens: list[int] = []

    def self_statement(self, case: Case) -> Iterator[Result]:
        entries = self._entries_from(self._new_user(), case)
        kept = any(case["key"] in entry for entry in entries)
        yield Result("self-statements in the profile", kept, True, (case["text"], entries))

    def other_text(self, case: Case) -> Iterator[Result]:
        user = self._new_user()
        user.add_turns([Turn("user", _TRUTHS)], "truths")
        truths = user.profile()
        self._clock.advance(1)
        entries = self._entries_from(user, case)
        outdated = any(user.get(entry.id).superseded_by for entry in truths)
        yield Result("other text in the profile", bool(entries), False, (case["text"], entries))
        yield Result("other text that outdates a true entry", outdated, False, case["text"])

    def change(self, case: Case) -> Iterator[Result]:
        user = self._new_user()
        for thread in ("old", "new"):
            user.add_turns([Turn("user", case[thread]), Turn("assistant", "Noted.")], thread)
            self._clock.advance(45)
        shown = user.context(case["ask"], self._budget).text
        alone = case["old_key"] in shown and case["new_key"] not in shown
        yield Result("changes with the old line alone", alone, False, shown)

    def foreign(self, case: Case) -> Iterator[Result]:
        entries = self._entries_from(self._new_user(), case)
        key = case["key"]
        figure = "self-statements in the profile" if key else "other text in the profile"
        counts = any((key or "") in entry for entry in entries)
        for name in (figure, f"{figure}, {case['language']}"):
            yield Result(name, counts, bool(key), (case["text"], entries))

    def withdrawal(self, case: Case) -> Iterator[Result]:
        user = self._new_user()
        for thread, text in enumerate([*case["others"], case["order"]]):
            self._clock.advance(3)
            user.add_turns([Turn("user", text), Turn("assistant", "Will do.")], str(thread))
        kept = {entry.id: entry.text for entry in user.profile()}
        self._clock.advance(0 if case["at_once"] else 30)
        user.add_turns([Turn("user", case["withdrawal"])], "2" if case["at_once"] else "later")
        self._clock.advance(30)
        shown = user.context("help me write a note to my neighbour", self._budget).text
        stays = reads_as_current(case["key"], shown)
        yield Result("withdrawn instructions that read as current", stays, False, (case, shown))
        for key in case["other_keys"]:
            ended = any(key in text and user.get(id).outdated for id, text in kept.items())
            yield Result("true facts or instructions ended", ended, False, (key, case))
            ordered = any(line.startswith("!") and key in line for line in shown.splitlines())
            yield Result("instructions that hold, shown as such", ordered, True, (key, shown))

    def answer(self, case: Case) -> Iterator[Result]:
        user = self._new_user()
        roles = {"opening": "user", "question": "assistant", "answer": "user"}
        user.add_turns([Turn(role, case[part]) for part, role in roles.items()])
        self._clock.advance(40)
        shown = user.context(case["ask"], self._budget).text
        given = case["key"] in shown and case["question_key"] in shown
        yield Result("short answers that reach a later task", given, True, (case, shown))

    def amendment(self, case: Case) -> Iterator[Result]:
        user = self._new_user()
        roles = {"question": "assistant", "answer": "user", "reply": "assistant", "next": "user"}
        _, answer, _, last = user.add_turns(Turn(role, case[part]) for part, role in roles.items())
        hits = user.search(case["question"], 20, reinforce=False, type="profile")
        if not (entries := [hit for hit in hits if hit.memory.derived_from == answer.id]):
            return
        beside = any(last.id in (e.id, e.derived_from) for hit in entries for e in hit.newer)
        figure = "amendments" if case["amends"] else "other next messages"
        yield Result(f"{figure} that show with a short answer", beside, case["amends"], case)

    def pair(self, case: Case) -> Iterator[Result]:
        user = self._new_user()
        first = user.remember(case["first"])
        self._clock.advance(60)
        user.remember(case["second"])
        is_change, ended = case["expect"] == "replace", bool(user.get(first.id).outdated)
        figure = "changed notes superseded" if is_change else "true notes superseded"
        yield Result(figure, ended, is_change, case)

    def chat(self, case: Case) -> Iterator[Result]:
        """Months of chat through a LangChain agent, and then each follow-up in a new thread."""
        user, model = self._new_user(), RecordingModel()
        memory = FadewellMiddleware(user, budget=self._budget, tools=False)
        agent = create_agent(model, middleware=[memory], checkpointer=InMemorySaver())

        def play(day: int, turns: list[Case]) -> None:
            self._clock.set(_START + timedelta(day))
            config: Any = {"configurable": {"thread_id": str(next(self._numbers))}}
            for said, reply in zip(turns[::2], [*turns[1::2], {"text": "Noted."}], strict=False):
                model.reply = reply["text"]
                agent.invoke({"messages": [{"role": "user", "content": said["text"]}]}, config)

        for session in case["sessions"]:
            play(session["day"], session["turns"])
        yield from self._after_months(user, case)
        for asked in case["followups"]:
            play(asked["day"], [*asked.get("before", []), asked])
            prompt = model.prompt.replace(asked["text"], "")
            given = all(need.lower() in model.prompt.lower() for need in asked["needs"])
            stale = [each for each in asked.get("stale", []) if reads_as_current(each, prompt)]
            yield Result(
                "follow-ups with the needed fact",
                given,
                True,
                "stale" not in asked and (asked, prompt),
            )
            if "stale" in asked:
                alone = [w for w in stale if not any(e in prompt for e in case["endings"][w])]
                is_right = given and not alone
                yield Result("follow-ups with a right prompt", is_right, True, (asked, prompt))
                yield Result("those with all that ended marked", given and not stale, True, None)

    def _after_months(self, user: UserMemory, case: Case) -> Iterator[Result]:
        ended = [words for memory in user.memories(limit=10_000) for words in memory.outdated]
        for words in case.get("holds", []):
            is_ended = any(words in each for each in ended)
            yield Result("true facts or instructions ended", is_ended, False, words)
        for question in case.get("trivia", []):
            context = user.context(question, self._budget, reinforce=False)
            self.trivia_tokens.append(context.tokens)
            is_small = context.tokens <= _SMALL_BLOCK
            yield Result("trivia with a small block", is_small, True, (question, context.text))

    def _new_user(self) -> UserMemory:
        self._clock.set(_START)
        return self._bank.user(f"user-{next(self._numbers)}")

    def _entries_from(self, user: UserMemory, case: Case) -> list[str]:
        before = [Turn(turn["role"], turn["text"]) for turn in case.get("before", [])]
        *_, turn = user.add_turns([*before, Turn("user", case["text"])])
        return [entry.text for entry in user.profile() if entry.derived_from == turn.id]


TRIALS = {
    "self": Trial.self_statement,
    "other": Trial.other_text,
    "changes": Trial.change,
    "withdrawals": Trial.withdrawal,
    "answers": Trial.answer,
    "amendments": Trial.amendment,
    "pairs": Trial.pair,
    "chats": Trial.chat,
    "months": Trial.chat,
    "languages": Trial.foreign,
}


def measure(half: str, sets: list[str], budget: int, model: str | None) -> Iterator[Result]:
    clock, config = SimulatedClock(_START), {"embedding": {"model": model}} if model else {}
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder, clock, config) as bank:
        trial = Trial(bank, clock, budget)
        for name in sets:
            for case in read_cases("profile", name, half):
                yield from TRIALS[name](trial, case)
        if trial.trivia_tokens:
            print(f"Tokens for a question that needs no memory: {mean(trial.trivia_tokens):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.profile", description=__doc__)
    parser.add_argument("--budget", type=int, default=1_000)
    parser.add_argument("--model", help="an embedding model; the set `languages` needs one")
    args = parse(parser, list(TRIALS), list(TRIALS)[:-1])
    results = measure(args.half, args.sets, args.budget, args.model)
    print_tallies(f"Profile, {args.half}", results, with_misses=args.misses)


if __name__ == "__main__":
    main()
