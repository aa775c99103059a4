"""The copy of the graph in Neo4j, over real Bolt."""

import logging
import re
import secrets
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from fadewell import ConfigError, MissingExtraError, Note, StorageError, Turn
from fadewell_cli import main
from tests.relay import Relay
from tests.servers import HOST, run_cypher, run_sql
from tests.trust.support import in_ledger

LABELS = ("FadewellMemory", "FadewellStatement", "FadewellEntity")
MANUAL = (Path(__file__).parents[2] / "docs/guides/neo4j.md").read_text("utf-8")
MANUALS_QUERIES = re.findall(r"```cypher\n(.*?)```", MANUAL, re.DOTALL)
CHAT = [
    Turn("Ana", "I am allergic to peanuts.", role="user"),
    Turn("Bo", "Did Marta book the ferry to Tallinn?"),
    Turn("Ana", "Yes, Marta booked the night ferry.", role="user"),
]


def on_postgres(url, sql):
    return run_sql(url, re.sub("(FROM|UPDATE) ", r"\1 fadewell.", sql))


class Copy:
    """What Neo4j holds of one store. Each look first waits for the queue."""

    def __init__(self, bolt, bank, location):
        self.bank = bank
        self.sql = (
            partial(in_ledger, bank.folder) if bank.folder else partial(on_postgres, location)
        )
        [(self.store,)] = self.sql("SELECT name FROM store")
        self.run = partial(run_cypher, bolt, store=self.store)

    def nodes(self, *labels):
        self.bank.flush()
        cypher = "MATCH (n:{} {{store: $store}}) RETURN properties(n)"
        return [node for label in labels or LABELS for (node,) in self.run(cypher.format(label))]

    def texts(self, *labels):
        return {node["text"] for node in self.nodes(*labels)}

    def assert_matches_the_ledger(self):
        """Against `graph()`, which leaves out profile entries, and `profile()`."""
        memories = {n["key"]: n for n in self.nodes("FadewellMemory") if n["type"] != "profile"}
        entries = {n["id"] for n in self.nodes("FadewellMemory") if n["state"] == "active"}
        found = self.run(
            "MATCH (a:FadewellMemory {store: $store})-[r {fadewell: true}]->(b) "
            "RETURN a.key, type(r), b.key, b.text, b.predicate, b.current"
        )
        edges = Counter()
        for start, kind, end, text, predicate, current in found:
            if start in memories and (end in memories or kind in ("MENTIONS", "STATES")):
                other = {"MENTIONS": text.lower(), "STATES": (predicate, current)}.get(kind)
                edges[memories[start]["id"], kind, other or memories[end]["id"]] += 1
        wanted_nodes, wanted_edges = set(), Counter()
        for user in self.bank.users():
            graph = user.graph()
            assert {entry.id for entry in user.profile()} <= entries
            wanted_nodes |= {
                (user.user_id, user.namespace, id, data["text"], data["state"])
                for id, data in graph.nodes(data=True)
                if data["label"] == "Memory"
            }
            for start, end, data in graph.edges(data=True):
                if "memory" in data:
                    wanted_edges[data["memory"], "STATES", (data["type"], data["current"])] += 1
                else:
                    wanted_edges[start, data["type"].upper(), end.removeprefix("entity:")] += 1
        shown = ("user", "namespace", "id", "text", "state")
        assert {tuple(map(node.get, shown)) for node in memories.values()} == wanted_nodes
        assert edges == wanted_edges

    def delete(self):
        for label in LABELS:
            self.run(f"MATCH (n:{label} {{store: $store}}) DETACH DELETE n")


@pytest.fixture
def open_copy(open_bank, bolt):
    copies = []

    def open_copy(location=None, **settings):
        bank = open_bank(location, graph=bolt | settings)
        copies.append(Copy(bolt, bank, location))
        return copies[-1]

    yield open_copy
    for copy in copies:
        copy.bank.close()
        copy.delete()


