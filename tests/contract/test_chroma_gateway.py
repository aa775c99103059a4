"""A Chroma server that is published under a path, or that stops answering."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.servers import HOST

PREFIX = "/team/vectors"


@pytest.fixture
def answering():
    """While this is cleared, the gateway accepts requests and does not answer them."""
    event = threading.Event()
    event.set()
    return event


@pytest.fixture
def gateway(chroma_server, answering):
    class Forwarder(BaseHTTPRequestHandler):
        def forward(self):
            answering.wait()
            if not self.path.startswith(f"{PREFIX}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, headers = self.path.removeprefix(PREFIX), {"Content-Type": "application/json"}
            reply = chroma.request(self.command, path, content=body, headers=headers)
            self.send_response(reply.status_code)
            self.end_headers()
            return self.wfile.write(reply.content)

        do_GET = do_POST = do_PUT = do_DELETE = forward

    with (
        httpx.Client(base_url=chroma_server.url, trust_env=False) as chroma,
        ThreadingHTTPServer((HOST, 0), Forwarder) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://{HOST}:{server.server_port}"
        answering.set()
        server.shutdown()


@pytest.mark.parametrize("path", [PREFIX, f"{PREFIX}/", f"{PREFIX}/api/v2"])
def test_the_path_of_a_chroma_url_is_used(open_bank, gateway, eager, chroma_answers, path):
    bank = open_bank(storage=eager | {"chroma_url": gateway + path})
    bank.user("ana").remember("The boiler was serviced in October.")
    bank.consolidate()
    assert bank.user("ana").search("heating maintenance")
    assert chroma_answers == [1]


def test_the_ledger_answers_when_a_server_hangs(open_bank, gateway, answering, eager, caplog):
    bank = open_bank(storage=eager | {"chroma_url": gateway + PREFIX, "timeout": 2})
    bank.user("ana").remember("The boiler was serviced in October.")
    bank.consolidate()
    answering.clear()
    assert bank.user("ana").search("heating maintenance")
    assert "no answer in 2 seconds" in caplog.text
    answering.set()
