import re

from playwright.sync_api import expect

from fadewell import Note
from tests.dashboard.browser.steps import (
    button,
    on_both_databases,
    rows,
)


@on_both_databases
def test_memories_with_the_word_lead_and_guesses_are_marked(page, visit, ana):
    for text in ("The dentist is in Zürich.", "A toothache needs a filling.", "Bins go out today."):
        ana.remember(text)
    visit()

    page.get_by_label("Search memories").press_sequentially("dentist")
    expect(page.locator("#memories mark")).to_have_text(["dentist"])
    expect(rows(page, "#guesses")).to_have_text([re.compile("toothache.*guess")])
    expect(page.get_by_label("Search memories")).to_be_focused()

    for query, found in (("bi", "Bins"), ("zur", "Zürich"), ("xqzvw", "No memory .* has “xqzvw”")):
        page.get_by_label("Search memories").fill(query)
        expect(page.locator("#memories li")).to_have_text([re.compile(found)])
    expect(page.locator("#guessed")).to_be_hidden()


def test_a_search_keeps_to_its_filter(page, visit, ana):
    for text in ("The desk is on floor 2.", "The desk is on floor 5.", "My salary is 52k."):
        ana.remember(text)
    ana.forget_about("my salary")
    visit("memories")

    for query, state, found in (
        ("desk", "Current", "floor 5"),
        ("desk", "Superseded", "floor 2"),
        ("52k", "Current", "No memory under Current"),
        ("52k", "Withheld", "salary"),
    ):
        page.get_by_label("Search memories").fill(query)
        page.get_by_label("Which memories").select_option(label=state)
        expect(page.locator("#memories li")).to_have_text([re.compile(found)])


def test_every_match_is_reached_by_pages(page, visit, ana):
    ana.add_notes(Note(f"Locker {number} holds ropes.") for number in range(11))
    visit("memories", search="rop")

    expect(rows(page)).to_have_count(10)
    button(page, "Next").click()
    expect(rows(page)).to_have_text([re.compile("Locker 0")])
