import re

from playwright.sync_api import expect

from fadewell import Turn
from tests.dashboard.browser.steps import (
    CHAT,
    act,
    answer,
    button,
    entry,
    on_both_databases,
    open_tab,
    rows,
    settle,
)


@on_both_databases
def test_entries_can_be_traced_pinned_corrected_and_rejected(page, visit, ana, clock):
    ana.add_turns(CHAT)
    clock.advance(1)
    ana.add_turns([Turn("user", "I moved to Berlin.")], "later")
    visit()

    expect(page.locator(".topic")).to_contain_text([re.compile("health.*peanuts"), "home"])
    entry(page, "peanuts").locator(".quotation").click()
    expect(page.locator("#text")).to_have_value(CHAT[0].text)
    button(page, "Close").click()

    act(page, "Pin", "peanuts").press("Enter")
    expect(act(page, "Unpin", "peanuts")).to_be_focused()

    act(page, "Correct", "peanuts").click()
    expect(page.locator("#detail-title")).to_have_text("Profile entry")
    expect(rows(page, "#source")).to_contain_text(["snack for the train"])
    page.fill("#text", "I am allergic to cashews.")
    button(page, "Save").click()
    expect(page.locator("#saved")).to_have_text("Saved.")
    settle(page)
    button(page, "Close").click()
    expect(entry(page, "cashews").locator(".chip")).to_have_text("pinned")
    expect(entry(page, "cashews").locator(".quotation")).to_contain_text("allergic to peanuts")

    answer(page, yes=True)
    act(page, "Reject", "Berlin").click()
    expect(entry(page, "Berlin")).to_have_count(0)
    expect(entry(page, "Hanoi")).to_be_visible()
    assert len(ana.profile()) == 2


def test_a_long_topic_unfolds(page, visit, ana):
    causes = ("peanuts", "shellfish", "penicillin", "latex", "bee stings")
    ana.add_turns(Turn("user", f"I am allergic to {cause}.") for cause in causes)
    visit()

    expect(page.locator(".entry")).to_have_count(4)
    button(page, "1 more").click()
    expect(page.locator(".entry")).to_have_count(5)


def test_a_forgotten_clause_is_erased_from_its_source(page, visit, ana):
    turn = ana.add_turns(CHAT[:1])[0]
    visit(memory=ana.profile()[0].id)
    expect(button(page.locator("#detail"), "Reject")).to_be_visible()
    asked = answer(page, yes=True)
    button(page, "Forget").click()
    expect(page.locator("#detail")).to_be_hidden()
    assert "erased" in asked[0]
    assert ana.get(turn.id).text == "whats a good snack for the train to Porto"


def test_a_turn_is_outdated_by_the_correction_of_its_entry(page, visit, ana):
    turn = ana.add_turns(CHAT[:1])[0]
    ana.update(ana.profile()[0].id, "I am allergic to cashews.")
    visit(memory=turn.id)
    expect(page.locator("#ending")).to_contain_text("Outdated in part")
    expect(page.locator("#outdated-parts")).to_contain_text("allergic to peanuts")


def test_a_double_click_pins_an_entry_for_every_prompt(page, visit, ana):
    ana.add_turns([Turn("user", "I love horror films."), Turn("user", "I love jazz.")])
    visit()
    act(page, "Pin", "horror").click(click_count=1)
    expect(page.locator("#counts")).to_contain_text("1 pinned")
    settle(page)
    act(page, "Unpin", "horror").dispatch_event("click", {"detail": 2})

    open_tab(page, "Preview")
    page.get_by_label("Question").fill("why is the sky blue?")
    expect(page.locator(".card")).to_have_text([re.compile("pinned.*horror")])
    open_tab(page, "Memories")
    page.select_option("#state", "Pinned")
    expect(rows(page)).to_have_text([re.compile("horror")])
