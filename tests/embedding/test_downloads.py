"""Getting the models: from the hub, from its cache, from a folder, or not at all."""

import re
import shutil

import pytest
from huggingface_hub import close_session, constants

from fadewell import ModelError
from fadewell.config import DEFAULT_EMBEDDER
from fadewell.models.embedding.transformers import CrossEncoder
from fadewell.runtime import downloads as hub
from fadewell.text import tokens
from fadewell_cli.setup.models import fetch_spacy_model
from tests.hub_server import FILES, HubServer

SEARCH = """
import sys
sys.modules["torch"] = sys.modules["sentence_transformers"] = None
from fadewell import MemoryBank
with MemoryBank(sys.argv[1], config={"embedding": {"model": sys.argv[2]}}) as bank:
    print(bank.user("ana").search("what is hard to open?")[0].memory.text)
"""


@pytest.fixture
def search_as_new_user(open_bank, tmp_path):
    with open_bank(writing={"spacy_model": ""}) as bank:
        bank.user("ana").remember("The gate sticks.")

    def search(server, model=DEFAULT_EMBEDDER):
        assert server.run(SEARCH, tmp_path / "user", bank.folder, model) == "The gate sticks.\n"

    return search


def copy_model(server, folder):
    (folder / "onnx").mkdir(parents=True)
    for name, file in server.files.items():
        shutil.copyfile(file, folder / name)
    return folder


def test_the_download_is_pinned_and_made_once(search_as_new_user):
    with HubServer() as server:
        search_as_new_user(server)
        files = {re.sub(r".*/resolve/[0-9a-f]{40}/", "", path) for path in server.paths}
        assert files - {"/"} == set(FILES)
        server.paths.clear()
        search_as_new_user(server)
    assert server.paths == []


def test_a_cache_of_the_main_branch_causes_no_request(search_as_new_user, tmp_path):
    cache = tmp_path / "user/.cache/huggingface/hub/models--Xenova--all-MiniLM-L6-v2"
    with HubServer() as server:
        copy_model(server, cache / "snapshots" / ("a" * 40))
        (cache / "refs").mkdir()
        (cache / "refs/main").write_text("a" * 40)
        search_as_new_user(server)
    assert server.paths == []


def test_a_local_copy_is_the_default_model_and_needs_no_torch(search_as_new_user, tmp_path):
    with HubServer() as server:
        search_as_new_user(server, copy_model(server, tmp_path / "minilm"))
    assert server.paths == []


@pytest.fixture
def silent_proxy(monkeypatch, tmp_path):
    """No model is on disk, and all traffic goes to a proxy that never answers."""
    with HubServer(silent=True) as server:
        for name in ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, server.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "tiktoken"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(hub, "PATIENCE", 0.3)
        monkeypatch.setattr(tokens, "PATIENCE", 0.3)
        monkeypatch.setattr(tokens, "_BUNDLED", {})
        monkeypatch.setattr("tiktoken.registry.ENCODINGS", {})
        close_session()  # The hub's client reads the proxy settings when it is made.
        yield server
        close_session()


@pytest.mark.parametrize(
    ("load", "requests"),
    [
        (lambda: hub.model_file(DEFAULT_EMBEDDER, "tokenizer.json"), 1),
        (lambda: CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2"), 1),
        (lambda: tokens.load_counter.__wrapped__("o200k_base"), 1),
        (lambda: tokens.load_counter.__wrapped__("cl100k_base"), 2),  # The fallback is tried too.
    ],
    ids=["embedder", "sentence-transformers", "an encoding", "the default encoding"],
)
def test_a_download_through_a_silent_proxy_gives_up(silent_proxy, load, requests):
    with pytest.raises(ModelError, match=r"Cannot .*timed out"):
        load()
    assert len(silent_proxy.paths) == requests


def test_so_does_spacys(silent_proxy, monkeypatch, capsys):
    monkeypatch.setattr("fadewell_cli.setup.models._SECONDS", None)  # The limit of last resort.
    fetch_spacy_model("en_core_web_md")
    assert len(silent_proxy.paths) == 1
    assert "download failed" in capsys.readouterr().err
