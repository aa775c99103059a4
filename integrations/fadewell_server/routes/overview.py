"""Who has memories, and what is known of each."""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query

from fadewell import Memory, NotFoundError, Stats, UserMemory
from fadewell_server import inputs, shapes
from fadewell_server.inputs import Bank, Scoped

router = APIRouter(tags=["overview"])

_AROUND_CHARS = 60


@router.get("/users")
def users(bank: Bank) -> list[shapes.UserNamespace]:
    """Every user and namespace that has been written to."""
    return [
        shapes.UserNamespace(user=each.user_id, namespace=each.namespace) for each in bank.users()
    ]


@router.get("/profile", response_model=list[shapes.Topic])
def profile(bank: Bank, asked: Annotated[inputs.ProfileWanted, Query()]) -> object:
    """What the user has told that still holds, by topic. Pinned and lasting entries lead."""
    memory = asked.memory_in(bank)
    topics: dict[str, list[Memory]] = defaultdict(list)
    for entry in sorted(memory.profile(asked.speaker), key=lambda e: (not e.pinned, e.fades)):
        topics[entry.topic or "other"].append(entry)
    return [
        {
            "topic": topic,
            "count": len(topics[topic]),
            "entries": [
                {"memory": entry, "source": _source(memory, entry)}
                for entry in topics[topic][: asked.per_topic]
            ],
        }
        for topic in sorted(topics, key=lambda name: (all(e.fades for e in topics[name]), name))
    ]


@router.get("/endings", response_model=shapes.Endings)
def endings(bank: Bank, asked: Annotated[inputs.Paged, Query()]) -> object:
    """What no longer holds, and the words that ended it. The latest comes first."""
    return asked.page("endings", asked.memory_in(bank).endings)


@router.get("/stats")
def stats(memory: Scoped) -> Stats:
    """Counts by state, level and kind."""
    return memory.stats()


@router.get("/weakest", response_model=list[shapes.Memory])
def weakest(memory: Scoped) -> object:
    """The ten active memories that will fade next."""
    return memory.weakest()


def _source(memory: UserMemory, entry: Memory) -> Memory | None:
    if entry.derived_from is None:
        return None
    try:
        source = memory.get(entry.derived_from)
    except NotFoundError:  # It was pruned, or was forgotten a moment ago.
        return None
    # A profile may be given to a model, so nothing is quoted from beside withheld words.
    return replace(source, text=entry.text if source.withheld else _around(entry.text, source.text))


def _around(part: str, text: str) -> str:
    at = max(text.find(part), 0)
    start, stop = max(at - _AROUND_CHARS, 0), at + len(part) + _AROUND_CHARS
    return "…" * (start > 0) + text[start:stop] + "…" * (stop < len(text))
