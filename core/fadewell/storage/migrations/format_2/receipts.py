"""Format 1 kept receipts as the turns of a hidden thread. They get a table of their own."""

from fadewell.storage.database import Connection
from fadewell.text.digest import digest

RECEIPTS_THREAD = digest("", "receipts")


def move_receipts(db: Connection) -> None:
    db.run(
        "CREATE TABLE receipts (scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE, "
        "digest BIGINT NOT NULL, memory TEXT NOT NULL, PRIMARY KEY (scope, digest)) "
        + db.column_types["clustered"]
    )
    db.run(
        "INSERT INTO receipts SELECT scope, source, min(memory) FROM threads JOIN turns "
        "ON thread = seq WHERE name = ? AND source IS NOT NULL GROUP BY scope, source",
        RECEIPTS_THREAD,
    )
    db.run("DELETE FROM threads WHERE name = ?", RECEIPTS_THREAD)
