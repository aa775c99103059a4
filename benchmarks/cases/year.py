"""What forgetting earns over a simulated year of rules, passing errors and changed facts."""

import random
from collections.abc import Iterator
from itertools import cycle

from benchmarks.cases import fresh_memory
from benchmarks.scoring import Figures, average, count_tokens
from fadewell import Context, UserMemory

_SERVICES = ("billing", "search", "upload", "email", "export", "login")
_RULES = (
    "Run the billing tests against the sandbox before any release.",
    "Rebuild the search index only outside office hours.",
    "Scan every upload for viruses before it is stored.",
    "Send email in batches, so that the provider does not throttle us.",
    "Strip personal data from every export.",
    "Lock a login after five wrong passwords.",
)
_ERRORS = ("timed out", "ran out of memory", "lost its connection", "hit a full disk", "crashed")
_ERROR_MATTERS_FOR = 14  # Days.
_BUDGET = 330


def measure(*, forgetting: bool) -> Figures:
    return average(_weeks(forgetting))


def _weeks(forgetting: bool) -> Iterator[Figures]:
    """An error most days, a moved service every three weeks, and one service's rule used a day."""
    chance, moved = random.Random(1), cycle(_SERVICES)
    with fresh_memory(forgetting={"enabled": forgetting}) as (memory, clock):
        rules = [memory.remember(rule, kind="strategy").id for rule in _RULES]
        stale_from: dict[str, int] = {}
        hosts: dict[str, str] = {}
        for day in range(365):
            if day % 21 == 0:
                service = next(moved)
                saved = memory.remember(f"The {service} host is node-{day}.")
                stale_from[hosts.get(service, "")], hosts[service] = day, saved.id
            if chance.random() < 0.7:
                text = (
                    f"Job {day} of the {chance.choice(_SERVICES)} service {chance.choice(_ERRORS)}."
                )
                stale_from[memory.remember(text, kind="failure").id] = day + _ERROR_MATTERS_FOR
            memory.search(chance.choice(_RULES), k=1)
            if day % 7 == 6:
                stale = {memory_id for memory_id, start in stale_from.items() if start <= day}
                yield _figures(memory, chance.choice(_SERVICES), stale, set(rules))
            clock.advance(days=1)


def _figures(memory: UserMemory, service: str, stale: set[str], rules: set[str]) -> Figures:
    unasked = memory.context(None, _BUDGET, reinforce=False)
    asked = memory.context(f"I am about to work on {service}.", _BUDGET, reinforce=False)
    return {
        "stale share, no query": _share(unasked, stale),
        "stale share, with a query": _share(asked, stale),
        "rules shown, no query": len(rules & {i.memory.id for i in unasked.items}) / len(rules),
    }


def _share(context: Context, stale: set[str]) -> float:
    tokens = {item.memory.id: count_tokens(item.text) for item in context.items}
    return sum(tokens[memory_id] for memory_id in stale & tokens.keys()) / max(
        1, sum(tokens.values())
    )
