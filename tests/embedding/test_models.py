import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import constants

from fadewell import Config, ConfigError, MissingExtraError, ModelError, Note, Turn
from fadewell.config import EmbeddingConfig
from fadewell.models.embedding.encoder import Encoder
from tests.texts import BOILER, UNRELATED


def test_the_default_agrees_with_sentence_transformers():
    texts = [*UNRELATED, BOILER]
    default = Encoder(Config().embedding, None).passages(texts)
    reference = Encoder(EmbeddingConfig(model="sentence-transformers/all-MiniLM-L6-v2"), None)
    assert (default * reference.passages(texts)).sum(axis=1).min() > 0.98


def test_a_multilingual_model_searches_across_languages(open_bank):
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    ana = open_bank(embedding={"model": model}).user("ana")
    notes = ["Con mèo của tôi bị ốm.", "周五开预算会议。", *UNRELATED]
    ana.add_notes(map(Note, notes))
    assert ana.search("is my cat sick?")[0].memory.text == notes[0]
    assert ana.search("cuộc họp ngân sách")[0].memory.text == notes[1]


def test_the_reranker_adds_its_verdict(open_bank):
    ana = open_bank(search={"reranker": "cross-encoder/ms-marco-MiniLM-L6-v2"}).user("ana")
    ana.add_notes(map(Note, UNRELATED))
    best = ana.search("when does the boat depart?")[0]
    assert best.memory.text == UNRELATED[0]
    assert best.why["reranker"] > 0


def test_the_reranker_reads_a_reply_with_its_question(open_bank):
    ana = open_bank(search={"reranker": "cross-encoder/ms-marco-MiniLM-L6-v2"}).user("ana")
    for thread, question in (("boat", "When does the boat depart?"), ("shop", "When do we shop?")):
        ana.add_turns([Turn("Bo", question), Turn("Ana", "At nine, I think.")], thread=thread)
    hits = ana.search("what time does the boat leave?")
    verdicts = {
        h.memory.thread: h.why.get("reranker", 0) for h in hits if h.memory.speaker == "Ana"
    }
    assert verdicts["boat"] > verdicts["shop"] + 1


def test_scores_do_not_depend_on_a_models_idea_of_unrelated(open_bank):
    minilm = Encoder(Config().embedding, None)

    class Crowded:
        """Like the E5 family, it puts all texts within a narrow cone."""

        def embed_documents(self, texts):
            return [self.embed_query(text) for text in texts]

        def embed_query(self, text):
            return np.append(minilm.query(text), 2)

    ana = open_bank(embedder=Crowded()).user("ana")
    ana.add_notes(map(Note, UNRELATED))
    assert [item.text for item in ana.context("when does the boat depart?").items] == UNRELATED[:1]


@pytest.mark.parametrize("model", [Config().embedding.model, "nobody/no-such-model"])
def test_a_model_that_cannot_be_had_is_named_and_nothing_is_stored(
    open_bank, monkeypatch, tmp_path, model
):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    ana = open_bank(embedding={"model": model}).user("ana")
    with pytest.raises(ModelError, match=f"{model}.*Unset HF_HUB_OFFLINE"):
        ana.remember("The gate sticks.")
    assert ana.memories() == []


def test_a_missing_extra_is_named(open_bank, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(MissingExtraError, match=r"fadewell\[models\]"):
        open_bank(embedding={"model": "any/model"}).user("ana").remember("The gate sticks.")


def test_an_embedder_must_be_an_object(open_bank):
    with pytest.raises(ConfigError, match=r"embedding\.model"):
        open_bank(embedder="all-mpnet-base-v2")


def test_reading_imports_nothing_heavy_and_opens_no_connection(ana, bank):
    ana.remember("The gate sticks in winter.")
    ana.context("gate")
    script = """
import sys
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
from fadewell import MemoryBank
assert "gate" in MemoryBank(sys.argv[1]).user("ana").context("gate").text
print(sorted({"spacy", "torch", "chromadb", "litellm", "pandas"} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", script, bank.folder], capture_output=True)
    assert done.stdout.strip() == b"[]", done.stderr
