"""Every adapter reads shared scopes, and writes to its own user alone."""

import json
from datetime import date

import mcp
import pytest
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.memory import Memory
from llama_index.core.workflow import Context

import fadewell_langchain as langchain
import fadewell_llamaindex as llamaindex
from fadewell import InvalidInputError
from fadewell_mcp import create_server
from tests.agents.scripted import Script, call
from tests.agents.support import Chat, texts

RULE, QUESTION = "Deploys are frozen on Fridays.", "Are deploys frozen?"


@pytest.fixture
def bank(quick_bank):
    return quick_bank


@pytest.fixture
def team(bank):
    bank.user("team").remember(RULE)
    bank.user("bo").remember("Bo's deploys are frozen for good.")
    yield bank.user("team")
    assert texts(bank.user("team")) == [RULE]


def is_shared(text):
    return RULE in text and "(from team)" in text and "for good" not in text


def test_the_middleware_and_its_tools(bank, ana, team):
    key = team.memories()[0].recall_key
    calls = [call("memory_recall", query=key), call("memory_forget", id=key)]
    chat = Chat(bank, calls, shared=[team], editing=True)
    chat.say(QUESTION)
    question, _, recalled, refused = chat.script.prompts[-1]
    assert is_shared(question.text) and is_shared(recalled.text) and "read-only" in refused.text
    assert texts(ana) == [QUESTION, "Noted."]


def test_a_function_chooses_the_scopes_for_each_user(bank, team):
    chat = Chat(bank, shared=lambda user_id: [team] if user_id == "ana" else [])
    assert is_shared(chat.say(QUESTION))
    assert RULE not in chat.say(QUESTION, context={"user_id": "cy"})


async def test_a_restored_memory_and_the_block(bank, ana, team):
    context = Context(agent := FunctionAgent(llm=(script := Script()).llm()))
    memory = llamaindex.FadewellMemory.from_defaults(ana, shared=[team])
    await agent.run("Hello.", ctx=context, memory=memory)
    await agent.run(
        QUESTION, ctx=Context.from_dict(agent, json.loads(json.dumps(context.to_dict())))
    )
    assert is_shared(script.seen)
    block = llamaindex.FadewellMemoryBlock(bank, shared=[team])
    await agent.run(QUESTION, memory=Memory.from_defaults("cy", memory_blocks=[block]))
    assert is_shared(script.seen)


@pytest.mark.parametrize("framework", [langchain, llamaindex])
def test_tools_and_retrievers(ana, team, framework):
    def run(tool, **arguments):
        return tool.invoke(arguments) if framework is langchain else tool(**arguments).content

    remember, search, *_ = framework.memory_tools(ana, shared=[team])
    assert is_shared(run(search, query=QUESTION))
    retriever = framework.FadewellRetriever(ana, shared=[team])
    [found] = (retriever.invoke if framework is langchain else retriever.retrieve)(QUESTION)
    assert found.metadata["shared_from"] == "team"
    run(remember, text="I am away.", pinned=True, expires="2025-02-01")
    [note] = ana.memories()
    assert note.pinned and note.expires.date() in (date(2025, 2, 1), date(2025, 2, 2))


async def test_mcp(bank, ana, team):
    async with mcp.Client(create_server(bank, user_id="ana", shared=[team])) as client:
        for name, query in [("context", QUESTION), ("recall", team.memories()[0].recall_key)]:
            assert is_shared((await client.call_tool(name, {"query": query})).content[0].text)
        assert (await client.call_tool("forget", {"id": team.memories()[0].id})).is_error
        note = {"text": "I am away.", "pinned": True, "expires": "soon"}
        assert "YYYY-MM-DD" in (await client.call_tool("remember", note)).content[0].text
        await client.call_tool("remember", note | {"expires": "2025-02-01"})
    assert ana.memories()[0].pinned and ana.memories()[0].expires


@pytest.mark.parametrize("make", [langchain.FadewellMiddleware, llamaindex.FadewellMemoryBlock])
@pytest.mark.parametrize("shared", [["team"], "team"])
def test_a_name_in_place_of_a_memory_is_refused_at_once(bank, make, shared):
    with pytest.raises(InvalidInputError, match="UserMemory"):
        make(bank, shared=shared)
