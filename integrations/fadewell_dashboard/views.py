"""What each part of the page shows."""

from collections import defaultdict
from typing import Any

from pydantic import NonNegativeInt

from fadewell import Memory, NotFoundError, UserMemory
from fadewell_dashboard import excerpts, shapes

_PAGE = 10
_WEAKEST = 6
_NEIGHBOURS = 12
_CURVE_DAYS = 45
_LEAST_SCORE = 0.33  # A search always finds something. Below this, it is not a match.


def scopes(memory: UserMemory) -> object:
    names = ((each.user_id, each.namespace) for each in (memory, *memory.bank.users()))
    return [{"user": user, "namespace": namespace} for user, namespace in dict.fromkeys(names)]


def preview(memory: UserMemory, q: str = "", budget: int = 1000, days: int = 0) -> object:
    context = memory.later(days).context(q, budget, reinforce=False)
    items = [shapes.item(item, memory.bank.count_tokens(item.text)) for item in context.items]
    return {"text": context.text, "tokens": context.tokens, "items": items}


def overview(memory: UserMemory) -> object:
    stats = vars(memory.stats())
    return {"stats": stats, "weakest": [shapes.brief(each) for each in memory.weakest(_WEAKEST)]}


def memories(memory: UserMemory, q: str = "", state: str = "", page: NonNegativeInt = 0) -> object:
    """One page. One memory more is fetched, to tell whether another page follows."""
    start, stop = page * _PAGE, (page + 1) * _PAGE + 1
    only: dict[str, Any] = {"type": state} if state == "profile" else {"state": state or None}
    if not q.strip():
        found = list(memory.memories(limit=_PAGE + 1, offset=start, newest_first=True, **only))
        found = [memory.get(each.id) for each in found]  # With any withheld words.
    elif state == "withheld":  # No search finds these.
        withheld = memory.memories(newest_first=True, **only)
        found = [each for each in withheld if q.casefold() in each.text.casefold()][start:stop]
    else:
        hits = memory.search(q, stop, reinforce=False, min_score=_LEAST_SCORE, **only)
        found = [hit.memory for hit in hits[start:]]
    listed = [shapes.brief(each, q) for each in found[:_PAGE]]
    return {"memories": listed, "more": len(found) > _PAGE}


def profile(memory: UserMemory, per_topic: NonNegativeInt = _PAGE) -> object:
    """The entries by topic, the lasting topics first. In each, pinned and lasting ones lead."""
    topics: dict[str, list[Memory]] = defaultdict(list)
    for entry in sorted(memory.profile(), key=lambda entry: (not entry.pinned, entry.fades)):
        topics[entry.topic or "other"].append(entry)
    return [
        {
            "topic": topic,
            "count": len(topics[topic]),
            "entries": [
                {"memory": shapes.brief(entry), "source": _source(memory, entry)}
                for entry in topics[topic][:per_topic]
            ],
        }
        for topic in sorted(topics, key=lambda name: (all(e.fades for e in topics[name]), name))
    ]


def detail(memory: UserMemory, id: str) -> object:
    shown = memory.get(id)
    links = memory.links(shown.id, distinct=True)[:_NEIGHBOURS]
    return {
        "memory": shapes.whole(shown),
        "source": _source(memory, shown),
        "curve": [shapes.point(point, shown) for point in memory.curve(shown.id, _CURVE_DAYS)],
        "days_ahead": _CURVE_DAYS,
        "history": shapes.history(memory.history(shown.id)),
        "links": [{"kind": link.kind, "memory": shapes.brief(link.memory)} for link in links],
    }


def _source(memory: UserMemory, entry: Memory) -> shapes.Json | None:
    """The memory that an entry was taken from, cut to the words around the entry."""
    if entry.derived_from is None:
        return None
    try:
        source = memory.get(entry.derived_from)
    except NotFoundError:  # It was pruned, or was forgotten a moment ago.
        return None
    return shapes.brief(source) | {"text": excerpts.around(source.text, entry.text)}
