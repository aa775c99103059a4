"""The links between claims: what a later one does to an earlier one.

The reader gives chances, and this decides on them. A sure link ends its target. A doubtful one
shows both, and the model that reads them draws the conclusion.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fadewell.fading.condense.negation import negates
from fadewell.history.changes import grammar_effects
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
from fadewell.reading.conventions import given_up
from fadewell.reading.labels import CONVENTION, TOPIC_OF_ACT, Act, Bearing, Flag, Lasts, Topic
from fadewell.reading.reader import Claim
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import CONFLICT, Effect, MadeBy
from fadewell.text.entities import names_by_rule
from fadewell.text.spans import Span
from fadewell.text.terms import terms

# The chance that the reader must give. It is surer than it is right, so these are high.
_ENDS, _ENDS_IF_NEWS, _ENDS_SERIOUS = 0.99, 0.95, 0.99
_ENDS_IF_ASKED_AGAIN = 0.5  # Another answer to the very same question.
_ENDS_LAST_VALUE = 0.85  # News on a topic that holds one value, however it is worded.
_MAY_CHANGE, _MAY_CHANGE_IF_NEWS = 0.5, 0.1
_ALIKE_BUT_FOR_NAME = 0.6  # "my favourite band is ...", said twice.
_MOST_DOUBTS = 2  # For one claim, on a topic that holds many things.
_REPEATS, _REPEATS_ALL_WORDS = 0.98, 0.5
_SAME_CONVENTION = 0.3  # The similarity from which one, or an order, may replace another.
_ALIKE_ACROSS_TOPICS = 0.25  # The similarity that a link between two topics needs as well.

# Words that are known to end something mean the entry most like them. These weigh its similarity
# and the reader's log odds into a `pull`, and give the pull at which each act ends its target.
_PULL_OF_LIKENESS, _PULL_OF_READER, _PULL_AT_REST = 14.0, 0.3, -3.3
_ENDING_PULL = {
    Act.WITHDRAW: -0.5,
    Act.CLOSE: 0.5,
    Act.STOP: 1.0,
    Act.RETRACT: 2.0,
}
_PULL_IN_DOUBT = -2.5  # Enough for a withdrawal to show beside an order.
_PULL_OF_NEWS = 2.0  # On an order or an open item.

ENDING_ACTS = frozenset(_ENDING_PULL)
CHANGING_ACTS = ENDING_ACTS | {Act.CORRECT}

# A user has one job or one car, mostly, so any news on such a topic bears on all said before.
_NARROW = (Topic.HOME, Topic.WORK, Topic.PARTNER, Topic.VEHICLE, Topic.DIET)
_WISHES = (Topic.INSTRUCTION, Topic.TODO)
_NUMBERED = re.compile(r"\d\w*")
_CHANGED, _NEW_VALUE = "it has changed", "its topic has a newer value"
_SEVERAL = re.compile(r"[,;]| and ")

Chances = Mapping[Bearing, float]


class Rival(NamedTuple):
    """An earlier entry or plain text, as weighed against a claim."""

    row: Row
    chances: Chances
    likeness: float  # From 0 for unrelated texts to 1.

    @property
    def pull(self) -> float:
        ends = min(max(self.chances[Bearing.ENDS], 1e-4), 1 - 1e-4)
        odds = math.log(ends / (1 - ends))
        return _PULL_AT_REST + _PULL_OF_LIKENESS * self.likeness + _PULL_OF_READER * odds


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


def tells_of_change(claim: Claim) -> bool:
    return Flag.NEWS in claim.flags or claim.act in CHANGING_ACTS


def judge(claim: Claim, words: str, rivals: Sequence[Rival]) -> list[Verdict | None]:
    """What a claim does to each of its rivals."""
    verdicts = [_verdict(claim, words, rival) for rival in rivals]
    ended = [n for n, each in enumerate(verdicts) if each and each.effect is Effect.ENDS]
    ended = [n for n in ended if not _is_last_value(claim, rivals[n].row)]
    for n in sorted(ended, key=lambda n: rivals[n].chances[Bearing.ENDS])[:-1]:
        verdicts[n] = _doubt(rivals[n].chances)  # The reader is trusted with its likeliest alone.
    doubts = [n for n, each in enumerate(verdicts) if each and each.effect is Effect.MAY_CHANGE]
    doubts = sorted({*doubts} - {*ended}, key=lambda n: rivals[n].pull, reverse=True)
    for n in () if claim.topic in _NARROW else doubts[_MOST_DOUBTS:]:
        verdicts[n] = None
    if meant := [n for n, rival in enumerate(rivals) if _may_mean(claim, rival)]:
        rival = rivals[best := max(meant, key=lambda n: rivals[n].pull)]
        is_spared = rival.row.findings.is_serious and rival.chances[Bearing.ENDS] < _ENDS_IF_NEWS
        is_own_sort = claim.act is Act.RETRACT or claim.topic == rival.row.findings.topic
        least = _ENDING_PULL.get(claim.act, _PULL_OF_NEWS) if is_own_sort else _PULL_OF_NEWS
        if rival.pull >= least and not is_spared:
            verdicts[best] = ending(claim, rival.row)
        elif claim.act is Act.WITHDRAW and rival.pull >= _PULL_IN_DOUBT:
            verdicts[best] = _doubt(rival.chances)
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


def store(
    tables: Tables, found: Sequence[Found], new_entries: Sequence[Row], *, may_end: bool
) -> list[Row]:
    """Returns the rows that now stand differently.

    Only a new entry is taken for a repeat, since a person may have restored an old one.
    """
    if not found:
        return []
    ids = {spot.id for each in found for spot in (each.later, each.earlier)}
    rows = {row.id: row for row in tables.memories.with_ids(ids)}
    links, fresh = [], {Spot.of(entry) for entry in new_entries}
    for each in _still_there(found, rows):
        new, old = rows[each.later.id], rows[each.earlier.id]
        if (verdict := _allowed(tables, each, new, old, may_end=may_end)) is None:
            continue
        source = entry_on(tables, new, each.later.span) or new
        made = link_from(source, verdict.effect, each.made_by, verdict.reason, source.at)
        if verdict.effect is not Effect.REPEATS:
            links.append((made._replace(weight=verdict.weight), old, each.earlier.span))
        elif fresh & {each.later, each.earlier} and source.is_entry:
            # Only the profile drops what is said twice.
            entry = entry_on(tables, old, each.earlier.span)
            links += [(made, entry, entry.span)] if entry else []
    return link(tables, links)


def _allowed(tables: Tables, found: Found, new: Row, old: Row, *, may_end: bool) -> Verdict | None:
    """A person's `restore` goes before any reading, and the grammar before the reader."""
    later, earlier, verdict, made_by = found
    if was_restored(tables, old, earlier.span, after=new):
        return None
    effects = grammar_effects(tables, old, earlier.span, new, later.span)
    if verdict.reason == _NEW_VALUE:  # The grammar's doubt gives way to what is configured.
        effects = {each for each in effects if each == Effect.ENDS}
    if made_by is MadeBy.READER and effects:
        is_in_doubt = Effect.ENDS in effects and old.standing.ended_at(earlier.span) is None
        return IN_DOUBT if is_in_doubt else None  # Its link was undone in an older store.
    if made_by is MadeBy.READER and verdict.reason in (_CHANGED, _NEW_VALUE):
        # A guess does not end a pin.
        may_end = may_end and not (entry_on(tables, old, earlier.span) or old).trace.pinned
    return verdict if may_end or verdict.effect is not Effect.ENDS else IN_DOUBT


