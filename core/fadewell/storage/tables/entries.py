"""Profile entries. They are rows of `memories`, read here with what the profile needs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.storage.columns import COLUMNS
from fadewell.storage.filters import Filter, condition
from fadewell.storage.row import Row
from fadewell.storage.tables.memories import Memories
from fadewell.text.speakers import ASSISTANT, USER

_NEARBY_TURNS = 20
_OTHERS_NEARBY = (  # Of the turn `source`.
    f"near.turn_number BETWEEN source.turn_number - {_NEARBY_TURNS} "
    f"AND source.turn_number + {_NEARBY_TURNS} "
    f"AND near.speaker_id NOT IN ({ASSISTANT}, source.speaker_id) "
    "AND lower(coalesce(near.role, near.speaker)) NOT IN ('tool', 'function')"
)
_CURRENT = "m.type = 'profile' AND m.state != 'superseded'"
# Applications may name their user. A named speaker is the user unless other people speak nearby.
_NAMED_USER = (
    f"m.speaker_id != {USER} AND m.role = 'user' AND NOT EXISTS ("
    "SELECT 1 FROM memories source CROSS JOIN memories near "
    f"WHERE source.scope = m.scope AND source.id = m.derived_from AND {_OTHERS_NEARBY})"
)


class Profile(NamedTuple):
    """Entries from the oldest to the newest, and a vector for each."""

    rows: Sequence[Row]
    vectors: Vectors


class Entries(Memories):
    _own: Profile | None = None

    def own(self) -> Profile:
        """The user's own current entries. They are read once in a transaction."""
        if self._own is None:
            self._own = self._profile([f"m.speaker_id = {USER}", _NAMED_USER])
        return self._own

    def of_speakers(self, speaker_ids: Sequence[int], topics: Sequence[str]) -> Profile:
        return self._profile(["m.speaker_id IN ? AND m.topic IN ?"], [*speaker_ids], [*topics])

    def of_speaker(self, name: str) -> list[Row]:
        return self._select(f"scope = ? AND {_CURRENT} AND speaker = ? ORDER BY at, seq", name)

    def is_among_others(self, turn: Row) -> bool:
        """Whether it is a named speaker's turn, in a chat in which other people speak too."""
        sql = (
            "SELECT 1 FROM memories source CROSS JOIN memories near "
            f"WHERE source.seq = ? AND {_OTHERS_NEARBY} LIMIT 1"
        )
        return turn.speaker.id != USER and bool(self._db.run(sql, turn.seq))

    def turns_before(self, turn: Row, count: int) -> list[Row]:
        """The turns that lead up to one, oldest first. One with no number comes after all."""
        sql, values = condition(Filter(thread=turn.thread), self._scope)
        return self._select(
            f"+scope = ? AND {sql} AND turn_number < ? ORDER BY turn_number DESC LIMIT ?",
            *(*values, turn.turn_number or 2**62, count),
        )[::-1]

    def _profile(self, alternatives: list[str], *values: Any) -> Profile:
        columns = ", ".join(f"m.{name}" for name in COLUMNS)
        sql = " UNION ALL ".join(
            f"SELECT {columns}, p.vector FROM memories m CROSS JOIN passages p "
            f"WHERE m.scope = ? AND {_CURRENT} AND {each} AND p.memory = m.seq AND p.start = 0"
            for each in alternatives
        )
        found = self._db.run(sql, *(v for _ in alternatives for v in (self._scope, *values)))
        vectors = {cells[-2]: cells[-1] for cells in found}  # By `seq`.
        rows = sorted(self._decoded(cells[:-1] for cells in found), key=lambda r: (r.at, r.seq))
        if not rows:
            return Profile([], np.empty((0, 0), np.float32))
        return Profile(rows, self._db.vectors([vectors[row.seq] for row in rows]))
