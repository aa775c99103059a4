"""Which hits deserve a place in a context. Room to spare is no reason."""

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import telling_terms
from fadewell.fading.traces import Fading
from fadewell.recall.query.intent import Intent, chances_of, decide
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.newest_first import as_it_stood, without_dormant_short_lived
from fadewell.recall.search.ranked import DIRECT_MATCH, RELEVANT, Ranked
from fadewell.recall.search.searching import search
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.text.sentences import question_share
from fadewell.text.speakers import ASSISTANT, USER

_DOUBTFUL_MATCH = 0.21
_OUTCLASSED = 8.0  # So far behind the best hit, a memory needs a match of its own.
_SURELY_GENERAL = 0.8
_ANSWERS_IT = 0.6
_WANTS_REPLIES = 0.4
_UNASKED_REPLIES = 3
_REPLY_MATCH = 0.35
_SMALL_TALK_CHARS = 40


def relevant_hits(
    op: Operation, tables: Tables, fading: Fading, query: Query, wanted: Filter, count: int
) -> list[Ranked]:
    is_bare_recap = query.intent is Intent.RECAP and not query.periods
    if is_bare_recap or query.intent in (Intent.CHAT, Intent.GO_ON):
        return []
    found = search(op, tables, fading, query, wanted, count)
    hits = [hit for hit in _at_latest(found) if _is_relevant(hit, found[0], query)]
    hits = [hit for hit in hits if not _is_small_talk(op, hit, query)]
    if query.intent is Intent.KNOWLEDGE:
        hits = [hit for hit in hits if _bears_on_general_question(hit, query)]
    elif query.intent is Intent.RECAP:
        hits = [hit for hit in hits if hit.why.get("date") and not hit.row.is_turn]
    elif not wants_replies(query):
        replies = [hit for hit in hits if hit.row.speaker.id == ASSISTANT]
        surplus = replies[_UNASKED_REPLIES:] + [h for h in replies if h.match < _REPLY_MATCH]
        hits = [hit for hit in hits if hit not in surplus]
    for hit in hits:
        hit.row = as_it_stood(tables, hit.row, wanted.as_of)
    return without_dormant_short_lived(hits)


def wants_replies(query: Query) -> bool:
    """Whether it is about what the assistant said, or about work that they did together."""
    chances = query.chances
    wanting = (Intent.YOUR_WORDS, Intent.SHARED_WORK, Intent.RECAP)
    return sum(chances[each] for each in wanting) >= _WANTS_REPLIES


def _is_relevant(hit: Ranked, best: Ranked, query: Query) -> bool:
    """The best hit for a question or a bare follow-up gets the benefit of the doubt."""
    if hit.is_echo:
        return False
    needs_answer = query.intent is Intent.FACT or not query.terms
    if hit is best and needs_answer and hit.match >= _DOUBTFUL_MATCH:
        return hit.row.speaker.id != ASSISTANT or hit.score >= RELEVANT
    matches = hit.match >= DIRECT_MATCH or hit.why.get("graph", 0) > 0
    return hit.score >= RELEVANT and (matches or best.total - hit.total < _OUTCLASSED)


def _is_small_talk(op: Operation, hit: Ranked, query: Query) -> bool:
    """An old "yes please" is of no use to a new one, or to a task."""
    row = hit.row
    may_be_chat = query.chances[Intent.CHAT] + query.chances[Intent.GO_ON] > 0.5
    if row.is_turn and may_be_chat and telling_terms(hit.passage) <= telling_terms(query.text):
        return True
    is_brief = row.is_turn and row.speaker.id == USER and len(row.text) <= _SMALL_TALK_CHARS
    if not is_brief or query.task_chance < 0.5:
        return False
    chances = chances_of(op.parts.classifiers["intent"], row.text, hit.vector)
    return decide(chances, row.text) in (Intent.CHAT, Intent.GO_ON)


def _at_latest(hits: list[Ranked]) -> list[Ranked]:
    """Of turns that are alike word for word, the latest takes the place of the best."""
    best: dict[object, Ranked] = {}
    for hit in hits:
        row = hit.row
        key = (
            (row.speaker.id, row.text.casefold(), *row.findings.dates.values())
            if row.is_turn
            else row.id
        )
        if (first := best.setdefault(key, hit)).row.at < row.at and row.standing.valid_to is None:
            first.row = row
    return list(best.values())


def _bears_on_general_question(hit: Ranked, query: Query) -> bool:
    """The model knows the answer itself. But "who fixed the boiler?" may only sound general."""
    row = hit.row
    if row.speaker.id == ASSISTANT:
        return False
    is_doubtful = query.is_personal or query.chances[Intent.KNOWLEDGE] < _SURELY_GENERAL
    if row.is_turn and question_share(hit.passage) > (0.9 if is_doubtful else 0.5):
        return False
    if row.is_document or is_doubtful:
        return True
    return hit.match >= _ANSWERS_IT or (len(query.terms) > 1 and hit.held_terms >= {*query.terms})
