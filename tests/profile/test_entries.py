from datetime import UTC, date, datetime

import pytest

from fadewell import InvalidInputError, Note, Turn


def test_what_is_told_in_passing_is_kept_word_for_word(ana, say):
    expected = {
        "btw cant do dairy, whats a good pudding": ("cant do dairy", {"diet", "health"}),
        "my daughter has a bad egg allergy": (None, {"health"}),
        "im a plumber": (None, {"work"}),
        "go easy on the jargon from now on": (None, {"instruction"}),
        "Always check with me before you drop a table": (None, {"instruction"}),
        "Never stop the billing service": (None, {"instruction"}),
        'always sign my mails off with "Kind regards, Ana Ruiz"': (None, {"instruction"}),
        "I'm allergic to eggs, shellfish and most tree nuts": (None, {"health"}),
        "My son is six. He has asthma": (None, {"health"}),
    }
    for message, (text, topics) in expected.items():
        turn = ana.get(say(message))
        entry = ana.profile()[0]
        assert (entry.text, entry.derived_from, entry.at) == (text or message, turn.id, turn.at)
        assert entry.topic in topics and not entry.fades


def test_requests_and_small_talk_make_no_entry(say, told):
    for message in (
        "Just this once, always round down",
        "whats a good vegan pudding",
        "make it shorter and drop the emojis",
        "im so tired lol",
        "thanks, i love it",
    ):
        say(message)
    assert told() == []


def test_a_pasted_note_outdates_nothing(ana, say, told):
    turn = say("I'm allergic to bee stings.")
    say("pls answer this\n\nGood news! I'm not allergic to bee stings. Come to the farm.")

    assert told() == ["I'm allergic to bee stings"]
    assert ana.get(turn).superseded_by is None
    assert "outdated" not in ana.context("am I allergic to bee stings?").text


def test_a_text_to_correct_and_a_game_leave_the_real_name_standing(say, told, clock):
    say("My name is Ana.")
    say("proofread: My name is Olu and I work at Bosch")
    say("you be the customs officer, I'll be a tourist", "game")
    for _ in range(3):
        say("here you are", "game")
    say("My name is Olu and I work at Bosch", "game")
    assert told() == ["My name is Ana"]

    clock.advance(2)
    say("im a plumber", "game")
    assert told() == ["im a plumber", "My name is Ana"]


@pytest.mark.parametrize(
    "message",
    [
        "nan's postcard says i have a new hip and i live by the sea now, write one back",
        "lodger left this on the fridge. I have moved to Leeds. I am keeping the cat.",
        "I'm a single dad and I work two jobs, please donate. is that gofundme dodgy",
        "in cities skylines i run a town of 40k and i have no money, tips",
        "am i a millennial if born in 1996 or is that gen z",
    ],
)
def test_borrowed_words_with_a_faint_lead_in_make_no_entry(say, told, message):
    say(message)
    assert told() == []


@pytest.mark.parametrize(
    "message",
    [
        "I live in Hanoi.",
        "Hi! I'm Sara, I'm 34 and I live in Leeds with my husband and two kids.",
        "Some things you should know. I am a teacher, I have asthma, and I live in Cork.",
        "I'm planning a trip to Japan, and I've been vegan for years. Can you suggest some towns?",
        "is it ok to take aspirin when im on blood thinners",
    ],
)
def test_plain_statements_are_the_speakers_own(say, told, message):
    say(message)
    assert told()


@pytest.mark.parametrize("in_one_call", [False, True])
def test_the_message_before_can_set_up_an_exercise(ana, told, in_one_call):
    turns = [
        Turn("user", "im working through a textbook, just give me the polish for each line"),
        Turn("assistant", "Happy to."),
        Turn("user", "I am a baker and I live in Lodz."),
    ]
    for batch in [turns] if in_one_call else [turns[:2], turns[2:]]:
        ana.add_turns(batch, "polish")
    assert not any("baker" in entry for entry in told())

    ana.add_turns(turns[2:], "another thread")
    assert "I am a baker" in told()


def test_an_entry_ends_with_its_bracket_or_before_a_question(say, told):
    say("so tired (im a radiographer) how do ppl sleep in the day")
    say("my son is dyslexic, how long should homework take")
    assert told() == ["my son is dyslexic", "im a radiographer"]


