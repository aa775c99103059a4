"""What a user corrects, rejects or forgets stays that way, however it is read."""

import pytest

from fadewell import Chat, Turn
from fadewell.agents.port import AgentPort
from fadewell.agents.tools import Toolkit
from tests.trust.support import files_holding

MESSAGE = "I live in Bath. I am allergic to sesame. I work as a florist. Whats teh best saucepan?"
PAY = "I earn 48k as a nurse. My cat is called Mochi."


def texts(memories):
    return sorted(memory.text for memory in memories)


@pytest.mark.parametrize("keep_earlier", [True, False])
@pytest.mark.parametrize("typo", [("teh", "the"), ("I live in Bath", "Hi! I live in Bath")])
def test_mending_a_message_keeps_what_was_done_to_its_entries(
    ana, say, entry, told, keep_earlier, typo
):
    turn = say(MESSAGE)
    home, allergy = entry("Bath"), entry("sesame")
    ana.update(home.id, "I live in Derby", pinned=True)
    ana.forget(entry("florist").id, keep_earlier=keep_earlier)

    ana.update(turn, MESSAGE.replace(*typo))

    assert {each.id for each in ana.profile()} == {home.id, allergy.id}
    assert (ana.get(home.id).text, ana.get(home.id).pinned) == ("I live in Derby", True)
    assert [each.text for each in ana.history(home.id)] == ["I live in Bath", "I live in Derby"]
    assert "I live in Bath" in ana.get(turn).outdated
    assert not any("florist" in text for text in told("what is my job? florist?").values())


def test_a_rejection_and_a_pin_follow_their_words_when_those_are_respelt(ana, say, entry):
    turn = say("I am alergic to sesame. I work as a florrist.")
    ana.update(entry("sesame").id, pinned=True)
    ana.forget(entry("florrist").id, keep_earlier=True)

    ana.update(turn, "I am allergic to sesame. I work as a florist.")

    assert [(e.text, e.pinned) for e in ana.profile()] == [("I am allergic to sesame", True)]
    assert ana.get(turn).withheld == ("I work as a florist.",)


@pytest.mark.parametrize("keep_earlier", [True, False])
@pytest.mark.parametrize("source", ["turn", "fact"])
def test_a_clause_that_was_taken_back_is_not_told_through_its_source(
    ana, say, entry, told, keep_earlier, source
):
    reply = "Got it, you earn 48k as a nurse. Cats like boxes."
    memory = say(PAY, reply) if source == "turn" else ana.remember(PAY).id
    ana.forget(entry("48k").id, keep_earlier=keep_earlier)

    for query in ("what do I earn?", "what is my cat called?", "48k nurse", memory):
        assert not any("48k" in text for text in told(query).values())
    assert all("Mochi" in text for text in told("what is my cat called?").values())
    assert ana.recall(memory).text == "My cat is called Mochi."
    assert "48k" not in Toolkit(ana).recall(memory) + str(ana.graph().nodes(data=True))
    assert texts(ana.profile()) == ["My cat is called Mochi"]


def test_a_forgotten_clause_leaves_the_disk_with_its_earlier_wordings(bank, ana, say, entry):
    turn = say(PAY.replace("Mochi", "Mochie"), "Got it, you earn 48k as a nurse. Cats like boxes.")
    ana.update(turn, PAY)
    ana.forget(entry("48k").id)

    assert texts(ana.memories()) == ["Cats like boxes.", "My cat is called Mochi."]
    assert files_holding(bank.folder, "48k as") == []


def test_a_rejected_clause_is_kept_for_its_owner_and_can_be_restored(ana, say, entry):
    turn = say("I work as a florist.")
    ana.forget(entry("florist").id, keep_earlier=True)

    [withheld] = ana.memories(state="withheld")
    assert (withheld.id, withheld.text) == (turn, "I work as a florist.")
    assert ana.memories() == ana.search("florist") == []

    ana.restore(turn)
    assert texts(ana.profile()) == ["I work as a florist"]
    assert ana.search("florist")[0].memory.id == turn


def test_a_fact_goes_with_the_entry_that_is_all_of_it(ana, entry):
    ana.remember("I work as a florist.")
    ana.forget(entry("florist").id)
    assert ana.memories() == ana.memories(state="withheld") == []


@pytest.mark.parametrize("source", ["turn", "fact"])
def test_a_corrected_entry_is_the_latest_everywhere(ana, say, entry, told, clock, source):
    say("I live in Bath.") if source == "turn" else ana.remember("I live in Bath.")
    clock.advance(120)
    corrected = ana.update(entry("Bath").id, "I live in Derby")

    assert corrected.at == clock()
    assert ana.search("where do I live?")[0].memory.id == corrected.id
    for query in ("where do I live?", "Bath"):
        for way, text in told(query).items():
            assert "Derby" in text, way
            assert all("(outdated" in line for line in text.splitlines() if "Bath" in line), way


@pytest.mark.parametrize("keep_earlier", [True, False])
def test_the_words_that_a_correction_replaced_do_not_return_when_it_goes(
    ana, say, entry, told, keep_earlier
):
    say("I live in Bath. I have asthma.")
    ana.forget(ana.update(entry("Bath").id, "I live in Derby").id, keep_earlier=keep_earlier)

    assert texts(ana.profile()) == ["I have asthma"]
    assert not any("Bath" in text for text in told("where do I live? Bath?").values())


