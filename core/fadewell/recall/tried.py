"""A problem that comes again brings what worked for it first, and what failed as a warning."""

from dataclasses import replace

from fadewell.history.attempts import attempts_at, is_problem
from fadewell.reading.labels import REPORTING
from fadewell.recall import tuning
from fadewell.recall.search.ranked import Ranked
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect

_WHY = "tried"


def what_worked_first(tables: Tables, ranked: list[Ranked], wanted: Filter) -> list[Ranked]:
    """A fix seldom shares words with its error, so it takes the place of the hit that does."""
    hits = {hit.row.id: hit for hit in ranked}
    for cue in (cues := _cues(ranked)):
        tried = [row for row in attempts_at(tables, cue.row) if tables.memories.passes(row, wanted)]
        if not tried or any(row.id in hits and was_tried(hits[row.id]) for row in tried):
            continue
        found = [cue, *(hits[row.id] for row in tried if row.id in hits)]
        leads = cue is cues[0] and cue.match >= tuning.SAME_ERROR_MATCH
        behind = ranked[0] if leads else max(found, key=_total)
        for row in reversed(tried):
            hit = hits[row.id] = _as_whole(row, hits.get(row.id), cue)
            hit.lift(_WHY, above=behind)
            behind = hit
    return sorted(hits.values(), key=_total, reverse=True)


def was_tried(hit: Ranked) -> bool:
    """Whether it is advice for the problem that the query is about."""
    return _WHY in hit.why


def with_fixes(tables: Tables, rows: list[Row], wanted: Filter) -> list[Row]:
    """Each problem with what solved it, or it would read as still open."""
    found: dict[str, Row] = {}
    for row in rows:
        tried = attempts_at(tables, row)[:1] if is_problem(row) else ()
        fixes = (each for each in tried if each.standing.outcome == Effect.WORKED)
        found |= {e.id: e for e in (row, *fixes) if e is row or tables.memories.passes(e, wanted)}
    return list(found.values())


def without_reports(hits: list[Ranked]) -> list[Ranked]:
    """A bare "no luck" adds nothing to the mark on its advice."""
    threads = {hit.row.thread for hit in hits if was_tried(hit)}

    def is_bare(row: Row) -> bool:
        return row.findings.act in REPORTING and len(row.text) <= tuning.SMALL_TALK_CHARS

    return [hit for hit in hits if not (hit.row.thread in threads and is_bare(hit.row))]


def _cues(ranked: list[Ranked]) -> list[Ranked]:
    """The problems and the advice that the query is about, the closest first."""
    least = tuning.OF_BEST_MATCH * max((hit.match for hit in ranked), default=0)

    def is_cue(hit: Ranked) -> bool:
        is_best = hit is ranked[0] and hit.match >= tuning.DIRECT_MATCH
        is_quoted = len(hit.held_terms) >= tuning.ERROR_TERMS
        return is_best or is_quoted or hit.match >= tuning.SAME_PROBLEM_MATCH

    cues = [e for e in ranked if e.row.standing.outcome and e.match >= least and is_cue(e)]
    return sorted(cues, key=lambda hit: -hit.match)


def _as_whole(row: Row, own: Ranked | None, cue: Ranked) -> Ranked:
    """It has no passages to choose from, since the one that is most like the error is no fix."""
    return replace(
        own or cue,
        row=row,
        why=dict(own.why) if own else {},
        match=cue.match,
        span=row.span,
        pieces=[],
        is_small_talk=False,
        is_echo=False,
        repeats=lambda _: False,
    )


def _total(hit: Ranked) -> float:
    return hit.total
