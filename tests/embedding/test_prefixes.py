import numpy as np
import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import ModelError
from fadewell.config import EmbeddingConfig
from fadewell.models.embedding.encoder import Encoder
from fadewell.models.embedding.prefixes import prefixes_known_for

E5 = "intfloat/e5-small-v2"


def test_e5_gets_the_vectors_that_its_makers_describe():
    encoder = Encoder(EmbeddingConfig(model=E5), None)
    ours = [encoder.query("where is it?"), *encoder.passages(["In Leeds."])]
    theirs = encoder._embedder()._model.encode(["query: where is it?", "passage: In Leeds."])
    assert np.allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "passage"),
    [
        ("intfloat/multilingual-e5-large", "passage: "),
        ("/models/E5_base/", "passage: "),
        ("/cache/models--intfloat--e5-small-v2/snapshots/ffb93f3b", "passage: "),
        ("intfloat/multilingual-e5-large-instruct", ""),
        ("/e5/minilm", ""),
        ("someone/base5-large", ""),
    ],
)
def test_the_family_is_known_by_its_name(model, passage):
    assert prefixes_known_for(model).passage == passage


def test_a_store_written_without_prefixes_works_until_a_reindex_adds_them(open_bank, monkeypatch):
    model = WordEmbedder()
    monkeypatch.setattr("fadewell.models.embedding.encoder._load", lambda *_: model)
    with open_bank(embedding={"model": E5, "query_prefix": ""}) as bank:
        bank.user("ana").remember("The gate sticks.")
    bank = open_bank(embedding={"model": E5})
    assert bank.user("ana").search("The gate sticks.")
    assert "fadewell reindex" in bank.check()[0]
    assert bank.reindex() == 1
    assert "passage: The gate sticks." in model.embedded
    assert open_bank(embedding={"model": E5}).check() == []


def test_prefixes_can_be_set_for_any_embedder_and_are_part_of_its_identity(open_bank):
    model = WordEmbedder()
    open_bank(embedder=model, embedding={"passage_prefix": "doc: "}).user("ana").remember("Tea.")
    assert "doc: Tea." in model.embedded
    with pytest.raises(ModelError, match="doc: "):
        open_bank(embedder=model).user("ana").search("tea")
