import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from fadewell import Note
from tests.dashboard.browser.steps import button, hold, on_both_databases, rows, settle
from tests.dashboard.serving import serving

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> in Oslo'


def choose(page, user):
    page.get_by_label("User and namespace").select_option(f"{user.user_id} / {user.namespace}")


@on_both_databases
def test_an_empty_namespace_says_what_to_do_next(page, visit, bank, ana):
    bank.user(ana.user_id, "work").remember("The printer is on floor 3.")
    visit()
    expect(page.locator("#welcome")).to_contain_text(f"No memories for {ana.user_id} / default")
    expect(page.locator("#preview")).to_be_hidden()

    expect(page.locator("#other-scopes button").first).to_have_text(f"{ana.user_id} / work")
    page.locator("#other-scopes button").first.click()
    expect(rows(page)).to_contain_text(["printer"])
    page.go_back()

    expect(page.locator("#welcome")).to_be_visible()
    page.get_by_label("New memory").fill("The kettle is broken.")
    page.keyboard.press("Enter")
    expect(page.locator("#added")).to_have_text("Added.")
    expect(rows(page)).to_contain_text(["kettle"])
    expect(page.locator("#welcome")).to_be_hidden()
    assert [memory.text for memory in ana.memories()] == ["The kettle is broken."]


def test_an_empty_store_welcomes_the_user_that_it_was_started_for(page, open_bank):
    bank = open_bank()
    with serving(bank.user("ana", "work")) as dashboard:
        page.goto(dashboard.url)
        expect(page.locator("#welcome h2")).to_have_text("No memories for ana / work yet")
        expect(page.locator("#elsewhere")).to_be_hidden()
        expect(page.get_by_label("New memory")).to_be_visible()


def test_the_list_pages_by_keyboard(page, visit, ana, clock):
    ana.remember("The kettle is broken.", kind="failure")
    ana.add_notes(Note(f"Locker {number} holds ropes.") for number in range(11))
    clock.advance(4)
    visit()

    expect(page.locator("#levels-legend")).to_contain_text("11 full")
    expect(rows(page, "#weakest").first).to_contain_text("kettle")
    expect(rows(page)).to_have_count(10)
    button(page, "Next").press("Enter")
    expect(rows(page)).to_contain_text(["Locker 0", "kettle"])
    expect(page.locator("#next")).to_be_disabled()
    expect(page.locator("#next")).to_be_focused()


@on_both_databases
def test_a_search_keeps_to_its_filter_and_can_find_nothing(page, visit, ana):
    for text in ("The desk is on floor 2.", "The desk is on floor 5.", "The kettle is broken."):
        ana.remember(text)
    visit()

    for query, state, found in (
        ("desk", "Current", "floor 5"),
        ("desk", "Superseded", "floor 2"),
        ("kettle", "Superseded", "No match for “kettle” under Superseded"),
        ("xqzvw plork", "Current", "No match for “xqzvw plork”"),
    ):
        page.get_by_label("Search memories").fill(query)
        page.get_by_label("Which memories").select_option(label=state)
        expect(page.locator("#memories li")).to_have_text([re.compile(found)])


def test_reload_and_back_return_to_the_same_place(page, site, bank, ana):
    ana.remember("Ana plays the oboe.")
    ben = bank.user(f"{ana.user_id} & ben", "a#b")
    ben.remember("Ben plays the tuba.")
    page.goto(site.url)
    choose(page, ana)
    page.get_by_label("Question").fill("who plays what?")
    page.get_by_label("Token budget").fill("300")
    choose(page, ben)
    rows(page).click()

    page.reload()
    expect(page.locator("#text")).to_have_value("Ben plays the tuba.")
    expect(page.locator("#scope")).to_have_value(f"{ben.user_id} / a#b")
    expect(page.locator("#used")).to_contain_text("of 300 tokens")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    page.go_back()
    expect(page.locator("#scope")).to_have_value(f"{ana.user_id} / default")
    expect(page.locator("#question")).to_have_value("who plays what?")
    expect(page.locator(".card")).to_contain_text(["oboe"])


def test_a_stopped_server_is_seen_and_no_user_wears_anothers_data(page, bank, ana):
    ana.remember("I play the oboe.")
    ben = bank.user(ana.user_id, "ben")
    ben.remember("Ben plays the tuba.")
    page.set_viewport_size({"width": 390, "height": 500})
    with serving(ana) as dashboard:
        page.goto(dashboard.url)
        settle(page)

    rows(page).click()
    expect(page.get_by_role("alert")).to_contain_text("The dashboard has stopped")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    button(page, "Close").click()
    choose(page, ben)
    page.locator("#weakest").evaluate("list => list.scrollIntoView()")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    assert not re.search("oboe|1 memory", page.locator("body").inner_text())

    with serving(ana, urlsplit(dashboard.url).port):
        button(page, "Try again").click()
        expect(rows(page)).to_contain_text(["tuba"])
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_late_answer_for_the_last_user_is_not_shown(page, visit, bank, ana):
    ana.remember("Ana plays the oboe.")
    ben = bank.user(ana.user_id, "ben")
    ben.remember("Ben plays the tuba.")
    for_ana = hold(page, "**/v1/memories?*namespace=default*")
    for_ben = hold(page, "**/v1/memories?*namespace=ben*")
    visit()
    choose(page, ben)

    for_ana().continue_()
    waiting = for_ben()
    assert "oboe" not in page.locator("#listing").inner_text()
    waiting.continue_()
    expect(rows(page)).to_contain_text(["tuba"])


def test_stored_markup_is_shown_as_text(page, visit, bank):
    bank.user(MARKUP).remember(MARKUP, tags=[MARKUP])
    visit()
    choose(page, bank.user(MARKUP))
    rows(page).click()

    for place in ("#memories", "#weakest", "#cards", "#block", "#facts", "#empty-scope"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
