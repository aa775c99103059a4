"""A context: choose the memories, fit them to the budget, and render the block."""

from collections.abc import Sequence
from dataclasses import dataclass

from fadewell.context import standing
from fadewell.context.fitting import Fitter, Seating
from fadewell.context.forms import Candidate, Form, Setting
from fadewell.context.lines import day_of, stands_under_day
from fadewell.forgetting.fading import Fading
from fadewell.forgetting.fidelity import fidelity
from fadewell.operation import Operation
from fadewell.records import Context, ContextItem, Level
from fadewell.retrieval.changed_facts import as_it_stood, without_spent_passing
from fadewell.retrieval.query import Query
from fadewell.retrieval.ranked import Ranked
from fadewell.retrieval.search import search
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.memories import Row
from fadewell.text.envelope import wrap
from fadewell.text.tokens import TokenCounter
from fadewell.upkeep import pruning

_TOKENS_PER_ITEM = 25
_FEWEST_ITEMS, _MOST_ITEMS = 12, 1_000
_REINFORCED = 5
_LEAST_FOR_HEADER = 100


@dataclass(frozen=True)
class Request:
    query: Query | None
    budget: int
    wanted: Filter
    min_score: float
    pressure: float
    include_ghosts: bool


@dataclass(frozen=True)
class Built:
    context: Context
    recalled: list[Row]  # Direct hits, to reinforce.
    ghosted: list[Row]  # Ghosts, and those that the ghost boost keeps from being one.


def build(op: Operation, tables: Tables, request: Request, count: TokenCounter) -> Built:
    fading, budget, shares = op.fading(tables), request.budget, op.config.context
    terms = request.query.terms if request.query else ()
    setting = Setting(count, budget, op.now, terms, lambda row: tables.edges.count(row.seq))
    items = min(max(budget // _TOKENS_PER_ITEM, _FEWEST_ITEMS), _MOST_ITEMS)

    hits = _hits(op, tables, fading, request, items)
    ranked = [_candidate(hit.row, setting, fading, hit) for hit in hits]
    if request.query is None:
        strongest = _strongest(op, tables, request, items)
        ranked = [_candidate(row, setting, fading) for row in strongest]
    by_id = {candidate.row.id: candidate for candidate in ranked}
    always = standing.select(op, tables, request.query, request.wanted, items)
    header = always.header if budget >= _LEAST_FOR_HEADER else ()
    pinned = [by_id.get(row.id) or _candidate(row, setting, fading) for row in always.pinned]
    profile = [by_id.get(row.id) or _candidate(row, setting, fading) for row in always.profile]

    seating = Seating(
        room=budget - count(wrap([*header])),
        day_cost=count("2000-01-01\n"),
        ghost_room=int(budget * shares.ghost_share) if request.include_ghosts else None,
    )
    fitter = Fitter(seating, op.config.fidelity, request.pressure)
    fitter.reserve(pinned, int(budget * shares.pinned_share))
    fitter.reserve(profile, int(budget * shares.profile_share))
    if hits:
        fitter.lead_with_best(ranked)
    pressure = fitter.fill(ranked)
    if _drop_entries_shown_as_turns(seating):
        pressure = max(pressure, fitter.fill(ranked))
    if ranked and not seating.forms:
        fitter.last_resort(ranked[0])

    order = {candidate: place for place, candidate in enumerate([*pinned, *profile, *ranked][::-1])}
    shown, text, tokens = _render_within(budget, header, seating.forms, order, count)
    sections = dict.fromkeys(profile, "profile") | dict.fromkeys(pinned, "pinned")
    scores = {hit.row.id: hit.score for hit in hits}
    listed = [
        ContextItem(
            c.row.to_memory(fading),
            f.level,
            f.text,
            sections.get(c, "recalled"),
            scores.get(c.row.id),
        )
        for c, f in shown.items()
    ]
    told = {c.row.id for c, form in shown.items() if form.level is not Level.GHOST}
    return Built(
        Context(text, tokens, tuple(listed), round(pressure, 3)),
        recalled=[hit.row for hit in hits[:_REINFORCED] if hit.is_direct and hit.row.id in told],
        ghosted=[
            candidate.row
            for candidate, form in shown.items()
            if form.level is Level.GHOST or fading.is_boosted(candidate.row.ghosted_at)
        ],
    )


def _hits(
    op: Operation, tables: Tables, fading: Fading, request: Request, count: int
) -> list[Ranked]:
    if request.query is None:
        return []
    hits = search(op, tables, fading, request.query, request.wanted, count)
    hits = [hit for hit in hits if hit.score >= request.min_score and hit.is_relevant(hits[0])]
    for hit in hits:
        hit.row = as_it_stood(tables, hit.row, request.wanted.as_of)
    return without_spent_passing(hits)


def _strongest(op: Operation, tables: Tables, request: Request, count: int) -> list[Row]:
    """A preview leaves out what will have been pruned by then."""
    fading, as_of = op.fading(tables), request.wanted.as_of
    rows = tables.memories.likely_strongest(request.wanted, 3 * count)
    pruned = {row.seq for row in pruning.spent(op, tables, rows)} if op.preview else set()
    rows = [r for r in rows if r.seq not in pruned and (r.valid_to is None or as_of is not None)]
    rows.sort(key=lambda row: (-fading.strength(row), -row.at, -row.seq))
    return [as_it_stood(tables, row, as_of) for row in rows]


def _candidate(row: Row, setting: Setting, fading: Fading, hit: Ranked | None = None) -> Candidate:
    activation = hit.score if hit else 0.0
    value = fidelity(fading.resting(row), activation, fading.is_boosted(row.ghosted_at))
    return Candidate(row, setting, value, hit.span if hit else None)


def _drop_entries_shown_as_turns(seating: Seating) -> bool:
    whole = {c.row.id for c, form in seating.forms.items() if form.level is Level.FULL}
    repeated = [candidate for candidate in seating.forms if candidate.row.derived_from in whole]
    for candidate in repeated:
        seating.unseat(candidate)
    return bool(repeated)


def _render_within(
    budget: int,
    header: Sequence[str],
    forms: dict[Candidate, Form],
    importance: dict[Candidate, int],
    count: TokenCounter,
) -> tuple[dict[Candidate, Form], str, int]:
    """Tokens can merge across lines, so only a count of the final string holds the budget."""
    kept = sorted(forms, key=lambda candidate: -importance[candidate])
    while kept:
        shown = {c: forms[c] for c in sorted(kept, key=lambda c: _place(c.row, forms[c].level))}
        text = wrap([*header, *_lines(shown)])
        if (tokens := count(text)) <= budget:
            return shown, text, tokens
        kept.pop()
    return {}, "", 0


def _place(row: Row, level: Level) -> tuple[int, str, float, int]:
    """Notes by importance, then turns in order, then what is outdated, then ghosts."""
    if stands_under_day(row, level):
        return 1, day_of(row), row.at, row.turn_number or 0
    section = 3 if level is Level.GHOST else 2 if row.successor else 0
    return section, "", 0, 0


def _lines(shown: dict[Candidate, Form]) -> list[str]:
    lines, day = [], None
    for candidate, form in shown.items():
        if stands_under_day(candidate.row, form.level) and day != day_of(candidate.row):
            lines.append(day := day_of(candidate.row))
        lines.append(form.line)
    return lines
