"""What "that worked" and "still broken" say of the advice before them.

    user: the build fails with ERESOLVE     the problem: both replies are tied to it
    assistant: Clear npm's cache.           failed
    user: no luck
    assistant: Pin react to 18.             worked
    user: that did it

Advice has also failed once other advice follows for the same problem, in any conversation. Where
all is in doubt, it gets no verdict, and shows with the user's words.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fadewell.calls.namespaces import is_project
from fadewell.calls.operation import Operation
from fadewell.fading.condense.negation import negates
from fadewell.history.attempts import advice_for, attempts_at, is_problem, problems_of
from fadewell.history.bearings import Found, Spot, Verdict
from fadewell.history.numbers import Neighbour
from fadewell.reading.labels import Act, Intent, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Claim, Embed, lead_up
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect
from fadewell.text.speakers import ASSISTANT, is_tool
from fadewell.writing.exchanges import (
    LONGEST_WAIT,
    READ_CHARS,
    TELLING_TERMS,
    Exchange,
    Talk,
    asks_nothing,
    head_of,
    is_remark,
    tells_of_more,
    terms_of,
)
from fadewell.writing.recurrences import has_code, is_same_fix, says_again, tells_again
from fadewell.writing.reports import (
    SURE_OF_SUCCESS,
    act_of,
    is_error_line,
    kept_act,
    reports_in,
    sureness_of,
    with_error_unnamed,
)

_SURE_IF_NAMED = 0.6
_SURE_OF_FAILURE = 0.85  # A less sure one waits for the reply to bear it out.
_MATTER_OF_TASTE, _TECHNICAL = 0.5, 0.3  # How far a request needs the topics taste and tools.
_NEAR, _FAIRLY_NEAR, _NAMING_TERMS = 0.4, 0.3, 2  # What a turn of another conversation needs.

_WORKED = Verdict(Effect.WORKED, "it worked")
_FAILED = Verdict(Effect.FAILED, "it did not work")
_TRIED = Verdict(Effect.TRIED, "advice for it was tried")
_REMARKED = Verdict(Effect.MAY_CHANGE, "the user told how it went", weight=0.5)


class Outcomes:
    """For one batch of texts, in order. Some may not be stored yet."""

    def __init__(self, op: Operation, before: Sequence[Row], embed: Embed) -> None:
        self._op, self._embed, self._talk = op, embed, Talk(op, before, embed)
        self._is_in_repository = is_project(op.name.namespace)
        self._tied: defaultdict[str, dict[str, Row]] = defaultdict(dict)  # Advice, by its problem.

    def of(
        self, row: Row, claims: Sequence[Claim], near: Sequence[Neighbour]
    ) -> tuple[Row, list[Found]]:
        """The row with the act of its report, if it is one, and the links that it makes."""
        found: list[Found] = []
        if not row.is_turn:
            return row, found
        lead = lead_up(row, [*self._talk.turns.values()])
        if row.standing.valid_to is None and row.speaker.is_user:
            row, found = self._of_message(row, claims, lead, near)
        elif row.standing.valid_to is None and row.speaker.id == ASSISTANT:
            found = self._of_reply(row, lead)
        self._note(row, is_a_problem=row.id in self._tied)
        return row, found

    def _of_message(
        self, row: Row, claims: Sequence[Claim], lead: list[Row], near: Sequence[Neighbour]
    ) -> tuple[Row, list[Found]]:
        found: list[Found] = []
        again = self._told_again(row, near) or self._reported_late(row, near)
        if act_of(claims) or _may_be_misread(row, lead):
            tries = self._talk.tries(self._talk.exchanges_before(row))
            if again and {each.id for each in again}.isdisjoint(each.said.id for each in tries):
                tries, claims = [], []  # It goes back to an earlier problem.
            if tries and [tries[-1].replies[-1].id] != [turn.id for turn in lead[-1:]]:
                claims = self._read_after(row, tries[-1].advice, tries[-1].said) or claims
            if tries:
                claims = with_error_unnamed(head_of(row), claims, self._embed)
            row = with_columns(row, act=kept_act(claims))
            found = self._of_report(row, claims, tries) if tries else []
        if not found and (act_of(claims) or negates(head_of(row))):
            found = self._of_named(row, near)
        earlier = [advice for problem in again for advice in self._advice_for(problem)]
        return row, found + [self._tie(advice, row) for advice in earlier]

    def _of_report(
        self, report: Row, claims: Sequence[Claim], tries: list[Exchange]
    ) -> list[Found]:
        least = _SURE_OF_FAILURE if act_of(claims) == Act.FAILED else SURE_OF_SUCCESS
        verdicts, last = _verdicts(report, claims, least), tries[-1]
        if not (act_of(claims) or _is_unread_report(report, tries)):
            return []
        if len(tries) == 1 and _FAILED not in verdicts and self._is_of_taste(last.said):
            return []
        if last.has_worked and _FAILED in verdicts:
            if tells_of_more(report, tries):
                return []
            verdicts = [_FAILED, _REMARKED]
        found = [_found(report, reply, each) for reply in last.replies for each in verdicts]
        return [*found, *self._of_tries(tries)]

    def _of_reply(self, reply: Row, lead: list[Row]) -> list[Found]:
        """A reply bears on earlier advice only where it is plain that a problem is in hand."""
        said = [each for each in lead if each.speaker.is_user]
        if not any(e.findings.act or is_problem(e) or self._may_be_trace(e) for e in said):
            return []
        if not (exchanges := self._talk.exchanges_before(reply)):
            return []
        (last := exchanges[-1]).hear(reply, asks_back=self._talk.asks_back(reply))
        if reply not in last.replies:
            return []
        tries = self._talk.tries(exchanges)
        found: list[Found] = []
        if len(tries) > 1 and (is_problem(tries[0].said) or last.said.findings.act == Act.FAILED):
            found += self._of_tries(tries)
        if (is_problem(last.said) or self._is_trace(last.said)) and self._talk.proposes(reply):
            found += self._in_place_of_earlier(reply, last)
        return found

    def _of_tries(self, tries: list[Exchange]) -> Iterator[Found]:
        """Each piece of advice is tied to the problem, and to what was told of that on the way."""
        for earlier, later in pairwise(tries):
            yield from _given_up(earlier.replies, later.said)
        told = (each.said for each in tries[1:] if len(terms_of(each.said)) > TELLING_TERMS)
        for problem in (tries[0].said, *told):
            yield from (self._tie(each.advice, problem) for each in tries)

    def _in_place_of_earlier(self, reply: Row, exchange: Exchange) -> Iterator[Found]:
        """What was tried for a problem that came back has failed, unless it is advised again."""
        said, own = exchange.said, {each.id for each in exchange.replies}
        earlier = [each for each in self._advice_for(said) if each.id not in own]
        if not any(is_same_fix(reply, each, said) for each in earlier):
            yield from _given_up([e for e in earlier if e.standing.outcome != Effect.FAILED], said)
        for problem in (said, *self._problems_of(earlier)):
            yield self._tie(reply, problem)

    def _told_again(self, said: Row, near: Sequence[Neighbour]) -> list[Row]:
        ids = {e.passage.id for e in near if e.similarity >= _NEAR and e.passage.is_user}
        turns = self._turns(ids)
        if has_code(said):
            turns += [each.said for each in self._talk.exchanges_before(said)]
        return [e for e in turns if is_problem(e) and tells_again(said, e, self._is_request)]

    def _reported_late(self, said: Row, near: Sequence[Neighbour]) -> list[Row]:
        """Problems whose advice got no verdict in its own conversation, and now has failed."""
        if _has_lines(said) or not asks_nothing(said):
            return []
        ids = {e.passage.id for e in near if e.similarity >= _FAIRLY_NEAR and not e.passage.is_user}
        for advice in self._turns(ids):
            is_late = advice.thread != said.thread and 0 <= said.at - advice.at <= LONGEST_WAIT
            if is_late and not advice.standing.outcome and (told := self._problems_of([advice])):
                shared = terms_of(said) & terms_of(advice).union(*map(terms_of, told))
                claims = self._read_after(said, advice, told[0])
                is_failure = _FAILED in _verdicts(said, claims, _SURE_OF_FAILURE)
                is_failure |= not claims and says_again(said)
                if is_failure and len(shared) >= _NAMING_TERMS:
                    return told
        return []

    def _tie(self, advice: Row, problem: Row) -> Found:
        self._tied[problem.id][advice.id] = advice
        if problem.id in self._talk.turns:
            self._note(self._talk.turns[problem.id], is_a_problem=True)
        return _found(advice, problem, _TRIED)

    def _note(self, turn: Row, *, is_a_problem: bool) -> None:
        """The rest of the batch must see it as it will stand."""
        outcome = Effect.TRIED.value if is_a_problem else turn.standing.outcome
        self._talk.turns[turn.id] = with_columns(turn, outcome=outcome)

    def _turns(self, ids: set[str]) -> list[Row]:
        known = self._talk.turns
        if not ids:
            return []
        with self._op.read() as tables:
            stored = tables.memories.with_ids(ids - known.keys())
        return [*stored, *(known[id] for id in sorted(ids & known.keys()))]

    def _advice_for(self, problem: Row) -> list[Row]:
        with self._op.read() as tables:
            stored = {each.id: each for each in advice_for(tables, [problem.seq])}
        return [*(self._tied.get(problem.id, {}) | stored).values()]

    def _problems_of(self, advice: list[Row]) -> list[Row]:
        ids = {each.id for each in advice}
        with self._op.read() as tables:
            stored = tables.memories.with_seqs(problems_of(tables, ids))
        return stored + self._turns({id for id, tied in self._tied.items() if ids & tied.keys()})

    def _is_trace(self, said: Row) -> bool:
        """Whether it holds a program's output, or code."""
        return self._may_be_trace(said) and self._need(said, Topic.TOOLS) >= _TECHNICAL

    def _may_be_trace(self, said: Row) -> bool:
        return _has_lines(said) or (self._is_in_repository and is_error_line(head_of(said)))

    def _is_request(self, words: str) -> bool:
        sense = self._op.parts.reader.sense(words, Lead())
        return sense is not None and sense.intent in (Intent.TASK, Intent.FOLLOW_UP)

    def _of_named(self, report: Row, near: Sequence[Neighbour]) -> list[Found]:
        if not (advice := self._named(report, near)):
            return []
        asked = self._asked_before(advice)[-1:]
        claims = self._read_after(report, advice, *asked)
        if not claims or any(map(self._is_of_taste, asked)):
            return []
        verdicts = _verdicts(report, claims, _SURE_IF_NAMED)
        goes_on = [self._tie(advice, report)] if _FAILED in verdicts else []
        return [*(_found(report, advice, each) for each in verdicts), *goes_on]

    def _read_after(self, report: Row, advice: Row, asked: Row | None = None) -> list[Claim]:
        """The reader knows a report only when it comes straight after the advice."""
        lead = Lead(head_of(advice), head_of(asked) if asked else "")
        sense = self._op.parts.reader.sense(head_of(report), lead)
        return reports_in(sense.claims) if sense else []

    def _is_of_taste(self, request: Row) -> bool:
        """A recipe or a film that was liked has solved no problem."""
        return self._need(request, Topic.TASTE) >= _MATTER_OF_TASTE

    def _need(self, request: Row, topic: Topic) -> float:
        sense = self._op.parts.reader.sense(head_of(request), Lead())
        return sense.needs[topic] if sense else 0.0

    def _named(self, report: Row, near: Sequence[Neighbour]) -> Row | None:
        """Advice of another conversation that the report names: "pinning react did not help".

        To tell of the same error again is no report on its fix, so the problem's words name none.
        """
        close = [each.passage.id for each in near if each.similarity >= _NEAR]
        if not close or len(report.text) > READ_CHARS:
            return None
        with self._op.read() as tables:
            rows = [row for row in tables.memories.with_ids(close) if row.at <= report.at]
            tried = [e for row in rows if row.standing.outcome for e in attempts_at(tables, row)]
        named = {}
        for reply in (*tried, *rows) if report.findings.act else tried:
            shared = terms_of(reply) & terms_of(report) if reply.speaker.id == ASSISTANT else set()
            if len(shared) >= _NAMING_TERMS:
                shared = shared.difference(*map(terms_of, self._asked_before(reply)))
                named[len(shared), reply.at] = reply
        return named[best] if named and (best := max(named))[0] >= _NAMING_TERMS else None

    def _asked_before(self, advice: Row) -> list[Row]:
        return [each.said for each in self._talk.exchanges_before(advice)]


