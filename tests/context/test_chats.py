"""Contexts on the traffic of an agent: casual messages, long replies and follow-ups."""

import re

import pytest

from fadewell import NotFoundError, Turn
from fadewell.agents.tools import Toolkit
from tests.texts import BOILER

ADVICE = (
    "Here are some things to weigh. Start with the season, since prices move with it. Compare "
    "a few options before you commit to one. Read recent reviews, and ask about refunds. Keep "
    "a little money aside for surprises, and tell someone at home about your plans."
)


def chat(user, thread, *texts):
    """The user and the assistant take turns."""
    turns = [Turn(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]
    return user.add_turns(turns, thread)


def recalled(context):
    return [item.text for item in context.items if item.section == "recalled"]


def test_an_aside_is_shown_alone_with_a_short_key_that_recalls_the_turn(open_bank):
    ana = open_bank(writing={"profile": False}).user("ana")
    said = (
        "Can you help me word a reminder to the tenants about the recycling rota? It should be "
        "friendly but firm, since the last two were ignored. By the way the stock photo licence "
        "cost 340 euros. Make the reminder fit on half a page, with room for a signature."
    )
    saved, _ = chat(ana, "rota", said, ADVICE)
    context = ana.context("how much did the photo licence cost?", 70)
    assert recalled(context) == ["By the way the stock photo licence cost 340 euros."]
    [key] = re.findall(r"\[m\d{6}\]", context.text)
    assert ana.recall(key).id == saved.id == ana.recall(f"recall:fiber:{saved.id}").id


def test_a_short_key_that_fits_two_memories_names_both(ana, monkeypatch):
    numbers = iter([123456000001, 123456000002])
    monkeypatch.setattr("secrets.randbelow", lambda _: next(numbers))
    ana.remember("The gate sticks.")
    ana.remember("The ferry is late.")
    with pytest.raises(NotFoundError, match="m123456000001 and m123456000002"):
        ana.recall("m123456")


def test_the_users_words_come_first_unless_the_assistants_are_asked_for(ana):
    reply = f"For a leaking tent, I would use Kestrel seam sealer on the flysheet. {ADVICE}"
    said = "The tent leaked at the seams on Saturday."
    chat(ana, "tent", said, reply)
    assert ana.search("what went wrong with my tent?")[0].memory.text == said
    assert reply not in ana.context("I want to go camping with the tent").text
    assert reply in ana.context("which sealer did you recommend for the tent?").text


def test_an_echo_does_not_keep_an_old_value_alive(ana, clock):
    chat(ana, "first", "The weekly meeting is in Room 12.", "Noted.")
    for day in ("Your weekly meeting is in Room 12.", "It's in Room 12.", "Room 12, as you said."):
        clock.advance(1)
        chat(ana, day, "where's the meeting?", day)
    clock.advance(1)
    chat(ana, "change", "Room 30 now", "Okay.")
    assert ana.search("which room is the meeting in?")[0].memory.text == "Room 30 now"
    for budget in (30, 45, 60, 80, 120, 400):
        text = ana.context("which room is the meeting in?", budget, reinforce=False).text
        assert "Room 30" in text or "Room 12" not in text
    assert text.count("Room 12") == 1


@pytest.mark.parametrize("change", ["Room 13 now!", "Room 13 now, btw"])
def test_the_next_number_is_a_change_whatever_mark_follows_now(ana, change):
    chat(ana, "first", "The workshop is in Room 12")
    chat(ana, "change", change)
    assert change in ana.search("where is the workshop?", 1)[0].text


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("Your locker code is 4471.", []),
        ("Got it! I'll remember that your locker code is 4471. Bye.", ["Got it! Bye."]),
    ],
)
def test_a_reply_does_not_bring_back_what_was_forgotten(ana, clock, reply, left):
    said, _ = chat(ana, "gym", "my locker code is 4471", reply)
    clock.advance(2)
    chat(ana, "later", "what is the code again?", "The code of your locker is 4471.")
    ana.forget(said.id)
    assert "4471" not in ana.context("what did you say my locker code was?").text
    assert [memory.text for memory in ana.memories(thread="gym")] == left
    assert not any("4471" in hit.memory.text for hit in ana.search("locker code 4471"))


