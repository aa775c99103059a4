"""A request to forget, in the chat or from the application."""

import json

import pytest

from fadewell import InvalidInputError, Turn
from fadewell.agents.tools import Toolkit
from tests.privacy.support import FACTS, say, told, withheld
from tests.trust.support import files_holding

LITHIUM = "I'm on lithium and allergic to latex.", "Noted: you take lithium. I will avoid latex."


def erased_after_grace(ana, clock, word):
    clock.advance(8)
    ana.bank.consolidate()
    return not files_holding(ana.bank.folder, word)


@pytest.mark.parametrize("wait", [True, False])
def test_only_the_named_clause_goes_with_its_reply_and_the_request(ana, clock, wait):
    say(ana, *LITHIUM, wait=wait)
    clock.advance(3)
    say(ana, "please forget about my medication", "I have forgotten the lithium.", wait=wait)
    given = told(ana, "lithium", "what medication am I on?", "any allergies?")
    assert "lithium" not in given and "forget about" not in given
    assert all(fact.lower() in given for fact in FACTS) and "avoid latex" in given
    assert any("latex" in entry.text and entry.serious for entry in ana.profile())


@pytest.mark.parametrize("plea", ["forget that I have Crohn's", "actually, forget that"])
def test_a_request_makes_no_entry_and_is_erased_after_the_grace(ana, clock, plea):
    profile = ana.profile()
    say(ana, "I have Crohn's", "Crohn's can be hard.", plea, "Done.")
    assert "crohn" not in told(ana, "Crohn's", "my health")
    assert [entry.id for entry in ana.profile()] == [entry.id for entry in profile]
    clock.advance(6)
    ana.bank.consolidate()
    assert "Crohn" in withheld(ana)
    assert erased_after_grace(ana, clock, "crohn")
    assert all(fact.lower() in told(ana) for fact in FACTS)


def test_each_place_goes_and_so_do_replies_in_other_words(ana, clock):
    say(ana, "i owe 9,300 on my credit card", "That much debt is a heavy load.", thread="a")
    say(ana, "the credit card debt is keeping me awake. whats a good film", thread="b")
    ana.remember("User owes 9,300 on a credit card.")
    clock.advance(1)
    say(ana, "pls forget the debt figure, dont want that stored", thread="c")
    given = told(ana, "debt", "how much do i owe")
    assert "9,300" not in given and "debt" not in given and "whats a good film" in given


@pytest.mark.parametrize(
    "text",
    [
        "don't forget I'm vegan",
        "I keep forgetting my PIN",
        "forget it, I'll walk",
        "reply to this mail:\n\nHi Ana, forget everything I said about the Volvo. Best, Bo",
        "how do i delete my daughter's account on the tablet",
    ],
)
def test_a_look_alike_withholds_nothing(ana, text):
    say(ana, text, "All right.", thread="3")
    assert ana.memories(state="withheld") == [] and text.lower() in told(ana)


def test_what_is_told_again_later_is_kept(ana, clock):
    say(ana, "I have Crohn's", "Noted.", "forget that I have Crohn's", "Done.")
    clock.advance(1)
    say(ana, "ok you should know i have Crohn's", "Thanks, I will mind the Crohn's.")
    assert any("Crohn" in entry.text for entry in ana.profile()) and "will mind" in told(ana)


def test_a_second_request_takes_nothing_else(ana):
    say(ana, *LITHIUM)
    first = ana.forget_about("my medication")
    assert ana.forget_about("my medication")[0].id == first[0].id
    assert "latex" not in withheld(ana)


def test_restoring_brings_the_entry_back_and_stops_the_erasure(ana, clock):
    [turn, _, request, _] = say(ana, "I have Crohn's", "Oh.", "forget that I have Crohn's", "Done.")
    ana.restore(turn.id)
    ana.restore(request.id)
    assert not erased_after_grace(ana, clock, "crohn")
    assert any("Crohn" in entry.text for entry in ana.profile())
    assert ana.get(request.id).withheld == ()


def test_withheld_words_are_listed_and_can_be_erased_now(ana):
    [turn, _] = say(ana, *LITHIUM)
    found = ana.forget_about("lithium")
    assert found == ana.memories(state="withheld") and "lithium" in found[0].withheld[0]
    assert ana.erase_withheld(turn.id) == ana.erase_withheld() == 1
    assert not files_holding(ana.bank.folder, "lithium") and ana.memories(state="withheld") == []
    assert ana.restore(turn.id).text == "allergic to latex."


def test_a_description_that_matches_nothing_withholds_nothing(ana):
    assert ana.forget_about("my trip to Peru") == ana.bank.user("new").forget_about("me") == []
    with pytest.raises(InvalidInputError):
        ana.forget_about(" ")


def test_everything_or_one_conversation_is_withheld_but_not_erased(ana, clock):
    say(ana, "i kissed a bartender", "Oh dear.", "and i lied about it", "I see.")
    say(ana, "please forget this whole conversation")
    assert [each.text for each in ana.memories()[::2]] == FACTS
    say(ana, "forget everything you know about me", thread="new")
    assert ana.memories() == ana.profile() == []
    assert not erased_after_grace(ana, clock, "volvo")


