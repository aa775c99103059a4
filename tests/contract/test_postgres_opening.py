"""What goes wrong in opening a PostgreSQL store is named, and the password never is."""

import logging
import sys
import traceback

import pytest

from fadewell import FadewellError, InvalidInputError, MemoryBank, MissingExtraError, StorageError
from tests.servers import HOST, run_sql


def everything_told(error):
    """An error's text and attributes, and those of every error behind it, shown or not."""
    told = []
    while error:
        password = getattr(getattr(error, "pgconn", None), "password", None)
        told += [*traceback.format_exception_only(error), repr(error), repr(password)]
        error = error.__cause__ or error.__context__
    return "\n".join(told)


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://postgres:hush@hush@{server}/postgres",
        "postgresql://postgres:hush/hush@{server}/postgres",
        "postgresql://postgres:hush%zz@{server}/postgres",
        "postgresql://postgres:hush%ff@{server}/postgres",
        "postgresql://postgres:hush hush@{server}/postgres",
        "postgresql://postgres:hush\ud800@{server}/postgres",
        "postgresql://postgres:hush@{server}/postgres\0",
        "postgresql://postgres:hush@{server}/postgres?colour=red",
        "postgresql://postgres:hush@[{server}/postgres",
        "postgresql://{server}/postgres?password=hush&hush",
        "postgresql://{host}:hush/postgres",
        "postgresql+psycopg://postgres:hush@{server}/postgres",
    ],
    ids=ascii,
)
def test_a_malformed_url_is_refused_without_being_quoted(postgres, template):
    with pytest.raises(InvalidInputError, match="postgresql://") as refusal:
        MemoryBank(template.format(server=f"{HOST}:{postgres.port}", host=HOST))
    assert "hush" not in everything_told(refusal.value)


def test_the_password_is_in_no_error_log_or_repr(postgres, url, open_bank, caplog):
    for logger in (None, "psycopg", "psycopg.pool"):
        caplog.set_level(logging.DEBUG, logger)
    bank, told = open_bank(url), []

    def refused(match, call, *arguments):
        with pytest.raises(FadewellError, match=match) as refusal:
            call(*arguments)
        told.append(everything_told(refusal.value))

    refused("authentication failed", MemoryBank, postgres.url(password=f"{postgres.password}x"))
    refused('"missing" does not exist', MemoryBank, postgres.url("missing"))
    refused("sslmode", MemoryBank, f"{url}?sslmode=perhaps")
    postgres.stop()
    try:
        refused("server is running", MemoryBank, url)
        refused("server is running", bank.users)
    finally:
        postgres.start()
    parts = bank._parts
    told += map(repr, [bank, vars(bank), bank.config, bank.user("ana"), parts.ledger.database])
    assert "fadewell" in caplog.text
    assert postgres.password not in "\n".join([*told, caplog.text])


def test_a_plain_role_is_told_what_it_needs_and_can_then_keep_a_schema(postgres, url, open_bank):
    run_sql(url, "CREATE ROLE app LOGIN PASSWORD 'p@ss/w?rd'; CREATE SCHEMA app AUTHORIZATION app")
    as_app = postgres.url(url.rpartition("/")[2], "app", "p%40ss%2Fw%3Frd")
    with pytest.raises(StorageError, match="CREATE EXTENSION vector"):
        open_bank(as_app)
    run_sql(url, "CREATE EXTENSION vector")
    open_bank(as_app).user("ana").remember("I live in Hanoi.")
    assert open_bank(url).users() == []
    assert run_sql(url, "SELECT text FROM app.memories") == [("I live in Hanoi.",)]


def test_a_missing_extension_is_named(url, open_bank):
    with pytest.raises(StorageError, match="Install pgvector"):
        open_bank(f"{url}?options=-cextension_control_path%3D%2Fnowhere")


@pytest.mark.parametrize("table", ["memories (note TEXT)", "migrations (name TEXT)"])
def test_another_programs_tables_are_left_alone(url, open_bank, table):
    run_sql(url, f"CREATE TABLE {table}")
    with pytest.raises(StorageError, match="schema of its own"):
        open_bank(url)
    assert run_sql(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == [(1,)]


def test_a_newer_store_is_refused(url, open_bank):
    open_bank(url)
    run_sql(url, "INSERT INTO migrations VALUES (999)")
    with pytest.raises(StorageError, match="newer version"):
        open_bank(url)


def test_a_read_only_server_can_be_read(url, open_bank):
    open_bank(url).user("ana").remember("I live in Hanoi.")
    ana = open_bank(f"{url}?options=-cdefault_transaction_read_only%3Don").user("ana")
    assert ana.search("Hanoi", reinforce=False)
    with pytest.raises(StorageError, match="read-only"):
        ana.remember("I have a dog.")


def test_the_missing_extra_is_named(url, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg_pool", None)
    with pytest.raises(MissingExtraError, match=r"fadewell\[postgres\]"):
        MemoryBank(url)


def test_a_backup_points_to_pg_dump(url, open_bank, tmp_path):
    with pytest.raises(StorageError, match="pg_dump"):
        open_bank(url).backup(tmp_path / "copy")