def test_forgetting_leaves_a_reply_that_adds_something(ana):
    said, reply = chat(ana, "t", "my bakery needs a name", "Name your bakery Crumbs.")
    ana.forget(said.id)
    assert ana.get(reply.id).text == "Name your bakery Crumbs."


def test_a_follow_up_is_read_with_the_turns_before_it(ana):
    limit = "My budget for a trip is 1,500 pounds at most."
    ana.remember(limit)
    ana.remember("The printer jams on thick paper.")
    recent = [
        "I want to go away in May.",
        Turn("assistant", "Lovely! Where to?"),
        "Somewhere warm.",
    ]
    items = ana.context("So what would you pick?", recent=recent).items
    assert [(item.text, item.score is not None) for item in items] == [(limit, True)]
    assert recalled(ana.context("why does the printer jam?", recent=recent)) == [
        "The printer jams on thick paper."
    ]


def test_small_talk_and_general_knowledge_recall_nothing(ana):
    messages = ["hi", "go on", "yes please", "thanks a million!", "what's the capital of Spain?"]
    for n, message in enumerate(messages):
        chat(ana, f"t{n}", message, f"Hi! Thanks for asking. The capital of Spain is big. {ADVICE}")
    chat(ana, "trip", "The train across Spain was slow.", ADVICE)
    assert [recalled(ana.context(message)) for message in messages] == [[]] * 5
    assert recalled(ana.context("go on", recent=["tell me about sourdough"])) == []
    assert recalled(ana.context("Spain"))


def test_a_pasted_text_is_searched_by_what_is_asked_of_it(ana):
    ana.remember("The invoice address is 4 Quay Street.")
    chat(ana, "old", "The radiators were bled on Friday.", ADVICE)
    pasted = f"{BOILER} " * 4 + "\n\nanyway, what is the invoice address?"
    assert ana.search(pasted)[0].memory.text == "The invoice address is 4 Quay Street."


def test_a_sentence_said_in_six_threads_shows_once_with_its_latest_date(ana, clock):
    for n in range(6):
        chat(ana, f"t{n}", "The allotment floods every spring.", "I see.")
        clock.advance(1)
    context = ana.context("what happens to the allotment?")
    [item] = [item for item in context.items if "allotment" in item.text]
    assert item.memory.at.day == 11


def test_what_the_prompt_has_of_a_memory_is_not_repeated(ana):
    first, second = "The kayak is stored in the boathouse.", "The kayak paddle is cracked."
    [saved] = chat(ana, "t", f"{first} {second}")
    assert recalled(ana.context("kayak", known={saved.id: first})) == [second]
    assert ana.context("kayak", known={saved.id: f"{first} {second}"}).text == ""


@pytest.fixture
def week(ana, clock):
    """Conversations on Monday, Tuesday and Wednesday, and it is Thursday."""
    for topic, end in [
        ("help with the tax return for the shop", "which receipts count as expenses"),
        ("plan the seating for the wedding", "put the cousins by the window"),
        ("the import script crashes on empty rows", "next comes the retry logic for timeouts"),
    ]:
        chat(ana, topic, "hi", "Hello!", topic, ADVICE, end, f"Right: {end}, step one.", "thanks")
        clock.advance(1)
    return ana


def test_where_were_we_gets_the_end_of_the_latest_conversation(week):
    chat(week, "today", "hello")
    text = week.context("where did we get to?").text
    assert "retry logic" in text
    assert "import script" in text
    assert "wedding" not in text
    assert "thanks" not in text


