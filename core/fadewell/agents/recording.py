"""Storing what is new in a history, and putting the history on record, in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from fadewell.agents import branches, matching, tracing, under_way, window
from fadewell.agents.layout import Layout
from fadewell.agents.matching import RETRY_SECONDS, Match, Matcher
from fadewell.agents.messages import Message
from fadewell.agents.redacting import quotes
from fadewell.agents.transcript import HistoryTurn, Transcript, wording
from fadewell.calls.operation import Operation
from fadewell.history.links import ALONG
from fadewell.history.withholding import withhold, withholding
from fadewell.storage.ledger import Tables
from fadewell.storage.tables import forks
from fadewell.storage.tables.links import MadeBy
from fadewell.storage.tables.prompts import How, Prompts
from fadewell.text.digest import digest
from fadewell.writing.replays import GONE, Age, Heard
from fadewell.writing.turns import add_heard


@dataclass(frozen=True)
class Call:
    """What an adapter knows of the history that it hands over."""

    history: Sequence[Message]
    fresh_from: int  # The messages from here on were just said.
    due_until: int  # The messages from here on are not to be stored yet, unless they are an edit.
    for_prompt: bool = False  # It is about to be sent to the model.
    over: bool = False  # Its last exchange has ended.
    is_trimmed: bool = False  # It has lost its question, so its end belongs to no earlier one.
    is_request: bool = False  # Its last exchange asks to forget.
    is_rewound: Callable[[], bool] = lambda: False  # Whether the user went back to edit it.


class Recorder:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._port, self._thread = transcript, transcript.port, transcript.thread
        self._matcher = Matcher(self._thread)

    def record(self, call: Call) -> int:
        """Returns the conversation that the history belongs to."""
        history, port = call.history, self._port
        with port.tables() as tables:  # Only to see where to start. The write below looks again.
            match = self._matcher.match(tables, history, port.now)
        positions = range(match.start, len(history))
        captured = self._transcript.turns(history, positions)
        quoted = quotes(port, history, positions)
        may_be_edit = branches.may_be_edit(match)
        is_rewound = may_be_edit and call.is_rewound()
        due_until = len(history) if may_be_edit else call.due_until
        turns = [
            self._transcript.screened(history, turn) if turn.position < due_until else turn
            for turn in _not_passed_over(captured, match)
        ]
        may_store = any(turn.position < due_until for turn in turns)

        op = port.memory.operation(writing=may_store)
        writing = op.write() if may_store else port.tables(write=True)
        with tracing.traced("store") as facts, writing as tables:
            prompts, match = tables.prompts, self._match_whole(tables, history, op.now)
            edited_out = branches.edited_out(tables, self._thread, match, is_rewound=is_rewound)
            due_until = len(history) if edited_out else call.due_until
            said = self._store(op, tables, call, match, _not_passed_over(turns, match), due_until)
            facts["ids"] = [memory_id for _, memory_id, _ in said]
            if match.known and match.is_fork and not (said or match.new or call.for_prompt):
                return match.known.conversation  # It only went back.
            conversation = self._continue(prompts, call, match, op.now)
            prompts.set_messages(conversation, How.SAID, said)
            _withhold_if_overtaken(tables, match, said, op.now)
            prompts.add_shown(conversation, quoted)
            if edited_out and said:
                branches.record_edit(prompts, conversation, len(history) - 1, edited_out)
            elif said and not match.said and window.current(history) == window.first(history):
                branches.doubt_last_opening(tables, self._thread, conversation, said[0][1], op.now)
            if not call.is_trimmed:
                own = [e.heard.draft.turn for e in captured if e.exchange == match.start]
                branches.record_reply(prompts, conversation, match, own, over=call.over)
            unsettled_from = prompts.unsettled_from(conversation)
        if call.over:
            under_way.end(port.key_of(conversation))
        if unsettled_from is not None:
            branches.settle(port, conversation, unsettled_from)
        if said and not call.for_prompt and (call.is_request or _layout(match).deleted_in_turn):
            port.catch_up()  # The reply may tell what was forgotten, and the next prompt has it.
        return conversation

    def _match_whole(self, tables: Tables, history: Sequence[Message], now: float) -> Match:
        """If the user has returned to a branch, it needs its start again."""
        known = (match := self._matcher.match(tables, history, now)).known
        if known is None or known.base is None:
            return match
        if not forks.make_whole(tables.prompts, known.conversation):
            stale = replace(Layout.parse(known.layout), is_stale=True)
            tables.prompts.set_layout(known.conversation, stale.dump())
        return self._matcher.match(tables, history, now)

    def _store(
        self,
        op: Operation,
        tables: Tables,
        call: Call,
        match: Match,
        turns: list[HistoryTurn],
        due_until: int,
    ) -> list[tuple[int, str, int]]:
        """Returns what the record lacks: each turn's exchange, memory id and wording."""
        if not turns:
            return []
        end = matching.erased_until(tables, self._thread, match, call.fresh_from)
        turns = [e.with_draft(e.heard.draft.forgotten()) if e.position < end else e for e in turns]
        heard, elsewhere = _with_what_is_known(tables.prompts, call, match, turns, op.now), set()
        if match.known and any(each.age is not Age.NEW for each in heard):
            elsewhere = tables.prompts.message_ids(match.known.conversation, match.start)
        due = sum(turn.position < due_until for turn in turns)
        after = match.said[-1].id if match.same_reply and match.said else None
        ids = add_heard(op, tables, self._thread, heard, elsewhere=elsewhere, due=due, after=after)
        on_record = {(row.position, row.id) for row in match.said}
        return [
            (turn.exchange, memory_id, wording(turn.heard.draft.turn))
            for turn, memory_id in zip(turns, ids, strict=True)
            if memory_id and (turn.exchange, memory_id) not in on_record
        ]

    def _continue(self, prompts: Prompts, call: Call, match: Match, now: float) -> int:
        """Add the new exchanges to their conversation, to a fork of it, or to a new one."""
        history, known, new, thread = call.history, match.known, match.new, digest(self._thread)
        if known is None:
            conversation = prompts.start(thread)
        elif match.is_fork:
            conversation = forks.fork(prompts, thread, known.conversation, known.position)
        else:
            conversation = known.conversation
        prompts.add_exchanges(conversation, [(i, matching.mark(history, i)) for i in new])
        starts = [*new, *([known.position] if known else [])]
        for end, position in pairwise(starts):  # All but the last are over.
            prompts.update(conversation, position, reply=matching.ending(history, end))
        if call.over:
            prompts.update(conversation, starts[0], reply=matching.ending(history, len(history)))
        elif history and not (new or history[-1].is_answer):  # It may be answered a second time.
            prompts.update(conversation, starts[0], reply=None)
        prompts.touch(thread, conversation, now, _layout(match).dump())
        return conversation


