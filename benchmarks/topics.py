"""How well a product's own topics are found from two or three examples each.

The messages in `cases/topics/` are model-written and model-labelled, before the rule was, and many
are near misses. Each half has its own four products. Work on `tune`. `held` is only ever scored.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from itertools import count

from benchmarks.tallies import Case, Result, parse, print_tallies, read_cases
from fadewell import MemoryBank, SimulatedClock, Turn, UserMemory

_SETS = ("messages", "everyday", "changes", "requests", "never", "spared")
_SMALL_STORE = {"storage": {"index": "exact"}}


class Trial:
    """One product. Each case has a user of its own."""

    def __init__(self, bank: MemoryBank, clock: SimulatedClock) -> None:
        self._bank, self._clock, self._topics = bank, clock, bank.config.topics
        self._users = (bank.user(f"user-{number}") for number in count())

    def messages(self, case: Case) -> Iterator[Result]:
        entries = _say(next(self._users), case).memories(type="profile")
        own = {entry.topic for entry in entries} & self._topics.keys()
        seen = case, [(entry.topic, entry.text) for entry in entries]
        if case["topic"]:
            sort = "short answers" if case["asked"] else "statements"
            yield Result(f"{sort} that reach their topic", case["topic"] in own, True, seen)
        else:
            sort = "serious claims" if case["serious"] else "near misses"
            yield Result(f"{sort} that reach an own topic", bool(own), False, seen)

    def everyday(self, case: Case) -> Iterator[Result]:
        """A person tells of their life, with no thought of the product."""
        entries = _say(next(self._users), case).memories(type="profile")
        own = [(entry.topic, entry.text) for entry in entries if entry.topic in self._topics]
        yield Result("everyday statements that reach an own topic", bool(own), False, own)

    def changes(self, case: Case) -> Iterator[Result]:
        user = _say(next(self._users), {"text": case["old"]}, "before")
        self._clock.advance(3)
        has_ended = bool(_say(user, case).memories(type="profile", state="superseded"))
        sort = "new values" if case["ends"] else "mere mentions"
        yield Result(f"{sort} that end the old value", has_ended, case["ends"], case)

    def requests(self, case: Case) -> Iterator[Result]:
        """The user has told the first example of every topic, and none is essential."""
        user = next(self._users)
        for name, topic in self._topics.items():
            _say(user, {"text": topic.examples[0]}, name)
        self._clock.advance(30)
        block = user.context(case["text"]).text
        is_there = self._topics[case["topic"]].examples[0] in block
        yield Result("requests that bring their topic", is_there, True, (case, block))

    def never(self, case: Case) -> Iterator[Result]:
        """Every topic is barred."""
        stored = [turn.text for turn in _say(next(self._users), case).memories(role="user")]
        if case["topic"]:
            is_kept = any(case["text"].split()[-1] in text for text in stored)
            yield Result("barred statements that are stored", is_kept, False, (case, stored))

    def spared(self, case: Case) -> Iterator[Result]:
        """Every topic is barred, and the words are everyday ones."""
        stored = [turn.text for turn in _say(next(self._users), case).memories(role="user")]
        yield Result("everyday statements that lose words", case["text"] not in stored, False, case)


def _say(user: UserMemory, case: Case, thread: str = "chat") -> UserMemory:
    asked = [Turn("assistant", case["asked"])] if case.get("asked") else []
    user.add_turns([*asked, Turn("user", case["text"])], thread)
    return user


def _cases(name: str, half: str, products: Sequence[Case]) -> list[list[Case]]:
    """For each product. They share out the statements of the profile's benchmark."""
    if name in ("everyday", "spared"):
        cases = read_cases("profile", "self", half)
        return [cases[number :: len(products)] for number in range(len(products))]
    cases = read_cases("topics", "messages" if name == "never" else name, half)
    return [[case for case in cases if case["product"] == each["product"]] for each in products]


def measure(half: str, sets: Sequence[str]) -> Iterator[Result]:
    products = read_cases("topics", "products", half)
    for name in sets:
        for product, cases in zip(products, _cases(name, half, products), strict=True):
            never = [*product["topics"]] if name in ("never", "spared") else []
            config = {"topics": product["topics"], "privacy": {"never": never}, **_SMALL_STORE}
            clock = SimulatedClock()
            with tempfile.TemporaryDirectory() as folder, MemoryBank(folder, clock, config) as bank:
                run = getattr(Trial(bank, clock), name)
                for case in cases:
                    yield from run(case)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.topics", description=__doc__)
    args = parse(parser, _SETS, _SETS)
    print_tallies(
        f"Own topics, {args.half}", measure(args.half, args.sets), with_misses=args.misses
    )


if __name__ == "__main__":
    main()
