"""What "that worked" and "still broken" say of the advice before them.

    user: the build fails with ERESOLVE     the problem: both replies are tied to it
    assistant: Clear npm's cache.           failed
    user: no luck
    assistant: Pin react to 18.             worked
    user: that did it

Where the reader is in doubt, the advice gets no verdict, and shows with the user's words.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import telling_terms
from fadewell.history.attempts import attempts_at
from fadewell.history.bearings import Found, Spot, Verdict
from fadewell.history.numbers import Neighbour
from fadewell.reading.labels import REPORTING, Act, Intent, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Claim, Embed
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.speakers import ASSISTANT

_LOOK_BACK = 120  # Turns. An agent's tools take most of them.
_LONGEST_WAIT = 7 * DAY  # After that, "it is broken again" tells of a new problem.
_READ_CHARS, _READ_SENTENCES = 600, 6
_SURE_OF_REPORT = 0.75
_SURE_OF_PROPOSAL = 0.7
_MATTER_OF_TASTE = 0.5
_MOSTLY_QUESTIONS = 0.9
_TELLING_TERMS = 3  # With fewer, words have no matter of their own.
_MOST_TERMS_OF_REMARK = 8
_SAME_MATTER = 0.2  # The cosine of two exchanges.
_NEAR_REPORT, _NAMING_TERMS = 0.4, 2  # What advice from another conversation needs.
_ASKING_NOTHING = (Intent.CHAT, Intent.STATEMENT)

_WORKED = Verdict(Effect.WORKED, "it worked")
_FAILED = Verdict(Effect.FAILED, "it did not work")
_TRIED = Verdict(Effect.TRIED, "advice for it was tried")
_REMARKED = Verdict(Effect.MAY_CHANGE, "the user told how it went", weight=0.5)


class Exchange(NamedTuple):
    """A person's turn, and what the assistant said to it, without the tools' turns."""

    said: Row
    replies: list[Row]

    @property
    def advice(self) -> Row:
        """The reply that says most."""
        return max(reversed(self.replies), key=lambda reply: len(_terms(reply)))


def act_of_report(claims: Sequence[Claim]) -> str | None:
    """A message that tells of both, as "better, but still slow" does, reports a failure."""
    acts = {claim.act for claim in claims}
    return next((str(act) for act in (Act.FAILED, Act.WORKED) if act in acts), None)


def may_report(turn: Row, lead: Sequence[Row]) -> bool:
    """A remark that follows a failure and new advice may tell how that went, in any words."""
    if not (turn.is_turn and turn.speaker.is_user and turn.standing.valid_to is None):
        return False
    last = [each.findings.act for each in lead if each.speaker.is_person][-1:]
    return turn.findings.act in REPORTING or (last == [Act.FAILED] and _asks_nothing(turn))


class Outcomes:
    """For one batch of turns, some of which may not be stored yet."""

    def __init__(self, op: Operation, batch: Sequence[Row], embed: Embed) -> None:
        self._op, self._batch, self._embed = op, batch, embed

    def links_of(
        self, report: Row, claims: Sequence[Claim], near: Sequence[Neighbour]
    ) -> list[Found]:
        verdicts = _verdicts(report, claims)
        if not (tries := self._tries(self._exchanges(report), report)):
            named = self._named(report, near) if report.findings.act else []
            return [_found(report, advice, each) for advice in named for each in verdicts]
        if len(tries) == 1 and _FAILED not in verdicts and self._is_of_taste(tries[0].said):
            return []
        found = [_found(report, reply, each) for reply in tries[-1].replies for each in verdicts]
        if report.findings.act:  # Nobody goes on to new advice after the old has worked.
            for earlier, later in pairwise(tries):
                if later.said.findings.act == Act.WORKED or not _has_verdict(earlier.advice):
                    found += [_found(later.said, reply, _FAILED) for reply in earlier.replies]
        return found + list(_ties(tries))

    def _exchanges(self, report: Row) -> list[Exchange]:
        """Those of its thread that lead up to it with no long break."""
        with self._op.read() as tables:
            turns = {row.id: row for row in tables.memories.turns_before(report, _LOOK_BACK)}
        for row in self._batch[: self._batch.index(report)]:
            if row.id in turns or (row.thread == report.thread and row.turn_number is None):
                turns[row.id] = row
        exchanges: list[Exchange] = []
        for turn, following in pairwise([*turns.values(), report]):
            if following.at - turn.at > _LONGEST_WAIT:
                exchanges = []
            elif turn.standing.valid_to is not None and not turn.speaker.is_person:
                continue  # The user asked for another reply.
            elif turn.speaker.is_person:
                exchanges.append(Exchange(turn, []))
            elif turn.speaker.id == ASSISTANT and exchanges and _may_advise(turn):
                exchanges[-1].replies.append(turn)
        return exchanges

    def _tries(self, exchanges: list[Exchange], report: Row) -> list[Exchange]:
        """The exchanges on the last problem. The first tells it, and the last has the advice."""
        tries: list[Exchange] = []
        for exchange in exchanges:
            said = exchange.said
            if tries and self._is_aside(exchange, tries[-1]):
                continue
            if tries and not tries[-1].replies and not _opens_matter(said, tries[-1].said):
                tries[-1] = tries[-1]._replace(replies=exchange.replies)
            elif tries and self._is_another_try(exchange, tries[-1]):
                tries.append(exchange)
            else:
                tries = [exchange]
        if len(tries) > 1 and not tries[-1].replies:  # The user has more to say of the same try.
            tries.pop()
        return tries if tries and tries[-1].replies else []

    def _is_aside(self, exchange: Exchange, last: Exchange) -> bool:
        """Whether the advice before it is still the one in hand: "trying that", "thanks"."""
        said = exchange.said
        if said.findings.act == Act.FAILED:
            return False
        if said.findings.act == Act.WORKED and _asks_nothing(said):
            return not self._proposes(exchange)
        is_idle = said.findings.intent in (Intent.CHAT, Intent.GO_ON)
        return is_idle and bool(last.replies) and not self._proposes(exchange)

    def _is_another_try(self, exchange: Exchange, last: Exchange) -> bool:
        said = exchange.said
        if said.findings.act == Act.FAILED:
            return True
        is_remark = said.findings.intent == Intent.STATEMENT and not said.findings.told
        if not (is_remark and exchange.replies and len(_terms(said)) <= _MOST_TERMS_OF_REMARK):
            return False
        texts = [f"{_head(each.said)} {_head(each.advice)}" for each in (last, exchange)]
        earlier, later = self._embed(texts)
        return bool(earlier @ later >= _SAME_MATTER)

    def _proposes(self, exchange: Exchange) -> bool:
        """Whether the assistant says to do something, and does not only acknowledge."""
        sentences = split_sentences(_head(exchange.advice)) if exchange.replies else []
        senses = (self._op.parts.reader.sense(e, Lead()) for e in sentences[:_READ_SENTENCES])
        return any(each and each.intents[Intent.TASK] >= _SURE_OF_PROPOSAL for each in senses)

    def _is_of_taste(self, request: Row) -> bool:
        """A recipe or a film that was liked has solved no problem."""
        sense = self._op.parts.reader.sense(_head(request), Lead())
        return sense is not None and sense.needs[Topic.TASTE] >= _MATTER_OF_TASTE

    def _named(self, report: Row, near: Sequence[Neighbour]) -> list[Row]:
        """Advice of another conversation, which the report names: "pinning react broke it again".

        To tell of the same error again is no report on its fix, so the problem's words name none.
        """
        ids = {each.passage.id for each in near if each.similarity >= _NEAR_REPORT}
        with self._op.read() as tables:
            rows = [row for row in tables.memories.with_ids(ids) if row.at <= report.at]
            tried = [e for row in rows if row.standing.outcome for e in attempts_at(tables, row)]
            replies = [row for row in (*tried, *rows) if row.speaker.id == ASSISTANT]
            named = {row.id: self._own_terms(row) & _terms(report) for row in replies}
        best = max(replies, key=lambda row: (len(named[row.id]), row.at), default=None)
        return [best] if best and len(named[best.id]) >= _NAMING_TERMS else []

    def _own_terms(self, advice: Row) -> set[str]:
        """Those that no person had used before it."""
        with self._op.read() as tables:
            before = tables.memories.turns_before(advice, _LOOK_BACK)
        return _terms(advice).difference(*(_terms(e) for e in before if e.speaker.is_person))


def _verdicts(report: Row, claims: Sequence[Claim]) -> list[Verdict]:
    """A failure of which the user says more, such as what did help, shows with those words."""
    reports = [each for each in claims if each.act in REPORTING]
    sureness = max((e.sureness for e in reports if e.act == report.findings.act), default=0)
    if sureness < _SURE_OF_REPORT:
        return [_REMARKED]
    if report.findings.act == Act.WORKED:
        return [_WORKED]
    says_more = len(_terms(report)) > _TELLING_TERMS or len({each.act for each in reports}) > 1
    return [_FAILED, _REMARKED] if says_more else [_FAILED]


def _ties(tries: list[Exchange]) -> Iterator[Found]:
    """Each piece of advice to the problem, and to what the user has told of that on the way."""
    problems = [tries[0].said, *(e.said for e in tries[1:] if len(_terms(e.said)) > _TELLING_TERMS)]
    return (_found(each.advice, problem, _TRIED) for each in tries for problem in problems)


def _found(source: Row, target: Row, verdict: Verdict) -> Found:
    return Found(Spot.of(source), Spot.of(target), verdict)


def _has_verdict(advice: Row) -> bool:
    return advice.standing.outcome == Effect.FAILED


def _opens_matter(said: Row, earlier: Row) -> bool:
    """After a turn that got no advice: whether this is a new matter, or adds to that one."""
    return not (_asks_nothing(said) or said.findings.act) and not _terms(said) & _terms(earlier)


def _may_advise(reply: Row) -> bool:
    return bool(_terms(reply)) and question_share(_head(reply)) < _MOSTLY_QUESTIONS


def _asks_nothing(turn: Row) -> bool:
    return turn.findings.intent in _ASKING_NOTHING


def _head(row: Row) -> str:
    return row.readable(row.text).strip()[:_READ_CHARS]


def _terms(row: Row) -> set[str]:
    return telling_terms(_head(row))
