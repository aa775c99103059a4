"""A memory's past and future."""

from dataclasses import replace

from fadewell.fading.traces import Fading
from fadewell.history.newer import earlier_than
from fadewell.records import CurvePoint
from fadewell.runtime.clock import DAY, from_seconds
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row

_CURVE_POINTS = 120


def chain(tables: Tables, row: Row) -> list[Row]:
    """All that led to a memory and all that followed it, the oldest first."""
    found = {row.id: row}
    later = row
    while later.standing.successor and (
        successors := tables.memories.with_ids([later.standing.successor])
    ):
        if (later := successors[0]).id in found:
            break
        found[later.id] = later
    rows = earlier_than(tables, list(found.values()), lambda each, _: each.is_entry == row.is_entry)
    return sorted(rows, key=lambda r: (r.valid_from, r.seq))


def curve(row: Row, fading: Fading, days_ahead: float) -> list[CurvePoint]:
    """Strength from the memory's creation on, with a step up at each recall that is on record."""
    end = max(fading.now, row.trace.reinforced_at) + days_ahead * DAY
    step = max(end - row.created_at, 1.0) / _CURVE_POINTS
    recalls = [r for r in row.trace.recalls if r[0] < row.trace.reinforced_at]
    starts = [(row.created_at, 1.0), *recalls]
    if row.trace.reinforced_at > row.created_at:
        starts.append((row.trace.reinforced_at, row.trace.stability))
    stops = [at for at, _ in starts[1:]] + [end]
    points = []
    for index, ((start, stability), stop) in enumerate(zip(starts, stops, strict=True)):
        trace = row.trace._replace(reinforced_at=start, stability=stability)
        moments = [start + step * i for i in range(int((stop - start) / step) + 1)]
        for place, at in enumerate([*moments, stop]):
            then = replace(fading, now=at)
            recalled = index > 0 and place == 0
            points.append(
                CurvePoint(from_seconds(at), then.strength(trace), then.level(trace), recalled)
            )
    return points