def test_mending_an_entrys_spelling_does_not_make_it_news(ana, say, entry):
    say("I work at Lidll.")
    before = entry("Lidll")
    say("handed in my notice lol")

    assert ana.update(before.id, "I work at Lidl").at == before.at
    [hit] = [hit for hit in ana.search("Lidl") if hit.memory.id == before.id]
    assert "notice" in hit.text


@pytest.mark.parametrize("keep_earlier", [True, False])
@pytest.mark.parametrize("what", ["turn", "entry"])
def test_an_edited_message_does_not_return_when_the_edit_is_forgotten(
    ana, told, entry, what, keep_earlier
):
    gout, lupus, asthma = ana.add_turns(
        [Turn("user", f"I have {each}.") for each in ("gout", "lupus", "asthma")]
    )
    AgentPort(ana).abandon([gout.id], lupus.id)
    AgentPort(ana).abandon([lupus.id], asthma.id)
    ana.forget(asthma.id if what == "turn" else entry("asthma").id, keep_earlier=keep_earlier)

    assert ana.profile() == []
    assert not any("gout" in text for text in told("do I have gout?").values())
    AgentPort(ana).take_up([gout.id])
    assert texts(ana.profile()) == ["I have gout"]


def test_what_an_abandoned_message_had_ended_holds_again(ana, say):
    say("I live in York.")
    moved, edit = say("I moved to Leeds."), say("I visited a castle.")
    AgentPort(ana).abandon([moved], edit)
    assert "I live in York" in texts(ana.profile())

    AgentPort(ana).take_up([moved])
    assert "I live in York" not in texts(ana.profile())


def test_forgetting_all_of_an_edited_message_leaves_no_earlier_wording(ana, say):
    ana.update(say("I have gout. I live in Leeds."), "I have asthma. I live in Leeds.")
    ana.forget(*(each.id for each in ana.profile()))
    assert ana.memories() == ana.memories(state="superseded") == ana.profile() == []


def test_a_correction_can_be_undone(ana, say, entry):
    turn = say("I live in Bath.")
    home = ana.update(entry("Bath").id, "I live in Derby")
    ana.restore(ana.history(home.id)[0].id)

    assert (texts(ana.profile()), ana.get(turn).outdated) == (["I live in Bath"], ())
    assert ana.context("where do I live?").text.count("Bath") == 1


def test_a_correction_ends_every_saying_of_the_old_words(ana, say, entry):
    turns = [say("i live in bath"), say("i live in bath")]
    ana.update(entry("bath").id, "home is derby these days")
    assert texts(ana.profile()) == ["home is derby these days"]
    assert all(ana.get(turn).valid_to for turn in turns)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("i earn 48k year", "i earn 48k a year", True),
        ("i earn earn 48k", "i earn 48k", True),
        ("im alergic to nuts", "I'm allergic to nuts", True),
        ("i can eat nuts", "i cant eat nuts", False),
        ("i live in austria", "i live in australia", False),
        ("i have hypothyroidism", "i have hyperthyroidism", False),
        ("i earn 48k", "i earn 49k", False),
    ],
)
def test_a_rejection_outlasts_a_mended_slip_but_not_a_change_of_meaning(
    ana, say, entry, old, new, is_same
):
    turn = say(f"My cat is called Mochi. {old}")
    ana.forget(entry(old).id, keep_earlier=True)
    ana.update(turn, f"My cat is called Mochi. {new}")
    assert ana.get(turn).withheld == ((new,) if is_same else ())


def test_mending_a_typo_does_not_undo_a_restore(ana):
    first = ana.remember("My desk is on floor 2.")
    second = ana.remember("My desk is on floor 5. I have a dgo.")
    ana.restore(first.id)
    ana.update(second.id, "My desk is on floor 5. I have a dog.")
    assert ana.get(first.id).state == "active"


def test_a_clause_takes_its_joint_along(ana, say, entry):
    turn = say("i live in leeds and i work as a florist")
    ana.forget(entry("florist").id)
    assert ana.get(turn).text == "i live in leeds"


def test_those_who_share_a_scope_do_not_see_its_withheld_words(bank, ana, say, entry):
    turn = say(PAY)
    ana.forget(entry("48k").id, keep_earlier=True)
    assert bank.user("ben", shared=[ana]).get(turn).text == "My cat is called Mochi."


@pytest.mark.parametrize("keep_earlier", [True, False])
def test_an_open_thread_goes_on_without_the_clause(ana, entry, keep_earlier):
    chat, said = Chat(ana, "t"), []

    def exchange(text, reply):
        sent = chat.prepare(history := [*said, {"role": "user", "content": text}])
        said[:] = [*history, {"role": "assistant", "content": reply}]
        chat.record(said)
        return sent

    exchange(PAY, "Got it, you earn 48k as a nurse. Cats like boxes.")
    ana.forget(entry("48k").id, keep_earlier=keep_earlier)

    sent = exchange("what do I earn?", "I do not know.")
    assert [each["content"] for each in sent[:2]] == ["My cat is called Mochi.", "Cats like boxes."]
    assert "48k" not in str(sent)
    assert exchange("ok", "Bye.")[: len(sent)] == sent
