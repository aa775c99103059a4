"""What is sent, and the life of the facts that come back."""

import json
from datetime import timedelta

import pytest

from fadewell import MemoryType, Turn
from tests.extraction.support import LEEDS, YORK, extracted, facts, say
from tests.trust.support import files_holding

TEO = ("he collects old maps", "My brother Teo collects old maps.")


def test_a_fact_is_tied_to_its_turn_and_searchable(bank, ana, model):
    chat = [
        Turn("user", "need a present for my brother teo"),
        Turn("assistant", "Books and socks are safe choices. What does he like?"),
        Turn("user", "He collects  old maps, any shops?", tags=["gifts"], metadata={"app": "web"}),
    ]
    model.facts = [("He collects  old maps", TEO[1])]
    turn = ana.add_turns(chat, wait=False)[-1]
    assert model.asked == []
    bank.flush()

    [request] = model.asked
    assert request["messages"]["2"]["before"] == ["assistant: What does he like?"]
    fact = ana.search("what does Teo collect?")[0].memory
    assert (fact.text, fact.type, fact.derived_from) == (TEO[1], MemoryType.EXTRACTED, turn.id)
    assert (fact.tags, fact.metadata) == (("gifts",), {"app": "web", "quote": model.facts[0][0]})
    assert (ana.stats().llm_calls, ana.stats().queued) == (1, 0)


def test_only_the_users_own_words_of_priority_3_and_up_are_sent(bank, ana, model):
    mail = 'fix the grammar in this: "I has lived in Zagreb since four years"'
    ana.remember("The safe is behind the Zither.", priority=2)
    ana.add_turns(
        [
            Turn("assistant", "I live in Zurich."),
            Turn("Ben", "i live in zanzibar"),
            Turn("user", "i live in zug", priority=2),
            Turn("user", "Is it Zaragoza?", role="tool"),
            Turn("user", mail, priority=3),
        ]
    )
    bank.flush()
    [request] = model.asked
    assert "fix the grammar" in request["messages"]["1"]["text"]
    assert "z" not in json.dumps(request).lower()


def test_it_is_off_by_default(extracting, model, caplog):
    with extracting(extract=False) as bank:
        say(bank.user("ana"), YORK[0])
        bank.flush()
        assert bank.user("ana").stats().queued == 0
    assert model.asked == []
    assert "llm= is not used" in caplog.text


def test_a_change_supersedes_and_can_be_undone(bank, ana, model, clock):
    model.facts = [("sold the van", "I no longer own a van.", "The van is a blue Transit.")]
    old = ana.remember("The van is a blue Transit.", pinned=True)
    clock.advance(1)
    say(ana, "finally sold the van lol")
    bank.flush()
    [new] = extracted(ana)
    assert model.asked[0]["known"] == ["The van is a blue Transit."]
    assert (ana.get(old.id).superseded_by, new.pinned) == (new.id, True)
    assert ana.restore(old.id).state == "active"
    assert extracted(ana) == [new]


@pytest.mark.parametrize("in_one_batch", [True, False])
def test_the_later_fact_holds_whichever_is_stored_first(bank, ana, model, clock, in_one_batch):
    model.facts = [("on nights", "I am on nights.", "I am on day shifts.")]
    model.facts.insert(0, ("on day shifts", "I am on day shifts.", "I am on nights."))
    say(ana, "on nights now ugh")
    if not in_one_batch:
        bank.flush()
    say(ana, "on day shifts atm", thread="imported", at=clock() - timedelta(days=30))
    bank.flush()
    assert facts(ana) == ["I am on nights."]


def test_an_unrelated_fact_is_not_replaced(bank, ana, model):
    model.facts = [(*YORK, "I am allergic to penicillin.")]
    allergy = ana.remember("I am allergic to penicillin.")
    say(ana, YORK[0])
    bank.flush()
    assert (facts(ana), ana.get(allergy.id).state) == ([YORK[1]], "active")