def _may_be_misread(turn: Row, lead: Sequence[Row]) -> bool:
    """Whether it follows a problem, or a tool's result or a remark may part it from some advice."""
    if not lead or len(turn.text) > READ_CHARS:
        return False
    if is_tool(lead[-1].speaker.name, lead[-1].speaker.role) or any(map(is_problem, lead)):
        return True
    said = [each for each in lead if each.speaker.is_person][-1:]
    if any(each.findings.act for each in said):
        return True
    return lead[-1].speaker.id == ASSISTANT and is_remark(turn) and any(map(is_remark, said))


def _is_unread_report(remark: Row, tries: list[Exchange]) -> bool:
    """After a try at a problem, any statement may tell how that went."""
    return is_problem(tries[0].said) and not tries[-1].has_worked and asks_nothing(remark)


def _has_lines(said: Row) -> bool:
    return "\n" in head_of(said)


def _verdicts(report: Row, claims: Sequence[Claim], least: float) -> list[Verdict]:
    """A failure of which the user says more, such as what did help, shows with those words."""
    if sureness_of(reports := reports_in(claims)) < least:
        return [_REMARKED]
    if act_of(reports) == Act.WORKED:
        return [_WORKED]
    says_more = len(terms_of(report)) > TELLING_TERMS or len({each.act for each in reports}) > 1
    return [_FAILED, _REMARKED] if says_more else [_FAILED]


def _given_up(advice: Sequence[Row], said: Row) -> list[Found]:
    """Unless the user called it a failure, it shows with what they did say."""
    verdicts = [_FAILED] if said.findings.act == Act.FAILED else [_FAILED, _REMARKED]
    return [_found(said, each, verdict) for each in advice for verdict in verdicts]


def _found(source: Row, target: Row, verdict: Verdict) -> Found:
    return Found(Spot.of(source), Spot.of(target), verdict)
