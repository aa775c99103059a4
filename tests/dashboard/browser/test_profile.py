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


def test_a_rejected_clause_is_withheld_in_its_source_until_it_is_restored(page, visit, ana):
    turn = ana.add_turns(CHAT)[0]
    visit()
    asked = answer(page, yes=True)
    act(page, "Reject", "peanuts").click()
    expect(entry(page, "peanuts")).to_have_count(0)
    assert "withheld" in asked[0]

    rows(page).filter(has_text="withheld in part").click()
    expect(page.locator("#withheld-parts li")).to_have_text(["I am allergic to peanuts."])
    assert "peanuts" not in ana.recall(turn.id).text
    button(page, "Restore").click()
    expect(page.locator("#withheld")).to_be_hidden()
    expect(entry(page, "peanuts")).to_have_count(1)


def test_a_withheld_memory_is_listed_searched_and_restored(page, visit, ana):
    ana.add_turns([Turn("user", "I am allergic to peanuts.")])
    ana.forget(ana.profile()[0].id, keep_earlier=True)
    visit()
    expect(page.locator("#counts")).to_contain_text("1 withheld")
    page.select_option("#state", "Withheld")
    page.fill("#search", "latex")
    expect(page.locator("#memories")).to_contain_text("No match")
    page.fill("#search", "peanuts")
    rows(page).click()
    button(page, "Restore").click()
    expect(page.locator("#counts")).to_contain_text("0 withheld")
    assert "peanuts" in ana.context("allergies").text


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
