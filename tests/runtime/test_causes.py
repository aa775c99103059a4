"""An error names what went wrong, and no likelier cause in its place."""

import errno
import socket
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from filelock import FileLock

from fadewell import InvalidInputError, ModelError, StorageError, Turn
from fadewell.text.tokens import load_counter
from tests.hub_server import HubServer
from tests.servers import HOST

INIT = """
import sys
sys.modules["llama_index"] = sys.modules["litellm"] = None  # They ship an encoding.
sys.stderr = sys.stdout
from fadewell_cli import main
print("exit", main(["init"]))
"""
DOWNLOAD = """
from fadewell.errors import ModelError
from fadewell.runtime.downloads import model_file
try:
    model_file("fadewell/absent", "tokenizer.json")
except ModelError as error:
    print(error)
"""


@pytest.fixture
def dead_url():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield f"http://{HOST}:{held.getsockname()[1]}"


def test_init_with_no_network_says_so(tmp_path, dead_url):
    nowhere = dict.fromkeys(["HF_ENDPOINT", "http_proxy", "https_proxy"], dead_url)
    with HubServer() as server:
        told = server.run(INIT, tmp_path / "new", FADEWELL_WRITING__SPACY_MODEL="absent", **nowhere)
    failures = [line for line in told.splitlines() if "download " in line]
    assert len(failures) == 3 and all("Check the network" in line for line in failures)
    assert "Check the name" not in told and "tokens are counted with" not in told
    assert told.endswith("exit 1\n")


@pytest.mark.parametrize(
    ("status", "cause"), [(404, "Check the name"), (403, "Access is denied"), (501, "HTTP 501")]
)
def test_the_hubs_answer_is_told_apart(tmp_path, status, cause):
    with HubServer(missing=status) as server:
        assert cause in server.run(DOWNLOAD, tmp_path / "new")


@pytest.mark.parametrize(
    ("number", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "Permission is denied")]
)
def test_a_download_that_cannot_be_saved_blames_the_disk(monkeypatch, tmp_path, number, cause):
    def fail(*_):
        raise OSError(number, "No")

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("fadewell.runtime.downloads._download", fail)
    monkeypatch.setattr("fadewell.text.tokens._download", fail)
    for name in ("fadewell/absent", "p50k_base"):
        with pytest.raises(ModelError, match=cause):
            load_counter(name)


def test_a_store_that_another_is_opening_is_called_busy(open_bank, tmp_path):
    with FileLock(tmp_path / "ledger.lock"), pytest.raises(StorageError, match="kept it busy"):
        open_bank(tmp_path, storage={"timeout": 0.05}).users()


@pytest.mark.parametrize("hours", [-12, 14])
def test_words_may_reach_past_the_calendars_end(bank, clock, tmp_path, hours):
    ana = bank.user("ana", zone=timezone(timedelta(hours=hours)))
    at = datetime(9998, 12, 31, 9, tzinfo=UTC)
    lease = ana.remember("I rent the flat for the next 3 years.", at=at)
    assert ana.get(lease.id).expires.year == 9999
    for text in [
        "I am on leave for the next 364 days.",
        "The permit runs until next year.",
        "The permit runs until 30 December.",
        "I will move in 3 years. I have the flu. We marry in 364 days.",
    ]:
        ana.add_turns([Turn("user", text, at=at)])
    ana.remember("The pass is in the drawer.", expires=date(9998, 12, 31))
    clock.set(at)
    for view in (ana, ana.later(1_095)):
        assert view.search("Which flat do I rent in 3 years, or next year?")
        assert view.context("What is my flat?").text
    assert bank.export(tmp_path / "all.jsonl")
    assert bank.check() == []
    with pytest.raises(InvalidInputError, match="9999"):
        clock.advance(days=1_095)
