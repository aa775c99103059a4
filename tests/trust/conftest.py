import pytest

from benchmarks.stress.workers import EAGER_CHROMA, WordEmbedder


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "memory"


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def open_quick(open_bank, embedder):
    """A bank with a quick embedder, which uses Chroma from the fourth memory on."""

    def open_quick(location=None, **config):
        return open_bank(location, **{"embedder": embedder, "storage": EAGER_CHROMA, **config})

    return open_quick
