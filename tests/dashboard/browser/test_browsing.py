import re
import shlex
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from fadewell import Note
from tests.dashboard.browser.steps import (
    answer,
    button,
    choose,
    entry,
    hold,
    open_tab,
    rows,
    settle,
)
from tests.dashboard.serving import serving

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> in Oslo'


def test_an_empty_namespace_says_what_to_do_next(page, visit, bank, ana):
    bank.user(ana.user_id, "work").remember("The printer is on floor 3.")
    visit()
    expect(page.locator("#welcome")).to_contain_text(f"No memories for {ana.user_id} / default")
    expect(page.locator("#tabs")).to_be_hidden()

    expect(page.locator("#other-scopes button").first).to_have_text(f"{ana.user_id} / work")
    page.locator("#other-scopes button").first.click()
    expect(entry(page, "printer")).to_be_visible()
    page.go_back()

    expect(page.locator("#welcome")).to_be_visible()
    page.get_by_label("New memory").fill("The kettle is broken.")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_have_text("Added.")
    expect(rows(page)).to_contain_text(["kettle"])
    expect(page.locator("#welcome")).to_be_hidden()
    expect(rows(page)).to_be_in_viewport()
    expect(page.get_by_label("New memory")).to_be_focused()
    assert [memory.text for memory in ana.memories()] == ["The kettle is broken."]


def test_an_empty_store_welcomes_the_user_that_it_was_started_for(page, open_bank, tmp_path):
    bank = open_bank(tmp_path / "Ana's store")
    with serving(bank.user("ana", "my work")) as dashboard:
        page.goto(dashboard.url)
        expect(page.locator("#welcome h2")).to_have_text("No memories for ana / my work yet")
        expect(page.locator("#elsewhere")).to_be_hidden()
        expect(page.get_by_label("New memory")).to_be_visible()

        options = ["--store", str(bank.folder), "--user", "ana", "--namespace", "my work"]
        assert [*map(shlex.split, page.locator("#welcome code").all_inner_texts())] == [
            ["fadewell", "import", "FILE", *options],
            ["fadewell", "init", *options],
        ]


def test_reload_and_back_return_to_the_same_place(page, site, bank, ana):
    ana.remember("Ana plays the oboe.")
    ben = bank.user(f"{ana.user_id} & ben", "a#b")
    ben.remember("Ben plays the tuba.")
    page.goto(site.url)
    choose(page, ana)
    open_tab(page, "Preview")
    page.get_by_label("Question").fill("who plays what?")
    page.get_by_label("Token budget").fill("300")
    choose(page, ben)
    page.locator(".card", has_text="tuba").click()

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
        page.goto(f"{dashboard.url}#view=memories")
        expect(rows(page)).to_have_count(1)
        settle(page)
    port = urlsplit(dashboard.url).port

    rows(page).click()
    expect(page.get_by_role("alert")).to_contain_text("The dashboard has stopped")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    button(page, "Close").click()
    choose(page, ben)
    page.locator("#weakest").evaluate("list => list.scrollIntoView()")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.locator("#problem code")).to_have_text(
        f"fadewell dashboard --port {port} --store {bank.folder} "
        f"--user {ana.user_id} --namespace ben"
    )
    assert not re.search("oboe|1 memory", page.locator("body").inner_text())

    with serving(ana, port):
        button(page, "Try again").click()
        expect(rows(page)).to_contain_text(["tuba"])
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_late_answer_for_the_last_user_is_not_shown(page, visit, bank, ana):
    ana.remember("Ana plays the oboe.")
    ben = bank.user(ana.user_id, "ben")
    ben.remember("Ben plays the tuba.")
    for_ana = hold(page, "**/v1/memories?*namespace=default*")
    for_ben = hold(page, "**/v1/memories?*namespace=ben*")
    visit("memories")
    choose(page, ben)

    for_ana().continue_()
    waiting = for_ben()
    assert "oboe" not in page.locator("#listing").inner_text()
    waiting.continue_()
    expect(rows(page)).to_contain_text(["tuba"])


def test_stored_markup_is_shown_as_text(page, visit, bank):
    bank.user(MARKUP).remember(MARKUP, tags=[MARKUP])
    visit("memories")
    choose(page, bank.user(MARKUP))

    for name, places in {
        "What holds": ["#notes", "#empty-scope", "#init-command"],
        "Preview": ["#cards", "#block"],
        "Memories": ["#memories", "#weakest"],
    }.items():
        open_tab(page, name)
        for place in places:
            expect(page.locator(place)).to_contain_text(MARKUP)
    rows(page).click()
    expect(page.locator("#facts")).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_turned_page_starts_in_view_and_keeps_the_focus(page, visit, ana, clock):
    ana.remember("The kettle is broken.", kind="failure")
    ana.add_notes(Note(f"Locker {number} holds ropes.") for number in range(19))
    clock.advance(4)
    page.set_viewport_size({"width": 390, "height": 500})
    visit("memories")

    expect(page.locator("#levels-legend")).to_contain_text("19 full")
    expect(rows(page, "#weakest").first).to_contain_text("kettle")
    rows(page).nth(9).scroll_into_view_if_needed()
    (turn := button(page, "Next")).press("Enter")
    expect(rows(page).last).to_contain_text("kettle")
    expect(rows(page).first).to_be_in_viewport()
    expect(turn).to_be_in_viewport()
    expect(turn).to_be_disabled()
    expect(turn).to_be_focused()


def test_another_user_gets_no_draft_search_or_filter(page, visit, bank, ana):
    ana.remember("Ana plays the oboe.")
    (ben := bank.user(ana.user_id, "ben")).remember("Ben plays the tuba.")
    visit("memories", state="dormant")
    page.fill("#new-text", "Ana's secret")
    page.fill("#search", "oboe")

    asked = answer(page, yes=False)
    choose(page, ben)
    expect(page.locator("#scope")).to_have_value(f"{ana.user_id} / default")
    expect(page.locator("#new-text")).to_have_value("Ana's secret")
    assert "not added" in asked[0]

    answer(page, yes=True)
    choose(page, ben)
    expect(rows(page)).to_contain_text(["tuba"])
    for control in ("#new-text", "#search", "#state"):
        expect(page.locator(control)).to_have_value("")


@pytest.mark.parametrize("site", ["postgres"], indirect=True)
def test_a_command_names_the_database_without_its_password(page, visit, postgres):
    visit()
    expect(page.locator("#init-command")).to_contain_text("postgresql://postgres@")
    assert postgres.password not in page.content()