@pytest.fixture
def relay(bolt):
    address = urlsplit(bolt["url"])
    if "+" in address.scheme:
        pytest.skip("A certificate does not hold behind a relay.")
    with Relay(address.port or 7687, address.hostname) as relay:
        relay.url = f"bolt://{HOST}:{relay.port}"
        yield relay


@pytest.fixture
def customer(bolt):
    """A node of the team's own. Gives a function that runs Cypher with it as `c`."""
    run = partial(run_cypher, bolt, mark=secrets.token_hex(8))
    run("CREATE (:Customer {name: 'Marta', user: 'ana', namespace: 'default', mark: $mark})")
    yield lambda cypher, **values: run(f"MATCH (c:Customer {{mark: $mark}}) {cypher}", **values)
    run("MATCH (c:Customer {mark: $mark}) DETACH DELETE c")


@pytest.mark.parametrize("backend", ["sqlite", "postgres"])
def test_every_kind_of_change_reaches_the_graph(open_copy, clock, backend, request):
    copy = open_copy(request.getfixturevalue("url") if backend == "postgres" else None)
    ana = copy.bank.user("ana")
    hanoi = ana.remember("I live in Hanoi.")
    said = ana.add_turns(CHAT, wait=False)
    copy.bank.user("ana", "work").remember("Marta runs the Lisbon office.")
    for change in [
        lambda: clock.advance(days=1),
        lambda: ana.remember("I live in Paris."),
        lambda: ana.update(said[1].id, "Did Marta book the ferry to Riga?"),
        lambda: ana.restore(hanoi.id),
        lambda: ana.forget(said[1].id),
        lambda: (clock.advance(days=400), copy.bank.consolidate()),
    ]:
        change()
        copy.assert_matches_the_ledger()
    assert not re.search("Tallinn|Riga", str(copy.nodes()), re.IGNORECASE)
    assert {(n["user"], n["namespace"]) for n in copy.nodes()} == {
        ("ana", "default"),
        ("ana", "work"),
    }
    assert copy.bank.check() == []


def test_what_was_stored_before_is_copied_page_by_page(open_copy, ana):
    ana.add_turns(CHAT)
    ana.remember("I live in Hanoi.")
    ana.add_notes(Note("filler", key=str(number)) for number in range(200))  # A page of them.
    ana.remember("I live in Paris.")
    copy = open_copy()
    copy.assert_matches_the_ledger()
    assert copy.run(
        "MATCH (:FadewellMemory {store: $store, state: 'active'})-[:DERIVED_FROM]->(source) "
        "WHERE source.type = 'turn' AND source.text CONTAINS 'peanuts' RETURN source.at.year"
    ) == [(2025,)]


def test_a_recall_sends_nothing(open_copy, relay, clock):
    copy = open_copy(url=relay.url)
    ana = copy.bank.user("ana")
    saved = ana.remember("I live in Hanoi.")
    copy.bank.flush()
    relay.go_down()
    clock.advance(days=3)
    ana.recall(saved.id)
    copy.bank.flush()
    assert copy.bank.check() == []


def test_memory_works_through_an_outage_and_the_graph_catches_up(open_copy, relay):
    copy = open_copy(url=relay.url)
    ana, bo = copy.bank.user("ana"), copy.bank.user("bo")
    ana.remember("I live in Hanoi.")
    secret = ana.remember("Marta hid the key in Tallinn.")
    bo.remember("I keep bees in Lima.")
    copy.bank.flush()
    relay.go_down()
    assert ana.remember("I live in Paris.").action == "superseded"
    assert ana.forget(secret.id) == bo.erase() == 1
    assert "Paris" in ana.context("Where do I live?").text
    assert {"Lima", "Tallinn"} <= copy.texts()
    assert "cannot be reached" in copy.bank.check()[0]
    relay.come_back()
    copy.assert_matches_the_ledger()
    assert not re.search("Lima|bees|Tallinn|Marta", str(copy.nodes()))
    assert copy.bank.check() == []


def over_quota(data):
    """Spoils the Cypher that adds anything, so that the server itself refuses it."""
    return data.replace(b"MERGE (", b"NOPE! (").replace(b"CREATE (", b"NOPE!! (")


