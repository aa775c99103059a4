import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from langchain.agents import create_agent
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context

import fadewell_langchain
import fadewell_llamaindex
from fadewell import MemoryBank, MissingExtraError, Turn
from tests.agents.scripted import Script
from tests.contract.conftest import running
from tests.servers import Postgres

LATER_PROCESS = """
import asyncio, json, sys
from langchain.agents import create_agent
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context
from fadewell import MemoryBank
from fadewell_langchain import FadewellMiddleware
from tests.agents.scripted import Script

async def go_on(agent):
    await agent.run("What is the gate code?", ctx=Context.from_dict(agent, json.load(sys.stdin)))

script = Script()
asyncio.run(go_on(FunctionAgent(llm=script.llm())))
restored = script.seen
with MemoryBank(sys.argv[1]) as bank:
    agent = create_agent(script.model(), middleware=[FadewellMiddleware(bank)])
    agent.invoke({"messages": "What do I keep on my roof?"}, context={"user_id": "ana"})
print(json.dumps([restored, script.seen]))
"""


async def test_a_later_process_recalls_in_each_framework_what_the_other_stored(tmp_path):
    script = Script()
    with MemoryBank(tmp_path / "memory") as bank:
        middleware = fadewell_langchain.FadewellMiddleware(bank, user_id="ana")
        create_agent(script.model(), middleware=[middleware]).invoke(
            {"messages": "The gate code is 4471."}
        )
        context = Context(agent := FunctionAgent(llm=script.llm()))
        memory = fadewell_llamaindex.FadewellMemory.from_defaults(bank.user("ana"), "t1")
        await agent.run("I keep bees on my roof.", ctx=context, memory=memory)
    later = subprocess.run(
        [sys.executable, "-c", LATER_PROCESS, str(tmp_path / "memory")],
        input=json.dumps(context.to_dict()),
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert later.returncode == 0, later.stderr
    llamaindex_saw, langchain_saw = json.loads(later.stdout)
    assert "user: The gate code is 4471" in llamaindex_saw
    assert "user: I keep bees on my roof" in langchain_saw


async def test_a_database_password_is_in_no_repr_and_no_saved_state(open_bank, embedder):
    with running(Postgres) as server:
        bank = open_bank(server.new_database(), embedder=embedder)
        ana, script = bank.user("ana"), Script()
        context = Context(agent := FunctionAgent(llm=script.llm()))
        memory = fadewell_llamaindex.FadewellMemory.from_defaults(ana)
        await agent.run("I keep bees.", ctx=context, memory=memory)
        saved = context.to_dict()
        await agent.run("And goats.", ctx=Context.from_dict(agent, saved))
        assert len(ana.memories()) == 4
        parts = [
            memory,
            fadewell_llamaindex.FadewellMemoryBlock(bank),
            fadewell_langchain.FadewellMemory(ana),
            fadewell_langchain.FadewellRetriever(ana),
            *fadewell_langchain.FadewellMiddleware(bank).tools,
        ]
        assert server.password not in str([saved, parts, [part.model_dump() for part in parts]])
        bank.close()


def langchain_finds(memory, query, **options):
    retriever = fadewell_langchain.FadewellRetriever(memory=memory, **options)
    return [document.page_content for document in retriever.invoke(query)]


def llamaindex_finds(memory, query, **options):
    retriever = fadewell_llamaindex.FadewellRetriever(memory=memory, **options)
    return [node.text for node in retriever.retrieve(query)]


@pytest.mark.parametrize("finds", [langchain_finds, llamaindex_finds])
def test_retrievers_filter_and_take_a_minimum_score(ana, clock, finds):
    ana.remember("Locker 1 holds ropes.", kind="failure", metadata={"value": 1})
    ana.remember("Locker 5 holds ropes.", tags=["gym"], metadata={"value": 5})
    ana.remember("Quarterly tax is due.", metadata={"value": 9})
    clock.advance(days=9)
    ana.add_turns([Turn("user", "Locker 9 holds ropes.", metadata={"value": 9})], "t")
    for filters, locker in [
        ({"kind": "failure"}, 1),
        ({"tags": ["gym"]}, 5),
        ({"metadata": {"value": {"$gte": 3, "$lte": 7}}}, 5),
        ({"thread": "t"}, 9),
        ({"since": date(2025, 1, 10), "until": date(2025, 2, 1)}, 9),
    ]:
        assert finds(ana, "ropes", filters=filters) == [f"Locker {locker} holds ropes."]
    assert finds(ana, "Quarterly tax is due.", min_score=0.5) == ["Quarterly tax is due."]


@pytest.mark.parametrize(
    ("missing", "package", "extra"),
    [
        ("langchain.agents", "fadewell_langchain", "langchain"),
        ("llama_index.core", "fadewell_llamaindex", "llamaindex"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, missing, package, extra):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.delitem(sys.modules, package)
    with pytest.raises(MissingExtraError, match=rf"fadewell\[{extra}\]"):
        __import__(package)


def test_only_the_classic_memory_needs_langchain_classic(monkeypatch):
    for name in list(sys.modules):
        if name.startswith(("fadewell_langchain", "langchain_classic")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "langchain_classic", None)
    exec("from fadewell_langchain import *", {})
    with pytest.raises(MissingExtraError, match=r"fadewell\[langchain-classic\]"):
        exec("from fadewell_langchain import FadewellMemory", {})
