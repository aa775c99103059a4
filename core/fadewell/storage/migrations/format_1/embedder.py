"""Format 1 knows its embedding model by name alone, and a name may stand for many models."""

from typing import Any

from fadewell.storage.database import Database, Mode


def oldest_passage(database: Database) -> tuple[str, Any] | None:
    """A text and its vector, by which the model can be known until it has a fingerprint."""
    with database.transaction(Mode.READ) as db:
        for text, start, stop, vector in db.run(
            "SELECT m.text, p.start, p.stop, p.vector FROM passages p "
            "JOIN memories m ON m.seq = p.memory ORDER BY p.seq LIMIT 1"
        ):
            return text[start:stop], db.vectors([vector])[0]
    return None
