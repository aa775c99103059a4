"""Every way of reading gives the same account of what holds."""

from datetime import timedelta

import pytest

from fadewell import InvalidInputError, Note, Turn


def texts(memories):
    return [memory.text for memory in memories]


def test_an_outdated_turn_is_marked_and_comes_with_what_ended_it(ana, say, told):
    say("I live in Hanoi.")
    say("I moved to Berlin.")
    say("I moved to Lisbon.")

    for way, text in told("do I live in Hanoi?").items():
        assert "Lisbon" in text, way
        assert all("(outdated)" in line for line in text.splitlines() if "Hanoi" in line), way
    [old] = [hit for hit in ana.search("Hanoi") if "Hanoi" in hit.memory.text]
    assert texts(old.newer) == ["I moved to Lisbon"]


@pytest.mark.parametrize("backdated", [False, True])
def test_casual_news_comes_with_what_it_may_change(ana, say, clock, backdated):
    if backdated:
        say("handed in my notice")
        say("I work at Lidl.", at=clock() - timedelta(60))
    else:
        say("I work at Lidl.")
        say("handed in my notice")

    [hit] = ana.search("Lidl", k=1)
    assert (hit.memory.outdated, texts(hit.newer)) == ((), ["handed in my notice"])
    assert hit.text.startswith("I work at Lidl.\nLater (")


def test_news_that_is_forgotten_no_longer_comes_along(ana, say):
    say("I work at Lidl.")
    ana.forget(say("handed in my notice"))
    assert ana.search("Lidl")[0].text == "I work at Lidl."


def test_played_words_are_marked_for_every_reader(ana, told):
    game = ["you be the customs officer, I'll be a tourist", "I work at Bosch"]
    ana.add_turns([Turn("user", text) for text in game])
    for way, text in told("Bosch").items():
        assert "(role play or exercise) I work at Bosch" in text, way


@pytest.mark.parametrize("wrong", ["the bank's clock", "a turn's date", "a fact's date"])
def test_a_date_from_a_wrong_clock_does_not_beat_what_is_said_later(ana, say, clock, wrong):
    now = clock()
    if wrong == "the bank's clock":
        clock.advance(365)
        old = say("I live in Lyon.")
        clock.set(now)
    elif wrong == "a turn's date":
        old = say("I live in Lyon.", at=now + timedelta(365))
    else:
        old = ana.remember("I live in Lyon.", at=now + timedelta(365)).id
    clock.advance(20)
    new = say("I moved to Nantes.")

    assert texts(ana.profile()) == ["I moved to Nantes"]
    assert (ana.get(old).superseded_by, ana.get(new).superseded_by) == (new, None)

    clock.advance(400)
    ana.update(new, "I moved to Nantes. I have asthma.")
    ana.forget(ana.memories(type="profile", topic="health")[0].id)
    assert texts(ana.profile()) == ["I moved to Nantes"]


def test_a_value_that_is_planned_for_later_outlives_a_plain_statement(ana, clock):
    planned = ana.remember("My desk is on floor 5.", at=clock() + timedelta(30))
    ana.remember("My desk is on floor 2.")
    assert ana.get(planned.id).state == "active"
    assert texts(ana.memories(as_of=clock())) == ["My desk is on floor 2."]


def test_a_planned_value_ends_the_present_one_only_once_its_day_has_come(ana, clock):
    present = ana.remember("I live in Lyon.")
    ana.remember("I live in Nantes.", at=clock() + timedelta(30))
    clock.advance(29)
    assert "I live in Lyon.\n" in ana.context("Where do I live?").text

    clock.advance(2)
    assert "Lyon" not in ana.context("Where do I live?").text
    assert ana.get(present.id).state == "superseded"
    assert texts(ana.profile()) == ["I live in Nantes"]


def test_a_pin_shows_whether_or_not_its_newer_statements_fit(ana, say, entry):
    say("I work as a night porter at the Grand Hotel on the seafront in Scarborough.")
    pin = ana.update(entry("porter").id, pinned=True)
    for text in (
        "I also do two shifts a week behind the bar of the golf club outside Filey",
        "started a second job delivering parcels around the whole of Ryedale last week",
        "my manager at the hotel has put me in charge of training all the new starters",
        "got promoted to head of the night team at work, which means far more paperwork",
    ):
        say(text)

    for budget in (70, 120, 400):
        context = ana.context("what should I cook?", budget, reinforce=False)
        assert (context.items[0].memory.id, context.left_out) == (pin.id, ())
    assert "promoted" in context.text


def test_a_pin_passes_to_the_entry_that_says_it_again(ana, say, entry):
    say("i love olives")
    ana.update(entry("olives").id, pinned=True)
    say("i love olives")
    assert entry("olives").pinned


def test_a_named_user_is_the_user_until_someone_else_joins_in(ana):
    ana.add_turns([Turn("Anita", "I have asthma.")])
    assert ana.profile() == []
    ana.add_turns([Turn("assistant", "Noted.")])
    assert texts(ana.profile()) == ["I have asthma"]
    ana.add_turns([Turn("Ben", "hello all")])
    assert ana.profile() == ana.memories(role="user") == []


def test_memories_are_filtered_by_type_role_speaker_and_topic(ana):
    said = [
        Turn("user", "I have asthma."),
        Turn("Coach", "Keep an inhaler with you.", role="assistant"),
        Turn("Ana", "whats a good warm-up", role="user"),
    ]
    ana.add_turns(said)
    ana.add_notes([Note("I work as a florist."), Note("Opening hours", key="hours")])
    first, reply, last = texts(said)

    assert texts(ana.memories(type="turn")) == [first, reply, last]
    assert texts(ana.memories(type=["fact", "document"])) == [
        "I work as a florist.",
        "Opening hours",
    ]
    assert texts(ana.memories(role="user")) == [first, last]
    assert texts(ana.memories(role="assistant")) == texts(ana.memories(speaker="Coach")) == [reply]
    assert texts(ana.memories(type="turn", role="user", topic="health")) == [first]
    assert texts(ana.memories(type="profile", topic="work")) == ["I work as a florist"]
    assert [hit.memory.text for hit in ana.search("asthma", role="assistant")] == [reply]
    with pytest.raises(InvalidInputError, match="Unknown type"):
        ana.memories(type="entry")