def _still_there(found: Sequence[Found], rows: Mapping[str, Row]) -> Iterator[Found]:
    for each in found:
        spots = (each.later, each.earlier)
        if all(id in rows and rows[id].text[slice(*span)] == words for id, span, words in spots):
            yield each


def _may_mean(claim: Claim, rival: Rival) -> bool:
    """An order or convention is withdrawn, an item closed in any words, and anything retracted."""
    topic = rival.row.findings.topic
    if not rival.row.is_entry or claim.act is Act.RETRACT:
        return rival.row.is_entry
    if claim.act in ENDING_ACTS and topic == claim.topic:
        return True
    if topic == CONVENTION:
        return claim.act in (Act.WITHDRAW, Act.STOP)
    may_close = topic == Topic.TODO and claim.topic is not Topic.TODO
    is_news = topic in _WISHES and Flag.NEWS in claim.flags and claim.act not in ENDING_ACTS
    return (may_close or is_news) and rival.chances[Bearing.ENDS] > 0.5


def _verdict(claim: Claim, words: str, rival: Rival) -> Verdict | None:
    row, chances, likeness = rival
    if row.is_entry and _repeats(claim, words, row, chances):
        return Verdict(Effect.REPEATS, SAID_AGAIN)
    if _is_last_value(claim, row):
        return _on_last_value(claim, words, row, chances)
    if CONVENTION in (claim.topic, row.findings.topic) and _gives_up(words, row.text):
        is_rule = row.findings.topic in (CONVENTION, Topic.INSTRUCTION)
        return ending(claim, row) if is_rule and not _SEVERAL.search(row.text) else IN_DOUBT
    in_topic = row.is_entry and claim.topic == row.findings.topic
    if likeness < _ALIKE_ACROSS_TOPICS and not (in_topic and claim.topic not in _WISHES):
        return None
    is_asked_again = claim.question is not None and claim.question == row.findings.question
    if claim.topic is Topic.TASTE and not is_asked_again and _name_other_things(words, row):
        is_rival = likeness >= _ALIKE_BUT_FOR_NAME and chances[Bearing.ENDS] >= _MAY_CHANGE
        return _doubt(chances) if is_rival else None
    is_news = tells_of_change(claim) or is_asked_again
    sure = _ENDS_IF_NEWS if is_news and in_topic else _ENDS
    sure = _ENDS_IF_ASKED_AGAIN if is_asked_again else sure
    if row.findings.is_serious or row.findings.topic in _WISHES:
        sure = _ENDS_SERIOUS if is_news else math.inf
    may_end = in_topic or (is_news and row.is_entry and claim.act not in TOPIC_OF_ACT)
    if may_end and chances[Bearing.ENDS] >= sure:
        return ending(claim, row)
    least = _MAY_CHANGE
    if is_news and in_topic:
        least = 0 if claim.topic in _NARROW else _MAY_CHANGE_IF_NEWS
    topics = {claim.topic, row.findings.topic}
    if topics - {Topic.INSTRUCTION} == {CONVENTION} and likeness >= _SAME_CONVENTION:
        least = 0  # The reader does not know that two tools do the same job.
    return _doubt(chances) if chances[Bearing.ENDS] + chances[Bearing.MAY_CHANGE] >= least else None


