"""From a location to a ledger and its vector index."""

from contextlib import ExitStack
from pathlib import Path

from fadewell.config import StorageConfig
from fadewell.storage.ledger import Ledger
from fadewell.storage.sqlite import SqliteDatabase
from fadewell.storage.vectors.chroma import Chroma, Folder, Server
from fadewell.storage.vectors.index import VectorIndex


def open_storage(location: Path | str, config: StorageConfig) -> tuple[Ledger, VectorIndex]:
    """Open a folder, or a PostgreSQL URL."""
    chroma = None
    if config.index == "chroma" and config.chroma_url:
        chroma = Chroma(Server(config.chroma_url))
    elif config.index == "chroma" and isinstance(location, Path):
        chroma = Chroma(Folder(location / "chroma"))
    with ExitStack() as on_failure:
        if isinstance(location, Path):
            database, scan = SqliteDatabase(location, config.timeout), None
        else:
            raise NotImplementedError
        on_failure.callback(database.close)
        ledger = Ledger(database)
        on_failure.pop_all()
    return ledger, VectorIndex(ledger, config, chroma, scan)
