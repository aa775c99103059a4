"""Several workers on one PostgreSQL store, and what befalls them."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import psycopg
import pytest

from benchmarks.cloning import clone_users
from fadewell import MemoryBank, Note, StorageError, Turn
from fadewell.recall.search.ranker import LinearRanker
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Ledger, ScopeName
from fadewell.storage.postgres.database import PostgresDatabase
from tests.servers import run_sql

ANA = ScopeName("ana", "default")


def at_once(call, items):
    start = threading.Barrier(len(items))

    def wait_and_call(item):
        start.wait()
        return call(item)

    with ThreadPoolExecutor(len(items)) as threads:
        return list(threads.map(wait_and_call, items))


@contextmanager
def open_ledger(url, pool_size=8, timeout=30):
    """For holding a transaction open, which no call of a bank does."""
    with closing(PostgresDatabase(url, pool_size, timeout)) as database:
        yield Ledger(database)


def crates(numbers):
    return [Turn("Bo", f"Crate {number} left for Oslo.", id=str(number)) for number in numbers]


def test_workers_migrate_and_run_upkeep_at_once(url, open_bank, clock):
    banks = at_once(open_bank, [url] * 6)
    assert run_sql(url, "SELECT count(*) FROM fadewell.store") == [(1,)]
    for name in ("ana", "bo"):
        banks[0].user(name).add_turns(crates(range(10)))
    clock.advance(days=60)
    reports = at_once(MemoryBank.consolidate, banks)
    assert sum(report.pruned for report in reports) == 20
    at_once(MemoryBank.reindex, banks[:2])
    assert [user.stats().dormant for user in banks[1].users()] == [10, 10]


def test_a_crash_gives_clear_errors_and_loses_no_acknowledged_write(postgres, url, open_bank):
    ana = open_bank(f"{url}?options=-csynchronous_commit%3Doff").user("ana")  # It is overruled.
    acknowledged, numbers, under_way = [], count(), threading.Semaphore(0)

    def write_until_refused():
        with pytest.raises(StorageError, match=r"PostgreSQL.*server is running"):
            for number in numbers:
                acknowledged.extend(ana.add_turns(crates([number])))
                under_way.release()

    with ThreadPoolExecutor(3) as threads:
        writers = [threads.submit(write_until_refused) for _ in range(3)]
        for _ in range(20):
            under_way.acquire(timeout=10)
        postgres.stop()
    postgres.start()
    for writer in writers:
        writer.result()
    assert acknowledged
    assert {saved.id for saved in acknowledged} <= {memory.id for memory in ana.memories()}
    ana.add_turns(crates(range(total := next(numbers))))
    assert ana.stats().total == total


def test_connections_that_died_while_idle_cost_no_call(postgres, url, open_bank):
    ana = open_bank(url).user("ana")
    at_once(lambda number: ana.add_turns(crates([number])), range(4))
    postgres.stop()
    postgres.start()
    assert at_once(lambda _: ana.stats().total, range(4)) == [4] * 4


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_and_their_parent_share_no_connection(url, open_bank):
    bank = open_bank(url)
    ana = bank.user("ana")
    ana.add_turns(crates([0]))

    def work(first):
        for number in range(first, first + 5):
            ana.add_turns(crates([number]))
        assert ledger.scope(ANA).passages >= 6
        ledger.database.close()
        bank.close()

    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=work, args=[first], daemon=True) for first in (10, 20)]
    with open_ledger(url) as ledger, ledger.open(ANA, Mode.READ) as tables:
        for child in children:
            child.start()
        ana.add_turns(crates([1]))
        for child in children:
            child.join(60)
        assert tables.memories.count("active") == 1  # Still connected, and still one snapshot.
    assert [child.exitcode for child in children] == [0, 0]
    assert ana.stats().total == 12


def test_a_stuck_writer_holds_up_only_writers_of_its_user(url, open_bank):
    bank = open_bank(url, storage={"timeout": 0.2})
    bank.user("ana").remember("I live in Hanoi.")
    with open_ledger(url) as stuck, stuck.open(ANA, Mode.WRITE):
        assert bank.user("bo").remember("I live in Lima.").action == "added"
        assert bank.user("ana").search("Hanoi", reinforce=False)
        for call in (lambda: bank.user("ana").remember("I have a dog."), bank.reindex):
            with pytest.raises(StorageError, match="kept it busy"):
                call()
    assert bank.user("ana").remember("I have a dog.").action == "added"


def test_one_connection_is_enough(url, open_bank):
    bank = open_bank(url, storage={"pool_size": 1})
    bank.user("ana").add_turns(crates(range(3)))
    assert bank.user("ana").context("Oslo").items


def test_a_full_pool_says_so(url):
    with open_ledger(url, pool_size=1, timeout=1) as ledger:
        with ledger.open(ANA, Mode.READ), pytest.raises(StorageError, match="pool_size"):
            ledger.scopes()
        assert ledger.scopes() == {}


def test_a_write_that_fails_midway_leaves_nothing_and_frees_its_connection(url):
    with open_ledger(url, pool_size=1) as ledger:
        with pytest.raises(ZeroDivisionError), ledger.open(ANA, Mode.WRITE, create_at=0):
            raise ZeroDivisionError
        with (
            pytest.raises(StorageError, match="duplicate key"),
            ledger.database.transaction(Mode.WRITE) as db,
        ):
            db.run("DELETE FROM store")
            db.run("INSERT INTO migrations VALUES (1)")  # Its reply comes with the COMMIT's.
        assert ledger.scopes() == {}
        assert ledger.store().name


def test_a_statement_timeout_is_named(url, open_bank):
    open_bank(url)
    bank = open_bank(f"{url}?options=-cstatement_timeout%3D1000")
    with psycopg.connect(url) as other:
        other.execute("LOCK TABLE fadewell.scopes")
        with pytest.raises(StorageError, match="statement_timeout"):
            bank.users()


@pytest.mark.parametrize("setting", ["statement_timeout", "transaction_timeout"])
@pytest.mark.parametrize("mode", [Mode.READ, Mode.WRITE])
def test_each_time_limit_of_the_server_is_named(url, setting, mode):
    with (
        open_ledger(url) as ledger,
        pytest.raises(StorageError, match=setting),
        ledger.database.transaction(mode) as db,
    ):
        db.run(f"SELECT set_config('{setting}', '100', true)")
        db.run("/* Not waited for. */ SELECT pg_sleep(9)")
        db.run_many("SELECT ?", [(number,) for number in range(50)])
        db.run("SELECT 1")


def test_a_server_that_turns_a_connection_away_is_not_called_down(postgres, open_bank):
    with pytest.raises(StorageError, match=r'"absent" does not exist.*The server answered'):
        open_bank(postgres.url("absent"))


def test_a_program_that_never_closes_its_bank_ends_quietly(url):
    program = "import sys, fadewell; bank = fadewell.MemoryBank(sys.argv[1]); print(bank.users())"
    ended = subprocess.run([sys.executable, "-c", program, url], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "[]\n", "")


def test_a_recall_does_not_wake_what_another_worker_ended_meanwhile(url, open_bank):
    other = open_bank(url).user("ana")
    old = other.remember("The printer is on floor 2.")

    class Overtaken(LinearRanker):
        def rank(self, pool):
            other.remember("The printer is on floor 5.")
            return super().rank(pool)

    ana = open_bank(url, ranker=Overtaken()).user("ana")
    assert ana.search("printer floor")[0].memory.id == old.id
    assert ana.get(old.id).state == "superseded"


def test_workers_feed_one_chroma_server_and_outlive_it(
    url, open_bank, chroma_server, chroma_answers, eager
):
    storage = eager | {"chroma_url": chroma_server.url}
    banks = [open_bank(url, storage=storage, writing={"profile": False}) for _ in range(3)]
    users = [bank.user("ana") for bank in banks]
    at_once(lambda n: [users[n].add_turns(crates([3 * i + n])) for i in range(5)], range(3))
    users[0].forget(users[0].memories()[0].id)
    at_once(MemoryBank.consolidate, banks)
    chroma_answers.clear()
    assert [len(user.search("crates for Oslo", k=20)) for user in users] == [14] * 3
    assert set(chroma_answers) == {14}
    chroma_server.stop()
    try:
        users[1].remember("My greyhound sleeps on the sofa.")
        assert "greyhound" in users[2].search("dog resting")[0].memory.text
    finally:
        chroma_server.start()
    banks[0].consolidate()
    assert "greyhound" in users[0].search("dog resting")[0].memory.text
    assert chroma_answers[-1] == 15


def test_a_local_store_moves_to_postgresql_whole(url, open_bank, bank, ana, clock, tmp_path):
    ana.remember("I live in Hanoi.", tags=["home"], metadata={"odd": ["\0", 0.1 + 0.2]})
    ana.add_notes([Note("Answer briefly.", pinned=True), Note("The roof leaks.", key="roof")])
    said = [Turn("Ana", "I am allergic to peanuts.", id="a", role="user"), *crates(range(3))]
    ana.forget(ana.add_turns(said, "trip")[-1].id)
    bank.user("bo", "work").remember("The build needs\0Python 3.11.")
    clock.advance(days=40)
    moved = ana.remember("I live in Paris.")
    ana.search("peanuts")
    bank.consolidate()
    bank.export(local := tmp_path / "local.jsonl")

    team = open_bank(url)
    team.import_file(local)
    team.export(shared := tmp_path / "shared.jsonl")
    assert shared.read_text() == local.read_text()

    def view(user):
        hits = user.search("Where do I live?", k=1, reinforce=False)
        best = [(hit.memory, round(hit.score, 4)) for hit in hits]
        return user.memories(), user.profile(), user.stats(), set(user.graph().edges()), best

    assert list(map(view, team.users())) == list(map(view, bank.users()))
    assert team.user("ana").history(moved.id) == ana.history(moved.id)
    assert {saved.action for saved in team.user("ana").add_turns(said, "trip")} == {"unchanged"}
    assert team.user("ana").remember("I live in Rome.").replaced == (moved.id,)


@pytest.fixture
def rows_read(monkeypatch):
    """How many rows and index entries the server has read for each transaction."""
    counts, transaction = [], PostgresDatabase.transaction
    so_far = (
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class "
        "WHERE relnamespace = to_regnamespace('fadewell')"
    )

    @contextmanager
    def counting(database, mode):
        with transaction(database, mode) as db:
            [(before,)] = db.run(so_far)
            yield db
            counts.append((db.run(so_far)[0][0] or 0) - (before or 0))

    monkeypatch.setattr(PostgresDatabase, "transaction", counting)
    return counts


def test_a_users_calls_do_not_read_the_rows_of_others(url, open_bank, rows_read):
    bank = open_bank(url)
    bank.user("ana").add_turns(crates(range(4)), "trip")
    bank.user("ana").remember("I live in Hanoi.")
    clone_users(url, clones := 1_000)
    clone = bank.users()[clones // 2]
    rows_read.clear()
    assert len(clone.search("crates for Oslo", thread="trip")) == 4
    assert clone.remember("I live in Paris.", tags=["home"]).action == "superseded"
    assert "Paris" in clone.context("Where do I live?", tags=["home"]).text
    assert clone.context().items
    clone.forget(clone.add_turns(crates([9]), "trip")[0].id)
    assert clone.stats().total == clone.erase() == 5
    assert 0 < max(rows_read) < clones
