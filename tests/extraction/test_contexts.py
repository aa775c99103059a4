"""Extracted facts in the profile, and in what a model is shown."""

import pytest
from langchain.agents import create_agent

from fadewell_langchain import FadewellMiddleware
from tests.agents.scripted import Script
from tests.extraction.support import YORK, extracted, facts, say
from tests.trust.support import files_holding

CHAT = ("my son arlo starts school soon", "hes allergic to peanuts, what do i pack for lunch")
ARLO = ("hes allergic to peanuts", "My son Arlo is allergic to peanuts.")


def profile(user):
    return [entry.text for entry in user.profile()]


def test_a_fact_takes_the_place_of_the_entry_that_it_resolves(bank, ana, model, clock):
    model.facts = [ARLO]
    *_, turn = say(ana, *CHAT)
    bank.flush()
    [entry] = [entry for entry in ana.profile() if "peanuts" in entry.text]
    assert (entry.text, entry.fades) == (ARLO[1].rstrip("."), False)
    clock.advance(200)
    shown = ana.context("ideas for a birthday cake").text
    assert (ARLO[1] in shown, shown.count("peanuts")) == (True, 1)
    ana.forget(turn)
    assert not any("peanuts" in text for text in profile(ana))
    assert files_holding(bank.folder, "Arlo is allergic") == []


def test_a_fact_may_stand_for_several_entries(bank, ana, model):
    model.facts = [("my daughter mia, shes 6", "My daughter Mia is 6 years old.")]
    say(ana, "any ideas for party games? my daughter mia, shes 6")
    bank.flush()
    assert profile(ana) == ["My daughter Mia is 6 years old"]


def test_an_entry_that_says_more_than_its_fact_stays(bank, ana, model):
    model.facts = [("im allergic to shellfish", "I am allergic to shellfish.")]
    say(ana, "im allergic to shellfish and penicillin")
    bank.flush()
    assert facts(ana) == ["I am allergic to shellfish."]
    assert profile(ana) == ["im allergic to shellfish and penicillin"]


@pytest.mark.parametrize("undo", ["forget", "update"])
def test_an_entry_that_was_rejected_does_not_return_as_a_fact(bank, ana, undo):
    say(ana, YORK[0])
    [entry] = ana.profile()
    ana.forget(entry.id) if undo == "forget" else ana.update(entry.id, "i live in hull")
    bank.flush()
    assert facts(ana) == []


@pytest.mark.parametrize(("keep_earlier", "left"), [(False, []), (True, [YORK[0]])])
def test_a_fact_is_forgotten_with_the_entry_that_it_stood_for(bank, ana, keep_earlier, left):
    say(ana, YORK[0])
    bank.flush()
    ana.forget(extracted(ana)[0].id, keep_earlier=keep_earlier)
    assert profile(ana) == left


@pytest.mark.parametrize("query", [None, "where do I live?", "what is the wifi password?"])
def test_a_context_says_nothing_twice(bank, ana, model, query):
    model.facts = [YORK, ("the wifi password is tulip", "The wifi password is tulip.")]
    turns = say(ana, YORK[0], "the wifi password is tulip, how do i make a qr code of it")
    bank.flush()
    assert len(facts(ana)) == 2
    shown = ana.context(query).text.lower()
    assert shown.count("york") == 1
    assert shown.count("tulip") == 1 or (shown.count("tulip"), query) == (0, "where do I live?")
    assert ana.context(query, exclude=turns).text == ""


def test_an_old_turn_shows_with_the_fact_that_changed_it(bank, ana, model, clock):
    old = ("spare key is under the blue pot", "The spare key is under the blue pot.")
    model.facts = [old, ("gave it to nadia", "I gave the key to Nadia.", old[1])]
    say(ana, "spare key is under the blue pot, is that safe")
    clock.advance(3)
    say(ana, "ok gave it to nadia", thread="later")
    bank.flush()
    assert facts(ana) == ["I gave the key to Nadia."]
    assert "Nadia" in ana.context("what is under the blue pot?").text


def test_through_an_agent(bank, model, clock):
    model.facts, script = [ARLO], Script()
    agent = create_agent(script.model(), middleware=[FadewellMiddleware(bank, user_id="ana")])

    def send(text, thread):
        agent.invoke({"messages": [("user", text)]}, {"configurable": {"thread_id": thread}})

    for text in CHAT:
        send(text, "school")
    bank.flush()
    clock.advance(120)
    send("need a cake recipe for saturday", "party")
    assert (ARLO[1] in script.seen, script.seen.count("peanuts")) == (True, 1)
