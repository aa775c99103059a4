"""What a coding agent is given, after weeks of work on three repositories.

The weeks in `cases/coding/` are model-written and model-labelled, without sight of the reader's
examples. Work on the `tune` half. The `held` half is only ever scored.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle

from benchmarks.tallies import Case, Result, parse, print_tallies, read_cases
from fadewell import Context, MemoryBank, SimulatedClock
from fadewell.agents.coding import CodingSession
from fadewell.evaluation import reads_as_current

_START = datetime(2025, 1, 6, 9, tzinfo=UTC)
_DAYS_UNTIL_TASKS = 14
_FAILED = "(did not work)"


def session_in(
    bank: MemoryBank, developer: str, repo: str, name: str, budget: int
) -> CodingSession:
    return CodingSession(bank.user(developer), f"/projects/{repo}", name, budget)


def play(bank: MemoryBank, clock: SimulatedClock, developer: str, case: Case, budget: int) -> None:
    """Through the calls that the hooks make."""
    for number, recorded in enumerate(case["sessions"]):
        clock.set(_START + timedelta(recorded["day"]))
        session = session_in(bank, developer, recorded["repo"], str(number), budget)
        session.start()
        for call, text in zip(cycle((session.prompt, session.reply)), recorded["turns"]):
            call(text)
    clock.advance(_DAYS_UNTIL_TASKS)


def judge(task: Case, context: Context) -> Iterator[Result]:
    """A need counts only where no mark speaks against it, and a failed fix wherever none does."""
    unwarned = "\n".join(each for each in _entries(context.text) if _FAILED not in each)
    seen = f"{task}\n{context.text}"
    given = all(reads_as_current(words, unwarned) for words in task["needs"])
    yield Result("later tasks that get what they need", given, True, seen)
    if task["failed"]:
        misled = any(words.lower() in unwarned.lower() for words in task["failed"])
        yield Result("tasks given a failed fix as the fix", misled, False, seen)
    if task["ended"]:
        stale = any(reads_as_current(words, unwarned) for words in task["ended"])
        yield Result("reversed conventions that read as current", stale, False, seen)
        yield Result("those without what replaced them", stale and not given, False, None)
    if task["foreign"]:
        crossed = any(words.lower() in context.text.lower() for words in task["foreign"])
        yield Result("orders that cross projects", crossed, False, seen)


def _entries(block: str) -> list[str]:
    """One line for each memory. Its further lines are indented."""
    return block.replace("\n ", " ").splitlines()


def measure(half: str, budget: int) -> Iterator[Result]:
    clock = SimulatedClock(_START)
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder, clock) as bank:
        for number, case in enumerate(read_cases("coding", "weeks", half)):
            play(bank, clock, developer := f"developer-{number}", case, budget)
            for task in case["tasks"]:
                memory = session_in(bank, developer, task["repo"], "later", budget).memory
                yield from judge(task, memory.context(task["ask"], budget, reinforce=False))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.coding", description=__doc__)
    parser.add_argument("--budget", type=int, default=1_000)
    args = parse(parser, ["weeks"], ["weeks"])
    print_tallies(f"Coding, {args.half}", measure(args.half, args.budget), with_misses=args.misses)


if __name__ == "__main__":
    main()
