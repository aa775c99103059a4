"""Which hits deserve a place in a context. Room to spare is no reason."""

from fadewell.fading.condense.extractive import telling_terms
from fadewell.reading.labels import SMALL_TALK
from fadewell.recall import tuning
from fadewell.recall.context.lines import day_of
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.ranked import Ranked
from fadewell.records import Kind, State
from fadewell.text.sentences import question_share
from fadewell.text.speakers import ASSISTANT

_SHORT_LIVED = (Kind.FAILURE, Kind.ASSUMPTION)


def relevant_hits(found: list[Ranked], query: Query) -> list[Ranked]:
    plan = query.plan
    hits = [hit for hit in _without_repeats(found, query) if _is_relevant(hit, found[0], query)]
    hits = [hit for hit in hits if not _is_needless_chat(hit, query)]
    if plan.recall == "answers":
        hits = [hit for hit in hits if _bears_on_general_question(hit, query)]
    elif plan.recall == "digest":  # It covers the turns, so only the period's notes are added.
        hits = [hit for hit in hits if hit.why.get("date") and not hit.row.is_turn]
    elif not plan.wants_replies:
        replies = [hit for hit in hits if hit.row.speaker.id == ASSISTANT]
        kept = [
            h for h in replies[: tuning.UNASKED_REPLIES] if h.match >= tuning.UNASKED_REPLY_MATCH
        ]
        hits = [hit for hit in hits if hit in kept or hit not in replies]
    return _without_dormant_short_lived(hits)


def _is_relevant(hit: Ranked, best: Ranked, query: Query) -> bool:
    """The best hit gets the benefit of the doubt: a note, or any for a question or a follow-up."""
    if hit.is_echo:
        return False
    needs_answer = query.plan.seeks_fact or not query.terms or not hit.row.is_turn
    if hit is best and needs_answer and hit.match >= tuning.DOUBTFUL_MATCH:
        return hit.row.speaker.id != ASSISTANT or hit.score >= tuning.RELEVANT_SCORE
    matches = hit.match >= tuning.DIRECT_MATCH or any(map(hit.why.get, ("graph", "same_work")))
    is_close = best.total - hit.total < tuning.OUTCLASSED
    return hit.score >= tuning.RELEVANT_SCORE and (matches or is_close)


def _is_needless_chat(hit: Ranked, query: Query) -> bool:
    """Whether it is small talk or an old request, of no use to this message: "yes please"."""
    row, wants = hit.row, query.plan.wants
    may_be_chat = wants.small_talk > tuning.LIKELY
    if row.is_turn and may_be_chat and telling_terms(hit.passage) <= telling_terms(query.text):
        return True
    if hit.is_small_talk and hit.match < tuning.CHAT_MATCH:
        return True
    only_asks = row.speaker.is_user and row.is_turn and not row.findings.told
    if query.plan.is_new_task and only_asks and question_share(hit.passage) > tuning.LIKELY:
        return hit.match < tuning.OLD_REQUEST_MATCH
    is_brief = row.speaker.is_user and len(row.text) <= tuning.SMALL_TALK_CHARS
    is_idle = row.findings.intent in SMALL_TALK and not row.findings.question
    return bool(is_brief and is_idle) and wants.task >= tuning.LIKELY


def _without_repeats(hits: list[Ranked], query: Query) -> list[Ranked]:
    """Of turns that are alike word for word, the latest takes the place of the best.

    In a tally, each day's counts.
    """
    best: dict[object, Ranked] = {}
    for hit in hits:
        row = hit.row
        said = (row.speaker.id, row.text.casefold(), *row.findings.dates.values())
        said += (day_of(row) if query.plan.is_tally else "",)
        key = said if row.is_turn else row.id
        if (first := best.setdefault(key, hit)).row.at < row.at and row.standing.valid_to is None:
            first.row = row
    return list(best.values())


def _bears_on_general_question(hit: Ranked, query: Query) -> bool:
    """The model knows the answer itself. But "who fixed the boiler?" may only sound general."""
    row = hit.row
    if row.speaker.id == ASSISTANT:
        return False
    is_doubtful = query.is_personal or query.plan.wants.knowledge < tuning.SURE_KNOWLEDGE
    most_asking = tuning.MOST_ASKING_IN_DOUBT if is_doubtful else tuning.MOST_ASKING
    if row.is_turn and question_share(hit.passage) > most_asking:
        return False
    if row.is_document or is_doubtful:
        return True
    has_all_terms = len(query.terms) > 1 and hit.held_terms >= {*query.terms}
    return hit.match >= tuning.ANSWERING_MATCH or has_all_terms


def _without_dormant_short_lived(ranked: list[Ranked]) -> list[Ranked]:
    """A dormant failure or assumption stays only if it matches clearly better than all else."""
    spent = [
        hit.row.state == State.DORMANT and hit.row.trace.kind in _SHORT_LIVED for hit in ranked
    ]
    rival = next(
        (hit.total for hit, is_spent in zip(ranked, spent, strict=True) if not is_spent), 0
    )
    return [
        hit
        for hit, is_spent in zip(ranked, spent, strict=True)
        if not is_spent or hit.total > rival + tuning.NEAR_EQUAL
    ]
