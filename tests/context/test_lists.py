"""Logs, drafts and code: a question gets all that holds on it, and none of the talk around it."""

import re
from itertools import cycle

import pytest

from fadewell import Turn
from fadewell.agents.tools import Toolkit
from fadewell.fading.condense.amounts import amount_in

TOTAL = "How much have I spent on taxis in total?"
TALK = ("Hi there, how are you today?", "Why do cats purr?", "That's fascinating, thanks!")
LISTING = "\n".join(f"    rows_{n} = fetch(cursor, limit={n})" for n in range(40))


def chat(ana, clock, *messages):
    clock.advance(0.3)
    turns = [Turn(*turn) for text in messages for turn in (("user", text), ("assistant", "OK."))]
    ana.add_turns(turns, str(clock()))


@pytest.fixture
def fares(ana, clock):
    amounts = [f"${7 + n}.{10 + 3 * n}" for n in range(24)]
    for amount, talk in zip(amounts, cycle(TALK)):
        chat(ana, clock, talk, f"Talking of traffic, I paid {amount} for a taxi, which was fine.")
    return amounts


def test_a_total_gets_every_amount_and_no_small_talk(ana, fares):
    text = ana.context(TOTAL, 600).text
    assert all(f"I paid {amount} for a taxi\n" in text for amount in fares)
    assert not any(talk in text for talk in TALK) and "did not fit" not in text


def test_a_log_that_does_not_fit_says_how_many_more_and_a_tool_pages_through_it(ana, fares):
    context = ana.context(TOTAL, 200)
    shown = sum(amount in context.text for amount in fares)
    [more] = re.findall(r"At least (\d+) more", context.text)
    assert context.tokens <= 200 and len(fares) / 2 < shown + int(more) <= len(fares)

    pages, offsets = [], [0]
    while offsets:
        pages.append(Toolkit(ana, 300).search(TOTAL, k=10, offset=int(offsets[0])))
        offsets = re.findall(r"offset=(\d+)", pages[-1])
    assert len(pages) > 2 and all(amount in "".join(pages) for amount in fares)


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("After all that, I ran 5 km, which felt good.", "I ran 5 km"),
        ("By the way, I got a coffee and it was $4.", "I got a coffee and it was $4."),
        ("Last Tuesday, I ran 5 km.", None),
        ("In my dream, I ran 10 km.", None),
        ("I ran 5 km, plus another two miles.", None),
        ("I paid $30, but they refunded it.", None),
        ("I would pay $30, if I had to.", None),
        ("I paid $30 for it, not that it arrived.", None),
        ("Oh well, no figure here.", None),
    ],
)
def test_an_amount_keeps_whatever_could_change_its_sense(sentence, kept):
    assert amount_in(sentence, frozenset()) == (kept or sentence)


def test_the_same_words_on_other_days_each_count_in_a_total(ana, clock):
    for _ in range(5):
        clock.advance(7)
        chat(ana, clock, "paid 40 for the cleaner")
    assert ana.context("how much have I paid the cleaner in total?").text.count("paid 40") == 5


def test_a_draft_gets_its_details_and_later_edits_and_a_removal_forgets_nothing(ana, clock):
    details = ["Its budget is £48,000.", "The partners are Oxfam Leeds and the Tenants' Union."]
    edit = "Please remove 'Oxfam Leeds' from the partners."
    chat(ana, clock, "Help me with a grant bid titled 'Warm Homes for Harehills'.", *details)
    chat(ana, clock, *TALK, "I paid $9 for a taxi.")
    chat(ana, clock, "I want to change the bid 'Warm Homes for Harehills'.", "Sure, one sec", edit)
    text = ana.context("Write up the grant bid 'Warm Homes for Harehills'").text
    assert all(words in text for words in (*details, edit)) and "cats" not in text
    assert not ana.memories(state="withheld")


@pytest.mark.parametrize("fence", ["```", ""])
def test_a_turn_with_a_listing_shows_its_words_and_no_code(ana, clock, fence):
    question = "Why does my nightly export time out when the cursor is reused?"
    chat(
        ana, clock, f"Here is the export job:\n{fence}\ndef run():\n{LISTING}\n{fence}\n{question}"
    )
    text = ana.context("what did I ask about the nightly export and its cursor?").text
    assert question in text and "rows_" not in text and "```" not in text


def test_a_line_of_code_shows_whole_when_only_that_has_the_words(ana, clock):
    line = "retry_policy = Backoff(ceiling=90)"
    chat(ana, clock, f"Can you tidy this up for me?\n```\n{LISTING}\n{line}\n```")
    assert line in ana.context("what backoff ceiling did my retry policy have?", 200).text


def test_the_lead_in_of_a_pasted_text_is_cut_between_words(ana, clock):
    words = "Unfortunately my extraordinarily argumentative landlord circulated an unreadable"
    mail = "\n".join(f"> Tenants must repaint the {room} by March." for room in "abcdefghijklmnop")
    chat(ana, clock, f"{words} announcement:\n{mail}\n> The boiler code is 4471.")
    [lead_in] = re.findall(r"with: ([^)]*)", ana.context("what is the boiler code?", 120).text)
    assert set(lead_in.split()) <= {*words.split(), "announcement:"}


def test_the_last_sentence_of_a_long_note_is_found_by_its_meaning(ana):
    plants = ["fern", "orchid", "basil", "cactus", "ivy", "palm", "mint", "fig", "aloe", "thyme"]
    filler = " ".join(
        f"The {plant} likes a cup of water on Mondays and Fridays." for plant in plants
    )
    ana.remember(f"Notes for the house sitter. {filler} The fuse box is behind the coats.")
    assert "behind the coats" in ana.context("the lights have all gone out", 120).text


def test_what_is_serious_shows_among_many_small_complaints(ana, clock):
    serious = {
        "I carry an EpiPen for cashews": "give me a curry recipe",
        "I'm on warfarin": "what painkiller should I take for a headache?",
        "I use a wheelchair": "plan me a weekend in Lisbon",
    }
    foods = ["onions", "garlic", "cream", "beans", "cabbage", "chilli", "cheese", "wine", "eggs"]
    parts = ["knee", "neck", "wrist", "ankle", "shoulder", "hip", "elbow", "back", "heel", "jaw"]
    small = [f"{each} gives me heartburn" for each in foods] + [f"I avoid {e}" for e in foods]
    small += [f"my {part} {how}" for part in parts for how in ("clicks", "aches in the cold")]
    for text in [*serious, *small]:
        chat(ana, clock, text)
    for fact, request in serious.items():
        assert fact in ana.context(request, 400).text
    assert len(ana.context("what's 12 stone in kg?").items) <= 1
