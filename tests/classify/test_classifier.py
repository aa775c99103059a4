import numpy as np
import pytest

from fadewell import Note
from fadewell.reading.classify import examples, fits
from fadewell.reading.classify.model import Classifier
from fadewell.text.digest import digest

SOURCE = """
# Two labels.
[pet]
my dog barks
my cat purrs
[tax]
the tax is due
the tax went up
"""


class Bag:
    """Words as dimensions, in a narrow cone like some real models' vectors."""

    model = "bag"

    def __init__(self, salt=""):
        self.salt, self.embedded = salt, []

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        places = [digest(self.salt, word) % 64 for word in text.split()]
        return np.bincount(places, minlength=64) + 1.0


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """One small file of examples, and an empty cache."""
    files = {"toy": examples.parse(SOURCE)}
    monkeypatch.setattr(examples, "names", lambda: list(files))
    monkeypatch.setattr(examples, "load", files.get)
    monkeypatch.setattr(fits, "_cached", {})
    monkeypatch.setattr(fits, "user_cache_path", lambda name: tmp_path / "cache")
    return files


def is_fitted(open_bank, location, embedder):
    bank = open_bank(location, embedder=embedder, writing={"profile": False})
    bank.user("ana").add_notes([Note("A note.", key="a")])
    bank._parts.classifiers["toy"]
    return "the tax went up" in embedder.embedded


def test_it_learns_its_examples_and_survives_storing():
    texts, labels, _ = examples.parse(SOURCE)
    vectors = np.array(Bag().embed_documents([*texts, "my dog purrs", "tax ist und"]), np.float32)
    fitted = Classifier.from_bytes(Classifier.fit(vectors[:4], texts, labels).to_bytes())

    chances = fitted.probabilities(vectors[4:], ["my dog purrs", "tax ist und"])
    assert [fitted.labels[best] for best in chances.argmax(axis=1)] == ["pet", "tax"]
    assert chances.sum(axis=1) == pytest.approx(1)


def test_a_fit_is_kept_in_the_cache_and_in_the_store(toy, open_bank, tmp_path):
    assert is_fitted(open_bank, tmp_path / "first", Bag())
    fits._cached.clear()
    assert not is_fitted(open_bank, tmp_path / "second", Bag())

    fits._cached.clear()
    [cached] = (tmp_path / "cache" / "classifiers").iterdir()
    cached.write_bytes(cached.read_bytes()[:-100])
    assert not is_fitted(open_bank, tmp_path / "first", Bag())
    assert is_fitted(open_bank, tmp_path / "third", Bag())


def test_other_examples_or_another_embedder_of_the_same_name_are_fitted_anew(
    toy, open_bank, tmp_path
):
    assert is_fitted(open_bank, tmp_path / "first", Bag())
    assert is_fitted(open_bank, tmp_path / "second", Bag("other"))
    toy["toy"] = examples.parse(SOURCE + "no more tax")
    assert is_fitted(open_bank, tmp_path / "first", Bag())
