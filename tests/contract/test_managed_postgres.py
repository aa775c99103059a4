"""PostgreSQL as it is rented: behind a pooler, and shared with other roles and applications."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fadewell import StorageError, Turn
from tests.fixtures import make_store, samples
from tests.servers import run_sql

FORMAT_1 = Path(make_store.__file__).parent / "format-1"
OPEN_TO_ANON = "; ".join(
    f"ALTER DEFAULT PRIVILEGES {where} GRANT ALL ON {what} TO anon"
    for where, what in [("IN SCHEMA public", "TABLES"), ("", "TABLES"), ("", "SEQUENCES")]
)


@pytest.fixture(scope="module", autouse=True)
def roles(postgres):
    names = ("anon", "analyst", "shop")
    run_sql(postgres.url(), "; ".join(f"CREATE ROLE {n} LOGIN PASSWORD 'x'" for n in names))


@pytest.fixture
def url_of(postgres, url):
    return lambda role: postgres.url(url.rpartition("/")[2], role, "x")


def restore_format_1(url):
    """A dump of the sample store, as the release keeps it: in the schema `public`."""
    run_sql(url, (FORMAT_1 / "postgres.sql").read_text("utf-8"))


def assert_whole(bank):
    expected = samples.shown("format-1")
    assert expected.items() <= make_store.contents(bank).items()
    assert bank.user("ana").remember("My desk is on floor 9.").action == "superseded"


def open_to(url, role):
    sql = (
        "SELECT oid::regclass::text FROM pg_class WHERE relnamespace::regnamespace::text IN "
        "('public', 'fadewell') AND relkind IN ('r', 'S') "
        f"AND has_table_privilege('{role}', oid, 'SELECT, INSERT, UPDATE, DELETE')"
    )
    return {name for (name,) in run_sql(url, sql)}


def test_threads_share_a_poolers_sessions_and_leave_nothing_in_them(pgbouncer, url, open_bank):
    bank = open_bank(pooled := pgbouncer.in_front_of(url))

    def chat(name):
        user = bank.user(name)
        for number in range(8):
            user.add_turns([Turn(name, f"Crate {number} of {name} left for Oslo.")])
            assert f"of {name}" in user.context("Which crates left for Oslo?").text
        return user.stats().total

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(chat, ["Ana", "Bo", "Cy", "Di"])) == [8] * 4
    bank.close()
    assert run_sql(pooled, "SELECT name FROM pg_prepared_statements") == []
    assert run_sql(pooled, "SHOW enable_seqscan") == [("on",)]


def test_a_poolers_restart_costs_no_call(pgbouncer, url, open_bank):
    ana = open_bank(pgbouncer.in_front_of(url)).user("ana")
    ana.remember("I live in Hanoi.")
    pgbouncer.stop()
    pgbouncer.start()
    assert ana.search("Hanoi")


def test_a_poolers_outage_gives_a_clear_error(pgbouncer, url, open_bank):
    bank = open_bank(pgbouncer.in_front_of(url))
    pgbouncer.stop()
    try:
        with pytest.raises(StorageError, match="server is running"):
            bank.users()
    finally:
        pgbouncer.start()
    assert bank.users() == []


def test_default_privileges_open_no_table_of_a_new_store(url, url_of, open_bank):
    run_sql(url, f"{OPEN_TO_ANON}; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
    open_bank(url).user("ana").remember("I live in Hanoi.")
    assert open_to(url, "anon") == set()
    with pytest.raises(StorageError, match="may not use the schema fadewell"):
        open_bank(url_of("anon"))


@pytest.mark.parametrize(
    "table", ["memories (note TEXT)", "migrations (version BIGINT)", "store (name TEXT)"]
)
def test_another_applications_table_is_neither_read_nor_changed(url, open_bank, table):
    name = table.split()[0]
    run_sql(url, f"CREATE TABLE {table}; INSERT INTO {name} VALUES ('1')")
    before = run_sql(url, f"TABLE {name}")
    open_bank(url).user("ana").remember("I live in Hanoi.")
    assert open_bank(url).user("ana").search("Hanoi")
    assert run_sql(url, f"TABLE {name}") == before
    assert run_sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [(name,)]


def test_a_role_that_can_make_no_schema_is_told_what_is_in_the_way(url, url_of, open_bank):
    run_sql(url, "CREATE EXTENSION vector; CREATE SCHEMA shop AUTHORIZATION shop")
    run_sql(url_of("shop"), "CREATE TABLE migrations AS SELECT 1 AS version")
    with pytest.raises(StorageError, match=r"named migrations.*schema of its own"):
        open_bank(url_of("shop"))
    run_sql(url, f"GRANT CREATE ON DATABASE {url.rpartition('/')[2]} TO shop")
    open_bank(url_of("shop")).user("ana").remember("I live in Hanoi.")
    assert run_sql(url, "SELECT count(*) FROM fadewell_shop.scopes") == [(1,)]
    assert run_sql(url, "TABLE shop.migrations") == [(1,)]


def test_pgvector_may_be_in_a_schema_off_the_search_path(url, open_bank):
    run_sql(url, 'CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons"')
    ana = open_bank(url).user("ana")
    ana.remember("My greyhound sleeps on the sofa.")
    assert ana.search("dog resting")


def test_a_mistyped_schema_opens_no_other_store(url, open_bank):
    with pytest.raises(StorageError, match="search_path"):
        open_bank(f"{url}?options=-csearch_path%3Dtenat")


def test_a_store_of_format_1_is_migrated_in_place_and_closed_to_anon(url, open_bank, clock):
    run_sql(url, OPEN_TO_ANON)
    restore_format_1(url)
    run_sql(url, "GRANT SELECT ON memories TO analyst")
    assert "memories" in open_to(url, "anon")
    clock.set(make_store.END)
    assert_whole(open_bank(url))
    assert open_to(url, "anon") == set()
    assert open_to(url, "analyst") == {"memories"}


def test_a_store_of_format_1_moves_out_of_a_shared_schema(url, open_bank, clock):
    run_sql(url, f"{OPEN_TO_ANON}; CREATE TABLE jobs AS SELECT 'theirs' AS name")
    restore_format_1(url)
    clock.set(make_store.END)
    with ThreadPoolExecutor(3) as threads:
        banks = list(threads.map(open_bank, [url] * 3))
    assert_whole(banks[0])
    assert open_bank(url).user("ana").search("desk on floor 9")
    assert run_sql(url, "TABLE public.jobs") == [("theirs",)]
    assert open_to(url, "anon") == {"jobs"}
    assert run_sql(url, "TABLE public.migrations") > [(1,)]  # So the release refuses to open it.
