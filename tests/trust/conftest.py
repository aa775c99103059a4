import pytest

from benchmarks.stress.workers import EAGER_CHROMA, WordEmbedder
from tests.trust.support import watching_chroma


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "memory"


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def open_quick(open_bank, folder, embedder):
    """A bank with a quick embedder, which uses Chroma from the fourth memory on."""

    def open_quick(location=None, **config):
        settings = {"embedder": embedder, "storage": EAGER_CHROMA, **config}
        return watching_chroma(open_bank, location or folder, **settings)

    return open_quick