def at_most(size):
    def alter(data):
        if len(data) > size and b"UNWIND" in data:
            raise ConnectionResetError
        return data

    return alter


def test_pages_shrink_and_one_memory_that_is_too_large_holds_up_no_other(open_copy, relay, ana):
    relay.alter = at_most(6_000)
    large = ana.remember("ferry " * 1_500)
    ana.add_notes(Note(f"crate {number}", key=str(number)) for number in range(40))
    copy = open_copy(url=relay.url)
    assert copy.texts("FadewellMemory") == {f"crate {number}" for number in range(40)}
    assert "broke off a request" in copy.bank.check()[0]
    copy.bank.user("ana").forget(large.id)
    copy.assert_matches_the_ledger()
    assert copy.bank.check() == []


@pytest.mark.parametrize("backend", ["sqlite", "postgres"])
def test_forgetting_reaches_a_database_that_is_full(open_copy, relay, backend, request):
    location = request.getfixturevalue("url") if backend == "postgres" else None
    ana = (copy := open_copy(location, url=relay.url)).bank.user("ana")
    first = ana.remember("Marta prefers short meetings.")
    secret = ana.remember("Marta hid the key in Riga.")
    ana.add_turns([Turn("user", "I live in Tallinn. I keep bees.")])
    copy.bank.flush()
    relay.alter = over_quota
    ana.update(first.id, "Marta prefers walks.")
    ana.add_turns([Turn("user", "please forget that I live in Tallinn")])
    assert "tallinn" not in str(copy.nodes()).lower()
    assert {"Marta", "Riga", "Marta prefers walks."} <= copy.texts()
    assert "refused a request" in copy.bank.check()[0]

    copy.sql("UPDATE jobs SET due_at = 1e12")  # As after many tries.
    ana.forget(secret.id)
    deadline = time.monotonic() + 60
    while "Riga" in str(copy.run("MATCH (n {store: $store}) RETURN n.text")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    relay.alter = at_most(1e9)
    copy.assert_matches_the_ledger()
    assert copy.bank.check() == []


def test_an_erase_shrinks_its_batches_too(open_copy, relay):
    copy = open_copy(url=relay.url)
    copy.bank.user("ana").add_turns(CHAT)
    assert copy.nodes()
    relay.alter = lambda data: re.sub(rb"LIMIT(?= \d\d)", b"NOPE!", data)
    copy.bank.user("ana").erase()
    assert copy.nodes() == copy.bank.check() == []


def test_what_the_user_asks_to_have_forgotten_leaves_the_graph(open_copy):
    ana = (copy := open_copy()).bank.user("ana")
    ana.add_turns([Turn("user", "I live in Tallinn. I keep bees.")])
    assert "Tallinn" in str(copy.nodes())
    ana.add_turns([Turn("user", "please forget that I live in Tallinn")])
    assert "tallinn" not in str(copy.nodes()).lower() and "bees" in str(copy.nodes())


def test_a_process_without_the_settings_can_erase_and_forget(open_copy, open_bank):
    first = open_copy()
    first.bank.user("ana").add_turns(CHAT)
    first.bank.user("ana", "work").remember("Marta runs the Lisbon office.")
    bees = first.bank.user("bo").remember("I keep bees in Lima.")
    first.bank.close()
    with open_bank() as plain:
        plain.user("ana").erase()
        plain.user("bo").forget(bees.id)
        plain.user("ana").remember("The roof leaks.")
    later = open_copy()
    assert later.texts("FadewellMemory") == {"The roof leaks."}
    assert not re.search("Marta|Lima|peanuts", str(later.nodes()))


def test_an_erase_during_a_send_leaves_nothing(open_copy, relay):
    copy = open_copy(url=relay.url)
    with relay.holding(b"Hanoi") as sending:
        copy.bank.user("ana").remember("I live in Hanoi.")
        assert sending.wait(120)
        copy.bank.user("ana").erase()
    assert copy.nodes() == []
    assert copy.bank.users() == []


def test_reindex_rebuilds_the_graph_and_spares_what_is_not_ours(open_copy, customer, tmp_path):
    copy, neighbour = open_copy(), open_copy(tmp_path / "another store")
    neighbour.bank.user("ana").remember("Marta runs the Lisbon office.")
    ana, theirs = copy.bank.user("ana"), neighbour.nodes()
    ana.add_turns(CHAT)
    note = ana.remember("Marta prefers short meetings.")
    copy.bank.flush()
    customer("MATCH (m:FadewellMemory {id: $id}) CREATE (m)-[:MENTIONS]->(c)", id=note.id)
    copy.run("MATCH (m:FadewellMemory {store: $store, type: 'turn'}) DETACH DELETE m")
    for scope in (1, 99):  # As after a restore of the ledger to an earlier day.
        copy.run(
            "CREATE (:FadewellMemory {store: $store, scope: $scope, key: $row, ledger_row: $row, "
            "type: 'fact', text: 'stale'})",
            scope=f"{copy.store}/{scope}",
            row=f"{copy.store}/{scope}/999",
        )
    copy.bank.reindex()
    copy.assert_matches_the_ledger()
    ana.update(note.id, "Marta prefers walks.")
    copy.bank.flush()
    assert customer("MATCH (m)-->(c) RETURN m.text") == [("Marta prefers walks.",)]
    ana.erase()
    assert copy.nodes() == []
    assert customer("RETURN c.name") == [("Marta",)]
    assert neighbour.nodes() == theirs


@pytest.mark.parametrize("backend", ["sqlite", "postgres"])
def test_detaching_deletes_our_nodes_and_ends_the_queueing(
    open_copy, relay, customer, tmp_path, backend, request
):
    copy = open_copy(
        request.getfixturevalue("url") if backend == "postgres" else None, url=relay.url
    )
    neighbour = open_copy(tmp_path / "another store")
    for each in (copy, neighbour):
        each.bank.user("ana").add_turns(CHAT)
    theirs = neighbour.nodes()
    copy.bank.flush()
    relay.go_down()
    with pytest.raises(StorageError, match="cannot be reached"):
        copy.bank.detach_graph()
    copy.bank.user("ana").remember("The roof leaks.")
    relay.come_back()
    copy.assert_matches_the_ledger()

    assert copy.bank.detach_graph()
    copy.bank.user("ana").remember("I live in Hanoi.")
    assert copy.nodes() == copy.bank.check() == []
    assert not [task for (task,) in copy.sql("SELECT task FROM jobs") if "graph" in task]
    assert (neighbour.nodes(), customer("RETURN c.name")) == (theirs, [("Marta",)])


def test_a_detach_during_a_send_leaves_nothing(open_copy, relay):
    copy = open_copy(url=relay.url)
    with relay.holding(b"Hanoi") as sending:
        copy.bank.user("ana").remember("I live in Hanoi.")
        assert sending.wait(120)
        assert copy.bank.detach_graph()
    copy.bank.flush()
    copy.bank.close()
    assert copy.run("MATCH (n {store: $store}) RETURN n.text") == []


def test_the_command_detaches_a_store_that_has_lost_its_settings(open_copy, open_bank, capsys):
    copy = open_copy()
    copy.bank.close()
    plain = open_bank()
    plain.user("ana").remember("The roof leaks.")
    assert "fadewell detach-graph" in plain.check()[0]
    assert main(["detach-graph", "--store", str(plain.folder)]) == 0
    assert "Nothing was deleted" in capsys.readouterr().out
    plain.user("ana").remember("The gate squeaks.")
    assert plain.check() == []


def test_another_address_starts_no_copy_until_the_old_one_is_detached(open_copy, relay, caplog):
    old = open_copy(url=relay.url)
    old.bank.user("bo").remember("I keep bees in Lima.")
    old.bank.close()
    moved = open_copy()
    moved.bank.user("bo").erase()
    moved.bank.user("ana").remember("The roof leaks.")
    assert "I keep bees in Lima." in moved.texts()
    assert "another graph.url" in caplog.text
    assert "fadewell detach-graph" in moved.bank.check()[0]

    assert not moved.bank.detach_graph()
    assert open_copy().texts("FadewellMemory") == {"The roof leaks."}
    assert moved.bank.check() == []


def test_text_stays_text(open_copy):
    odd = 'O\'Neil said "}) DETACH DELETE n //" `$rows` \\u0060 \0 周五 🙂'
    copy = open_copy()
    copy.bank.user(name := "a'}) //", "`b`").remember(odd, tags=["it's"])
    [node] = [node for node in copy.nodes("FadewellMemory") if node["type"] == "fact"]
    assert (node["text"], node["user"], node["tags"]) == (odd, name, ["it's"])


def test_the_password_is_in_no_error_log_or_export(open_copy, caplog, tmp_path):
    for logger in (None, "neo4j"):
        caplog.set_level(logging.DEBUG, logger)
    bank = open_copy(user="no such user", password="hush-hush").bank
    bank.user("ana").remember("I live in Hanoi.")
    bank.flush()
    assert "graph.password" in bank.check()[0]
    bank.export(export := tmp_path / "export.jsonl")
    told = [caplog.text, bank.check(), bank.config, bank.config.model_dump(), export.read_text()]
    assert "hush" not in repr(told)
    assert 1 <= caplog.text.count("C: LOGON") <= 2  # One a thread. More would lock an account.
    assert not any(b"hush" in file.read_bytes() for file in bank.folder.glob("ledger*"))


@pytest.mark.parametrize("url", ["bolt://neo4j:hush@{}", "http://{}", "bolt://{}?password=hush"])
def test_a_bad_url_is_refused_without_being_quoted(open_bank, url):
    with pytest.raises(ConfigError, match="graph: url") as refusal:
        open_bank(graph={"url": url.format(HOST)})
    assert "hush" not in str(refusal.value)


def test_a_password_from_the_environment_may_look_like_a_list(open_bank, monkeypatch):
    monkeypatch.setenv("FADEWELL_GRAPH__PASSWORD", "[hush")
    assert open_bank().config.graph.password.get_secret_value() == "[hush"


def test_the_missing_extra_is_named(open_bank, bolt, monkeypatch):
    monkeypatch.setitem(sys.modules, "neo4j", None)
    with pytest.raises(MissingExtraError, match=r"fadewell\[neo4j\]"):
        open_bank(graph=bolt)


def test_the_manuals_queries_answer(open_copy, customer):
    copy = open_copy()
    ana = copy.bank.user(name := secrets.token_hex(4))
    said = ana.add_turns(CHAT)
    for city in ("Hanoi", "Paris"):
        ana.add_turns([Turn("Ana", f"I live in {city}. any tips for a rainy day?", role="user")])
    copy.bank.flush()
    holds, changed, most, near, joined = (
        copy.run(query, user=name, id=said[0].id) for query in MANUALS_QUERIES
    )
    assert [row for row in holds if "live" in row[1]] == [("Ana", "live in", "paris")]
    assert [re.findall("Hanoi|Paris", str(row)) for row in changed] == [["Hanoi", "Paris"]]
    assert most[0] == ("Marta", 2)
    assert {(CHAT[1].text,), (CHAT[2].text,)} <= set(near)
    assert ("Marta", name, CHAT[2].text) in joined


def test_every_query_starts_from_an_index(open_copy, relay):
    sent = []
    relay.alter = lambda data: sent.append(data.decode("latin-1")) or data
    copy = open_copy(url=relay.url)
    copy.bank.user("ana").add_turns(CHAT)
    copy.bank.flush()
    copy.bank.user("ana").erase()
    copy.bank.flush()
    assert copy.bank.detach_graph()
    traffic = "".join(sent)
    indexed = set(re.findall(r"FOR \(n:(\w+)\) (?:ON \(|REQUIRE )n\.(\w+)", traffic))
    start = re.compile(r"(?:MATCH|MERGE) \(\w*:(Fadewell\w+)(?: \{(\w+))?")
    assert all(start.search(query) for query in MANUALS_QUERIES)
    assert set(start.findall(traffic + "".join(MANUALS_QUERIES))) <= indexed
