"""What goes wrong in opening a PostgreSQL store is named, and the password never is."""

import logging
import sys
import traceback
from pathlib import Path

import pytest
from psycopg import pq

from fadewell import FadewellError, InvalidInputError, MemoryBank, MissingExtraError, StorageError
from fadewell.runtime.location import without_password
from fadewell_cli.options import Scope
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
        pytest.param(
            "postgresql://postgres:hush hush@{server}/postgres",
            marks=pytest.mark.skipif(pq.version() < 180_000, reason="An older libpq takes spaces."),
        ),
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
    for logger in (None, "psycopg"):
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
    told += map(repr, [bank, vars(bank), bank.config, bank.user("ana")])
    assert HOST in caplog.text
    assert postgres.password not in "\n".join([*told, caplog.text])


def test_a_plain_role_is_told_what_it_needs_and_can_then_keep_a_schema(postgres, url, open_bank):
    run_sql(url, "CREATE ROLE app LOGIN PASSWORD 'p@ss/w?rd'; CREATE SCHEMA app AUTHORIZATION app")
    as_app = postgres.url(url.rpartition("/")[2], "app", "p%40ss%2Fw%3Frd")
    with pytest.raises(StorageError, match="CREATE EXTENSION vector"):
        open_bank(as_app)
    run_sql(url, "CREATE EXTENSION vector")
    open_bank(as_app).user("ana").remember("I live in Hanoi.")
    assert open_bank(url).users() == []
    assert run_sql(url, "SELECT text FROM app.memories WHERE type = 'fact'") == [
        ("I live in Hanoi.",)
    ]


def test_a_missing_extension_is_named(url, open_bank):
    with pytest.raises(StorageError, match="Install pgvector"):
        open_bank(f"{url}?options=-cextension_control_path%3D%2Fnowhere")


def test_a_newer_store_is_refused(url, open_bank):
    open_bank(url)
    run_sql(url, "INSERT INTO fadewell.migrations VALUES (999)")
    with pytest.raises(StorageError, match="newer version"):
        open_bank(url)


def test_a_read_only_server_can_be_read(url, open_bank):
    open_bank(url).user("ana").remember("I live in Hanoi.")
    ana = open_bank(f"{url}?options=-cdefault_transaction_read_only%3Don").user("ana")
    assert ana.search("Hanoi", reinforce=False)
    with pytest.raises(StorageError, match="read-only"):
        ana.remember("I have a dog.")


@pytest.mark.parametrize("module", ["psycopg", "psycopg_pool", "pgvector"])
def test_the_missing_extra_is_named(url, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=r"fadewell\[postgres\]"):
        MemoryBank(url)


def test_a_backup_points_to_pg_dump(url, open_bank, tmp_path):
    with pytest.raises(StorageError, match="pg_dump"):
        open_bank(url).backup(tmp_path / "copy")


def test_a_connection_string_opens_postgresql(postgres, url, open_bank, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = f"host={HOST} port = {postgres.port} dbname={url.rpartition('/')[2]}"
    words = f" user=postgres password='{postgres.password}' {server}"
    open_bank(words).user("ana").remember("I live in Hanoi.")
    assert open_bank(url).user("ana").search("Hanoi")
    assert Scope(store=words).folder is None
    assert without_password(words) == f"user=postgres {server}"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", [str, Path])
@pytest.mark.parametrize(
    "template",
    [
        "host={host} port={port} password=hush hush",
        "host={host} port={port} user= password=hush",
        "host={host};port={port};password=hush",
        "Server={host};Port={port};Pwd=hush",
        "postgres:hush@{host}:{port}/memory",
        "postgresql:/postgres:hush@{host}:{port}/memory",
    ],
)
def test_no_folder_is_named_after_a_password(postgres, tmp_path, monkeypatch, template, kind):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInputError, match="host=") as refusal:
        MemoryBank(kind(template.format(host=HOST, port=postgres.port)))
    assert "hush" not in everything_told(refusal.value)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["user=ana", "ana@example.com", "./host=a", "runs/host=a"])
def test_a_folder_with_an_odd_name_is_still_a_folder(open_bank, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert open_bank(name).folder == tmp_path / name