def _is_last_value(claim: Claim, row: Row) -> bool:
    return claim.is_on_single_topic and row.is_entry and claim.topic == row.findings.topic


def _on_last_value(claim: Claim, words: str, row: Row, chances: Chances) -> Verdict | None:
    """ "We love the Pro plan" names the old value again, and gives no new one."""
    is_same = {*terms(row.text)} <= {*terms(words)} and negates(words) == negates(row.text)
    if is_same and not (tells_of_change(claim) or claim.question):
        return None
    is_plain_news = tells_of_change(claim) and chances[Bearing.ENDS] >= _ENDS_LAST_VALUE
    gives_value = not claim.is_vague or is_plain_news
    if not gives_value or row.findings.is_serious or ending(claim, row) == IN_DOUBT:
        return IN_DOUBT
    return Verdict(Effect.ENDS, _NEW_VALUE)


def _name_other_things(words: str, row: Row) -> bool:
    """Two changes of taste sound alike, though one is about Chopin and the other about Crete."""
    texts = words, row.telling
    names = [{*terms(" ".join(names_by_rule(t) + _NUMBERED.findall(t)))} for t in texts]
    return any(names) and not (names[0] & {*terms(texts[1])} or names[1] & {*terms(texts[0])})


def _gives_up(later: str, earlier: str) -> bool:
    """Whether it drops by name what the earlier words chose. The reader knows few such names."""
    if not (dropped := given_up(later)) or negates(earlier):
        return False
    chosen = set(terms(earlier)).difference(*given_up(earlier))
    return any(each <= chosen for each in dropped)


def _doubt(chances: Chances) -> Verdict:
    weight = CONFLICT * (chances[Bearing.ENDS] + chances[Bearing.MAY_CHANGE])
    return IN_DOUBT._replace(weight=weight)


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