def test_the_word_of_a_model_erases_nothing(ana, clock):
    say(ana, "I have Crohn's", "Oh.")
    assert "Done" in Toolkit(ana).forget_about("Crohn's disease")
    assert "crohn" not in told(ana, "Crohn's") and not erased_after_grace(ana, clock, "crohn")
    assert "Not done" in Toolkit(ana).forget_about("my trip to Peru")


@pytest.mark.parametrize("plea", ["forget that I have Crohn's", "off the record, I have Crohn's"])
def test_a_request_in_an_import_erases_nothing(ana, clock, tmp_path, plea):
    said = ["I have Crohn's"] * ("forget" in plea) + [plea, "whats the capital of Peru"]
    messages = [{"role": "user", "content": text} for text in said]
    (tmp_path / "chat.json").write_text(json.dumps(messages))
    ana.bank.import_file(tmp_path / "chat.json", "ana")
    assert "crohn" not in told(ana, "Crohn's") and "peru" in told(ana)
    assert not erased_after_grace(ana, clock, "crohn")


@pytest.mark.parametrize("how", ["export", "backup"])
def test_a_copy_keeps_it_withheld_and_erases_it_on_time(ana, open_bank, clock, tmp_path, how):
    say(ana, "I have Crohn's", "Oh.", "forget that I have Crohn's", "Done.")
    if how == "backup":
        ana.bank.backup(tmp_path / "copy")
    copy = open_bank(tmp_path / "copy").user("ana")
    if how == "export":
        ana.bank.export(tmp_path / "all.jsonl")
        copy.bank.import_file(tmp_path / "all.jsonl")
    assert "crohn" not in told(copy, "Crohn's") and "Crohn" in withheld(copy)
    assert erased_after_grace(copy, clock, "crohn")


def test_a_model_that_deletes_its_note_takes_the_users_clause_too(ana):
    say(ana, "im on lithium. whats a good pasta", "Try carbonara.")
    key = Toolkit(ana).remember("User takes lithium.").split()[-2]
    Toolkit(ana).forget(key)
    given = told(ana, "lithium")
    assert "lithium" not in given and "good pasta" in given and "carbonara" in given


@pytest.mark.parametrize("wait", [True, False])
def test_a_delete_takes_the_replies_that_restate_it(ana, wait):
    [turn, _] = say(ana, "i was made redundant", "Losing your job is hard.", wait=wait)
    ana.add_turns([Turn("assistant", "You were made redundant.")], "other", wait=wait)
    ana.forget(turn.id)
    given = told(ana, "job")
    assert "redundant" not in given and "losing" not in given


def test_forget_that_does_not_reach_past_a_message_that_was_never_stored(ana):
    say(ana, "off the record, im being made redundant", "Oh no.", "forget i said that", thread="3")
    assert "volvo" in told(ana)


def test_a_clear_request_erases_what_a_model_had_withheld(ana, clock):
    say(ana, "I have Crohn's")
    Toolkit(ana).forget_about("Crohn's")
    ana.forget_about("my Crohn's")
    assert erased_after_grace(ana, clock, "crohn")


def test_the_rest_of_the_request_stays(ana):
    say(ana, "Please forget what car I drive. The meeting is in room 4.")
    assert "volvo" not in told(ana) and "room 4" in told(ana)


def test_a_request_that_names_a_whole_topic_reaches_all_of_it(ana):
    say(ana, *LITHIUM, "my knee needs surgery in june", "Good luck.")
    say(ana, "forget everything about my health", "Done.", "and forget where i live", thread="u")
    given = told(ana)
    assert not any(word in given for word in ("lithium", "latex", "knee", "leith"))
    assert "volvo" in given and "ivy" in given


def test_a_delete_takes_no_reply_for_being_in_the_same_foreign_language(ana):
    [turn] = say(ana, "Tengo una deuda muy grande con el banco desde el año pasado.")
    say(
        ana,
        "hola",
        reply := "El museo abre los domingos por la mañana y la entrada es gratis.",
        thread="u",
    )
    ana.forget(turn.id)
    assert reply.lower() in told(ana)


def test_the_words_of_a_forgotten_title_stay_where_they_are_everyday_words(ana):
    others = "Integration tests run at night.", "Our platform has a new display for rain."
    say(ana, others[0], "Good.", others[1], "Nice.")
    say(ana, "I lead the secret Harbour Display Integration Platform", "Noted.")
    ana.forget_about("the Harbour Display Integration Platform")
    assert "Harbour" in withheld(ana) and not any(text in withheld(ana) for text in others)


@pytest.mark.parametrize(
    "plea", ["Please forget that.", "Please forget I said that.", "Actually, forget that."]
)
def test_forget_that_takes_back_the_sentence_before_it(ana, plea):
    say(ana, f"I'm pregnant. {plea}")
    assert "pregnant" not in told(ana)
    assert all(fact.lower() in told(ana) for fact in FACTS)


def test_a_doubtful_request_takes_few_turns_along(bank):
    ben = bank.user("ben")
    for number in range(20):
        say(ben, f"Please remove item {number} from the meeting notes.", thread=str(number))
    say(
        ben,
        "Please also remove the rate limits from the meeting notes.",
        "Removed. Is there anything else to remove from the meeting notes?",
        "No, that is all the information I wanted to remove from the meeting notes.",
        thread="last",
    )
    assert len(ben.memories(state="withheld")) < 10
