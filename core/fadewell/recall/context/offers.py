"""What one scope offers for a context. This is all that a context reads from the ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fadewell.calls.operation import Operation
from fadewell.fading.fidelity import level
from fadewell.fading.traces import Fading
from fadewell.recall.beside import beside, is_among
from fadewell.recall.context.block import is_all_but_filler
from fadewell.recall.context.forms import PINNED, PROFILE, Candidate
from fadewell.recall.context.profile import is_listed, select
from fadewell.recall.context.recalled import candidate_of, hits_for, recalled_for
from fadewell.recall.plan import NO_MESSAGE, Plan
from fadewell.recall.query.understanding import understand
from fadewell.records import Level, Turn
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.scopes import Scope

_TOKENS_PER_ITEM, _TOKENS_PER_TALLIED = 25, 10
_FEWEST_ITEMS, _MOST_ITEMS = 12, 1_000
_TIGHT_BUDGET = 100  # Under this, even the best hit may have to show as a ghost.
_COUNTED_EDGES = 10_000


@dataclass(frozen=True)
class Request:
    query: str | None
    budget: int
    wanted: Filter
    recent: Sequence[Turn] = ()
    known: Mapping[str, str] = field(default_factory=dict)
    min_score: float = 0.0
    pressure: float = 0.0
    include_ghosts: bool = True


@dataclass(frozen=True)
class Offer:
    """Each list is in order of importance."""

    scope: Scope
    fading: Fading
    plan: Plan
    pinned: list[Candidate]
    profile: list[Candidate]
    recalled: list[Candidate]
    spare: list[Candidate]  # Entries that wait until the hits have their room.


def offer(op: Operation, request: Request) -> Offer:
    query = understand(op, request.query, request.recent) if request.query else None
    plan = query.plan if query else NO_MESSAGE
    per_item = _TOKENS_PER_TALLIED if plan.is_tally else _TOKENS_PER_ITEM
    count = min(max(request.budget // per_item, _FEWEST_ITEMS), _MOST_ITEMS)
    with op.read() as tables:
        fading = op.fading(tables)
        hits = hits_for(op, tables, fading, query, request.wanted, count)
        recalled = recalled_for(op, tables, fading, query, request.wanted, hits, count)
        recalled = [c for c in recalled if not c.hit or c.hit.score >= request.min_score]
        sources = [hit.row.id for hit in hits]
        pins, entries, spare = select(
            op, tables, query, request.wanted, sources, count * (1 + plan.lists_entries)
        )
        excluded = set(request.wanted.exclude)
        found = {c.row.id: c for c in recalled if not is_among(c.row, excluded)}
        recalled = list(found.values())

        def candidate(row: Row) -> Candidate:
            return found.get(row.id) or found.setdefault(row.id, candidate_of(row, fading))

        pinned, profile, more = (list(map(candidate, rows)) for rows in (pins, entries, spare))
        for section, rows in ((PROFILE, entries + spare), (PINNED, pins)):
            for row in rows:
                found[row.id].row, found[row.id].section = row, section
        if plan.is_new_task and op.config.context.profile_share:
            recalled = _entries_for_turns(recalled, profile + more)
        for each in profile:
            each.is_listed |= is_listed(each.row.findings.act, plan) and plan.lists_entries
        offered = list(found.values())
        newer = beside(op, tables, [each.row for each in offered], request.wanted)
        for each in offered:
            each.newer = [(candidate(row), than) for row, than, _ in newer[each.row.id]]
        _mark_ties(found)
        _count_edges(op, tables, recalled, request)
    return Offer(tables.scope, fading, plan, pinned, profile, recalled, more)


def _entries_for_turns(recalled: list[Candidate], entries: list[Candidate]) -> list[Candidate]:
    """A turn that says no more than its profile entries is replaced by them."""
    by_source = defaultdict(list)
    for entry in entries:
        by_source[entry.row.derived_from].append(entry)
    claims = []
    for each in recalled:
        own = by_source[each.row.id] if each.row.is_turn else []
        is_all_told = is_all_but_filler(each.row.text, [entry.row.text for entry in own])
        for entry in own if is_all_told else ():
            entry.worth = each.worth
        claims += own if is_all_told else [each]
    return claims


def _mark_ties(found: Mapping[str, Candidate]) -> None:
    """Mark each older and newer statement. A newer entry may show as its source, so that too."""
    for older in found.values():
        for newer, _ in older.newer:
            older.is_tied = newer.is_tied = found.get(newer.row.memory_id, newer).is_tied = True


def _count_edges(
    op: Operation, tables: Tables, recalled: list[Candidate], request: Request
) -> None:
    """A ghost's line tells how many neighbours it has."""
    ghosts = {
        each.row.seq: each
        for each in recalled
        if request.budget < _TIGHT_BUDGET
        or level(each.fidelity, op.config.fidelity, request.pressure) is Level.GHOST
    }
    if ghosts and request.include_ghosts:
        edges = tables.edges.around(list(ghosts), _COUNTED_EDGES)
        pairs = {frozenset((edge.source, edge.target)) for edge in edges}
        counts = Counter(seq for pair in pairs for seq in pair)
        for seq, each in ghosts.items():
            each.edges = counts[seq]
