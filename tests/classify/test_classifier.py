from uuid import uuid4

import numpy as np
import pytest

from fadewell import Note
from fadewell.reading.classify import examples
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
def toy(monkeypatch):
    """One small file of examples, since the real ones take seconds to fit."""
    files = {"toy": examples.parse(SOURCE)}
    monkeypatch.setattr(examples, "names", lambda: list(files))
    monkeypatch.setattr(examples, "load", files.get)
    return files


@pytest.fixture
def use_cache(monkeypatch):
    """Names the user's cache folder. Under a new name, it is read from the disk again."""
    return lambda folder: monkeypatch.setenv("XDG_CACHE_HOME", str(folder))


def is_fitted(open_bank, location, embedder):
    bank = open_bank(location, embedder=embedder, writing={"profile": False})
    bank.user("ana").add_notes([Note("A note.", key=uuid4().hex)])
    return "the tax went up" in embedder.embedded


def test_it_learns_its_examples_and_survives_storing():
    texts, labels, _ = examples.parse(SOURCE)
    vectors = np.array(Bag().embed_documents([*texts, "my dog purrs", "tax ist und"]), np.float32)
    fitted = Classifier.from_bytes(Classifier.fit(vectors[:4], texts, labels).to_bytes())

    chances = fitted.probabilities(vectors[4:], ["my dog purrs", "tax ist und"])
    assert [fitted.labels[best] for best in chances.argmax(axis=1)] == ["pet", "tax"]
    assert chances.sum(axis=1) == pytest.approx(1)


def test_a_fit_is_kept_in_the_cache_and_in_the_store(toy, use_cache, open_bank, tmp_path):
    use_cache(cache := tmp_path / "cache")
    assert is_fitted(open_bank, tmp_path / "first", Bag())
    use_cache(cache := cache.rename(tmp_path / "moved"))
    assert not is_fitted(open_bank, tmp_path / "second", Bag())

    use_cache(cache := cache.rename(tmp_path / "damaged"))
    [cached] = (cache / "fadewell" / "classifiers").iterdir()
    cached.write_bytes(cached.read_bytes()[:-100])
    assert not is_fitted(open_bank, tmp_path / "first", Bag())
    assert is_fitted(open_bank, tmp_path / "third", Bag())


def test_other_examples_or_another_embedder_of_the_same_name_are_fitted_anew(
    toy, use_cache, open_bank, tmp_path
):
    use_cache(tmp_path / "cache")
    assert is_fitted(open_bank, tmp_path / "first", Bag())
    assert is_fitted(open_bank, tmp_path / "second", Bag("other"))
    toy["toy"] = examples.parse(SOURCE + "no more tax")
    assert is_fitted(open_bank, tmp_path / "first", Bag())