def test_the_known_facts_are_the_nearest(bank, ana, model):
    ana.remember(YORK[1])
    for number in range(24):
        ana.remember(f"Locker {number} holds the ropes.")
    say(ana, "leaving york soon")
    bank.flush()
    assert YORK[1] in model.asked[0]["known"]
    assert len(model.asked[0]["known"]) == 20


def test_a_repeat_adds_nothing_but_a_remembered_fact_outlives_the_turn(bank, ana):
    turns = say(ana, YORK[0], f"like i said {YORK[0]}")
    bank.flush()
    say(ana, f"{YORK[0]} remember", thread="other")
    bank.flush()
    assert facts(ana) == [YORK[1]]
    kept = ana.remember(YORK[1])
    ana.forget(*turns)
    assert ana.get(kept.id).text == YORK[1]


@pytest.mark.parametrize("way", ["turn", "thread", "fact", "user"])
def test_a_fact_is_erased_with_its_source_and_what_it_changed_holds_again(bank, ana, clock, way):
    say(ana, YORK[0], thread="old")
    bank.flush()
    clock.advance(1)
    [turn] = say(ana, LEEDS[0])
    bank.flush()
    [fact] = extracted(ana)
    assert fact.text == LEEDS[1]
    {
        "turn": lambda: ana.forget(turn),
        "thread": lambda: ana.forget_thread("chat"),
        "fact": lambda: ana.forget(fact.id),
        "user": ana.erase,
    }[way]()
    bank.flush()
    assert LEEDS[1] not in facts(ana)
    assert files_holding(bank.folder, "I moved to Leeds") == []
    if way in ("turn", "thread"):
        assert facts(ana) == [YORK[1]]
    elif way == "fact":  # The turn still tells of the move, so York may stay in the history.
        assert YORK[1] in facts(ana) + [m.text for m in extracted(ana, "superseded")]


@pytest.mark.parametrize("way", ["forget", "erase", "edit"])
def test_nothing_comes_back_from_a_call_that_was_under_way(bank, ana, model, way):
    model.facts = [YORK, ("i keep bees", "I keep bees in York.")]
    turn, _ = say(ana, YORK[0], "i keep bees")
    model.meanwhile = [
        {
            "forget": lambda: ana.forget(turn),
            "erase": ana.erase,
            "edit": lambda: ana.update(turn, "hello"),
        }[way]
    ]
    bank.flush()
    assert facts(ana) == []  # The other turn's fact took its town from the first.
    assert len(model.asked) == (1 if way == "erase" else 2)


def test_an_edit_redoes_the_facts_even_if_made_without_the_llm(bank, ana, open_bank):
    [turn] = say(ana, YORK[0])
    bank.flush()
    open_bank(llm={"batch_wait": 3600}).user("ana").update(turn, LEEDS[0])
    assert facts(ana) == []
    bank.flush()
    assert facts(ana) == [LEEDS[1]]


def test_a_forgotten_fact_stays_forgotten_when_its_turn_is_edited(bank, ana, model):
    [turn] = say(ana, YORK[0])
    bank.flush()
    ana.forget(extracted(ana)[0].id)
    model.facts = [(YORK[0], "I am living in York."), ("i keep bees", "I keep bees.")]
    ana.update(turn, f"{YORK[0]} and i keep bees")
    bank.flush()
    assert facts(ana) == ["I keep bees."]


def test_facts_survive_an_export_and_stay_tied_to_their_turns(
    bank, ana, clock, open_bank, tmp_path
):
    say(ana, YORK[0])
    clock.advance(1)
    [turn] = say(ana, LEEDS[0])
    bank.flush()
    bank.export(tmp_path / "all.jsonl")
    copy = open_bank(tmp_path / "copy")
    copy.import_file(tmp_path / "all.jsonl")
    [fact] = extracted(ana)
    assert extracted(copy.user("ana")) == [fact]
    assert YORK[1] in [m.text for m in copy.user("ana").history(fact.id)]
    copy.user("ana").forget(turn)
    assert facts(copy.user("ana")) == [YORK[1]]
