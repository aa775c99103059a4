"""Profile entries. They are rows of `memories`, read here with what the profile needs."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.storage.row import Row
from fadewell.storage.tables.memories import Memories

_CURRENT = "m.type = 'profile' AND m.state != 'superseded' AND m.state != 'withheld'"
_OWN = f"m.scope = ? AND {_CURRENT} AND m.is_user = 1"
_INDEXED = "scope = ? AND type = 'profile' AND state != 'superseded' AND is_user = 1"
_SOME = f"""
    SELECT seq FROM memories WHERE {_INDEXED} AND topic IN ?
    UNION SELECT seq FROM memories WHERE derived_from IN ?
    UNION SELECT seq FROM memories WHERE scope = ? AND is_serious = 1 AND state != 'superseded'
    UNION SELECT seq FROM memories WHERE scope = ? AND pinned = 1 AND state = 'active'
    UNION SELECT * FROM (SELECT seq FROM memories WHERE {_INDEXED} ORDER BY +at DESC LIMIT 100) AS n
"""
_NEWEST_ON_TOPIC = f"""
    SELECT * FROM (SELECT seq FROM memories WHERE {_INDEXED} AND topic = ?
    ORDER BY at DESC LIMIT ?) AS n
"""


class Label(NamedTuple):
    """As much of an entry as it takes to choose among many."""

    seq: int
    topic: str | None
    act: str | None
    is_serious: int
    pinned: int


class Glance(NamedTuple):
    """Entries from the oldest to the newest, and a vector for each."""

    labels: Sequence[Label]
    vectors: Vectors


class Entries(Memories):
    """A profile may hold thousands, so a read or a write glances at them, and loads only a few."""

    def own(self, since: float = -np.inf) -> list[Row]:
        """The user's own current entries, the oldest first."""
        return self._select(f"{_OWN} AND at >= ? ORDER BY at, seq", since)

    def of_speaker(self, name: str) -> list[Row]:
        return self._select(f"scope = ? AND {_CURRENT} AND speaker = ? ORDER BY at, seq", name)

    def has_any_on(self, topic: str) -> bool:
        sql = f"SELECT 1 FROM memories WHERE {_INDEXED} AND topic = ? LIMIT 1"
        return bool(self._db.run(sql, self._scope, topic))

    def glance(self, now: float) -> Glance:
        """At all of the user's own current entries."""
        return self._glance(now, _OWN, self._scope)

    def glance_to_show(self, now: float, topics: Sequence[str], sources: Sequence[str]) -> Glance:
        """At those on these topics or from these memories, the serious, pinned and newest."""
        scope = self._scope
        values = scope, [*topics], [*sources], scope, scope, scope, scope
        return self._glance(now, f"m.seq IN ({_SOME}) AND +{_OWN}", *values)

    def glance_to_link(
        self, now: float, seqs: list[int], passages: list[int], topics: Collection[str], limit: int
    ) -> Glance:
        """At these entries, those that own these passages, and the newest on each topic."""
        found = [
            "SELECT seq FROM memories WHERE seq IN ?",
            "SELECT memory FROM passages WHERE seq IN ?",
            *[_NEWEST_ON_TOPIC] * len(topics),
        ]
        on_topics = (value for topic in topics for value in (self._scope, topic, limit))
        where = f"m.seq IN ({' UNION '.join(found)}) AND +{_OWN}"
        return self._glance(now, where, seqs, passages, *on_topics, self._scope)

    def glance_at_others(
        self, now: float, speaker_ids: Sequence[int], topics: Sequence[str]
    ) -> Glance:
        where = f"m.scope = ? AND {_CURRENT} AND m.is_user = 0 AND m.speaker_id IN ?"
        return self._glance(
            now, f"{where} AND m.topic IN ?", self._scope, [*speaker_ids], [*topics]
        )

    def _glance(self, now: float, where: str, *values: Any) -> Glance:
        """One that has expired is left out, unless it is pinned."""
        found = self._db.run(
            f"SELECT {', '.join(f'm.{name}' for name in Label._fields)}, p.vector "
            f"FROM memories m CROSS JOIN passages p WHERE {where} AND p.memory = m.seq "
            "AND p.start = 0 AND (m.expires_at IS NULL OR m.expires_at > ? OR m.pinned = 1) "
            "ORDER BY m.at, m.seq",
            *values,
            now,
        )
        if not found:
            return Glance([], np.empty((0, 0), np.float32))
        labels = [Label._make(cells[:-1]) for cells in found]
        return Glance(labels, self._db.vectors([cells[-1] for cells in found]))
