import pytest
from mcp import Client

from fadewell_mcp import create_server


class Tools:
    """Calls one tool through the SDK's client, on a server in this process."""

    def __init__(self, bank, user_id="ana"):
        self.server = create_server(bank, user_id=user_id)

    async def result(self, name, **arguments):
        async with Client(self.server) as client:
            return await client.call_tool(name, arguments)

    async def __call__(self, name, **arguments):
        return self._text(await self.result(name, **arguments), is_error=False)

    async def error(self, name, **arguments):
        return self._text(await self.result(name, **arguments), is_error=True)

    def _text(self, result, is_error):
        [block] = result.content
        assert result.is_error == is_error, block.text
        assert result.structured_content is None
        return block.text


@pytest.fixture
def serve():
    return Tools


@pytest.fixture
def tools(bank):
    return Tools(bank)
