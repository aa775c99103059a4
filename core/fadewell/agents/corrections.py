"""Telling the model that a memory which it was sent has changed since."""

from collections import defaultdict
from dataclasses import dataclass

from fadewell.agents.port import AgentPort
from fadewell.fading.condense.clipping import clip
from fadewell.storage.ledger import ScopeName
from fadewell.storage.row import EDITED, Row
from fadewell.storage.tables.prompts import How
from fadewell.text.digest import digest
from fadewell.text.envelope import escape

PLAIN = 0  # The version of a memory that holds.

_OLD_CHARS, _NEW_CHARS = 80, 300


@dataclass(frozen=True)
class Correction:
    line: str
    old: tuple[Row, ...]  # An entry and its turn may have the same words.
    new: Row | None  # What holds now, if the line gives it.


def version(row: Row, now: float) -> int:
    """Changes when a memory stops holding, or holds again. Being said again is no change."""
    if not (row.standing.ended or row.has_expired(now)):
        return PLAIN
    return digest(str((row.standing.valid_to is None, row.has_expired(now))), *row.outdated)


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
    by_verdict: dict[str, list[Row]] = defaultdict(list)
    for row in changed:
        by_verdict[_verdict(row, now)].append(row)
    corrections, given, newer = [], set(), port.newer_than(changed)
    for verdict, rows in by_verdict.items():
        successors = (each for row in rows for each in reversed(newer[row.id]))
        new = next((each.row for each in successors if each.is_sure), None)
        is_edited = any(row.standing.reason == EDITED for row in rows)
        if new and (new.id in given or (new.memory_id in in_prompt and not is_edited)):
            new = None
        given.add(new.id if new else "")
        line = f"Correction: {verdict}"
        if new and version(rows[0], now) != PLAIN:
            line += f" Now ({new.moment.date()}): {_short(new.text, _NEW_CHARS)}"
        corrections.append(Correction(line, tuple(rows), new))
    return corrections


def _verdict(old: Row, now: float) -> str:
    if version(old, now) == PLAIN:
        return f'"{_short(old.text, _OLD_CHARS)}" holds again.'
    part = "; ".join(old.outdated) if old.standing.valid_to is None and old.outdated else old.text
    return f'"{_short(part, _OLD_CHARS)}" {"is outdated" if old.standing.ended else "has expired"}.'


def is_given_whole(row: Row) -> bool:
    return len(row.text) <= _NEW_CHARS


def _short(text: str, limit: int) -> str:
    return escape(clip(" ".join(text.split()), limit))
