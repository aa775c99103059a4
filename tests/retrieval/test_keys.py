import pytest

from fadewell import Note, Turn
from tests.texts import UNRELATED


def ids(hits):
    return [hit.memory.id for hit in hits]


@pytest.fixture
def gate(ana):
    ana.add_notes(map(Note, UNRELATED))
    return ana.remember("The gate sticks in winter.", tags=["garden"]).id


@pytest.mark.parametrize(
    "form", ["{id}", "recall:fiber:{id}", "[{id:.7}]", "{id:.10}", " `recall:fiber:{id}`\n"]
)
def test_search_get_and_recall_take_the_same_keys(ana, gate, form):
    key = form.format(id=gate)
    [hit] = ana.search(key, min_score=0.9)
    assert (hit.memory.id, hit.score, hit.why) == (gate, 1.0, {"key": 1.0})
    assert ana.get(key).id == ana.recall(key).id == gate


def test_a_key_finds_a_profile_entry_and_a_superseded_fact(ana):
    ana.add_turns([Turn("user", "I am allergic to sesame. What shall I cook?")])
    [entry] = ana.profile()
    old = ana.remember("The code is 1234.").id
    ana.remember("The code is 5678.", replaces=old)
    assert ids(ana.search(entry.id)) == [entry.id]
    assert [hit.memory.state for hit in ana.search(old)] == ["superseded"]


def test_a_search_by_key_keeps_to_its_filters(ana, gate):
    assert ids(ana.search(gate, tags=["garden"])) == [gate]
    assert ana.search(gate, tags=["work"]) == []
    assert ana.search(gate, exclude=[gate]) == []


def test_a_search_by_key_reinforces_unless_told_not_to(ana, gate, clock):
    clock.advance(days=20)
    faded = ana.get(gate).strength
    ana.search(gate, reinforce=False)
    assert ana.get(gate).strength == faded
    ana.search(gate)
    assert ana.get(gate).strength > faded


def test_a_key_reaches_another_scope_only_if_that_is_shared(bank, ana, gate, clock):
    clock.advance(days=20)
    ben, faded = bank.user("ben"), ana.get(gate).strength
    assert ben.search(gate) == []
    [hit] = ben.with_shared([ana]).search(gate)
    assert (hit.memory.id, hit.memory.shared_from) == (gate, "ana")
    assert ana.get(gate).strength == faded


def test_words_that_only_look_like_a_key_are_searched_for(ana):
    part = ana.remember("The pump takes gasket m204816.").id
    assert ids(ana.search("m204816")) == [part]
