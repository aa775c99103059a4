"""The links between claims: what a later one does to an earlier one.

The reader gives chances, and this decides on them. A sure link ends its target. A doubtful one
shows both, and the model that reads them draws the conclusion.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fadewell.history.changes import grammar_relates
from fadewell.history.links import (
    DONE,
    SAID_AGAIN,
    TAKEN_BACK,
    WITHDRAWN,
    entry_on,
    link,
    link_from,
    was_restored,
)
from fadewell.reading.labels import Act, Bearing, Flag, Lasts, Topic
from fadewell.reading.reader import Claim
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import CONFLICT, Effect, MadeBy
from fadewell.text.spans import Span
from fadewell.text.terms import terms

# The chance that a link needs.
_ENDS, _ENDS_SERIOUS = 0.9, 0.97
_ENDS_WHAT_IT_MEANS = 0.3  # For the likeliest target of words that are known to end something.
_MAY_CHANGE = 0.3
_REPEATS, _REPEATS_ALL_WORDS = 0.95, 0.5

ENDING_ACTS = frozenset({Act.STOP, Act.WITHDRAW, Act.CLOSE, Act.RETRACT})

_CHANGED = "it has changed"

Chances = Mapping[Bearing, float]


class Spot(NamedTuple):
    """Some words of a memory. They are quoted, since it may change before a link is stored."""

    id: str
    span: Span
    words: str

    @classmethod
    def of(cls, row: Row, span: Span | None = None) -> "Spot":
        """An entry's words are those of its source."""
        span = span or row.span
        if row.is_copy and row.source_span:
            return cls(row.memory_id, row.source_span, row.text)
        return cls(row.id, span, row.text[slice(*span)])


class Verdict(NamedTuple):
    effect: Effect
    reason: str
    weight: float = CONFLICT


IN_DOUBT = Verdict(Effect.MAY_CHANGE, "it may have changed")


class Found(NamedTuple):
    """A link that is yet to be stored."""

    later: Spot
    earlier: Spot
    verdict: Verdict
    made_by: MadeBy = MadeBy.READER


def judge(claim: Claim, words: str, rivals: Sequence[tuple[Row, Chances]]) -> list[Verdict | None]:
    """What a claim does to each of some earlier entries or plain texts."""
    verdicts = [_verdict(claim, words, row, chances) for row, chances in rivals]
    if rivals and claim.act in ENDING_ACTS:
        best = max(range(len(rivals)), key=lambda n: rivals[n][1][Bearing.ENDS])
        row, chances = rivals[best]
        least = _ENDS if row.findings.is_serious else _ENDS_WHAT_IT_MEANS
        if chances[Bearing.ENDS] >= least and _is_its_sort(claim, row):
            verdicts[best] = ending(claim, row)
        elif claim.act is Act.WITHDRAW and not any(verdicts):  # It must mean one of them.
            verdicts[best] = _doubt(chances)
    return verdicts


def ending(claim: Claim, row: Row) -> Verdict:
    """A correction leaves the rest of its target true, and so stands beside it.

    So does what passes: a week in Porto is no move, and "no jokes today" lifts no order for good.
    """
    if (claim.act is Act.CORRECT and not claim.makes_entry) or _passes_sooner(claim, row):
        return IN_DOUBT
    reasons: dict[str | None, str] = {Topic.INSTRUCTION: WITHDRAWN, Topic.TODO: DONE}
    reason = TAKEN_BACK if claim.act is Act.RETRACT else reasons.get(row.findings.topic, _CHANGED)
    return Verdict(Effect.ENDS, reason)


def store(tables: Tables, found: Sequence[Found], *, may_end: bool) -> list[Row]:
    """Returns the rows that now stand differently. Where the grammar has a view, it decides."""
    if not found:
        return []
    ids = {spot.id for each in found for spot in (each.later, each.earlier)}
    rows = {row.id: row for row in tables.memories.with_ids(ids)}
    links = []
    for later, earlier, (effect, reason, weight), made_by in _still_there(found, rows):
        new, old = rows[later.id], rows[earlier.id]
        if made_by is MadeBy.READER and grammar_relates(tables, old, earlier.span, new, later.span):
            continue
        if was_restored(tables, old, earlier.span, after=new):
            continue
        if effect is Effect.ENDS and not may_end:
            effect, reason, weight = IN_DOUBT
        source = entry_on(tables, new, later.span) or new
        made = link_from(source, effect, made_by, reason, source.at)._replace(weight=weight)
        if effect is not Effect.REPEATS:
            links.append((made, old, earlier.span))
        elif source.is_entry and (entry := entry_on(tables, old, earlier.span)):
            links.append((made, entry, entry.span))  # Only the profile drops what is said twice.
    return link(tables, links)


def _still_there(found: Sequence[Found], rows: Mapping[str, Row]) -> Iterator[Found]:
    for each in found:
        spots = (each.later, each.earlier)
        if all(id in rows and rows[id].text[slice(*span)] == words for id, span, words in spots):
            yield each


def _verdict(claim: Claim, words: str, row: Row, chances: Chances) -> Verdict | None:
    if row.is_entry and _repeats(claim, words, row, chances):
        return Verdict(Effect.REPEATS, SAID_AGAIN)
    sure = _ENDS_SERIOUS if row.findings.is_serious else _ENDS
    if chances[Bearing.ENDS] >= sure and _may_end(claim, row):
        return ending(claim, row)
    is_in_doubt = chances[Bearing.ENDS] + chances[Bearing.MAY_CHANGE] >= _MAY_CHANGE
    return _doubt(chances) if is_in_doubt else None


def _doubt(chances: Chances) -> Verdict:
    weight = CONFLICT * (chances[Bearing.ENDS] + chances[Bearing.MAY_CHANGE])
    return IN_DOUBT._replace(weight=weight)


def _is_its_sort(claim: Claim, row: Row) -> bool:
    """Only an order is withdrawn, and only an open item closed. Anything may be retracted."""
    return row.is_entry and (claim.act is Act.RETRACT or claim.topic == row.findings.topic)


def _may_end(claim: Claim, row: Row) -> bool:
    may_be_news_of = row.is_entry and row.findings.topic != Topic.INSTRUCTION
    return _is_its_sort(claim, row) or (Flag.NEWS in claim.flags and may_be_news_of)


def _passes_sooner(claim: Claim, row: Row) -> bool:
    return claim.lasts is not Lasts.ALWAYS and row.expires_at is None


def _repeats(claim: Claim, words: str, row: Row, chances: Chances) -> bool:
    """The newer takes the older's place, so it must lose nothing: no number, and no strength."""
    if not claim.makes_entry or row.edited or claim.topic != row.findings.topic:
        return False
    is_weaker = (
        _passes_sooner(claim, row)
        or (row.findings.is_serious and Flag.SERIOUS not in claim.flags)
        or (row.findings.act == Act.REMEMBER and claim.act is not Act.REMEMBER)
        or not (row.trace.fades or row.trace.pinned or claim.is_essential)
    )
    lost = set(terms(row.telling)) - set(terms(words))
    if is_weaker or any(char.isdigit() for term in lost for char in term):
        return False
    is_risky = lost and row.findings.is_serious
    return not is_risky and chances[Bearing.REPEATS] >= (_REPEATS if lost else _REPEATS_ALL_WORDS)
