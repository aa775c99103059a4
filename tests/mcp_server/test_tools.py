import re

import pytest
from mcp import Client

from fadewell import Note, Turn


def key_in(text):
    return re.search(r"recall:fiber:\w+", text)[0]


async def test_the_tools_are_described_and_none_names_a_user(tools):
    async with Client(tools.server) as client:
        listed = (await client.list_tools()).tools
    names = {tool.name for tool in listed}
    destructive = {tool.name for tool in listed if tool.annotations.destructive_hint}
    assert destructive == {"update", "forget", "forget_about", "index"}
    assert names - destructive == {"remember", "recall", "context", "stats"}
    for tool in listed:
        arguments = tool.input_schema["properties"]
        assert tool.description
        assert all(argument["description"] for argument in arguments.values())
        assert not {"user", "user_id", "namespace"} & arguments.keys()


async def test_the_life_of_a_memory(tools, ana):
    key = key_in(await tools("remember", text="The van is blue.", tags=["car"], priority=7))
    assert "The van is blue." in await tools("recall", query="What colour is the van?")
    await tools("update", id=key, text="The van is green.")
    assert "The van is green." in await tools("recall", query=key)
    assert "The van is green." in await tools("context")
    assert "Memories: 1 " in await tools("stats")
    await tools("forget", id=key)
    assert ana.memories() == []


@pytest.mark.parametrize("name", ["recall", "context"])
async def test_a_result_tells_what_holds(tools, ana, name):
    ana.add_turns([Turn("user", "I am allergic to peanuts. whats a good snack for the train")])
    ana.forget(ana.profile()[0].id, keep_earlier=True)
    ana.remember("I live in Hanoi and have a dog.")
    ana.remember("I moved to Berlin.")
    text = await tools(name, query="my dog in Hanoi, and a snack without peanuts")
    assert "(outdated in part" in text and "Berlin" in text
    assert "peanuts" not in text


async def test_another_user_is_out_of_reach(tools, bank):
    id = bank.user("ben").remember("The safe code is 9931.").id
    assert "9931" not in await tools("recall", query="safe code", user_id="ben", user="ben")
    assert id in await tools.error("recall", query=f"recall:fiber:{id}")
    assert id in await tools.error("forget", id=id)
    assert len(bank.user("ben").memories()) == 1


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("remember", {"text": " "}, "empty"),
        ("remember", {"text": "x", "priority": 11}, "from 0 to 10"),
        ("remember", {"text": "x", "kind": "rumour"}, "strategy"),
        ("context", {"budget": -1}, "50 or more"),
        ("recall", {"query": ""}, "empty"),
    ],
)
async def test_a_mistake_is_explained(tools, ana, name, arguments, cause):
    assert cause in await tools.error(name, **arguments)
    assert ana.memories() == []


@pytest.mark.parametrize("name", ["recall", "context"])
async def test_the_whole_result_fits_the_budget(tools, bank, ana, name):
    tags = [f"department-of-facilities-{number}" for number in range(30)]
    ana.add_notes(
        Note(f"Printer {n} jams when its tray is overfilled.", tags=tags) for n in range(40)
    )
    text = await tools(name, query="Why does the printer jam?", budget=200)
    assert "overfilled" in text
    assert bank.count_tokens(text) <= 200


async def test_an_offset_past_the_end_is_a_mistake(tools, ana):
    id = ana.remember("The van is blue.").id
    assert "under 16" in await tools.error("recall", query=id, offset=16)
