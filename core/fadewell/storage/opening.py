"""From a location to a ledger and its vector index."""

from contextlib import ExitStack
from pathlib import Path

from fadewell.config import StorageConfig
from fadewell.errors import require
from fadewell.storage.database import Database
from fadewell.storage.ledger import Ledger
from fadewell.storage.sqlite import SqliteDatabase
from fadewell.storage.vectors.chroma_folder import ChromaFolder
from fadewell.storage.vectors.chroma_server import ChromaServer
from fadewell.storage.vectors.index import VectorIndex
from fadewell.storage.vectors.store import VectorStore


def open_storage(
    location: Path | str, config: StorageConfig, store: VectorStore | None = None
) -> tuple[Ledger, VectorIndex]:
    """Open a folder, or PostgreSQL by its URL or connection string."""
    store = store or _chroma(location, config)
    with ExitStack() as on_failure:
        database = _database(location, config)
        on_failure.callback(database.close)
        ledger = Ledger(database)
        on_failure.pop_all()
    return ledger, VectorIndex(ledger, config, store, has_pgvector=not isinstance(location, Path))


def _database(location: Path | str, config: StorageConfig) -> Database:
    if isinstance(location, Path):
        return SqliteDatabase(location, config.timeout)
    for module in ("psycopg", "psycopg_pool", "pgvector"):
        require(module, "postgres")
    from fadewell.storage.postgres.database import PostgresDatabase

    return PostgresDatabase(location, config.pool_size, config.timeout)


def _chroma(location: Path | str, config: StorageConfig) -> VectorStore | None:
    if config.index != "chroma":
        return None
    if config.chroma_url:
        return ChromaServer(config.chroma_url, config.timeout)
    return ChromaFolder(location / "chroma") if isinstance(location, Path) else None
