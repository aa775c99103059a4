import pytest

from fadewell import Turn

LINES = ["Shall we hike on Sunday?", "yes", "Is the ridge too far?", "yes", "Then the lake it is."]


def chat(count, *, ids):
    return [
        Turn("user" if n % 2 else "assistant", text, id=f"m{n}" if ids else None)
        for n, text in enumerate(LINES[:count])
    ]


def say(user, text, speaker="user"):
    """Say something in a thread of its own, and return the memory's id."""
    [saved] = user.add_turns([Turn(speaker, text)], thread=f"thread {user.stats().total}")
    return saved.id


def texts(memories):
    return [memory.text for memory in memories]


@pytest.mark.parametrize("ids", [True, False])
def test_a_replay_adds_no_turn_and_no_strength(ana, clock, ids):
    ana.add_turns(chat(3, ids=ids))
    clock.advance(5)
    before = ana.memories()
    saved = ana.add_turns(chat(5, ids=ids))

    assert [s.action for s in saved] == ["unchanged"] * 3 + ["added"] * 2
    assert texts(ana.memories()) == LINES
    assert ana.memories()[:3] == before


def test_a_sliding_window_and_a_real_second_yes(ana):
    turns = chat(5, ids=False)
    for batch in (turns[:2], turns[1:3], turns[3:4], turns[2:]):
        ana.add_turns(batch)
    assert texts(ana.memories()) == LINES


@pytest.mark.parametrize("ids", [True, False])
def test_what_was_forgotten_stays_so_in_a_replay(ana, ids):
    ana.forget(ana.add_turns(chat(3, ids=ids))[2].id)
    ana.add_turns(chat(5, ids=ids))
    assert texts(ana.memories()) == LINES[:2] + LINES[3:]

    assert ana.forget_thread("default") == 4
    ana.add_turns(chat(5, ids=ids))
    assert ana.memories() == []


def test_our_own_block_and_system_prompts_are_not_stored(ana):
    say(ana, "The spare key is under the blue pot.")
    for _ in range(20):
        block = ana.context("Where is the spare key?").text
        assert ana.add_turns([Turn("user", block), Turn("system", "Be brief.")]) == []
    assert ana.stats().total == 1


def test_the_context_marks_the_older_turn_and_puts_the_current_one_below_it(ana, clock):
    say(ana, "My desk is on floor 2.")
    clock.advance(3)
    say(ana, "My desk is on floor 5.")

    lines = ana.context("Which floor is my desk on?").text.splitlines()
    outdated, current = [line for line in lines if "desk" in line]
    assert "floor 5" in current
    assert "outdated" not in current
    assert "(outdated) user: My desk is on floor 2." in outdated


@pytest.mark.parametrize("speaker", ["assistant", "Ben"])
def test_nobody_else_outdates_the_user(ana, speaker):
    say(ana, "The meeting is on Monday.")
    ana.remember("I live in Hanoi.")
    say(ana, "The meeting is on Friday. I live in Berlin.", speaker)
    assert [memory.outdated for memory in ana.memories()] == [(), (), ()]


def test_forgetting_a_turn_reopens_the_fact_that_it_outdated(ana):
    fact = ana.remember("My desk is on floor 2.")
    turn = say(ana, "My desk is on floor 5.")
    assert ana.get(fact.id).state == "superseded"

    ana.forget(turn)
    assert ana.get(fact.id).state == "active"


@pytest.mark.parametrize("prune", ["dormant", "delete"])
def test_an_allergy_is_in_the_context_a_year_later(open_bank, clock, prune):
    ana = open_bank(forgetting={"prune": prune}).user("ana")
    say(ana, "I'm allergic to peanuts, and I'm a bit tired today.")
    say(ana, "I'm a language model.", "assistant")
    clock.advance(365)

    assert "I'm allergic to peanuts" in ana.context("suggest a snack").text
    assert texts(ana.profile()) == ["I'm allergic to peanuts"]


