"""What each part of the page shows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from fadewell import InvalidInputError, Memory, NotFoundError, UserMemory
from fadewell_dashboard import shapes

Values = Mapping[str, Any]  # The query string of a GET, or the body of a POST.

_PAGE = 10
_WEAKEST = 6
_NEIGHBOURS = 12
_CURVE_DAYS = 45
_LEAST_SCORE = 0.33  # A search always finds something. Below this, it is not a match.


def overview(memory: UserMemory, values: Values) -> object:
    weakest = [shapes.brief(each) for each in memory.weakest(_WEAKEST)]
    withheld = len(memory.memories(state="withheld"))
    return {"stats": asdict(memory.stats()) | {"withheld": withheld}, "weakest": weakest}


def memories(memory: UserMemory, values: Values) -> object:
    """One page. One memory more is fetched, to tell whether another page follows."""
    start, state = whole_number(values, "page", 0) * _PAGE, values.get("state") or None
    query, stop = values.get("q", "").strip(), start + _PAGE + 1
    if state == "profile":
        found = _entries(memory, query)[start:stop]
    elif query and state == "withheld":  # No search finds these.
        found = _with_words(memory.memories(state=state, newest_first=True), query)[start:stop]
    elif query:
        found = _matches(memory, query, stop, state)[start:]
    else:
        found = memory.memories(state=state, limit=_PAGE + 1, offset=start, newest_first=True)
    listed = [shapes.brief(each, query) for each in found[:_PAGE]]
    return {"memories": listed, "more": len(found) > _PAGE}


def profile(memory: UserMemory, values: Values) -> object:
    """The entries by topic, the lasting topics first. In each, pinned and lasting ones lead."""
    per_topic = whole_number(values, "per_topic", _PAGE)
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


def detail(memory: UserMemory, values: Values) -> object:
    shown = memory.get(values.get("id", ""))
    links = memory.links(shown.id, distinct=True)[:_NEIGHBOURS]
    return {
        "memory": shapes.whole(shown),
        "source": _source(memory, shown),
        "curve": [shapes.point(point, shown) for point in memory.curve(shown.id, _CURVE_DAYS)],
        "days_ahead": _CURVE_DAYS,
        "history": shapes.history(memory.history(shown.id)),
        "links": [{"kind": link.kind, "memory": shapes.brief(link.memory)} for link in links],
    }


def whole_number(values: Values, name: str, default: int) -> int:
    text = values.get(name, str(default))
    if not (text.isdecimal() and len(text) < 10):
        raise InvalidInputError(f"{name} must be a whole number of up to nine digits.")
    return int(text)


def _matches(memory: UserMemory, query: str, count: int, state: str | None = None) -> list[Memory]:
    hits = memory.search(query, count, reinforce=False, min_score=_LEAST_SCORE, state=state)
    return [hit.memory for hit in hits]


def _with_words(memories: list[Memory], query: str) -> list[Memory]:
    words = query.casefold().split()
    return [each for each in memories if all(word in each.text.casefold() for word in words)]


def _entries(memory: UserMemory, query: str) -> list[Memory]:
    """The entries that hold the query's words or, failing that, whose source matches it."""
    entries = memory.profile()
    literal = _with_words(entries, query)
    if literal or not entries:
        return literal
    sources = {match.id for match in _matches(memory, query, _PAGE)}
    return [entry for entry in entries if entry.derived_from in sources]


def _source(memory: UserMemory, entry: Memory) -> shapes.Json | None:
    if entry.derived_from is None:
        return None
    try:
        return shapes.source(memory.get(entry.derived_from), entry)
    except NotFoundError:  # It was pruned, or was forgotten a moment ago.
        return None
