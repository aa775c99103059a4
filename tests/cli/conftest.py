import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from fadewell import MemoryBank
from fadewell_cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Cli:
    """Runs commands in this process, on the store in FADEWELL_HOME."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *words):
        code = main([str(word) for word in words])
        return Result(code, *self._capsys.readouterr())

    def __call__(self, *words):
        result = self.run(*words)
        assert result.code == 0, result
        return result.out

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def texts(self, *words):
        return [memory["text"] for memory in self.json("list", *words)]


@pytest.fixture
def cli(capsys):
    return Cli(capsys)


@pytest.fixture
def home():
    return Path(os.environ["FADEWELL_HOME"])


@pytest.fixture
def home_bank(home):
    with MemoryBank(home) as bank:
        yield bank


@pytest.fixture
def spawn():
    """Starts a real `python -m fadewell_cli`, and ends it with the test."""
    started = []

    def spawn(*words, stdout=subprocess.PIPE, **environment):
        command = [sys.executable, "-m", "fadewell_cli", *map(str, words)]
        env = os.environ | environment
        started.append(subprocess.Popen(command, env=env, stdout=stdout, stderr=subprocess.PIPE))
        return started[-1]

    yield spawn
    for process in started:
        with process:
            process.kill()
