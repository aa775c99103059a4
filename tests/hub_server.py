"""A stand-in for the model hub on loopback, which is also a proxy that leads nowhere."""

import hashlib
import os
import subprocess
import sys

from fadewell.runtime.downloads import DEFAULT_EMBEDDER, model_file
from tests.loopback import LoopbackServer, QuietHandler

FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


class HubServer(LoopbackServer):
    """Serves the default model. A `silent` one accepts each request and never answers."""

    def __init__(self, *, silent=False, missing=404):
        super().__init__(_Handler)
        self.files = {name: model_file(DEFAULT_EMBEDDER, name) for name in FILES}
        self.silent = silent
        self.missing = missing  # The status for a file that it does not have.
        self.paths = []  # What was asked for. Through the proxy, that is "host:port".
        self.user_agents = set()

    def run(self, script, home, *arguments, **variables):
        """Run Python as a new user, all of whose traffic comes here. Returns what it printed."""
        home.mkdir(exist_ok=True)
        environment = {
            "HOME": str(home),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "HF_ENDPOINT": self.url,
            "https_proxy": self.url,
            "http_proxy": self.url,
            "no_proxy": "127.0.0.1",
            **variables,
        }
        command = [sys.executable, "-c", script, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout


class _Handler(QuietHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.server.user_agents.add(self.headers["User-Agent"])
        if self.server.silent:
            self.server.closing.wait()
            return
        revision, _, name = self.path.removeprefix(f"/{DEFAULT_EMBEDDER}/resolve/").partition("/")
        file = self.server.files.get(name)
        body = file.read_bytes() if file else b""
        self.send_response(200 if file else self.server.missing)
        self.send_header("X-Repo-Commit", revision.ljust(40, "0"))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_CONNECT = do_GET
