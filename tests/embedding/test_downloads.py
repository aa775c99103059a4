"""Getting the models: from the hub, from its cache, from a folder, or not at all."""

import re
import shutil

import pytest
from huggingface_hub import constants

from fadewell.runtime.downloads import DEFAULT_EMBEDDER, FALLBACK_TOKENIZER, model_file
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


LOAD = """
import sys
sys.modules["llama_index"] = sys.modules["litellm"] = None  # They ship an encoding.
from fadewell import ModelError
from fadewell.models.embedding.transformers import CrossEncoder
from fadewell.runtime.downloads import DEFAULT_EMBEDDER, model_file
from fadewell.text.tokens import load_counter
from fadewell_cli.setup.models import fetch_spacy_model
sys.stderr = sys.stdout
try:
    print({})
except ModelError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("load", "outcome", "requests"),
    [
        ('model_file(DEFAULT_EMBEDDER, "tokenizer.json")', "Cannot .*timed out", 1),
        ('CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2")', "Cannot .*timed out", 1),
        ('load_counter("o200k_base")', "Cannot .*timed out", 1),
        ('load_counter("cl100k_base")', "Cannot .*timed out", 2),  # The fallback is tried too.
        ('fetch_spacy_model("en_core_web_md")', "download failed", 1),
    ],
    ids=["embedder", "sentence-transformers", "an encoding", "the default encoding", "spaCy"],
)
def test_a_download_from_a_silent_server_gives_up(tmp_path, load, outcome, requests):
    with HubServer(silent=True) as server:
        assert re.search(outcome, server.run(LOAD.format(load), tmp_path / "user"))
    assert len(server.paths) == requests


def test_an_unreachable_encoding_is_tried_once_and_gpt2_stands_in(tmp_path):
    model_file(FALLBACK_TOKENIZER, "tokenizer.json")
    script = LOAD.format('load_counter("cl100k_base")("Hello there")')
    with HubServer() as server:
        first, second = (
            server.run(script, tmp_path / "user", HF_HUB_CACHE=constants.HF_HUB_CACHE)
            for _ in range(2)
        )
    assert re.fullmatch(r"cl100k_base cannot be downloaded.*gpt2.*\n2\n", first)
    assert second == "2\n"
    assert len(server.paths) == 1
