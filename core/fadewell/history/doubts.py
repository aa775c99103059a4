"""Which later entries bear on an earlier statement.

Nothing here decides which one is true. "I work at Lidl" is shown with "handed in my notice", both
dated, and the model that reads them draws the conclusion.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.reading.profile.topics import NARROW
from fadewell.storage.row import Row
from fadewell.storage.tables.entries import Profile

_SAME_MATTER = 0.55  # Similarities, from 0 for unrelated texts to 1.
_SAME_MATTER_IN_TOPIC = 0.28
_NEWS = 0.18
_NEWS_OF_PLAIN_TURN = 0.25  # One that made no entry is less likely to be outdated at all.
_NEWS_IN_TOPIC = 0.1
_MOST_NEWER = 4


class Newer(NamedTuple):
    """A later statement, and the words of the earlier memory that must not show without it."""

    row: Row
    than: str = ""  # Empty if it may bear on any of them.


class Changes:
    def __init__(self, profile: Profile, baseline: float) -> None:
        self._rows, self._vectors, self._baseline = profile.rows, profile.vectors, baseline
        self._places = {row.id: place for place, row in enumerate(self._rows)}
        self._topics = np.array([row.findings.topic for row in self._rows])
        self._sources = np.array([row.derived_from for row in self._rows])
        self._is_news = np.array([row.findings.tells_change for row in self._rows], bool)
        self._times = np.array([row.at for row in self._rows])
        self._seqs = np.array([row.seq for row in self._rows])

    def entries_of(self, row: Row) -> list[Row]:
        if row.id in self._places:
            return [self._rows[self._places[row.id]]]
        return [self._rows[place] for place in np.flatnonzero(self._sources == row.id).tolist()]

    def after(self, row: Row, vector: Vectors | None) -> list[Newer]:
        """The entries that must come with a row. One that has no entries needs its `vector`."""
        if not (entries := self.entries_of(row)):
            places = () if vector is None else self._bearing_on(row, vector, news_only=True)
            return list(map(Newer, self._up_to_date(places)))
        edited = [Newer(entry) for entry in entries if entry.text not in row.text]
        return edited + [
            Newer(later, entry.text if entry.text in row.text else "")
            for entry in entries
            for later in self._up_to_date(self._after_entry(entry))
        ]

    def _up_to_date(self, found: Iterable[int]) -> list[Row]:
        """News may have been overtaken in its turn. Of many entries, the newest news stays."""
        places = set(found)
        for place in sorted(places):
            places.update(self._after_entry(self._rows[place], news_only=True))
        newest_news = sorted(places, key=lambda place: (self._is_news[place], place))
        return [self._rows[place] for place in sorted(newest_news[-_MOST_NEWER:])]

    def _after_entry(self, entry: Row, *, news_only: bool = False) -> Iterator[int]:
        return self._bearing_on(entry, self._vectors[self._places[entry.id]], news_only=news_only)

    def _bearing_on(self, row: Row, vector: Vectors, *, news_only: bool) -> Iterator[int]:
        """The closest later news, the latest, and the closest later statement of any sort."""
        later = (self._times > row.at) | ((self._times == row.at) & (self._seqs > row.seq))
        later &= self._sources != (row.derived_from or row.id)
        alike = similarity(self._vectors @ vector, self._baseline)
        in_topic = self._topics == (row.findings.topic or "")
        least_in_topic = 0 if row.findings.topic in NARROW else _NEWS_IN_TOPIC
        least = _NEWS if row.findings.topic else _NEWS_OF_PLAIN_TURN
        news = later & self._is_news & (alike >= np.where(in_topic, least_in_topic, least))
        if news.any():
            yield int(np.argmax(news * (1 + alike)))
            yield int(np.flatnonzero(news & in_topic if (news & in_topic).any() else news)[-1])
        same = later & (alike >= np.where(in_topic, _SAME_MATTER_IN_TOPIC, _SAME_MATTER))
        same |= later & in_topic & (row.findings.topic in NARROW)
        if same.any() and not news_only:
            yield int(np.argmax(same * (1 + alike)))
