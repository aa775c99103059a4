"""Taking forgotten turns out of a history that a framework still holds."""

from collections.abc import Sequence
from typing import NamedTuple

from fadewell.agents import corrections, window
from fadewell.agents.layout import Layout
from fadewell.agents.messages import FORGOTTEN, Message
from fadewell.agents.port import AgentPort
from fadewell.agents.transcript import HistoryTurn, Transcript
from fadewell.records import State
from fadewell.storage.tables.prompts import How, Shown
from fadewell.text.envelope import CLOSING
from fadewell.writing.replays import RECALL_KEY


class Redaction(NamedTuple):
    """Positions in the history. The fields are those of `Layout`."""

    dropped: set[int]
    blanked: set[int]
    unquoted: set[int]
    shortened: dict[str, int]


def redact(
    transcript: Transcript,
    history: Sequence[Message],
    kept: list[int],
    answering: int,
    *,
    is_request: bool = False,
) -> Redaction:
    """What must change among the kept messages.

    Those from `answering` on all keep their place, and one that was only just said is sent even
    if the same words were forgotten before. So is a request to forget, which needs its answer.
    """
    gone, shortened = _forgotten(transcript, history, kept)
    forgotten = {i for i in gone if i < answering or (history[i].stored and not is_request)}
    quotes = {i: _quoted_ids(history[i]) for i in kept if i < answering}
    rows = transcript.port.rows(each for ids in quotes.values() for each in ids)
    intact = {row.id for row in rows.values() if not row.standing.withheld}
    stale = {i for i, ids in quotes.items() if ids - intact}
    spoiled = {i for i in forgotten if i < answering}
    cut = {i for i in shortened.values() if i < answering}  # Their tool calls may have the words.
    stale_steps = (i for each in window.exchanges(history, kept) if cut & {*each} for i in each)
    spoiled |= {i for i in (*stale, *stale_steps) if history[i].role == "tool"}
    left = set(window.without(history, kept, spoiled))
    shortened = {id: i for id, i in shortened.items() if i in left and i < answering}
    # So may the calls that the provider ran itself, which stand inside a reply.
    touched = (
        i for each in window.exchanges(history, kept) if (cut | spoiled) & {*each} for i in each
    )
    stale |= {i for i in touched if history[i].role == "assistant" and history[i].carried}
    return Redaction(set(kept) - left, forgotten & left, (stale & left) - forgotten, shortened)


def texts(port: AgentPort, history: Sequence[Message], edits: Redaction | Layout) -> dict[int, str]:
    """What stands in for the messages that are changed."""
    found = {i: history[i].speech or FORGOTTEN for i in edits.unquoted}
    rows = port.rows(edits.shortened).values()
    found |= {edits.shortened[row.id]: row.readable(row.text) or FORGOTTEN for row in rows}
    return found | dict.fromkeys(edits.blanked, FORGOTTEN)


def quotes(port: AgentPort, history: Sequence[Message], positions: Sequence[int]) -> list[Shown]:
    """The memories that results of our tools show in these messages."""
    found = [
        (exchange[0], history[i].text, memory_id)
        for exchange in window.exchanges(history, positions)
        for i in exchange[1:]
        for memory_id in _quoted_ids(history[i])
    ]
    rows, now = port.rows(memory_id for *_, memory_id in found), port.now
    return [
        Shown(at, How.QUOTED, key, row.seq, int(row.text in text), corrections.version(row, now))
        if (row := rows.get(key))
        else Shown(at, How.QUOTED, key, None, 0, corrections.PLAIN)
        for at, text, key in found
    ]


def _quoted_ids(message: Message) -> set[str]:
    """The memories that a result of our tools shows in this message."""
    return set(RECALL_KEY.findall(message.text)) if CLOSING in message.text else set()


def _forgotten(
    transcript: Transcript, history: Sequence[Message], kept: list[int]
) -> tuple[set[int], dict[str, int]]:
    """The messages that are gone, and by memory id those of which some words are withheld."""
    turns = transcript.turns(history, kept) + _structured_answers(transcript, history, kept)
    candidates = transcript.candidates(turns)
    unkept = transcript.unkept(ids[-1] for ids in candidates if ids)
    stored = [
        (turn, ids)
        for turn, ids in zip(turns, candidates, strict=True)
        if not (ids and ids[-1] in unkept)
    ]
    rows = transcript.port.rows(each for _, ids in stored for each in ids)
    alive = {row.id for row in rows.values() if row.state != State.WITHHELD}
    shortened: dict[str, int] = {}
    traced: dict[int, bool] = {}  # For each message that left a trace: whether it is still there.
    for turn, ids in stored:
        if ids:
            is_there = any(each in alive for each in ids)
            traced[turn.position] = traced.get(turn.position, True) and is_there
            shortened |= {i: turn.position for i in ids if i in alive and rows[i].standing.withheld}
    gone = {i for i, is_there in traced.items() if not is_there}
    was_stored = {turn.position for turn, _ in stored if history[turn.position].stored}
    for exchange in window.exchanges(history, kept):
        states = [traced[i] for i in exchange if i in traced]
        if not any(states) and (states or was_stored.intersection(exchange)):
            # All that was stored of it is forgotten or erased. What was not stored goes with it.
            gone.update(i for i in exchange if history[i].role != "tool" and not history[i].calls)
    return gone, shortened


def _structured_answers(
    transcript: Transcript, history: Sequence[Message], kept: list[int]
) -> list[HistoryTurn]:
    """A tool call may have been stored as an answer, and then its message's id is known."""
    calls = [i for i in kept if history[i].calls and history[i].id and not history[i].speech]
    return [
        HistoryTurn(i, i, heard)
        for i in calls
        for heard in transcript.heard(Message("assistant", history[i].calls, history[i].id).turns())
    ]
