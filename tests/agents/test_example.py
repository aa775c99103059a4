"""The example service, as its docstring starts it."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from tests.agents.providers import OpenAIServer

WORKERS = 2


@pytest.fixture
def service(tmp_path):
    """The service's URL, and the model behind it."""
    log = tmp_path / "service.log"
    with (
        OpenAIServer() as model,
        socket.create_server(("127.0.0.1", 0)) as port,
        log.open("w") as out,
    ):
        settings = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "dummy"}
        options = ["--workers", str(WORKERS), "--timeout-worker-healthcheck", "120"]
        process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                "uvicorn",
                "examples.chat_service:app",
                *options,
                "--fd",
                str(port.fileno()),
            ],
            cwd=Path(__file__).parents[2],
            env=os.environ | settings | {"CHAT_STORE": str(tmp_path / "memory")},
            pass_fds=[port.fileno()],
            stdout=out,
            stderr=out,
        )
        try:
            deadline = time.monotonic() + 300
            while log.read_text().count("startup complete") < WORKERS:
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port.getsockname()[1]}", model
        finally:
            process.terminate()
            process.wait()


def test_workers_share_a_thread_and_users_share_only_their_teams_notes(service):
    url, model = service

    def send(method, path, user="ana", team="infra", **body):
        headers = {"X-User": user, "X-Team": team}
        options = {"headers": headers, "json": body or None, "timeout": 120, "trust_env": False}
        return httpx.request(method, url + path, **options).raise_for_status().json()

    def open_thread(text, **who):
        model.expect_edits()
        send("POST", "/threads/new", messages=[{"role": "user", "content": text}], **who)
        return model.seen

    send("POST", "/team/notes", user="bo", text="Deploys are frozen on Fridays.")
    open_thread("btw my locker code is 4471")
    model.expect_edits()
    messages, workers = [], set()
    for text in ["whats my locker code", "can i deploy on friday?", *["ok"] * 60]:
        messages.append({"role": "user", "content": text})
        answer = send("POST", "/threads/t", messages=messages)
        messages.append({"role": "assistant", "content": answer["reply"]})
        if "deploy" in text:
            assert "team:infra" in [i["shared_from"] for i in send("GET", "/threads/t/recalled")]
        workers.add(answer["worker"])
        if len(workers) == WORKERS and text == "ok":
            break
    assert model.seen.count("4471") == 1 == model.seen.count("frozen")
    seen = open_thread("whats my locker code, and can i deploy on friday?", user="bo")
    assert "frozen" in seen and "4471" not in seen
    assert "frozen" not in open_thread("can i deploy on friday?", user="cy", team="sales")
    assert send("DELETE", "/me")["erased"] and "4471" not in open_thread("whats my locker code")
