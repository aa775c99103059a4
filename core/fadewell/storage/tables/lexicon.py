"""What a query's words must be looked up in before it can be embedded.

On a server this is read along with the scope, which saves each search a round trip.
"""

from collections.abc import Mapping
from typing import NamedTuple

from fadewell.storage.database import Connection
from fadewell.text.digest import digest
from fadewell.text.terms import FOREIGN

_MOST_SPEAKER_WORDS = 200


class Lexicon(NamedTuple):
    speakers: Mapping[int, int]  # The speaker id that each word names.
    has_foreign_text: bool


def read_lexicon(db: Connection, user_id: str, namespace: str) -> Lexicon | None:
    """None if the scope is new, or has too many speakers. Only PostgreSQL understands the query."""
    rows = db.run(
        "SELECT array(SELECT ARRAY[word, speaker_id] FROM speakers WHERE scope = s.seq LIMIT ?), "
        "EXISTS (SELECT 1 FROM keywords WHERE tokens @@ (s.seq || ?::text)::tsquery) "
        "FROM scopes s WHERE user_id = ? AND namespace = ?",
        *(_MOST_SPEAKER_WORDS + 1, keyword_token("", digest(FOREIGN)), user_id, namespace),
    )
    for speakers, has_foreign_text in rows:
        if len(speakers) <= _MOST_SPEAKER_WORDS:
            return Lexicon(dict(speakers), has_foreign_text)
    return None


def keyword_token(scope: int | str, term: int) -> str:
    """Tokens carry their scope, so that one user's words never weigh on another's search."""
    return f"{scope}x{term:x}"
