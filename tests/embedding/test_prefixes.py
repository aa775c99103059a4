import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from tokenizers import Tokenizer

from benchmarks.stress.workers import WordEmbedder
from fadewell import ModelError
from fadewell.config import EmbeddingConfig
from fadewell.models.embedding.encoder import Encoder
from fadewell.models.embedding.prefixes import prefixes_known_for
from fadewell.runtime.downloads import DEFAULT_EMBEDDER, model_file

E5 = "intfloat/e5-small-v2"


def test_e5_gets_the_vectors_that_its_makers_describe():
    encoder = Encoder(EmbeddingConfig(model=E5), None)
    ours = [encoder.query("where is it?"), *encoder.passages(["In Leeds."])]
    theirs = SentenceTransformer(E5).encode(["query: where is it?", "passage: In Leeds."])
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


@pytest.fixture
def tiny_e5(tmp_path):
    """A folder with a model of the family's name, which embeds a classifier's examples at once."""
    tokenizer = Tokenizer.from_file(str(model_file(DEFAULT_EMBEDDER, "tokenizer.json")))
    tokenizer.no_padding()
    weights = np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), 64))
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights.astype(np.float32))])
    model.save(folder := str(tmp_path / "e5-tiny"), create_model_card=False)
    return folder


def test_a_store_written_without_prefixes_works_until_a_reindex_adds_them(open_bank, tiny_e5):
    with open_bank(embedding={"model": tiny_e5, "query_prefix": ""}) as bank:
        bank.user("ana").remember("The gate sticks.")
    bank = open_bank(embedding={"model": tiny_e5})
    assert bank.user("ana").search("The gate sticks.")
    assert "fadewell reindex" in bank.check()[0]
    assert bank.reindex() == 1
    with pytest.raises(ModelError, match="passage: "):
        open_bank(embedding={"model": tiny_e5, "query_prefix": ""}).user("ana").search("gate")
    assert open_bank(embedding={"model": tiny_e5}).check() == []


def test_prefixes_can_be_set_for_any_embedder_and_are_part_of_its_identity(open_bank):
    model = WordEmbedder()
    open_bank(embedder=model, embedding={"passage_prefix": "doc: "}).user("ana").remember("Tea.")
    assert "doc: Tea." in model.embedded
    with pytest.raises(ModelError, match="doc: "):
        open_bank(embedder=model).user("ana").search("tea")
