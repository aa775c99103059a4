import re

import pytest
from playwright.sync_api import expect

from fadewell import Note

GREENHOUSE = (
    "Odile finished the greenhouse behind the shed in March. The frame arrived bent, so we "
    "straightened it with a borrowed clamp. The glass went in on the last day, after the rain had "
    "stopped. There is still a heap of packaging to take away, and the path needs gravel. Next "
    "spring we want to grow tomatoes and peppers in it, and perhaps a lemon tree as well. The "
    "neighbours have already asked for a shelf of their own to start seedlings on."
)
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> in Oslo'

expect.set_options(timeout=30_000)


def rows(page, where="#memories"):
    return page.locator(f"{where} .row")


def test_the_sliders_change_levels_and_reinforce_nothing(page, url, ana, clock):
    ana.remember(GREENHOUSE)
    clock.advance(1)
    before = ana.memories()
    page.goto(url)

    for days, level in ((0, "full"), (7, "summary"), (13, "essence"), (20, "ghost")):
        page.get_by_label("Days ahead").fill(str(days))
        expect(page.locator("#cards .chip")).to_have_text([level])
        expect(page.locator("#block")).to_have_text(ana.later(days).context(budget=800).text)

    page.get_by_label("Question").fill("Who finished the greenhouse?")
    expect(page.locator("#cards .chip")).to_have_text(["full"])
    page.get_by_label("Token budget").fill("70")
    expect(page.locator("#cards .chip")).to_have_text([re.compile("summary|essence")])
    expect(page.locator("#cards mark").first).to_contain_text("Odile finished the greenhouse")
    expect(page.locator("#used")).to_contain_text("of 70 tokens")
    assert ana.memories() == before


def test_a_slow_answer_never_overwrites_a_newer_one(page, url, ana):
    ana.remember(GREENHOUSE)
    held = []
    page.route(re.compile(r"days=7\b"), lambda route: held.append(route))
    page.goto(url)
    expect(page.locator("#cards .chip")).to_have_text(["full"])

    for days in (7, 13, 20):
        page.get_by_label("Days ahead").fill(str(days))
    while not held:
        page.wait_for_timeout(10)
    with page.expect_response(re.compile(r"days=7\b")):
        held[0].continue_()

    expect(page.locator("#preview")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#cards .chip")).to_have_text(["ghost"])


def test_the_list_pages_searches_and_follows_the_chosen_user(page, url, bank, ana, clock):
    ana.remember("The kettle is broken.", kind="failure")
    ana.add_notes(Note(f"Locker {number} holds ropes.") for number in range(11))
    bank.user("ben").remember("Ben plays the oboe.")
    clock.advance(4)
    page.goto(url)

    expect(page.locator("#levels-legend")).to_contain_text("11 full")
    expect(rows(page, "#weakest").first).to_contain_text("kettle")
    expect(rows(page)).to_have_count(10)
    page.get_by_role("button", name="Next", exact=True).click()
    expect(rows(page)).to_contain_text(["Locker 0", "kettle"])
    expect(page.locator("#next")).to_be_disabled()

    page.get_by_label("Search memories").fill("kettle")
    expect(rows(page).first).to_contain_text("kettle")
    page.get_by_label("Search memories").fill("")
    page.get_by_label("User and namespace").select_option("ben / default")
    expect(rows(page)).to_have_text([re.compile("oboe")])


def test_pin_edit_restore_and_forget(page, url, ana):
    old = ana.remember("My desk is on floor 2")
    new = ana.remember("My desk is on floor 5")
    page.goto(url)
    rows(page).click()
    dialog = page.locator("#detail")
    expect(rows(page, "#links").first).to_contain_text("floor 2")
    expect(dialog.locator(".trace").first).to_be_attached()

    dialog.get_by_role("button", name="Pin", exact=True).click()
    expect(page.locator("#pin")).to_have_text("Unpin")
    dialog.get_by_label("Text").fill("  ")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("The text is empty")
    dialog.get_by_label("Text").fill("My desk is on floor 6")
    dialog.get_by_role("button", name="Save").click()
    expect(rows(page, "#history")).to_contain_text(["the value changed", "edited", "floor 6"])
    assert (ana.get(new.id).text, ana.get(new.id).pinned) == ("My desk is on floor 6", True)

    rows(page, "#history").first.click()
    dialog.get_by_role("button", name="Restore").click()
    expect(rows(page)).to_have_count(2)

    page.once("dialog", lambda question: question.dismiss())
    dialog.get_by_role("button", name="Forget").click()
    assert ana.get(old.id).state == "active"
    page.once("dialog", lambda question: question.accept())
    dialog.get_by_role("button", name="Forget").click()
    expect(rows(page)).to_have_count(1)
    assert [memory.id for memory in ana.memories()] == [new.id]


def test_stored_markup_is_shown_as_text(page, url, bank):
    bank.user(MARKUP).remember(MARKUP, tags=[MARKUP])
    page.goto(url)
    page.get_by_label("User and namespace").select_option(f"{MARKUP} / default")
    rows(page).click()

    for place in ("#memories", "#weakest", "#cards", "#block", "#facts"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


@pytest.mark.parametrize("width", [375, 1280])
def test_a_long_word_does_not_widen_the_page(page, url, ana, width):
    ana.remember("long" * 100)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(url)
    for place in ("#memories", "#weakest", "#cards"):
        expect(page.locator(place)).to_contain_text("longlong")
    assert page.locator("html").evaluate("root => root.scrollWidth") <= width
