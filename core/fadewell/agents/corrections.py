"""Telling the model that a memory which it was sent has changed since."""

from collections import defaultdict
from dataclasses import dataclass

from fadewell.agents.port import AgentPort
from fadewell.fading.condense.clipping import clip
from fadewell.history.standing import SAID_AGAIN
from fadewell.storage.ledger import ScopeName
from fadewell.storage.row import EDITED, Row
from fadewell.storage.tables.prompts import How
from fadewell.text.digest import digest
from fadewell.text.envelope import escape

PLAIN = 0  # The version of a memory that holds.

_OLD_CHARS, _NEW_CHARS = 80, 300
_LONGEST_CHAIN = 20


@dataclass(frozen=True)
class Correction:
    line: str
    old: Row
    new: Row | None  # What holds now, if the line gives it.


def version(row: Row, now: float) -> int:
    """Changes when a memory stops holding, or holds again. Being said again is no change."""
    successor = None if row.standing.reason == SAID_AGAIN else row.standing.successor
    if successor is None and not row.has_expired(now):
        return PLAIN
    return digest(
        str((row.standing.valid_to is None, row.has_expired(now))), *row.standing.outdated
    )


def due(
    port: AgentPort, suspects: list[tuple[str, str, int, str, int]], in_prompt: set[str]
) -> list[Correction]:
    """`suspects` is from `Prompts.maybe_changed`. A memory's last mention is what the model has."""
    told: dict[ScopeName, dict[int, int]] = defaultdict(dict)
    for user_id, namespace, seq, how, told_as in suspects:
        told[ScopeName(user_id, namespace)][seq] = PLAIN if how == How.SAID else told_as
    now = port.now
    changed = [
        row
        for scope, versions in told.items()
        for row in port.rows_by_seq(scope, versions)
        if version(row, now) != versions[row.seq]
    ]
    corrections, given = [], set()
    for row in changed:
        new = _latest(port, row)
        if new and (new.id in given or (new.id in in_prompt and row.standing.reason != EDITED)):
            new = None
        given.add(new.id if new else "")
        corrections.append(Correction(_line(row, new, now), row, new))
    return corrections


def _latest(port: AgentPort, row: Row) -> Row | None:
    """The last of its successors, since there may have been several changes."""
    latest = None
    for _ in range(_LONGEST_CHAIN):
        if not row.standing.successor or not (found := port.rows([row.standing.successor])):
            break
        latest = row = found[row.standing.successor]
        if row.standing.valid_to is None:
            break
    return latest


def _line(old: Row, new: Row | None, now: float) -> str:
    if version(old, now) == PLAIN:
        return f'Correction: "{_short(old.text, _OLD_CHARS)}" holds again.'
    part = (
        "; ".join(old.standing.outdated)
        if old.standing.valid_to is None and old.standing.outdated
        else old.text
    )
    verdict = "has expired" if old.standing.successor is None else "is outdated"
    line = f'Correction: "{_short(part, _OLD_CHARS)}" {verdict}.'
    return f"{line} Now ({new.moment.date()}): {_short(new.text, _NEW_CHARS)}" if new else line


def is_given_whole(row: Row) -> bool:
    return len(row.text) <= _NEW_CHARS


def _short(text: str, limit: int) -> str:
    return escape(clip(text, limit), " ")
