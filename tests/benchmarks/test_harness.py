import pytest

from benchmarks import cache, corpus
from benchmarks.dataset import turns_of
from benchmarks.speed import ratios_to_mem0
from benchmarks.systems import FADEWELL, LANGCHAIN
from benchmarks.timing import BATCHED_WRITE, CONTEXT, ONE_WRITE, SEARCH


def test_a_history_is_repeatable_and_has_no_repeats(conversation):
    threads = corpus.history([conversation], 301)
    lines = [line for thread in threads for line in thread.lines]
    assert len({line.text for line in lines}) == len({line.id for line in lines}) == 301
    assert [thread.at for thread in threads] == sorted({thread.at for thread in threads})
    assert threads == corpus.history([conversation], 301)


def test_ratios_are_to_the_better_mem0_on_each_figure():
    results = {
        "mem0-hybrid": {SEARCH: 40, ONE_WRITE: 10, BATCHED_WRITE: 11},
        "mem0-faiss": {SEARCH: 20, ONE_WRITE: 50, BATCHED_WRITE: 55},
        "fadewell": {SEARCH: 5, ONE_WRITE: 5, BATCHED_WRITE: 2, CONTEXT: 7},
    }
    assert ratios_to_mem0(results)["fadewell"] == {SEARCH: 0.25, ONE_WRITE: 0.5, BATCHED_WRITE: 0.2}
    assert ratios_to_mem0({"fadewell": results["fadewell"]}) == {}


@pytest.fixture
def build(conversation, tmp_path, monkeypatch):
    """Builds a store and tells whether it had to be written."""
    monkeypatch.setattr(cache, "WORK", tmp_path)

    def build(system, variant="", fail=False, **options):
        written = []

        def fill(store):
            store.folder.mkdir(exist_ok=True)
            if fail:
                raise InterruptedError
            written.append(store)

        cache.built_store(system, turns_of(conversation), fill, variant=variant, **options)
        return bool(written)

    return build


def test_a_store_is_reused_until_what_it_holds_would_differ(build):
    assert [build(LANGCHAIN), build(LANGCHAIN), build(LANGCHAIN, "other")] == [True, False, True]


def test_only_fadewell_is_rebuilt_on_request(build):
    assert [build(FADEWELL), build(LANGCHAIN)] == [True, True]
    assert [build(FADEWELL, rebuild=True), build(LANGCHAIN, rebuild=True)] == [True, False]


def test_a_half_written_store_is_not_reused(build):
    with pytest.raises(InterruptedError):
        build(LANGCHAIN, fail=True)
    assert build(LANGCHAIN)
