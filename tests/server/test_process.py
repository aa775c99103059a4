"""`fadewell serve` itself, with two workers on PostgreSQL."""

import os
import re
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, Popen, check_output

import httpx
import pytest

from fadewell import MemoryBank
from fadewell_cli import main
from tests.contract.conftest import running
from tests.servers import Postgres

GUIDE = (Path(__file__).parents[2] / "docs/guides/http.md").read_text("utf-8")
ENVIRONMENT = {"FADEWELL_API_TOKEN": "open-sesame", "NO_PROXY": "127.0.0.1"}


def run_example(language, word, url, *program):
    [code] = [each for each in re.findall(rf"```{language}\n(.*?)```", GUIDE, re.S) if word in each]
    command = [*program, code.replace("http://127.0.0.1:8767", url)]
    return check_output(command, env=os.environ | ENVIRONMENT, text=True)


@pytest.mark.skipif(not shutil.which("node"), reason="The guide's example needs Node.js.")
def test_workers_share_a_store_and_the_guides_examples_run():
    with running(Postgres) as postgres:
        store = postgres.new_database()
        command = [sys.executable, "-m", "fadewell_cli", "serve", "--port=0", "--workers=2"]
        environment = os.environ | ENVIRONMENT | {"FADEWELL_HOME": store}
        with Popen(command, env=environment, stderr=PIPE, text=True) as server:
            try:
                [url] = re.findall(r"http://\S+", server.stderr.readline())
                assert '"added"' in run_example("sh", "curl", url, "bash", "-c")
                shown = run_example("js", "fetch", url, "node", "--input-type=module", "-e")
                assert "allergic to peanuts" in shown
                with ThreadPoolExecutor(8) as pool:
                    list(pool.map(lambda number: send_turn(url, number // 2), range(24)))
            finally:
                server.send_signal(signal.SIGTERM)
            assert "Traceback" not in server.stderr.read()
        assert server.returncode == 0
        with MemoryBank(store) as bank:
            assert len(bank.user("ben").memories(type="turn")) == 12


def send_turn(url, number):
    turn = {"role": "user", "text": f"Parcel {number} came.", "id": str(number)}
    httpx.post(
        f"{url}/v1/turns?user=ben",
        json={"thread": "t", "turns": [turn], "wait": False},
        headers={"Authorization": "Bearer open-sesame"},
        trust_env=False,
        timeout=120,
    ).raise_for_status()


@pytest.mark.parametrize(
    ("token", "words", "cause"),
    [
        ("", [], "FADEWELL_API_TOKEN"),
        ("open-sesame", ["--user", "ana"], "every user"),
        ("open-sesame", ["--config", "missing.toml"], "missing.toml"),
    ],
)
def test_a_wrong_start_is_explained(monkeypatch, capsys, token, words, cause):
    monkeypatch.setenv("FADEWELL_API_TOKEN", token)
    assert main(["serve", "--port=0", *words]) != 0
    assert cause in capsys.readouterr().err
