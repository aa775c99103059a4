"""The server as clients meet it: a process of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from fadewell import MemoryBank
from fadewell_cli import main
from fadewell_cli.options import Scope
from fadewell_cli.setup.clients import server_entry

COMMAND = [sys.executable, "-m", "fadewell_cli"]
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result
    return result.content[0].text


async def test_mcp_the_command_line_and_a_library_share_a_store_under_cp1252(tmp_path):
    """The server is started from the entry that `init` prints."""
    legacy = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0"}
    entry = server_entry(Scope(user="ana"))
    server = StdioServerParameters(**entry, env=os.environ | legacy, cwd=tmp_path)
    with MemoryBank() as bank:
        ana = bank.user("ana")
        ana.remember("The van is blue.")
        async with Client(server) as client:
            words = ["remember", "The shed is red.", "--user", "ana"]
            with subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL) as command:
                await call(client, "remember", text="Đường số 5")
            assert command.returncode == 0
            assert " Đường số 5 " in await call(client, "recall", query="Đường số 5")
            assert "blue" in await call(client, "recall", query="van")
            assert "red" in await call(client, "recall", query="shed")
            assert ana.search("Đường")[0].memory.text == "Đường số 5"
            assert ana.search("shed")[0].memory.text == "The shed is red."


def test_the_handshake_needs_no_model_and_stdout_carries_only_the_protocol(tmp_path):
    no_models = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    remember = {"name": "remember", "arguments": {"text": "The van is blue."}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "mcp"], env=os.environ | no_models, **pipes) as server:

        def send(message):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)

        send(HELLO)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "fadewell"
        send({"method": "notifications/initialized"})
        send({"id": 2, "method": "tools/call", "params": remember})
        result = json.loads(server.stdout.readline())["result"]
        assert result["isError"]
        assert "Cannot download" in result["content"][0]["text"]
        assert server.communicate()[0] == ""
    assert server.returncode == 0


@pytest.fixture
def start_http():
    servers = []

    def start(**environment):
        words = [*COMMAND, "mcp", "--http", "--port", "0"]
        env = os.environ | environment
        servers.append(subprocess.Popen(words, env=env, stderr=subprocess.PIPE, text=True))
        found = (re.search(r"http://127\.0\.0\.1:\S+", line) for line in servers[-1].stderr)
        return next(filter(None, found))[0]

    yield start
    for server in servers:
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]


def status(url, **headers):
    headers["Accept"] = "application/json, text/event-stream"
    return httpx2.post(url, json=HELLO, headers=headers, trust_env=False, timeout=60).status_code


async def test_http_on_loopback_needs_no_token_and_refuses_foreign_pages(start_http, open_bank):
    open_bank(os.environ["FADEWELL_HOME"]).user("ana").remember("The van is blue.")
    url = start_http(FADEWELL_USER="ana")
    async with Client(url) as client:
        assert "Memories: 1 " in await call(client, "stats")
    assert status(url, Host="rebound.example") == 421
    assert status(url, Origin="http://rebound.example") == 403


async def test_a_token_is_checked(start_http):
    url = start_http(FADEWELL_MCP_TOKEN="open-sesame")
    assert status(url) == 401
    for wrong in ("Bearer open", "Bearer", "Basic open-sesame", "Bearer é".encode()):
        assert status(url, Authorization=wrong) == 401
    async with (
        httpx2.AsyncClient(headers={"Authorization": "Bearer open-sesame"}, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        assert "Memories: 0 " in await call(client, "stats")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "memory.example"])
def test_any_other_address_needs_a_token(host, monkeypatch, capsys):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It would bind."))
    monkeypatch.setenv("FADEWELL_MCP_TOKEN", " ")
    assert main(["mcp", "--http", "--host", host]) == 4
    assert "FADEWELL_MCP_TOKEN" in capsys.readouterr().err


def test_a_port_in_use_is_one_clear_error(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["mcp", "--http", "--port", str(taken.getsockname()[1])]) == 4
    assert "Choose another" in capsys.readouterr().err
