"""The steps from one format of the ledger to the next.

Formats 1 and 2 are released: never edit their steps. Format 3 is not, and may still gain some.

A step is an SQL file or a Python function. Steps only reshape tables: whatever needs a model, or
takes long, they leave as a job in the queue, and the store is searchable meanwhile. They must do
the same in every later release, so this package imports nothing that may change.
"""

import re
import uuid
from collections.abc import Callable
from importlib.resources import files

from fadewell.errors import StorageError
from fadewell.storage.database import Connection, Database, Mode
from fadewell.storage.migrations.format_2.receipts import move_receipts
from fadewell.storage.migrations.format_3.ledger import add_links
from fadewell.storage.migrations.format_3.vectors import pack_vectors

Step = Callable[[Connection], None]


def _script(path: str) -> Step:
    def run(db: Connection) -> None:
        text = files(__name__).joinpath(path).read_text("utf-8")
        sql = re.sub("--.*", "", text).format_map(db.column_types)
        for statement in filter(str.strip, sql.split(";")):
            db.run(statement)

    return run


FORMATS: list[list[Step]] = [
    [_script("format_1/ledger.sql")],
    [
        _script("format_2/memories.sql"),
        move_receipts,
        _script("format_2/queue.sql"),
        _script("format_2/sentences.sql"),
        _script("format_2/fingerprint.sql"),
        _script("format_2/profile.sql"),
        _script("format_2/graph.sql"),
        _script("format_2/extraction.sql"),
        _script("format_2/prompts.sql"),
    ],
    [
        _script("format_3/links.sql"),
        add_links,
        _script("format_3/prompts.sql"),
        _script("format_3/claims.sql"),
        _script("format_3/privacy.sql"),
        pack_vectors,
        _script("format_3/graph.sql"),
        _script("format_3/finish.sql"),
    ],
]
FORMAT_VERSION = len(FORMATS)


def migrate(database: Database) -> None:
    """Bring a store up to date in one transaction, so that a kill or a full disk changes nothing.

    Several processes may try at once.
    """
    with database.transaction(Mode.READ) as db:
        if _version(db) == FORMAT_VERSION:
            return
    with database.transaction(Mode.WRITE) as db, db.migrating(FORMAT_VERSION):
        db.run("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        current = _version(db)
        for version, steps in enumerate(FORMATS[current:], start=current + 1):
            for step in steps:
                step(db)
            db.run("INSERT INTO migrations VALUES (?)", version)
        if not current:
            db.run("INSERT INTO store (name) VALUES (?)", uuid.uuid4().hex)


def _version(db: Connection) -> int:
    if not db.has_table("migrations"):
        return 0
    version: int = db.run("SELECT coalesce(max(version), 0) FROM migrations")[0][0]
    if version > FORMAT_VERSION:
        raise StorageError(
            f"This store has format {version}, from a newer version of Fadewell; this one reads "
            f"up to {FORMAT_VERSION}. Upgrade Fadewell. The store was not changed."
        )
    return version
