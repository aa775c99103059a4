"""What "that worked" and "still broken" say of the advice before them.

    user: the build fails with ERESOLVE     the problem: both replies are tied to it
    assistant: Clear npm's cache.           failed
    user: no luck
    assistant: Pin react to 18.             worked
    user: that did it

Where the reader is in doubt, the advice gets no verdict, and shows with the user's words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import telling_terms
from fadewell.fading.condense.negation import negates
from fadewell.history.attempts import attempts_at
from fadewell.history.bearings import Found, Spot, Verdict
from fadewell.history.links import ABANDONED
from fadewell.history.numbers import Neighbour
from fadewell.reading.labels import REPORTING, Act, Intent, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Claim, Embed, lead_up
from fadewell.runtime.clock import DAY
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.speakers import ASSISTANT, is_tool

_LOOK_BACK = 120  # Turns. An agent's tools take most of them.
_MOST_EXCHANGES = 12
_LONGEST_WAIT = 7 * DAY  # After that, "it is broken again" tells of a new problem.
_READ_CHARS, _READ_SENTENCES = 600, 6
_SURE_OF_REPORT, _SURE_IF_NAMED = 0.75, 0.6
_SURE_OF_PROPOSAL = 0.7
_MATTER_OF_TASTE, _TECHNICAL = 0.5, 0.3  # How far a request needs the topics taste and tools.
_MOSTLY_QUESTIONS = 0.9
_TELLING_TERMS = 3  # With fewer, words have no matter of their own.
_MOST_TERMS_OF_REMARK = 8
_SAME_MATTER = 0.2  # The cosine of two exchanges.
_NEAR_REPORT, _NAMING_TERMS = 0.4, 2  # What advice from another conversation needs.
_IDLE = (Intent.CHAT, Intent.GO_ON)
_ASKING_NOTHING = (Intent.CHAT, Intent.STATEMENT)

_WORKED = Verdict(Effect.WORKED, "it worked")
_FAILED = Verdict(Effect.FAILED, "it did not work")
_TRIED = Verdict(Effect.TRIED, "advice for it was tried")
_REMARKED = Verdict(Effect.MAY_CHANGE, "the user told how it went", weight=0.5)


@dataclass
class Exchange:
    """A person's turn, and what the assistant said to it, without the tools' turns."""

    said: Row
    replies: list[Row] = field(default_factory=list)  # Those that may hold advice.
    asks_back: bool = False
    has_worked: bool = False  # By a report that came after it.

    def hear(self, reply: Row) -> None:
        if _terms(reply):
            self.asks_back = question_share(_head(reply)) >= _MOSTLY_QUESTIONS
            self.replies += [] if self.asks_back else [reply]

    @property
    def advice(self) -> Row:
        """The reply that says most."""
        return max(self.replies[::-1], key=lambda reply: len(_terms(reply)))


class Outcomes:
    """For one batch of texts, in order. Some may not be stored yet."""

    def __init__(self, op: Operation, before: Sequence[Row], embed: Embed) -> None:
        self._op, self._embed = op, embed
        self._turns = {turn.id: turn for turn in before}  # With those of the batch, as they pass.

    def of(
        self, row: Row, claims: Sequence[Claim], near: Sequence[Neighbour]
    ) -> tuple[Row, list[Found]]:
        """The row with the act of its report, if it is one, and the links that it makes."""
        found: list[Found] = []
        if row.is_turn and row.speaker.is_user and row.standing.valid_to is None:
            lead = lead_up(row, [*self._turns.values()])
            if _act_of(claims) or _may_be_misread(row, lead):
                tries = self._tries(self._exchanges(row))
                if tries and [tries[-1].replies[-1].id] != [turn.id for turn in lead[-1:]]:
                    claims = self._read_after(row, tries[-1].advice, tries[-1].said) or claims
                row = with_columns(row, act=_kept_act(claims))
                found = self._of_tries(row, claims, tries) if tries else []
            if not found and (_act_of(claims) or negates(_head(row))):
                found = self._of_named(row, near)
        if row.is_turn:
            self._turns[row.id] = row
        return row, found

    def _of_tries(self, report: Row, claims: Sequence[Claim], tries: list[Exchange]) -> list[Found]:
        verdicts, last = _verdicts(report, claims, _SURE_OF_REPORT), tries[-1]
        if not (_act_of(claims) or self._is_unread_report(report, tries)):
            return []
        if len(tries) == 1 and _FAILED not in verdicts and self._is_of_taste(last.said):
            return []
        if last.has_worked and _FAILED in verdicts:
            if _tells_of_more(report, tries):
                return []
            verdicts = [_FAILED, _REMARKED]
        found = [_found(report, reply, each) for reply in last.replies for each in verdicts]
        for earlier, later in pairwise(tries):  # Nobody tries more after a fix has worked.
            found += [_found(later.said, reply, _FAILED) for reply in earlier.replies]
        return found + list(_ties(tries))

    def _is_unread_report(self, remark: Row, tries: list[Exchange]) -> bool:
        """After a second try at a fault, any remark may tell how that went."""
        last = tries[-1]
        if len(tries) == 1 or last.has_worked or not _asks_nothing(remark):
            return False
        has_failed = last.said.findings.act == Act.FAILED
        return has_failed or self._need(tries[0].said, Topic.TOOLS) >= _TECHNICAL

    def _of_named(self, report: Row, near: Sequence[Neighbour]) -> list[Found]:
        if not (advice := self._named(report, near)):
            return []
        asked = self._asked_before(advice)[-1:]
        claims = self._read_after(report, advice, *asked)
        if not claims or any(map(self._is_of_taste, asked)):
            return []
        return [_found(report, advice, e) for e in _verdicts(report, claims, _SURE_IF_NAMED)]

    def _read_after(self, report: Row, advice: Row, asked: Row | None = None) -> list[Claim]:
        """The reader knows a report only when it comes straight after the advice."""
        lead = Lead(_head(advice), _head(asked) if asked else "")
        sense = self._op.parts.reader.sense(_head(report), lead)
        return [each for each in sense.claims if each.act in REPORTING] if sense else []

    def _exchanges(self, report: Row) -> list[Exchange]:
        """Those of its thread that lead up to it with no long break."""
        with self._op.read() as tables:
            stored = tables.memories.turns_before(report, _LOOK_BACK)
        drafts = [
            e for e in self._turns.values() if e.thread == report.thread and not e.turn_number
        ]
        turns = [self._turns.get(turn.id, turn) for turn in (*stored, *drafts[-_LOOK_BACK:])]
        turns = [turn for turn in turns if turn.standing.reason != ABANDONED]
        exchanges: list[Exchange] = []
        for turn, following in pairwise([*turns, report]):
            if following.at - turn.at > _LONGEST_WAIT:
                exchanges = []
            elif turn.speaker.is_person:
                exchanges.append(Exchange(turn))
            elif turn.speaker.id == ASSISTANT and exchanges:
                exchanges[-1].hear(turn)
        return exchanges

    def _tries(self, exchanges: list[Exchange]) -> list[Exchange]:
        """The exchanges on the last problem. The first tells it, and the last has the advice."""
        tries: list[Exchange] = []
        for exchange in exchanges[-_MOST_EXCHANGES:]:
            if not tries:
                tries = [exchange]
            elif self._is_aside(exchange, last := tries[-1]):
                last.has_worked |= exchange.said.findings.act == Act.WORKED
            elif _adds_to(exchange.said, last):
                last.replies, last.asks_back = exchange.replies, exchange.asks_back
            elif self._is_another_try(exchange, last):
                tries.append(exchange)
            else:
                tries = [exchange]
        if len(tries) > 1 and not tries[-1].replies:  # The user has more to say of the same try.
            tries.pop()
        return tries if tries and tries[-1].replies else []

    def _is_aside(self, exchange: Exchange, last: Exchange) -> bool:
        """Whether the advice before it is still the one in hand: "trying that", "thanks"."""
        said = exchange.said
        if said.findings.act == Act.FAILED or _says_no(exchange):
            return False
        if said.findings.act == Act.WORKED and _asks_nothing(said):
            return not self._proposes(exchange)
        return said.findings.intent in _IDLE and bool(last.replies) and not self._proposes(exchange)

    def _is_another_try(self, exchange: Exchange, last: Exchange) -> bool:
        said = exchange.said
        if said.findings.act == Act.FAILED:
            return not (last.has_worked and _tells_of_more(said, [last]))
        if _says_no(exchange):
            return not last.has_worked
        if not (said.findings.intent == Intent.STATEMENT and _is_remark(said) and exchange.replies):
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
        return self._need(request, Topic.TASTE) >= _MATTER_OF_TASTE

    def _need(self, request: Row, topic: Topic) -> float:
        sense = self._op.parts.reader.sense(_head(request), Lead())
        return sense.needs[topic] if sense else 0.0

    def _named(self, report: Row, near: Sequence[Neighbour]) -> Row | None:
        """Advice of another conversation that the report names: "pinning react did not help".

        To tell of the same error again is no report on its fix, so the problem's words name none.
        """
        close = [each.passage.id for each in near if each.similarity >= _NEAR_REPORT]
        if not close or len(report.text) > _READ_CHARS:
            return None
        with self._op.read() as tables:
            rows = [row for row in tables.memories.with_ids(close) if row.at <= report.at]
            tried = [e for row in rows if row.standing.outcome for e in attempts_at(tables, row)]
        named = {}
        for reply in (*tried, *rows) if report.findings.act else tried:
            shared = _terms(reply) & _terms(report) if reply.speaker.id == ASSISTANT else set()
            if len(shared) >= _NAMING_TERMS:
                shared = shared.difference(*map(_terms, self._asked_before(reply)))
                named[len(shared), reply.at] = reply
        return named[best] if named and (best := max(named))[0] >= _NAMING_TERMS else None

    def _asked_before(self, advice: Row) -> list[Row]:
        with self._op.read() as tables:
            before = tables.memories.turns_before(advice, _LOOK_BACK)
        return [turn for turn in before if turn.speaker.is_person]


def _act_of(claims: Sequence[Claim]) -> str | None:
    """A message that tells of both, as "better, but still slow" does, reports a failure."""
    acts = {claim.act for claim in claims}
    return next((str(act) for act in (Act.FAILED, Act.WORKED) if act in acts), None)


def _kept_act(claims: Sequence[Claim]) -> str | None:
    """A doubtful success is often a failure, so later reports take it for a mere remark."""
    return _act_of([e for e in claims if e.act is Act.FAILED or e.sureness >= _SURE_OF_REPORT])


def _may_be_misread(turn: Row, lead: Sequence[Row]) -> bool:
    """Whether a tool's result, an earlier report or a remark may part it from some advice."""
    if not lead or len(turn.text) > _READ_CHARS:
        return False
    said = [each for each in lead if each.speaker.is_person][-1:]
    if is_tool(lead[-1].speaker.name, lead[-1].speaker.role) or any(e.findings.act for e in said):
        return True
    return lead[-1].speaker.id == ASSISTANT and _is_remark(turn) and any(map(_is_remark, said))


