import re

import pytest
from mcp import Client
from mcp.types import ListRootsResult, Root

from fadewell_mcp import create_server


@pytest.fixture
def call(bank):
    async def call(root, name, *, mode="auto", server=None, **arguments):
        async def roots(_):
            return ListRootsResult(roots=[Root(uri=root.as_uri())])

        server = create_server(bank, user_id="ana", **server or {})
        async with Client(server, list_roots_callback=root and roots, mode=mode) as client:
            result = await client.call_tool(name, arguments)
        assert not result.is_error, result
        return result.content[0].text

    return call


async def test_the_root_or_else_the_folder_names_the_project(call, bank, shop, blog):
    await call(shop, "remember", text="The default branch is trunk.", mode="legacy")
    saved = await call(blog, "remember", text="The default branch is main.", tags="home")
    assert "outdates" not in saved
    told = await call(None, "recall", query="default branch", server={"folder": shop})
    assert ("trunk" in told, "main" in told) == (True, False)
    assert [e.tags for scope in bank.users() for e in scope.memories(tags=["home"])] == [("home",)]
    await call(shop, "remember", text="The van is blue.", server={"namespace": "work"})
    assert len(bank.user("ana", "work").memories()) == 1


async def test_the_persons_memory_is_written_and_forgotten_from_a_project(call, ana, shop, blog):
    await call(shop, "remember", text="The user is allergic to peanuts.")
    await call(shop, "remember", text="User prefers short answers.")
    await call(shop, "remember", text="The user lives in Lisbon.", scope="project")
    saved = await call(shop, "remember", text="The van is blue.", scope="person")
    assert len(ana.memories(type="fact")) == 3
    assert not re.search(r"^!|Lisbon", await call(blog, "context"), re.MULTILINE)
    [key] = re.findall(r"recall:\S+", saved)
    await call(blog, "update", id=key, text="The van is red.")
    await call(blog, "forget", id=key)
    assert "Done" in await call(blog, "forget_about", description="my peanut allergy")
    assert [each.text for each in ana.memories(type="fact")] == ["User prefers short answers."]
