"""A batch on several cores."""

import multiprocessing
import threading

import numpy as np
import onnxruntime
import pytest

from fadewell.config import EmbeddingConfig
from fadewell.models.embedding.onnx import OnnxEmbedder
from fadewell.models.embedding.spreading import spread
from tests.texts import BOILER

TEXTS = [BOILER[n : n + 200] for n in range(12)]


@pytest.fixture
def runs(monkeypatch):
    """The thread of each run of the model."""
    threads = []

    class Watched(onnxruntime.InferenceSession):
        def run(self, *arguments):
            threads.append(threading.get_ident())
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Watched)
    return threads


def with_workers(count):
    return OnnxEmbedder(EmbeddingConfig(workers=count))


def test_workers_change_no_vector_and_one_starts_no_thread(runs):
    alone = with_workers(1)
    expected = [alone.embed_query(text) for text in TEXTS[:6]]
    expected += list(alone.embed_documents(TEXTS[6:]))
    assert set(runs) == {threading.get_ident()}
    assert np.array_equal(with_workers(3).embed_documents(TEXTS), expected)
    assert len(set(runs)) > 1


def test_a_text_that_was_just_embedded_is_not_embedded_again(runs):
    embedder = with_workers(1)
    query = embedder.embed_query("i moved to leeds")
    vectors = embedder.embed_documents(["thanks", "i moved to leeds", "thanks"])
    assert len(runs) == 2
    assert np.array_equal(vectors, [vectors[0], query, vectors[0]])


def test_a_helpers_error_reaches_the_caller():
    both_working, caller = threading.Barrier(2), threading.current_thread()

    def work(item):
        both_working.wait()
        if threading.current_thread() is not caller:
            raise MemoryError(item)

    with pytest.raises(MemoryError):
        spread(work, [1, 2], workers=2)


def test_a_child_forked_in_the_middle_of_a_batch_can_embed(runs):
    embedder = with_workers(2)
    busy = threading.Thread(target=embedder.embed_documents, args=(TEXTS,))
    busy.start()
    while not runs:
        busy.join(0.001)
    others = [text.upper() for text in TEXTS]
    child = multiprocessing.get_context("fork").Process(
        target=embedder.embed_documents, args=(others,), daemon=True
    )
    child.start()
    assert len(runs) == len(TEXTS)  # The fork waited for the batch.
    child.join(60)
    busy.join()
    assert child.exitcode == 0