def _is_remark(turn: Row) -> bool:
    """Whether it is brief, and neither asks for anything nor tells of the user."""
    is_idle = turn.findings.intent in (*_IDLE, Intent.STATEMENT) and not turn.findings.told
    return is_idle and len(_terms(turn)) <= _MOST_TERMS_OF_REMARK


def _tells_of_more(report: Row, tries: list[Exchange]) -> bool:
    """Whether a failure that follows a success is another problem, and takes nothing back."""
    known = [_terms(row) for each in tries for row in (each.said, *each.replies)]
    return len(_terms(report).difference(*known)) > _TELLING_TERMS


def _verdicts(report: Row, claims: Sequence[Claim], least: float) -> list[Verdict]:
    """A failure of which the user says more, such as what did help, shows with those words."""
    reports = [each for each in claims if each.act in REPORTING]
    sureness = max((e.sureness for e in reports if e.act == _act_of(reports)), default=0)
    if sureness < least:
        return [_REMARKED]
    if _act_of(reports) == Act.WORKED:
        return [_WORKED]
    says_more = len(_terms(report)) > _TELLING_TERMS or len({each.act for each in reports}) > 1
    return [_FAILED, _REMARKED] if says_more else [_FAILED]


def _ties(tries: list[Exchange]) -> Iterator[Found]:
    """Each piece of advice to the problem, and to what the user has told of that on the way."""
    problems = [tries[0].said, *(e.said for e in tries[1:] if len(_terms(e.said)) > _TELLING_TERMS)]
    return (_found(each.advice, problem, _TRIED) for each in tries for problem in problems)


def _found(source: Row, target: Row, verdict: Verdict) -> Found:
    return Found(Spot.of(source), Spot.of(target), verdict)


def _says_no(exchange: Exchange) -> bool:
    """Whether a bare "nope", which the reader took for small talk, was answered with advice."""
    said = exchange.said
    is_bare = said.findings.intent in _IDLE and not said.findings.act
    return is_bare and bool(exchange.replies) and negates(_head(said))


def _adds_to(said: Row, last: Exchange) -> bool:
    """Whether it says more of a matter for which no advice has come yet."""
    is_more = last.asks_back or _asks_nothing(said) or bool(_terms(said) & _terms(last.said))
    return is_more and not last.replies


def _asks_nothing(turn: Row) -> bool:
    return turn.findings.intent in _ASKING_NOTHING


def _head(row: Row) -> str:
    return row.readable(row.text).strip()[:_READ_CHARS]


def _terms(row: Row) -> set[str]:
    return telling_terms(_head(row))
