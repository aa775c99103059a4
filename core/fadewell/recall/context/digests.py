"""A conversation's digest: the few turns that tell what it was about, and where it ended.

It is picked when it is read, so it is never stale, and holds nothing that was forgotten.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from fadewell.fading.condense.extractive import telling_terms
from fadewell.fading.traces import Fading
from fadewell.reading.labels import Act
from fadewell.recall.query.understanding import Query
from fadewell.records import Level, MemoryType
from fadewell.runtime.clock import DAY
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect
from fadewell.text.speakers import ASSISTANT, is_tool

TURNS_AT = {Level.FULL: 6, Level.SUMMARY: 4, Level.ESSENCE: 3, Level.GHOST: 2}

_PAUSE = DAY / 4  # After so long a silence, a thread holds a new conversation.
_LATEST_TURNS = 80
_TURNS_OF_END = 2
_TURNS_OF_PERIOD = 400
_READ_CHARS = 600
_FEWEST_TERMS = 2
_MOST_COUNTED_TERMS = 10


def recap(tables: Tables, fading: Fading, query: Query, wanted: Filter) -> list[Row]:
    """The turns for "where were we?" or "what did we do on Monday?", the most telling first."""
    if not query.periods:
        return _last_digest(
            tables, fading, wanted, {query.text, *(turn.text for turn in query.recent)}
        )
    starts, ends = zip(*query.periods, strict=True)
    since = max(min(starts), wanted.since or 0)
    until = min(max(ends) - 1, wanted.until or max(ends))
    wanted = replace(wanted, since=since, until=until)
    rows = tables.memories.latest(MemoryType.TURN, wanted, _TURNS_OF_PERIOD)
    found = [digest(turns, fading) for turns in conversations(rows)]
    # Each conversation gets its topic in before any gets more.
    return [turns[n] for n in range(max(TURNS_AT.values())) for turns in found if n < len(turns)]


def where_it_stopped(tables: Tables, fading: Fading, wanted: Filter) -> list[Row]:
    """The last thing that the user said in the last conversation, and the answer."""
    return _last_digest(tables, fading, wanted)[:_TURNS_OF_END]


def without_settled(rows: Sequence[Row]) -> list[Row]:
    """Without reports such as "still broken", where later advice has worked."""
    fixes = [row for row in rows if row.standing.outcome == Effect.WORKED]

    def is_settled(report: Row) -> bool:
        return any(fix.thread == report.thread and fix.seq > report.seq for fix in fixes)

    return [row for row in rows if not (row.findings.act == Act.FAILED and is_settled(row))]


def _last_digest(
    tables: Tables, fading: Fading, wanted: Filter, in_prompt: Collection[str] = ()
) -> list[Row]:
    rows = tables.memories.latest(MemoryType.TURN, wanted, _LATEST_TURNS)
    earlier = conversations([row for row in rows if row.text not in in_prompt])
    return next(filter(None, (digest(turns, fading, end_first=True) for turns in earlier)), [])


def conversations(turns: Sequence[Row]) -> list[list[Row]]:
    """The latest first, each with its turns in order."""
    found: list[list[Row]] = []
    for row in sorted(turns, key=lambda row: row.turn_number or 0):
        last = found[-1][-1] if found else None
        if last is None or last.thread != row.thread or row.at - last.at > _PAUSE:
            found.append([])
        found[-1].append(row)
    return sorted(found, key=lambda rows: (-rows[-1].at, -rows[-1].seq))


def digest(turns: Sequence[Row], fading: Fading, *, end_first: bool = False) -> list[Row]:
    """The opening, the end, and the turns that add most between them. Fewer, as it fades."""
    terms = {row.id: telling_terms(row.text[:_READ_CHARS]) for row in turns}
    telling = [
        row
        for row in turns
        if len(terms[row.id]) >= _FEWEST_TERMS
        and not is_tool(row.speaker.name or "", row.speaker.role)
    ]
    if not (said := [row for row in telling if row.speaker.id != ASSISTANT]):
        return []
    answers = [row for row in telling[telling.index(said[-1]) :] if row.speaker.id == ASSISTANT]
    end = [said[-1], *answers[:1]]
    chosen = {row.id: row for row in ([*end, said[0]] if end_first else [said[0], *end])}
    size = TURNS_AT[fading.level(max((row.trace for row in turns), key=fading.resting))]
    while len(chosen) < size and (others := [row for row in said if row.id not in chosen]):
        covered = set().union(*(terms[each] for each in chosen))
        best = max(
            reversed(others), key=lambda r: min(len(terms[r.id] - covered), _MOST_COUNTED_TERMS)
        )
        chosen[best.id] = best
    return list(chosen.values())[:size]
