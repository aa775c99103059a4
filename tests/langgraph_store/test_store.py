import asyncio
import subprocess
import sys
from datetime import date, timedelta
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.store.base import InvalidNamespaceError, PutOp

from fadewell import InvalidInputError, MemoryBank, UserMemory
from fadewell_langchain.store import FadewellStore

ANA = ("ana", "notes")


def keys(items):
    return [item.key for item in items]


def test_search_ranks_by_meaning_and_puts_unindexed_items_last(store):
    store.put(ANA, "hidden", {"text": "Pizza is the best food."}, index=False)
    store.put(ANA, "car", {"text": "The car needs new tyres."})
    store.put(ANA, "food", {"text": "I love pizza and pasta."})
    store.put(("bo", "notes"), "other", {"text": "Sushi is my favourite food."})
    found = store.search(("ana",), query="What food do I like?")
    assert keys(found) == ["food", "car", "hidden"]
    assert 1 >= found[0].score > found[1].score >= 0
    assert found[2].score is None
    assert set(keys(store.search((), query="favourite food", limit=2))) == {"food", "other"}


def test_search_reads_only_the_named_fields(bank):
    store = FadewellStore(bank, fields=["title"])
    store.put(ANA, "title", {"title": "Violin lessons", "body": "Tax return"})
    store.put(ANA, "body", {"title": "Garden shed", "body": "Violin lessons on the violin"})
    store.put(ANA, "own", {"parts": [{"t": "Tax return"}, {"t": "Deadline"}]}, ["parts[*].t"])
    assert keys(store.search(ANA, query="violin", limit=1)) == ["title"]
    assert keys(store.search(ANA, query="tax return", limit=1)) == ["own"]


def test_ranked_pages_reach_every_item_once(store):
    store.batch([PutOp(ANA, str(n), {"text": f"printer {n}", "n": n}) for n in range(150)])
    pages = [store.search(ANA, query="printer", limit=40, offset=at) for at in range(0, 160, 40)]
    assert sorted(item.value["n"] for page in pages for item in page) == list(range(150))
    assert keys(store.search(ANA, query="printer 3", filter={"n": {"$gt": 148}})) == ["149"]


def test_ranges_take_dates_and_pass_over_what_cannot_be_compared(store):
    for key, due in {"a": date(2025, 1, 1), "b": date(2025, 6, 1), "c": "soon", "d": None}.items():
        store.put(ANA, key, {"due": due})
    assert keys(store.search(ANA, filter={"due": {"$gt": date(2025, 3, 1)}})) == ["b"]


def test_items_are_never_reconciled_or_pruned(open_bank, clock):
    bank = open_bank(forgetting={"prune": "delete"})
    store = FadewellStore(bank)
    texts = ["I live in Hanoi.", "I live in Hanoi.", "I moved to Berlin."]
    for key, text in enumerate(texts):
        store.put(ANA, key, {"text": text}, ["text"])
    clock.advance(1000)
    bank.consolidate()
    assert [item.value["text"] for item in store.search(ANA)] == texts


def test_a_second_put_keeps_the_creation_time(store, clock):
    store.put(ANA, "k", {"v": 1})
    created, updated = clock(), clock.advance(1)
    store.put(ANA, "k", {"v": 1})
    item = store.get(ANA, "k")
    assert (item.created_at, item.updated_at) == (created, updated)


@pytest.mark.parametrize(("user_label", "head"), [(0, ()), (1, ("users",))])
def test_erasing_a_user_removes_their_items(bank, user_label, head):
    store = FadewellStore(bank, user_label=user_label)
    store.put((*head, "ana@example%2Ecom", "notes"), "k", {"text": "plumquartz77"})
    store.put((*head, "bo"), "k", {"text": "kept"})
    store.put(("users",), "k", {"text": "shared"})
    assert bank.user("ana@example.com").memories() == []
    assert bank.user("ana@example.com").erase() == 1
    assert [item.value["text"] for item in store.search(())] == ["kept", "shared"]
    assert not any(b"plumquartz77" in p.read_bytes() for p in bank.folder.rglob("*") if p.is_file())


def test_one_users_lookups_open_no_other_user(store, monkeypatch):
    store.put(ANA, "k", {"text": "mine"})
    store.put(("bo",), "k", {"text": "not mine"})
    opened, user = set(), MemoryBank.user
    monkeypatch.setattr(MemoryBank, "user", lambda b, id, ns: opened.add(id) or user(b, id, ns))
    assert store.get(ANA, "k")
    assert store.search(("ana",), query="mine")
    assert store.list_namespaces(prefix=("ana", "*")) == [ANA]
    assert opened == {"ana"}


def test_other_memories_in_the_scope_are_passed_over(bank, store):
    bank.user("ana", "langgraph").remember("I like olives.")
    assert store.search(()) == store.list_namespaces() == []


