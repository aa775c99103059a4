import re

from playwright.sync_api import expect

from fadewell import Turn
from tests.dashboard.browser.steps import CHAT, answer, button, on_both_databases, rows, settle


def entry(page, words):
    return page.locator(".entry").filter(has=page.locator("> bdi", has_text=words))


def act(page, name, words):
    return entry(page, words).get_by_role("button", name=f"{name}:")


@on_both_databases
def test_entries_can_be_traced_pinned_corrected_and_rejected(page, visit, ana, clock):
    ana.add_turns(CHAT)
    clock.advance(1)
    ana.add_turns([Turn("user", "I moved to Berlin.")], "later")
    visit()

    expect(page.locator(".topic")).to_contain_text([re.compile("health.*peanuts"), "home"])
    entry(page, "peanuts").locator(".source").click()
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
    expect(page.locator(".card").filter(has_text="cashews").locator(".section")).to_have_text(
        "pinned"
    )
    expect(entry(page, "cashews").locator(".source")).to_contain_text("allergic to peanuts")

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
