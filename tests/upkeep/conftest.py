import pytest

from benchmarks.stress.workers import WordEmbedder


@pytest.fixture
def quick_bank(open_bank):
    """Stores hundreds of notes in little time, since it neither parses nor compares them."""
    writing = {"reconcile": False, "profile": False, "spacy_model": ""}
    return open_bank(embedder=WordEmbedder(), writing=writing)
