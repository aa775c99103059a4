"""An embedder that fails, and a change of embedder."""

import numpy as np
import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import ModelError, Note
from tests.trust.support import VECTORS_ALONE, agreement, crates, in_chroma, in_ledger, texts


class Choking(WordEmbedder):
    def __init__(self, on, name="words"):
        super().__init__(name)
        self._on = on

    def embed_documents(self, texts):
        if any(self._on in text for text in texts):
            raise ConnectionError("the service is down")
        return super().embed_documents(texts)


@pytest.mark.parametrize(("total", "failing"), [(3, 1), (300, 280)])
def test_the_caller_learns_what_a_failed_batch_stored(open_quick, total, failing):
    ana = open_quick(embedder=Choking(on=f"c{failing} ")).user("ana")
    with pytest.raises(ModelError, match=f"ConnectionError.* of {total} are stored") as caught:
        ana.add_notes(crates(total))
    assert [saved.id for saved in caught.value.saved] == [memory.id for memory in ana.memories()]
    open_quick().user("ana").add_notes(crates(total))
    assert texts(ana) == [note.text for note in crates(total)]


def test_another_model_of_the_same_width_is_refused_until_a_reindex(open_quick):
    old = open_quick().user("ana")
    old.add_notes(crates(10))
    bank = open_quick(embedder=WordEmbedder("other"), search=VECTORS_ALONE)
    ana = bank.user("ana")
    for use in (ana.search, ana.context, ana.remember):
        with pytest.raises(ModelError, match=r"words.*other.*fadewell reindex"):
            use("Crate c3")
    assert len(texts(ana)) == 10
    assert bank.reindex() == 10
    assert ana.search(crates(10)[3].text)[0].memory.source_id == "3"
    with pytest.raises(ModelError, match="fadewell reindex"):
        old.remember("A process with the old model writes nothing.")


def test_an_interrupted_reindex_resumes(open_quick):
    with open_quick() as bank:
        bank.user("ana").add_notes(crates(300))
    with open_quick(embedder=Choking(on="c280 ", name="other")) as bank:
        with pytest.raises(ModelError, match="ConnectionError"):
            bank.reindex()
        with pytest.raises(ModelError, match=r"interrupted.*fadewell reindex"):
            bank.user("ana").add_notes([Note("Not now.")])
    bank = open_quick(embedder=(resumed := WordEmbedder("other")), search=VECTORS_ALONE)
    assert 0 < bank.reindex() == len(resumed.embedded) < 300
    assert (in_chroma(bank), bank.check()) == (300, [])
    assert agreement(bank, "other") >= 0.95
    for note in crates(300)[::37]:
        assert bank.user("ana").search(note.text)[0].memory.text == note.text


def test_two_reindexes_do_not_mix_their_vectors(open_quick):
    open_quick().user("ana").add_notes(crates(10))
    first, second = (
        open_quick(embedder=WordEmbedder(name), search=VECTORS_ALONE) for name in ("one", "two")
    )
    with pytest.raises(ModelError, match="Another process"):
        first.reindex(progress=lambda done, total: second.reindex())
    for note in crates(10):
        assert second.user("ana").search(note.text)[0].memory.text == note.text


class Nameless:
    """Like many a wrapper, it does not say which model it calls."""

    def __init__(self, model, noise=0.0):
        self._words, self._noise, self._random = (
            WordEmbedder(model),
            noise,
            np.random.default_rng(1),
        )

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return self._words.embed_query(text) + self._random.normal(0, self._noise, 64)


def test_another_embedder_of_the_same_class_and_width_is_noticed(open_quick):
    old = open_quick(embedder=Nameless("one"))
    old.user("ana").add_notes(crates(10))
    bank = open_quick(embedder=Nameless("two"), search=VECTORS_ALONE)
    for use in (bank.user("ana").search, bank.user("ana").remember):
        with pytest.raises(ModelError, match=r"another model of that name.*fadewell reindex"):
            use("Crate c3")
    assert bank.reindex() == 10
    assert bank.user("ana").search(crates(10)[3].text)[0].memory.source_id == "3"
    with pytest.raises(ModelError, match="another model"):
        old.user("ana").search("Crate c3")


@pytest.mark.parametrize("noise", [0.05, 1000], ids=["a hosted model", "a random fake"])
def test_an_embedder_that_varies_is_no_swap(open_quick, noise):
    open_quick(embedder=Nameless("one", noise)).user("ana").add_notes(crates(3))
    (later := Nameless("one", noise)).embed_query("Its noise is now another.")
    assert open_quick(embedder=later).user("ana").search("Crate c1")


def test_a_store_with_only_a_name_is_checked_by_a_passage(open_quick):
    with open_quick(embedder=Nameless("one")) as bank:
        bank.user("ana").add_notes(crates(3))
    in_ledger(bank.folder, "UPDATE store SET fingerprint = NULL")
    swapped = open_quick(embedder=Nameless("two")).user("ana")
    with pytest.raises(ModelError, match="another model"):
        swapped.remember("Not with this one.")
    open_quick(embedder=Nameless("one")).user("ana").remember("With this one.")
    with pytest.raises(ModelError, match="another model"):
        swapped.search("Crate c1")