@pytest.mark.parametrize(
    "read", [lambda s, **o: s.get(ANA, "k", **o), lambda s, **o: s.search(ANA, query="v", **o)]
)
def test_a_read_refreshes_the_ttl_unless_told_not_to(store, clock, read):
    store.put(ANA, "k", {"v": 1}, ttl=10)
    put_at = clock()
    for _ in range(3):
        clock.advance(minutes=9)
        assert read(store)
    clock.advance(minutes=9)
    assert read(store, refresh_ttl=False)
    assert store.get(ANA, "k", refresh_ttl=False).updated_at == put_at
    clock.advance(minutes=1)
    assert not read(store)
    assert store.list_namespaces() == []
    store.put(ANA, "k", {"v": 2})
    assert store.get(ANA, "k").created_at == put_at + timedelta(minutes=37)


def test_sweeping_deletes_only_what_expired(bank, clock):
    store = FadewellStore(bank, ttl={"default_ttl": 5, "refresh_on_read": False})
    store.put(ANA, "short", {})
    store.put(ANA, "long", {}, ttl=60)
    store.put(ANA, "lasting", {}, ttl=None)
    clock.advance(minutes=4)
    assert len(store.search(ANA)) == 3
    clock.advance(minutes=2)
    assert (store.sweep_ttl(), store.sweep_ttl()) == (1, 0)
    clock.advance(1)
    FadewellStore(bank, ttl={"sweep_interval_minutes": 30}).put(("bo",), "k", {})
    assert len(bank.user("ana", "langgraph").memories()) == 1
    assert keys(store.search(ANA)) == ["lasting"]


def test_a_sweep_spares_what_another_store_puts_meanwhile(bank, clock, monkeypatch):
    store, other, delete = FadewellStore(bank), FadewellStore(bank), UserMemory.forget
    for key in ("stale", "renewed", "deleted"):
        store.put(ANA, key, {}, ttl=1)
    clock.advance(minutes=2)

    def overtaken(*arguments, **options):
        monkeypatch.setattr(UserMemory, "forget", delete)
        other.put(ANA, "renewed", {}, ttl=1)
        other.delete(ANA, "deleted")
        return delete(*arguments, **options)

    monkeypatch.setattr(UserMemory, "forget", overtaken)
    assert store.sweep_ttl() == 1 and keys(store.search(ANA)) == ["renewed"]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda s: s.put(ANA, "k", "text"), "must be a dict"),
        (lambda s: s.put(ANA, "k", {}, index="text"), "in a list"),
        (lambda s: s.put(ANA, "k", {}, ttl=-1), "minutes"),
        (lambda s: s.search(ANA, filter={"n": {"$near": 1}}), r"Use \$eq"),
        (lambda s: s.search(ANA, limit=-1), "limit must be"),
        (lambda s: s.batch(["get"]), "LangGraph's operations"),
        (lambda s: FadewellStore("./memory"), "Pass a MemoryBank"),
    ],
)
def test_misuse_is_explained(store, misuse, message):
    with pytest.raises(InvalidInputError, match=message):
        misuse(store)


def test_a_batch_checks_labels_as_langgraph_does(store):
    with pytest.raises(InvalidNamespaceError):
        store.batch([PutOp(("a.b",), "k", {})])


async def test_concurrent_writers_readers_and_deleters(store):
    await asyncio.gather(*(store.aput(ANA, str(n % 4), {"n": n % 4}, ttl=5) for n in range(12)))
    assert sorted(keys(store.search(ANA))) == ["0", "1", "2", "3"]
    calls = (store.adelete, store.aget, store.adelete)
    await asyncio.gather(*(call(ANA, str(n)) for n in range(4) for call in calls))
    assert await store.asearch(ANA) == await store.alist_namespaces() == []


def test_another_process_reads_and_writes_the_same_items(bank, store):
    store.put(ANA, "here", {"pair": (1, 2)})
    script = """
import sys
from fadewell import MemoryBank
from fadewell_langchain.store import FadewellStore
with MemoryBank(sys.argv[1]) as bank:
    store, ana = FadewellStore(bank), ("ana", "notes")
    store.put(ana, "there", {"text": "kayak trip", **store.get(ana, "here").value})
"""
    subprocess.run([sys.executable, "-c", script, bank.folder], check=True)
    [found] = store.search(ANA, query="kayak", limit=1)
    assert found.value == {"text": "kayak trip", "pair": (1, 2)}


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


@tool
def save(text: str, runtime: ToolRuntime[Any]) -> str:
    """Save a note."""
    runtime.store.put((runtime.context["user"], "notes"), text[:8], {"text": text})
    return "saved"


@tool
def look_up(text: str, runtime: ToolRuntime[Any]) -> str:
    """Find a note."""
    found = runtime.store.search((runtime.context["user"],), query=text, limit=1)
    return found[0].value["text"] if found else "nothing"


async def test_an_agents_tools_share_the_store_between_runs(store):
    def agent(name, text):
        call = AIMessage("", tool_calls=[{"name": name, "args": {"text": text}, "id": "1"}])
        model = ScriptedModel(messages=iter([call, AIMessage("Done.")]))
        return create_agent(model, [save, look_up], store=store)

    ask = {"messages": [("user", "Go on.")]}
    for text in ("The car is blue.", "Peanuts give me a rash."):
        agent("save", text).invoke(ask, context={"user": "ana"})
    for user, answer in (("ana", "Peanuts give me a rash."), ("bo", "nothing")):
        state = await agent("look_up", "food allergy").ainvoke(ask, context={"user": user})
        assert state["messages"][-2].content == answer