def test_the_profile_is_reconciled(ana, clock):
    for text in ("I live in Hanoi.", "I'm vegan.", "I'm vegan!", "I moved to Berlin."):
        last = say(ana, text)
        clock.advance(1)
    assert texts(ana.profile()) == ["I moved to Berlin", "I'm vegan"]

    ana.forget(last)
    assert texts(ana.profile()) == ["I'm vegan", "I live in Hanoi"]


def test_forgetting_a_fact_gives_back_the_entry_that_it_outdated(ana):
    say(ana, "I live in Hanoi.")
    moved = ana.remember("I moved to Berlin.")
    assert texts(ana.profile()) == ["I moved to Berlin"]

    ana.forget(moved.id)
    assert texts(ana.profile()) == ["I live in Hanoi"]


@pytest.mark.parametrize(
    "opening",
    [
        "Here is Bob's email:\n\nHi team,\n",
        "My friend wrote:\n",
        "Fix the grammar in this text. ",
        "How do I say this in German? ",
        "Please summarise. ",
    ],
)
def test_pasted_text_says_nothing_of_the_speaker(ana, opening):
    turn = say(ana, "I'm allergic to peanuts.")
    say(ana, f"{opening}I live in Paris. I'm not allergic to peanuts.")

    assert texts(ana.profile()) == ["I'm allergic to peanuts"]
    assert ana.get(turn).outdated == ()


@pytest.mark.parametrize("opening", ["Remember this:\n", "I loved this article. "])
def test_other_openings_leave_what_follows_meant(ana, opening):
    say(ana, f"{opening}I live in Paris.")
    assert texts(ana.profile()) == ["I live in Paris"]


def test_a_tools_output_stays_out_of_the_profile(ana):
    ana.add_turns([Turn("tool", "I live in Oslo."), Turn("web", "I'm vegan.", role="function")])
    assert ana.profile() == []


def test_hurried_typing_reaches_the_profile(ana):
    say(ana, "im allergic to bees")
    assert texts(ana.profile()) == ["im allergic to bees"]


def test_the_profile_can_be_edited(ana):
    turn = say(ana, "I'm allergic to peanuts. I work at Norvik.")
    entries = {entry.text: entry.id for entry in ana.profile()}
    ana.update(entries["I'm allergic to peanuts"], text="I'm allergic to all nuts")
    ana.forget(entries["I work at Norvik"])
    assert texts(ana.profile()) == ["I'm allergic to all nuts"]

    ana.forget(turn)
    assert ana.profile() == []


def test_editing_a_dormant_outdated_turn_renews_its_entries(ana, bank, clock):
    turn = say(ana, "I live in Hanoi.")
    say(ana, "I moved to Berlin.")
    clock.advance(60)
    bank.consolidate()
    ana.update(turn, text="I'm allergic to soy.")

    entries = {entry.text: entry.superseded_by for entry in ana.profile()}
    assert entries == {"I'm allergic to soy": None, "I moved to Berlin": None}


@pytest.mark.parametrize(("share", "shown"), [(0.15, 9), (0, 0)])
def test_the_profile_takes_the_room_that_hits_leave_unless_it_has_no_share(open_bank, share, shown):
    ana = open_bank(context={"profile_share": share}).user("ana")
    foods = ["peanuts", "soy", "eggs", "wheat", "sesame", "celery", "mustard", "kiwis", "figs"]
    ana.add_turns([Turn("user", f"I'm allergic to {food}.") for food in foods])
    context = ana.context("What should I cook tonight?", budget=400)

    assert len(ana.profile()) == len(foods)
    assert sum(item.section == "profile" for item in context.items) == shown


def test_the_profile_can_be_turned_off(open_bank, clock):
    ana = open_bank(writing={"profile": False}).user("ana")
    say(ana, "I'm allergic to peanuts.")
    clock.advance(365)

    assert ana.profile() == []
    assert ana.context("How do I rebase a branch?").text == ""
