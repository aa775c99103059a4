"""Edited messages and regenerated replies: memory holds the branch that the user is on.

The record lists what each conversation has said and what it has abandoned. A conversation with
which memory may disagree is marked as unsettled, until `settle` has brought memory in line with it.
"""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby

from fadewell.agents.matching import RETRY_SECONDS, Match
from fadewell.agents.port import AgentPort
from fadewell.agents.transcript import wording
from fadewell.history.links import link, link_from
from fadewell.records import Turn
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.storage.tables.prompts import EDITED_OUT, How, Prompts, Shown
from fadewell.text.digest import digest

_ALIKE = 0.5  # The least share of its words that an edited message keeps.
_COMPARED_WORDS = 200
_MAY_BE_EDITED = "the user may have edited it"


def may_be_edit(match: Match) -> bool:
    """Whether the history ends with one new message of the user's, where the record has another."""
    history = match.history
    if match.new != [len(history) - 1] or history[-1].role != "user" or history[-1].stored:
        return False
    return match.known is None or match.is_fork


def edited_out(tables: Tables, thread: str, match: Match, *, is_rewound: bool) -> list[str]:
    """The memories that the last message replaces, if it is an edit of an earlier one."""
    if not may_be_edit(match):
        return []
    if match.known:
        later = [row for row in match.messages if row.position > match.start]
    else:
        latest = tables.prompts.latest(digest(thread)) if is_rewound else None
        later = tables.prompts.messages(latest, 0) if latest else []
    said = [row for row in later if row.how == How.SAID]
    is_edit = said and (is_rewound or (match.same_reply and _rewords(tables, match, said[0])))
    return [row.id for row in said] if is_edit else []


def record_edit(prompts: Prompts, conversation: int, position: int, ids: list[str]) -> None:
    prompts.set_messages(conversation, How.ABANDONED, [(position, i, EDITED_OUT) for i in ids])
    prompts.unsettle(conversation, position)


def doubt_last_opening(
    tables: Tables, thread: str, conversation: int, opening: str, now: float
) -> None:
    """A reworded first message is an edit or a new chat. Both hold, but not the older alone."""
    earlier = tables.prompts.last_opening(digest(thread), now - RETRY_SECONDS, but=conversation)
    rows = sorted(tables.memories.with_ids([*earlier, opening]), key=lambda row: row.seq)
    if len(rows) == 2 and all(row.speaker.is_user for row in rows):
        old, new = rows
        if old.text != new.text and _is_alike(old.text, new.text):
            doubt = link_from(new, Effect.MAY_CHANGE, MadeBy.PERSON, _MAY_BE_EDITED, new.at)
            link(tables, [(doubt, old, old.span)])


def record_reply(
    prompts: Prompts, conversation: int, match: Match, captured: Sequence[Turn], *, over: bool
) -> None:
    """Discard the known exchange's reply if the history lacks it.

    It is outdated only once another reply has come, since the model may fail. `captured` has the
    exchange's turns as `capture` has reworded them.
    """
    if match.known is None or match.same_reply:
        return
    exchange = match.history[match.start : match.end]
    in_history = {wording(t) for m in exchange for t in replace(m, notice=False).turns()}
    in_history |= set(map(wording, captured))
    has_reply = any(m.role == "assistant" and m.speech and not m.notice for m in exchange)
    is_answered = has_reply and (over or bool(match.new))
    discarded = match.discarded
    went_back = any(row.version in in_history for row in discarded)
    # A fork that comes with another reply may be a history whose middle was trimmed away.
    if went_back or (match.known.reply is not None and not (match.is_fork and is_answered)):
        missing = [row for row in match.said if row.version not in in_history]
        prompts.set_messages(conversation, How.ABANDONED, _at(match.start, missing))
        discarded += missing
    if discarded and is_answered:
        _tell_other_conversations(prompts, conversation, match.start)
        prompts.unsettle(conversation, match.start)


def settle(port: AgentPort, conversation: int, start: int) -> None:
    """From `start` on, what the conversation said holds, and what it abandoned is outdated."""
    applied: list[Shown] | None = None
    while True:  # Another call may record yet another reply meanwhile.
        with port.prompts(write=True) as prompts:
            if (rows := prompts.messages(conversation, start)) == applied:
                prompts.settle(conversation)
                return
            for other, position in prompts.exchanges_with(How.SAID, _seqs(rows, How.ABANDONED)):
                prompts.unsettle(other, position)
        _apply(port, applied := rows)


def _apply(port: AgentPort, rows: list[Shown]) -> None:
    port.take_up(said := [row.id for row in rows if row.how == How.SAID])
    for _, group in groupby(rows, key=lambda row: row.position):
        exchange = list(group)
        abandoned = [row.id for row in exchange if row.id not in said]
        successors = [row.id for row in exchange if row.id in said and row.memory is not None]
        if abandoned and successors:
            port.abandon(abandoned, successors[-1])


def _tell_other_conversations(prompts: Prompts, conversation: int, position: int) -> None:
    """Those that went on from a discarded reply must discard the new one, if the user returns."""
    rows = [row for row in prompts.messages(conversation, position) if row.position == position]
    replies = [row for row in rows if row.version != EDITED_OUT]
    for other, at in prompts.exchanges_with(How.SAID, _seqs(replies, How.ABANDONED)):
        own = {row.id for row in prompts.messages(other, at)}
        prompts.set_messages(other, How.ABANDONED, _at(at, [r for r in replies if r.id not in own]))


def _rewords(tables: Tables, match: Match, said: Shown) -> bool:
    """Whether the last message is an edit of `said`, and not from a second chat window."""
    rows = tables.memories.with_ids([said.id])
    if not rows or said.position != len(match.history) - 1:
        return False
    return _is_alike(rows[0].text, match.history[-1].speech)


def _is_alike(*texts: str) -> bool:
    old, new = (text.casefold().split()[:_COMPARED_WORDS] for text in texts)
    return SequenceMatcher(None, old, new).ratio() >= _ALIKE


def _at(position: int, rows: list[Shown]) -> list[tuple[int, str, int]]:
    return [(position, row.id, row.version) for row in rows]


def _seqs(rows: list[Shown], how: How) -> list[int]:
    return [row.memory for row in rows if row.how == how and row.memory is not None]
