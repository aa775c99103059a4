"""Profile entries. They are rows of `memories`, read here with what the profile needs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.storage.columns import COLUMNS
from fadewell.storage.row import Row
from fadewell.storage.tables.memories import Memories

_CURRENT = (
    "m.scope = ? AND m.type = 'profile' AND m.state != 'superseded' AND m.state != 'withheld'"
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
            self._own = self._profile("m.is_user = 1")
        return self._own

    def of_speakers(self, speaker_ids: Sequence[int], topics: Sequence[str]) -> Profile:
        """Other people's entries."""
        where = "m.is_user = 0 AND m.speaker_id IN ? AND m.topic IN ?"
        return self._profile(where, [*speaker_ids], [*topics])

    def of_speaker(self, name: str) -> list[Row]:
        return self._select(f"{_CURRENT} AND speaker = ? ORDER BY at, seq", name)

    def _profile(self, where: str, *values: Any) -> Profile:
        found = self._db.run(
            f"SELECT {', '.join(f'm.{name}' for name in COLUMNS)}, p.vector "
            f"FROM memories m CROSS JOIN passages p WHERE {_CURRENT} AND {where} "
            "AND p.memory = m.seq AND p.start = 0 ORDER BY m.at, m.seq",
            self._scope,
            *values,
        )
        if not found:
            return Profile([], np.empty((0, 0), np.float32))
        rows = self._decoded(cells[:-1] for cells in found)
        return Profile(rows, self._db.vectors([cells[-1] for cells in found]))
