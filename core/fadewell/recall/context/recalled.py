"""What a message recalls, besides pins and the profile, and in how much detail it may show."""

from fadewell.calls.operation import Operation
from fadewell.fading.fidelity import fidelity
from fadewell.fading.traces import Fading
from fadewell.history.standing import as_it_stood
from fadewell.recall import tuning
from fadewell.recall.context import digests
from fadewell.recall.context.forms import Candidate, Detail
from fadewell.recall.context.listings import listings_in
from fadewell.recall.context.relevance import relevant_hits
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.ranked import Ranked
from fadewell.recall.search.searching import search
from fadewell.recall.tried import was_tried, with_fixes, without_reports
from fadewell.records import Level, MemoryType, State
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import PERSONAL, Row
from fadewell.storage.tables.links import Effect
from fadewell.text.sentences import split_sentences
from fadewell.text.speakers import ASSISTANT
from fadewell.upkeep import pruning

_LONG_LISTING = 300  # Characters.


def hits_for(
    op: Operation, tables: Tables, fading: Fading, query: Query | None, wanted: Filter, count: int
) -> list[Ranked]:
    if query is None or query.plan.recall in ("nothing", "latest_facts"):
        return []
    if query.plan.recall == "digest" and not query.periods:
        return []
    replies = None if query.plan.wants_replies else 2 * tuning.UNASKED_REPLIES  # Some are echoes.
    return search(op, tables, fading, query, wanted, count, replies)


def recalled_for(
    op: Operation,
    tables: Tables,
    fading: Fading,
    query: Query | None,
    wanted: Filter,
    searched: list[Ranked],
    count: int,
) -> list[Candidate]:
    if query is None:
        return [candidate_of(row, fading) for row in _uncued(op, tables, fading, wanted, count)]
    if query.plan.recall == "digest" and op.shared_from is not None:
        return []  # "Where were we?" means in this scope.
    if query.plan.recall == "latest_facts":
        if op.shared_from not in (None, PERSONAL):
            return []  # The message asks about the user, and this scope is someone else's.
        facts = tables.memories.latest(MemoryType.FACT, wanted, count)
        return [candidate_of(row, fading, 1.0) for row in facts]
    relevant = set(relevant_hits([hit for hit in searched if not was_tried(hit)], query))
    hits = without_reports([hit for hit in searched if hit in relevant or was_tried(hit)])
    found = [_from_hit(hit, fading, query) for hit in hits]
    if query.plan.recall != "digest":
        return found
    turns = digests.recap(tables, fading, query, wanted)
    recap = [candidate_of(row, fading, tuning.DIGEST_ACTIVATION) for row in turns]
    for each in recap:
        each.worth, each.most_detail = tuning.DIGEST_WORTH, Detail.SUMMARY
    return recap + [each for each in found if each.row not in turns]


def candidate_of(row: Row, fading: Fading, activation: float = 0.0) -> Candidate:
    boosted = fading.is_boosted(row.trace.ghosted_at)
    return Candidate(row, fidelity(fading.resting(row.trace), activation, boosted))


def _from_hit(hit: Ranked, fading: Fading, query: Query) -> Candidate:
    """Spare room is no reason to repeat a long reply that nobody asked about."""
    candidate = candidate_of(hit.row, fading, max(hit.score, tuning.RELEVANT_SCORE))
    candidate.hit, candidate.worth, candidate.query_terms = hit, hit.total, query.all_terms
    if was_tried(hit):  # A fix is wanted whole, and a warning in brief.
        candidate.most_detail = (
            Detail.SUMMARY if hit.row.standing.outcome == Effect.FAILED else Detail.FULL
        )
        return candidate
    is_reply = hit.row.speaker.id == ASSISTANT
    if is_reply and not query.plan.wants_replies:
        candidate.most_detail = Detail.SUMMARY
    is_asked_for = is_reply and query.plan.wants.quote > tuning.WANTS_WHOLE_REPLY
    if not (query.plan.looks_back or hit.match >= tuning.ABOUT_IT_MATCH):
        candidate.ended_words = _ended_words(hit.row, fading.now)
    candidate.wanted_whole = not candidate.is_excerpted or is_asked_for
    code = sum(stop - start for start, stop in listings_in(hit.row)) if hit.row.is_turn else 0
    if code > _LONG_LISTING and not is_asked_for:
        candidate.most_detail = Detail.SUMMARY
    if query.plan.is_tally and hit.row.is_turn and hit.row.speaker.is_user and hit.pieces:
        candidate.is_tallied, candidate.wanted_whole = True, False
    candidate.is_listed = query.plan.wants.tally >= tuning.LIKELY and hit.is_direct and not is_reply
    return candidate


def _uncued(op: Operation, tables: Tables, fading: Fading, wanted: Filter, count: int) -> list[Row]:
    """With no message: how the last conversation ended, and then the strongest memories."""
    strongest = _strongest(op, tables, fading, wanted, count)
    is_own = op.shared_from is None and not wanted.narrows
    end = digests.where_it_stopped(tables, fading, wanted) if is_own else []
    end = [row for row in end if row.state == State.ACTIVE and row.standing.valid_to is None]
    rows = {row.id: row for row in (*end, *_with_digests(strongest, fading))}
    return digests.without_settled(with_fixes(tables, [*rows.values()], wanted))


def _strongest(
    op: Operation, tables: Tables, fading: Fading, wanted: Filter, count: int
) -> list[Row]:
    """A preview leaves out what will have been pruned by then."""
    rows, as_of = tables.memories.likely_strongest(wanted, 3 * count), wanted.as_of
    pruned = {row.seq for row in pruning.spent(op, tables, rows)} if op.preview else set()
    rows = [row for row in rows if row.standing.valid_to is None or as_of is not None]
    rows = [row for row in rows if row.seq not in pruned]
    rows.sort(key=lambda row: (-fading.strength(row.trace), -row.at, -row.seq))
    return [as_it_stood(row, as_of) for row in rows]


def _with_digests(rows: list[Row], fading: Fading) -> list[Row]:
    """A long conversation shows as its digest, and by any turn that stands out from the rest."""
    left_out = set()
    for turns in digests.conversations([row for row in rows if row.is_turn]):
        if len(turns) > digests.TURNS_AT[Level.FULL] and (kept := digests.digest(turns, fading)):
            usual = min(row.trace.priority for row in turns)
            plain = [row for row in turns if row.trace.priority == usual and not row.trace.recalls]
            left_out |= {row.id for row in plain} - {row.id for row in kept}
    return [row for row in rows if row.id not in left_out]


def _ended_words(row: Row, now: float) -> list[str]:
    """The words that may be left out. A note that has ended in part shows whole, with a mark."""
    if row.has_expired(now):
        return split_sentences(row.text)
    return [*row.outdated, *row.lapsed(now)] if row.is_turn else []
