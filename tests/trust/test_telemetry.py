"""First use, by a user whose home folder is empty."""

from fadewell.runtime.downloads import DEFAULT_EMBEDDER
from tests.hub_server import HubServer
from tests.llm_server import MODEL, LLMServer

FIRST_USE = """
import sys
from datetime import UTC, datetime
import huggingface_hub.constants  # As a framework may, before Fadewell is imported.
from fadewell import MemoryBank, SimulatedClock

config = {
    "storage": {"index_batch": 1, "exact_up_to": 0},
    "writing": {"spacy_model": ""},
    "fidelity": {"essence_generator": "llm"},
    "llm": {"model": sys.argv[2], "api_base": sys.argv[3]},
}
with MemoryBank(sys.argv[1], clock := SimulatedClock(datetime.now(UTC)), config) as bank:
    bank.user("ana").remember("The gate sticks in winter, and the hinge needs oil. " * 8)
    clock.advance(8)
    bank.consolidate()
    assert bank.user("ana").context("gate").items
assert {"onnxruntime", "chromadb", "litellm"} <= sys.modules.keys()
"""


def test_first_use_fetches_the_model_and_leaves_or_sends_nothing_else(tmp_path, ana):
    home = tmp_path / "user"
    ana.remember("The model is here, for the hub to serve.")
    with HubServer() as hub, LLMServer("The gate sticks.") as llm:
        hub.run(FIRST_USE, home, tmp_path / "memory", MODEL, llm.url, OPENAI_API_KEY="unused")
    assert llm.requests
    assert {path.split("/resolve/")[0] for path in hub.paths} == {"/", f"/{DEFAULT_EMBEDDER}"}
    assert not any("torch" in (agent or "") for agent in hub.user_agents)
    written = [path for path in home.rglob("*") if path.is_file()]
    assert [path for path in written if home / ".cache/huggingface/hub" not in path.parents] == []


def test_a_switch_that_the_application_set_is_left_alone(tmp_path):
    script = "import os, fadewell; print(os.environ['HF_HUB_DISABLE_TELEMETRY'])"
    with HubServer() as hub:
        assert hub.run(script, tmp_path / "user", HF_HUB_DISABLE_TELEMETRY="0").strip() == "0"
