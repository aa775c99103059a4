"""Numbered migrations: each `NNNN_*.sql` file here runs once, in order. Never edit an old one."""

import re
import uuid
from importlib.resources import files

from fadewell.errors import StorageError
from fadewell.storage.database import Connection, Database, Mode

_SCRIPTS = sorted(
    (file for file in files(__name__).iterdir() if file.name.endswith(".sql")),
    key=lambda file: file.name,
)
FORMAT_VERSION = len(_SCRIPTS)


def migrate(database: Database) -> None:
    """Bring a store up to date in one transaction. Several processes may try at once."""
    with database.transaction(Mode.READ) as db:
        if _version(db) == FORMAT_VERSION:
            return
    with database.transaction(Mode.WRITE) as db:
        db.lock_store()
        db.run("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        current = _version(db)
        for version, script in enumerate(_SCRIPTS[current:], start=current + 1):
            sql = re.sub("--.*", "", script.read_text("utf-8")).format_map(db.column_types)
            for statement in filter(str.strip, sql.split(";")):
                db.run(statement)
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