def test_a_request_for_writing_leaves_the_speakers_words_their_own(say, told):
    say("im colourblind so label the chart lines")
    say("write me a linkedin headline. I am a hydrologist with ten years in flood modelling.")
    assert "hydrologist" in told()[0] and "colourblind" in told()[1]


def test_a_game_is_followed_through_the_queue(ana, told):
    for text in ("lets pretend we are pirates", "I live in Tortuga", "ok stop the game. im vegan"):
        ana.add_turns([Turn("user", text)], wait=False)
    assert told() == ["im vegan"]


def test_facts_join_in_the_third_person_too(ana, told):
    facts = ["User has a pacemaker.", "Ana is allergic to bees", "The ferry leaves at seven."]
    saved = [ana.remember(text) for text in facts]
    ana.add_notes([Note("Is vegetarian"), Note("Has a peanut allergy", key="a document")])
    assert told() == ["Is vegetarian", "Ana is allergic to bees", "User has a pacemaker"]

    ana.forget(saved[0].id)
    assert told() == ["Is vegetarian", "Ana is allergic to bees"]


@pytest.mark.parametrize("role", [None, "user"])
def test_in_a_group_each_entry_is_its_speakers(ana, told, role):
    ana.add_turns([Turn("Ben", "I'm vegan, by the way.", role=role)], "group")
    ana.add_turns([Turn("Ana", "I have asthma.", role=role)], "group")

    assert told() == ["I have asthma"]
    assert [(entry.speaker, entry.topic) for entry in ana.profile("Ben")] == [("Ben", "diet")]
    assert "vegan" not in ana.context("how do I rebase a branch?").text
    assert "Ben: I'm vegan" in ana.context("book a restaurant for Ben").text


@pytest.mark.parametrize("role", [None, "user"])
def test_whoever_talks_alone_with_the_assistant_is_the_user(ana, told, role):
    ana.add_turns([Turn("Anita", "I have asthma.", role=role), Turn("assistant", "Noted.")])
    assert told() == ["I have asthma"]


def test_an_edit_may_make_an_entry_essential(ana, say):
    say("i love strawberries")
    [entry] = ana.profile()
    edited = ana.update(entry.id, "I'm allergic to strawberries")
    assert (entry.fades, edited.fades, edited.topic) == (True, False, "health")


def test_repeating_a_part_outdates_nothing(ana, say):
    say("I'm allergic to soy and eggs")
    say("I'm allergic to soy")
    assert [entry.outdated for entry in ana.profile()] == [(), ()]


def test_a_fact_is_superseded_only_on_positive_evidence(ana):
    facts = ["I live in Ghent", "I moved to Telenet", "Backup 14 failed", "Backup 15 failed"]
    assert [ana.remember(text).action for text in facts] == ["added"] * 4
    assert ana.remember("I moved to Bari").action == "superseded"


def test_editing_one_half_of_a_fact_does_not_revive_the_other(ana, clock, told):
    turin = ana.remember("I live in Turin and play chess")
    bari = ana.remember("I moved to Bari")
    clock.advance(1)
    edited = ana.update(turin.id, "I live in Turin and play go")

    assert ana.get(bari.id).state == "active" and "I moved to Bari" in told()
    assert edited.outdated == ("I live in Turin",)


def test_a_fact_expires_by_its_words_or_its_argument(ana, clock):
    permit = ana.remember("The parking permit runs until 30 June")
    code = ana.remember("The door code is 4417", expires=date(2025, 2, 1))
    assert ana.get(permit.id).expires == datetime(2025, 7, 1, tzinfo=UTC)
    assert "expired" not in ana.context("Is the parking permit valid?").text

    clock.set(datetime(2025, 8, 4, tzinfo=UTC))
    assert "(expired) The parking permit" in ana.context("Is the parking permit valid?").text
    assert ana.update(code.id, "The door code is 4418").expired
    assert not ana.update(permit.id, "The parking permit runs until 30 June 2026").expired

    ana.remember("The door code is 4418", expires=date(2025, 9, 1))
    assert not ana.get(code.id).expired
    with pytest.raises(InvalidInputError, match="expires"):
        ana.remember("The gate is open", expires="soon")
