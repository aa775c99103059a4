from datetime import timedelta

import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import ConflictError, InvalidInputError, Turn

CHAT = [
    Turn("user", "whats a good day trip from Porto"),
    Turn("assistant", "Take the train from Porto up the Douro valley for a day trip."),
    Turn("user", "ok thanks, will do"),
]


def texts(memories):
    return [memory.text for memory in memories]


def test_restoring_an_earlier_wording_is_an_edit_that_can_be_undone(ana):
    saved = ana.remember("violin lesson", tags=["week"])
    ana.update(saved.id, "tyre change", pinned=True)

    restored = ana.restore(ana.history(saved.id)[0].id)

    assert (restored.id, restored.text, restored.pinned) == (saved.id, "violin lesson", True)
    assert texts(ana.history(saved.id)) == ["violin lesson", "tyre change", "violin lesson"]
    assert ana.search("violin", k=1)[0].memory.id == saved.id
    ana.restore(ana.history(saved.id)[0].id)
    assert len(ana.history(saved.id)) == 3


def test_a_wording_comes_back_even_if_its_memory_was_superseded(ana):
    saved = ana.remember("The plan is to hire.")
    ana.update(saved.id, "The plan is to hire two.")
    ana.remember("Hiring is frozen.", replaces=saved.id)

    ana.restore(ana.history(saved.id)[0].id)

    assert sorted(texts(ana.memories())) == ["Hiring is frozen.", "The plan is to hire."]


def test_an_edited_turn_keeps_its_place_in_the_conversation(ana):
    first, middle, last = (saved.id for saved in ana.add_turns(CHAT))
    for text in ("Try Braga.", "Try Aveiro."):
        ana.update(middle, text)

    def around(memory_id):
        return sorted(
            link.memory.id for link in ana.links(memory_id) if link.kind == "conversation"
        )

    assert around(middle) == sorted([first, last])
    assert around(first) == around(last) == [middle]


def test_each_wording_says_when_it_was_edited(ana, clock):
    memory = ana.get(ana.add_turns(CHAT)[0].id)
    for text in ("whats a good hike near Porto", "whats a good beach near Porto"):
        clock.advance(2)
        ana.update(memory.id, text)

    edits = [version.edited_at for version in ana.history(memory.id)]
    assert edits == [memory.at + timedelta(2), memory.at + timedelta(4), None]


def test_distinct_links_name_each_neighbour_once(ana):
    first, middle, _ = (saved.id for saved in ana.add_turns(CHAT))
    ana.update(middle, "Take the boat from Porto up the Douro valley for a day trip.")

    assert len(ana.links(first)) > 1
    assert [(link.memory.id, link.kind) for link in ana.links(first, distinct=True)] == [
        (middle, "conversation")
    ]


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda user, memory_id: user.update(memory_id, "My desk is by the door."),
        lambda user, memory_id: user.update(memory_id, priority=9),
        lambda user, memory_id: user.remember("My desk is on floor 5."),
    ],
)
def test_a_change_that_comes_during_a_save_is_not_overwritten(open_bank, meanwhile):
    class Overtaken(WordEmbedder):
        def embed_documents(self, texts):
            if "Mine." in texts:
                meanwhile(ana, read.id)
            return super().embed_documents(texts)

    ana = open_bank(embedder=Overtaken()).user("ana")
    read = ana.get(ana.remember("My desk is on floor 2.").id)
    with pytest.raises(ConflictError, match="has changed"):
        ana.update(read.id, "Mine.", if_revision=read.revision)
    assert "Mine." not in texts(ana.history(read.id))


def test_fading_and_recall_are_no_conflict(ana, clock):
    read = ana.get(ana.remember("My desk is on floor 2.").id)
    clock.advance(30)
    ana.recall(read.id)
    assert ana.update(read.id, "Mine.", if_revision=read.revision).text == "Mine."


def test_search_keeps_to_one_state(ana):
    for text in ("My desk is on floor 2.", "My desk is on floor 5."):
        ana.remember(text)
    ana.update(ana.remember("violin lesson").id, "tyre change")

    def found(query, state):
        return [hit.memory.text for hit in ana.search(query, min_score=0.3, state=state)]

    assert found("desk", "superseded") == ["My desk is on floor 2."]
    assert found("violin", "superseded") == ["violin lesson"]
    assert found("desk", "active") == ["My desk is on floor 5."]
    assert found("desk", "dormant") == []
    with pytest.raises(InvalidInputError, match="state"):
        found("desk", "lost")


def test_what_a_wrong_fact_superseded_can_be_kept(ana):
    ana.remember("The desk is on floor 2.")
    wrong = ana.remember("The desk is on floor 5.")
    ana.update(wrong.id, "The desk is on floor 6.")

    ana.forget(wrong.id, keep_earlier=True)

    assert texts(ana.memories()) == ["The desk is on floor 2."]
    assert ana.memories(state="superseded") == []


def test_what_a_wrong_entry_outdated_holds_again(ana, clock):
    for thread, text in enumerate(["I live in Hanoi.", "I moved to Berlin.", "I moved to Berlin."]):
        ana.add_turns([Turn("user", text)], str(thread))
        clock.advance(1)

    ana.forget(ana.profile()[0].id, keep_earlier=True)

    [entry] = ana.profile()
    assert "Hanoi" in entry.text
    assert entry.superseded_by is ana.get(entry.derived_from).superseded_by is None


def test_what_a_note_ended_stays_ended_when_it_is_rewritten(ana):
    old = ana.remember("My desk is on floor 2.")
    new = ana.remember("My desk is on floor 1.")
    ana.update(new.id, "Hot-desking from now on")
    assert [memory.id for memory in ana.memories()] == [new.id]
    assert not [entry for entry in ana.profile() if "floor" in entry.text]
    assert old.id in [version.id for version in ana.history(new.id)]
