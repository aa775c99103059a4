"""What one scope offers for a context. This is all that a context reads from the ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fadewell.calls.operation import Operation
from fadewell.fading.fidelity import fidelity, level
from fadewell.fading.traces import Fading
from fadewell.history.standing import as_it_stood
from fadewell.recall import tuning
from fadewell.recall.beside import beside, is_among
from fadewell.recall.context import digests
from fadewell.recall.context.block import is_all_but_filler
from fadewell.recall.context.forms import PINNED, PROFILE, Candidate, Detail
from fadewell.recall.context.listings import listings_in
from fadewell.recall.context.profile import is_listed, select
from fadewell.recall.context.relevance import relevant_hits
from fadewell.recall.plan import NO_MESSAGE, Plan
from fadewell.recall.query.understanding import Query, understand
from fadewell.recall.search.ranked import Ranked
from fadewell.recall.search.searching import search
from fadewell.recall.tried import was_tried
from fadewell.records import Level, MemoryType, State, Turn
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import PERSONAL, Row
from fadewell.storage.tables.links import Effect
from fadewell.storage.tables.scopes import Scope
from fadewell.text.sentences import split_sentences
from fadewell.text.speakers import ASSISTANT
from fadewell.upkeep import pruning

_TOKENS_PER_ITEM, _TOKENS_PER_LOGGED = 25, 10
_FEWEST_ITEMS, _MOST_ITEMS = 12, 1_000
_TIGHT_BUDGET = 100  # Under this, even the best hit may have to show as a ghost.
_LONG_LISTING = 300  # Characters.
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
    per_item = _TOKENS_PER_LOGGED if plan.is_tally else _TOKENS_PER_ITEM
    count = min(max(request.budget // per_item, _FEWEST_ITEMS), _MOST_ITEMS)
    with op.read() as tables:
        fading = op.fading(tables)
        found_first = _searched(op, tables, fading, query, request.wanted, count)
        recalled = _recalled(op, tables, fading, query, request, found_first, count)
        sources = [hit.row.id for hit in found_first]
        pins, entries, spare = select(
            op, tables, query, request.wanted, sources, count * (1 + plan.lists_entries)
        )
        excluded = set(request.wanted.exclude)
        found = {c.row.id: c for c in recalled if not is_among(c.row, excluded)}
        recalled = list(found.values())

        def candidate(row: Row) -> Candidate:
            return found.get(row.id) or found.setdefault(row.id, _candidate(row, fading))

        pinned, profile, more = (list(map(candidate, rows)) for rows in (pins, entries, spare))
        for section, rows in ((PROFILE, entries + spare), (PINNED, pins)):
            for row in rows:
                found[row.id].row, found[row.id].section = row, section
        if plan.is_new_task and op.config.context.profile_share:
            recalled = _as_claims(recalled, profile + more)
        for each in profile:
            each.is_listed |= is_listed(each.row.findings.act, plan) and plan.lists_entries
        offered = list(found.values())
        newer = beside(op, tables, [each.row for each in offered], request.wanted)
        for each in offered:
            each.newer = [(candidate(row), than) for row, than, _ in newer[each.row.id]]
        _mark_ties(found)
        _count_links(op, tables, recalled, request)
    return Offer(tables.scope, fading, plan, pinned, profile, recalled, more)


def _searched(
    op: Operation, tables: Tables, fading: Fading, query: Query | None, wanted: Filter, count: int
) -> list[Ranked]:
    if query is None or query.plan.recall in ("nothing", "latest_facts"):
        return []
    if query.plan.recall == "digest" and not query.periods:
        return []
    replies = None if query.plan.wants_replies else 2 * tuning.UNASKED_REPLIES  # Some are echoes.
    return search(op, tables, fading, query, wanted, count, replies)


def _recalled(
    op: Operation,
    tables: Tables,
    fading: Fading,
    query: Query | None,
    request: Request,
    searched: list[Ranked],
    count: int,
) -> list[Candidate]:
    if query is None:
        strongest = _strongest(op, tables, fading, request.wanted, count)
        is_own = op.shared_from is None and not request.wanted.narrows
        end = digests.where_it_stopped(tables, fading, request.wanted) if is_own else []
        end = [row for row in end if row.state == State.ACTIVE and row.standing.valid_to is None]
        rows = {row.id: row for row in (*end, *_with_digests(strongest, fading))}
        return [_candidate(row, fading) for row in digests.without_settled([*rows.values()])]
    if op.shared_from and query.plan.recall in ("latest_facts", "digest"):
        return []  # These ask about the user, and the user's own conversations.
    if op.shared_from == PERSONAL and query.plan.recall == "digest":
        return []  # "Where were we?" means in this project.
    if query.plan.recall == "latest_facts":
        facts = tables.memories.latest(MemoryType.FACT, request.wanted, count)
        return [_candidate(row, fading, 1.0) for row in facts]
    relevant = set(relevant_hits([hit for hit in searched if not was_tried(hit)], query))
    hits = [hit for hit in searched if hit in relevant or was_tried(hit)]
    found = [_from_hit(hit, fading, query) for hit in hits if hit.score >= request.min_score]
    if query.plan.recall != "digest":
        return found
    turns = digests.recap(tables, fading, query, request.wanted)
    recap = [_candidate(row, fading, tuning.DIGEST_ACTIVATION) for row in turns]
    for each in recap:
        each.worth, each.most_detail = tuning.DIGEST_WORTH, Detail.SUMMARY
    return recap + [each for each in found if each.row not in turns]


def _candidate(row: Row, fading: Fading, activation: float = 0.0) -> Candidate:
    boosted = fading.is_boosted(row.trace.ghosted_at)
    return Candidate(row, fidelity(fading.resting(row.trace), activation, boosted))


def _from_hit(hit: Ranked, fading: Fading, query: Query) -> Candidate:
    """Spare room is no reason to repeat a long reply that nobody asked about."""
    candidate = _candidate(hit.row, fading, max(hit.score, tuning.RELEVANT_SCORE))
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
        candidate.unasked = _ended_words(hit.row, fading.now)
    candidate.wanted_whole = not candidate.is_excerpted or is_asked_for
    if (
        not is_asked_for
        and sum(stop - start for start, stop in listings_in(hit.row)) > _LONG_LISTING
    ):
        candidate.most_detail = Detail.SUMMARY if hit.row.is_turn else Detail.FULL
    is_own_turn = hit.row.is_turn and hit.row.speaker.is_user and bool(hit.pieces)
    candidate.is_logged = query.plan.is_tally and bool(is_own_turn)
    candidate.is_listed = query.plan.is_tally and hit.is_direct and not is_reply
    candidate.wanted_whole &= not candidate.is_logged
    return candidate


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


def _as_claims(recalled: list[Candidate], entries: list[Candidate]) -> list[Candidate]:
    """A turn that says no more than its entries gives them its place."""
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


def _ended_words(row: Row, now: float) -> list[str]:
    """A note's sentences lean on each other, so one that has ended in part is only marked."""
    if row.has_expired(now):
        return split_sentences(row.text)
    return [*row.outdated, *row.lapsed(now)] if row.is_turn else []


def _mark_ties(found: Mapping[str, Candidate]) -> None:
    """A newer entry's source counts too, since it may take the entry's place."""
    for older in found.values():
        for newer, _ in older.newer:
            older.is_tied = newer.is_tied = found.get(newer.row.memory_id, newer).is_tied = True


def _count_links(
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
            each.links = counts[seq]