def _withhold_if_overtaken(
    tables: Tables, match: Match, said: list[tuple[int, str, int]], now: float
) -> None:
    """A reply may tell a memory that its prompt held, and that has gone since."""
    known = match.known
    if known and known.is_spoiled and known.asked and known.reply is None:
        rows = tables.memories.with_ids(id for exchange, id, _ in said if exchange == match.start)
        for row in (each for each in rows if not each.speaker.is_person):
            withhold(tables, row.seq, [row.span], withholding(ALONG, now, MadeBy.READER))


def _not_passed_over(turns: list[HistoryTurn], match: Match) -> list[HistoryTurn]:
    """What a finished exchange did not store was a notice, or was held back by a guard."""
    start = match.start
    if match.known and match.known.reply is not None:
        start = match.end if match.same_reply else start + 1
    return [turn for turn in turns if turn.position >= start]


def _with_what_is_known(
    prompts: Prompts, call: Call, match: Match, turns: list[HistoryTurn], now: float
) -> list[Heard]:
    """All that the record and the adapter can tell of each turn. `replays` draws the conclusion."""
    history, known, new, end = call.history, match.known, match.new, match.end
    recorded = {row.id for row in match.said + match.discarded}
    fresh_from = call.fresh_from
    if known and known.asked and not new and not call.for_prompt:
        fresh_from = min(fresh_from, match.start + 1)  # A reply to our own prompt is no replay.
    # If the exchange never ended here, storing its reply has failed, and is made up for now.
    is_owed = known and known.reply is None and not any(i.startswith(GONE) for i in recorded)
    # The prompt for these messages may have had others before them, such as a system prompt.
    prompted = prompts.under_way(now - RETRY_SECONDS) if new and not call.for_prompt else []
    interrupted = _interrupted(match, turns, now)

    def told(turn: HistoryTurn) -> Heard:
        in_known = known is not None and turn.exchange == match.start
        age = Age.NEW if turn.position >= fresh_from else Age.OLD
        if history[turn.position].stored and not (in_known and is_owed):
            age = Age.STORED
        unanswered = interrupted if turn.position == end else []
        if age is Age.NEW and turn.heard.draft.turn.id is None:
            unanswered = [*unanswered, *(i for i in prompted if i not in recorded)]
        return replace(
            turn.heard, age=age, recorded=recorded if in_known else (), unanswered=unanswered
        )

    return [told(turn) for turn in turns]


def _interrupted(match: Match, turns: list[HistoryTurn], now: float) -> list[str]:
    """The known exchange's turns, if it was cut short. A retry adds its message a second time."""
    known, exchange = match.known, match.history[match.start : match.end]
    if known is None or known.reply is not None or now - known.used_at > RETRY_SECONDS:
        return []
    if any(message.is_answer for message in exchange):
        return []
    stored = [row.id for row in match.said if row.memory is not None]
    return stored + [turn.heard.draft.row.id for turn in turns if turn.exchange == match.start]


def _layout(match: Match) -> Layout:
    """What still holds for this history. Thinking is dropped unless it answered our prompt."""
    history, known, new = match.history, match.known, match.new
    layout = Layout.parse(known.layout) if known else Layout()
    if match.start < layout.start:  # It forks in what the limit had cut.
        layout = Layout()
        layout.unbind(history, 0, len(history))
    layout.forget_after(match.end - 1)
    if new:
        is_ours = known and known.asked and (known.reply is None or match.same_reply)
        layout.unbind(history, match.end if is_ours else match.start, new[0])
    return layout
