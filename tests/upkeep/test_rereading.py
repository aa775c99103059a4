"""Each memory records which reader read it, and upkeep reads older ones again."""

import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import MemoryBank
from fadewell.reading.passages import read_passages

FACTS = ["My desk is on floor 2.", "My desk is on floor 5."]


@pytest.fixture
def without_spacy(open_bank):
    with open_bank(embedder=WordEmbedder(), writing={"spacy_model": ""}) as bank:
        saved = [bank.user("ana").remember(fact) for fact in FACTS]
        assert (saved[1].action, bank.check()) == ("added", [])
    return saved


@pytest.mark.parametrize("upkeep", ["consolidate", "daily"])
def test_facts_are_read_again_once_the_model_is_there(open_bank, clock, without_spacy, upkeep):
    bank = open_bank(embedder=(embedder := WordEmbedder()))
    [problem] = bank.check()
    assert "before the spaCy model was installed" in problem
    if upkeep == "daily":
        clock.advance(days=1)
        bank.user("ana").search("anything")
        bank.flush()
    else:
        bank.consolidate()
    assert bank.user("ana").get(without_spacy[0].id).superseded_by == without_spacy[1].id
    assert bank.check() == []
    assert not set(FACTS) & set(embedder.embedded)


class LaterReader:
    version = 1_000

    def __init__(self):
        self.texts = []

    def read(self, batch):
        self.texts += [row.text for row in batch.rows]
        return read_passages(batch.rows, batch.embed)

    def proposes(self, sentence):
        return False

    def problems(self):
        return []


def test_a_later_reader_reads_once_and_undoes_no_decision(open_bank, clock, tmp_path):
    with open_bank(embedder=WordEmbedder()) as bank:
        ana = bank.user("ana")
        first, _ = (ana.remember(fact) for fact in FACTS)
        ana.restore(first.id)
        ana.remember("Home is Lisbon.", replaces=ana.remember("Gate code 4417.").id)
        before = [(m.id, m.state) for m in ana.memories() + ana.memories(state="superseded")]
    reader = LaterReader()
    with MemoryBank(tmp_path / "memory", clock, embedder=WordEmbedder(), reader=reader) as bank:
        bank.consolidate()
        assert set(FACTS) <= set(reader.texts)
        reader.texts.clear()
        bank.consolidate()
        ana = bank.user("ana")
        assert [
            (m.id, m.state) for m in ana.memories() + ana.memories(state="superseded")
        ] == before
        assert reader.texts == []
