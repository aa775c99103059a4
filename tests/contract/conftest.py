import os
from contextlib import ExitStack, contextmanager

import pytest

from fadewell.storage.vectors.chroma import Chroma
from tests.servers import BoltServer, ChromaServer, PgBouncer, Postgres, UnavailableError, run_sql


@contextmanager
def running(kind, *arguments):
    with ExitStack() as stack:
        try:
            server = stack.enter_context(kind(*arguments))
        except UnavailableError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield server


@pytest.fixture(scope="session")
def postgres():
    with running(Postgres) as server:
        yield server


@pytest.fixture(scope="session")
def pgbouncer(postgres):
    with running(PgBouncer, postgres) as server:
        yield server


@pytest.fixture(scope="session")
def chroma_server():
    with running(ChromaServer) as server:
        yield server


@pytest.fixture(scope="session")
def bolt():
    """The `[graph]` settings of the Neo4j that TEST_NEO4J_URL names, or else of our own server."""
    if url := os.environ.get("TEST_NEO4J_URL"):
        defaults = {"user": "neo4j", "password": "", "database": "neo4j"}
        given = {n: os.environ.get(f"TEST_NEO4J_{n.upper()}", v) for n, v in defaults.items()}
        yield given | {"url": url}
    else:
        with running(BoltServer) as server:
            yield server.settings


@pytest.fixture
def url(postgres):
    url = postgres.new_database()
    yield url
    run_sql(postgres.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture
def eager():
    """Storage settings under which Chroma gets every write, and answers for the smallest user."""
    return {"exact_up_to": 0, "index_batch": 1}


@pytest.fixture
def chroma_answers(monkeypatch):
    """How many passages Chroma has returned for each query."""
    counts, nearest = [], Chroma.nearest

    def counting(*arguments):
        found = nearest(*arguments)
        counts.extend(len(seqs) for seqs, _ in found)
        return found

    monkeypatch.setattr(Chroma, "nearest", counting)
    return counts
