"""What the model is shown of memory: the facts, instructions and open items that a turn may end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fadewell.config import LlmConfig
from fadewell.history.links import DONE, WITHDRAWN
from fadewell.reading.labels import Topic
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.secrets import mask_secrets

_FACTS_COMPARED = 5_000
_MOST_SHOWN = 20
_PLACES_KEPT = 5  # For instructions, for open items and for what was just said, however unlike.
_LONGEST_SHOWN = 300


class Known(NamedTuple):
    """A fact or an entry. A fact has the topic of its entry."""

    row: Row
    topic: str | None

    @property
    def words(self) -> str:
        return self.row.telling


def known_to(
    tables: Tables, turns: Sequence[Row], before: Sequence[Row], settings: LlmConfig, now: float
) -> list[Known]:
    """Oldest first. Nothing that these turns told is among it, or the model would pass it over."""
    own, leading = {turn.id for turn in turns}, {row.id for row in before}
    fit = [
        each
        for each in _candidates(tables, own, settings)
        if each.row.derived_from not in own and not each.row.has_expired(now)
        if each.row.trace.priority >= settings.min_priority and len(each.words) <= _LONGEST_SHOWN
    ]
    nearest = _by_nearness(tables, fit, turns) if len(fit) > _MOST_SHOWN else fit
    sorts = (
        [each for each in nearest if each.topic == Topic.INSTRUCTION],
        [each for each in nearest if each.topic == Topic.TODO],
        [each for each in nearest if each.row.derived_from in leading],
    )
    first = [each for of_sort in sorts for each in of_sort[:_PLACES_KEPT]]
    chosen = list({each.row.id: each for each in first + nearest}.values())[:_MOST_SHOWN]
    # Unlike a turn, a remembered fact is stored with its secrets.
    shown = [each for each in chosen if mask_secrets(each.words) == each.words]
    return sorted(shown, key=lambda each: (each.row.at, each.row.seq))


def _candidates(tables: Tables, turn_ids: set[str], settings: LlmConfig) -> list[Known]:
    """With what the reader found these turns to end, lest the model name another in its place."""
    facts = tables.memories.current_facts(settings.min_priority, _FACTS_COMPARED)
    entries = [row for row in tables.entries.own() if row.standing.holds]
    ended = tables.memories.succeeded_by(turn_ids)
    entries += [row for row in ended if row.is_entry and row.standing.reason in (WITHDRAWN, DONE)]
    topics = {row.memory_id: row.findings.topic for row in entries}
    short = {row.id for row in facts if len(row.text) <= _LONGEST_SHOWN}
    return [Known(row, topics.get(row.id)) for row in facts] + [
        Known(row, row.findings.topic) for row in entries if row.memory_id not in short
    ]


def _by_nearness(tables: Tables, known: list[Known], turns: Sequence[Row]) -> list[Known]:
    if not (said := list(tables.passages.vectors_by_text(turns).values())):
        return known
    by_seq = {each.row.seq: each for each in known}
    seqs, vectors = tables.passages.first_vectors(list(by_seq))
    order = np.argsort(-(vectors @ np.array(said).T).max(axis=1))
    return [by_seq[seq] for seq in seqs[order].tolist()]
