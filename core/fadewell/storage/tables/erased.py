"""How a history is known to be an erased user's, when an application hands it over again.

The model's replies tell an old history from a new one. So an erasure keeps a digest of each reply
under the user's group, which has none of the user's own words and does not name them.
"""

import time
from collections.abc import Iterable

from fadewell.runtime.clock import DAY
from fadewell.storage.tables.scopes import Table, user_group
from fadewell.text.digest import digest
from fadewell.text.speakers import ASSISTANT


def reply_digest(text: str) -> int:
    return digest(text.strip())


class Erased(Table):
    def note_replies(self, user_id: str) -> None:
        """The record has replies that were never stored, and memory has those of older chats."""
        recorded = self._db.run(
            "SELECT reply, asked FROM conversations JOIN exchanges ON conversation = seq "
            "WHERE scope = ?",
            self._scope,
        )
        if not recorded:  # No agent holds a history of theirs.
            return
        sql = f"SELECT text FROM memories WHERE scope = ? AND speaker_id = {ASSISTANT}"
        replies = {reply_digest(text) for (text,) in self._db.run(sql, self._scope)}
        replies |= {reply for reply, asked in recorded if reply and reply != asked}
        self._db.run_many(
            "INSERT INTO erased_replies VALUES (?) ON CONFLICT DO NOTHING",
            [(_reply_key(user_id, reply),) for reply in sorted(replies)],
        )

    def replies(self, user_id: str, digests: Iterable[int]) -> set[int]:
        """Those of these replies that an erased user of this one's group was given."""
        keys = {_reply_key(user_id, reply): reply for reply in digests}
        sql = "SELECT digest FROM erased_replies WHERE digest IN ?"
        return {keys[key] for (key,) in self._db.run(sql, [*keys])} if keys else set()

    def note_under_way(self, user_id: str, only_in: int | None = None) -> None:
        """An exchange that waits for its reply is known by its mark, for a day."""
        rows = self._db.run(
            "SELECT thread, mark FROM conversations JOIN exchanges ON conversation = seq "
            "WHERE scope = ? AND asked IS NOT NULL AND reply IS NULL "
            "AND position = (SELECT max(position) FROM exchanges WHERE conversation = seq)",
            self._scope,
        )
        self._db.run("DELETE FROM erased_exchanges WHERE at < ?", time.time() - DAY)
        self._db.run_many(
            "INSERT INTO erased_exchanges VALUES (?, ?) ON CONFLICT DO NOTHING",
            [
                (digest(user_id, str(thread), str(mark)), time.time())
                for thread, mark in rows
                if only_in in (None, thread)
            ],
        )

    def under_way(self, user_id: str, thread: int, marks: Iterable[int]) -> set[int]:
        """Those of these exchanges that were under way when their user was erased."""
        keys = {digest(user_id, str(thread), str(mark)): mark for mark in marks}
        sql = "SELECT digest FROM erased_exchanges WHERE digest IN ? AND at >= ?"
        return {keys[key] for (key,) in self._db.run(sql, [*keys], time.time() - DAY)}


def _reply_key(user_id: str, reply: int) -> int:
    return digest(str(user_group(user_id)), str(reply))