def test_a_day_or_a_week_gets_its_topics(week, clock):
    monday = week.context("what were we doing on Monday?").text
    assert "tax return" in monday
    assert "wedding" not in monday
    clock.advance(6)
    text = week.context("what did we do last week", 150).text
    assert all(topic in text for topic in ("tax return", "wedding", "import script"))


def test_a_digest_fades(ana, clock):
    topics = ["roof", "gutter", "chimney", "cellar", "porch", "attic", "fence", "drain", "boiler"]
    chat(ana, "house", *(t for topic in topics for t in (f"The {topic} needs repair.", ADVICE)))
    sizes = []
    for _ in range(4):
        items = ana.context(thread="house", reinforce=False).items
        sizes.append(sum(item.memory.type == "turn" for item in items))
        clock.advance(6)
    assert sizes == [6, 4, 3, 2]


def test_what_do_you_know_about_me_gets_the_facts_and_no_advice(ana):
    ana.remember("Ana's bicycle is a green tandem.")
    chat(ana, "t", "I am allergic to walnuts.", f"I know a lot about that. {ADVICE}")
    text = ana.context("so what do you know about me?").text
    assert "walnuts" in text
    assert "tandem" in text
    assert "assistant" not in text


def test_a_count_draws_on_every_thread(open_bank):
    ana = open_bank(writing={"profile": False}).user("ana")
    talk = [f"About that concert, part {n} of the concert programme was long." for n in range(9)]
    chat(ana, "long", *(text for said in talk for text in (said, "I see.")))
    for band in ("Lumen", "Harrow", "Tidal"):
        chat(ana, band, f"Went to see {band} in concert.", ADVICE)
    text = ana.context("how many concerts have I been to?", 150).text
    assert all(band in text for band in ("Lumen", "Harrow", "Tidal"))


def test_the_last_sentence_of_a_long_note_is_found_by_its_meaning(ana):
    rota = " ".join(f"Bin {n} goes out on the evening before collection day." for n in range(30))
    ana.remember(f"{rota} The stopcock is behind the boiler.")
    assert "The stopcock is behind" in ana.context("where do I shut off the water?", 100).text


def test_an_outdated_turn_has_the_same_mark_and_dates_in_a_tool_result(ana, clock):
    [old] = chat(ana, "t", "The boat came out of the water yesterday.")
    clock.advance(3)
    ana.remember("The boat is back in the water.", replaces=old.id)
    line = "- 2025-01-06 (outdated) user: The boat came out of the water yesterday. [yesterday = "
    assert line in ana.context("where is the boat?").text
    assert line in Toolkit(ana).search("where is the boat?")


def test_a_question_about_advice_gets_the_reply_that_shares_no_word_with_it(ana):
    advice = (
        "Skipping usually means a worn chain or a stretched cable. Turn the barrel adjuster a "
        "quarter turn anticlockwise, and measure the chain with a wear gauge."
    )
    chat(ana, "bike", "my bike keeps skipping gears, its a 9 speed shimano", advice)
    chat(ana, "holiday", "where should we go in may", ADVICE)
    assert "barrel adjuster" in ana.context("what did you say to do about the gears?").text


def test_a_reply_is_found_by_a_question_that_the_prompt_holds_already(ana):
    asked, _ = ana.add_turns(
        [
            Turn("user", "what shoes, mine are ancient"),
            Turn(
                "assistant", "Look at the Gel-Nimbus, the Ghost or the Clifton. Get fitted first."
            ),
        ]
    )
    text = ana.context("which shoes did u recommend again", exclude=[asked.id]).text
    assert "Clifton" in text and "ancient" not in text


def test_old_small_talk_is_not_recalled_for_a_task(ana):
    for said in ("any good dinner recipes?", "ok cool thx", "yes go on", "no mushrooms tho"):
        ana.add_turns([Turn("user", said), Turn("assistant", "Sure.")])
    text = ana.context("go and find me a cool dinner recipe").text
    assert "mushrooms" in text and "thx" not in text and "go on" not in text
