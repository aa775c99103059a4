"""The entries that a new claim may bear on, in a profile too large to glance at whole."""

from collections.abc import Collection

from fadewell.storage.tables.entries import _OWN, Entries, Glance

_NEWEST_ON_TOPIC = (
    "SELECT seq FROM (SELECT seq FROM memories WHERE scope = ? AND type = 'profile' "
    "AND state != 'superseded' AND is_user = 1 AND topic = ? ORDER BY at DESC LIMIT ?) AS newest"
)


class Rivals(Entries):
    def glance_at_likely(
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
