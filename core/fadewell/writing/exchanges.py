"""A thread as exchanges, and which of those are tries at one problem.

The reader often mistakes a report: "now it takes half an hour to fail" sounds like a success. The
reply to it is a second witness, since nobody is given more advice after a fix has worked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, pairwise

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import telling_terms
from fadewell.fading.condense.negation import negates
from fadewell.history.attempts import is_problem
from fadewell.history.links import ABANDONED
from fadewell.reading.labels import SMALL_TALK, Act, Intent
from fadewell.reading.reader import Embed
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.speakers import ASSISTANT
from fadewell.writing.reports import names_error

LONGEST_WAIT = 7 * DAY  # After that, "it is broken again" tells of a new problem.
READ_CHARS = 600
TELLING_TERMS = 3  # With fewer, words have no matter of their own.

_LOOK_BACK = 120  # Turns. An agent's tools take most of them.
_MOST_EXCHANGES = 12
_READ_SENTENCES = 6
_MOSTLY_QUESTIONS = 0.9
_MOST_TERMS_OF_REMARK = 8
_SAME_MATTER = 0.2  # The cosine of two exchanges.

_WORK_DONE = re.compile(r"(?:I(?:['’]ve| have)? )?\w{3,}ed\b")  # "Added the field."

# How a reply opens after good news, and after any other.
_GLAD = ("Good.", "Great!", "Perfect!", "Glad that it works now.", "That confirms it.")
_NOT_GLAD = ("Sorry about that.", "Okay.", "Thanks, good to know.", "That suggests another cause.")
_LEAST_LIKE_GLAD, _LEAD_OF_GLAD = 0.3, 0.05


@dataclass
class Exchange:
    """A person's turn, and what the assistant said to it, without the tools' turns."""

    said: Row
    replies: list[Row] = field(default_factory=list)  # Those that may hold advice.
    asks_back: bool = False
    has_worked: bool = False  # By a report that came after it.

    def hear(self, reply: Row, *, asks_back: bool) -> None:
        if terms_of(reply):
            self.asks_back = asks_back
            self.replies += [] if self.asks_back else [reply]

    @property
    def advice(self) -> Row:
        """The reply that says most."""
        return max(self.replies[::-1], key=lambda reply: len(terms_of(reply)))


class Talk:
    """The threads of one batch of texts. Some of its turns may not be stored yet."""

    def __init__(self, op: Operation, before: Sequence[Row], embed: Embed) -> None:
        self._op, self._embed = op, embed
        self._is_proposal = cache(op.parts.reader.proposes)
        self.turns = {turn.id: turn for turn in before}  # With those of the batch, as they pass.

    def exchanges_before(self, row: Row) -> list[Exchange]:
        """Those of its thread that lead up to it with no long break."""
        with self._op.read() as tables:
            stored = tables.memories.turns_before(row, _LOOK_BACK)
        drafts = [e for e in self.turns.values() if e.thread == row.thread and not e.turn_number]
        turns = [self.turns.get(turn.id, turn) for turn in (*stored, *drafts[-_LOOK_BACK:])]
        turns = [turn for turn in turns if turn.standing.reason != ABANDONED]
        answered: list[tuple[Row, list[Row]]] = []
        for turn, following in pairwise([*turns, row]):
            if following.at - turn.at > LONGEST_WAIT:
                answered = []
            elif turn.speaker.is_person:
                answered.append((turn, []))
            elif turn.speaker.id == ASSISTANT and answered:
                answered[-1][1].append(turn)
        return [self._exchange(said, replies) for said, replies in answered[-_MOST_EXCHANGES:]]

    def tries(self, exchanges: list[Exchange]) -> list[Exchange]:
        """The exchanges on the last problem. The first tells it, and the last has the advice."""
        tries = exchanges[:1]
        for exchange in exchanges[1:]:
            if self._is_aside(exchange, last := tries[-1]):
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

    def proposes(self, reply: Row) -> bool:
        """Whether it says to do something, and does not only acknowledge or explain."""
        sentences = split_sentences(head_of(reply))[:_READ_SENTENCES]
        conclusions = (each.rpartition(", so ")[2] for each in sentences)
        return any(map(self._is_proposal, chain(sentences, conclusions)))

    def asks_back(self, reply: Row) -> bool:
        """Whether it only asks, after a courtesy at most: "Sorry about that. Which browser?"."""
        if question_share(text := head_of(reply)) >= _MOSTLY_QUESTIONS:
            return True
        if not text.endswith("?"):
            return False
        rest = [each for each in split_sentences(text) if not each.endswith("?")]
        is_brief = len(telling_terms(" ".join(rest))) < TELLING_TERMS
        return is_brief and not any(map(self._is_proposal, rest))

    def _exchange(self, said: Row, replies: list[Row]) -> Exchange:
        exchange = Exchange(said)
        for reply in replies:
            exchange.hear(reply, asks_back=self.asks_back(reply))
        return exchange

    def _is_aside(self, exchange: Exchange, last: Exchange) -> bool:
        """Whether the advice before it is still the one in hand: "trying that", "thanks"."""
        said = exchange.said
        if said.findings.act == Act.FAILED or _says_no(exchange):
            return False
        is_idle = said.findings.intent in SMALL_TALK and bool(last.replies)
        is_success = said.findings.act == Act.WORKED and asks_nothing(said)
        return (is_idle or is_success) and not self._advises_anew(exchange, last)

    def _is_another_try(self, exchange: Exchange, last: Exchange) -> bool:
        said = exchange.said
        if said.findings.act == Act.FAILED:
            is_misread = self._is_glad(exchange) and not self.proposes(exchange.advice)
            return not (is_misread or (last.has_worked and tells_of_more(said, [last])))
        if last.has_worked or _says_no(exchange):
            return not last.has_worked
        goes_on = _tells_result(said) or (is_problem(last.said) and _repeats(said, last.said))
        return goes_on and self._advises_anew(exchange, last)

    def _advises_anew(self, exchange: Exchange, last: Exchange) -> bool:
        """Not so "Great, now commit it", or advice on another matter.

        After what sounds like a success, a tip is no new try: that first tells what else is wrong.
        """
        if not (last.replies and exchange.replies and self.proposes(exchange.advice)):
            return False
        if _was_errand(last):
            return False
        opening = split_sentences(head_of(exchange.advice))[0]
        if exchange.said.findings.act == Act.WORKED and self._is_proposal(opening):
            return False
        texts = [f"{head_of(each.said)} {head_of(each.advice)}" for each in (last, exchange)]
        earlier, later = self._embed(texts)
        return bool(earlier @ later >= _SAME_MATTER) and not self._is_glad(exchange)

    def _is_glad(self, exchange: Exchange) -> bool:
        if not exchange.replies:
            return False
        opening = split_sentences(head_of(exchange.replies[0]))[0].partition(",")[0]
        alike = self._embed([*_GLAD, *_NOT_GLAD]) @ self._embed([opening])[0]
        glad, other = alike[: len(_GLAD)].max(), alike[len(_GLAD) :].max()
        return bool(glad >= max(other + _LEAD_OF_GLAD, _LEAST_LIKE_GLAD))


def is_remark(turn: Row) -> bool:
    """Whether it is brief, and neither asks for anything nor tells of the user."""
    is_idle = turn.findings.intent in (*SMALL_TALK, Intent.STATEMENT) and not turn.findings.told
    return is_idle and len(terms_of(turn)) <= _MOST_TERMS_OF_REMARK


def asks_nothing(turn: Row) -> bool:
    return turn.findings.intent in (Intent.CHAT, Intent.STATEMENT)


def tells_of_more(report: Row, tries: list[Exchange]) -> bool:
    """Whether a failure that follows a success is another problem, and takes nothing back."""
    known = [terms_of(row) for each in tries for row in (each.said, *each.replies)]
    return len(terms_of(report).difference(*known)) > TELLING_TERMS


def head_of(row: Row) -> str:
    return row.readable(row.text).strip()[:READ_CHARS]


def terms_of(row: Row) -> set[str]:
    return telling_terms(head_of(row))


def _was_errand(exchange: Exchange) -> bool:
    """Work was asked for and done. What is advised after it is the next step, and no other try."""
    asked = head_of(exchange.said)
    tells_of_fault = "\n" in asked or negates(asked) or names_error(asked)
    return not tells_of_fault and _WORK_DONE.match(head_of(exchange.advice)) is not None


def _says_no(exchange: Exchange) -> bool:
    """Whether a bare "nope", which the reader took for small talk, was answered with advice."""
    said = exchange.said
    is_bare = said.findings.intent in SMALL_TALK and not said.findings.act
    return is_bare and bool(exchange.replies) and negates(head_of(said))


def _adds_to(said: Row, last: Exchange) -> bool:
    """Whether it says more of a matter for which no advice has come yet."""
    is_more = last.asks_back or asks_nothing(said) or bool(terms_of(said) & terms_of(last.said))
    return is_more and not last.replies


def _tells_result(said: Row) -> bool:
    """A mere "done" does not. The next step of the same fix follows that."""
    return said.findings.intent == Intent.STATEMENT and is_remark(said) and len(terms_of(said)) > 1


def _repeats(said: Row, problem: Row) -> bool:
    return 2 * len(terms_of(said) & terms_of(problem)) > len(terms_of(said))
