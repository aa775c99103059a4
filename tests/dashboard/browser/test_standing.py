"""What is open, what has ended and what is withheld."""

from datetime import timedelta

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
    settle,
)


@on_both_databases
def test_an_item_is_open_until_it_is_done_and_can_be_reopened(page, visit, ana, clock):
    ana.remember("The lift is out of order.", expires=clock() + timedelta(hours=1))
    for text in ("gotta call the dentist", "still need to book the MOT", "dentist is done"):
        clock.advance(1)
        ana.add_turns([Turn("user", text)])
    visit()
    expect(page.locator("#open-items .said")).to_have_text(["still need to book the MOT"])
    expect(page.locator("#notes")).to_have_text("No notes.")

    open_tab(page, "Ended")
    expect(entry(page, "dentist")).to_contain_text("Done · 2025-01-09 · by “dentist is done”")
    expect(entry(page, "lift")).to_contain_text("Expired · 2025-01-06")
    act(page, "Restore", "dentist").click()
    expect(entry(page, "dentist")).to_have_count(0)
    open_tab(page, "What holds")
    expect(page.locator("#open-items .said")).to_have_count(2)


def test_a_list_does_not_restore_what_changed_elsewhere(page, visit, ana):
    both = ana.remember("I live in Hanoi and have a dog.")
    ana.remember("I moved to Berlin.")
    visit("ended")
    expect(entry(page, "Hanoi")).to_be_visible()
    ana.update(both.id, priority=9)

    act(page, "Restore", "Hanoi").click()
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    assert ana.get(both.id).outdated


def test_a_rejected_entry_shows_nowhere_but_under_withheld_until_it_is_restored(page, visit, ana):
    ana.add_turns(CHAT[:1])
    visit()
    answer(page, yes=True)
    act(page, "Reject", "peanuts").click()
    expect(page.locator("#counts")).to_contain_text("1 withheld")

    for name, shown in (("What holds", "Nothing yet"), ("Memories", "snack"), ("Preview", "snack")):
        open_tab(page, name)
        expect(page.locator(".view:visible")).to_contain_text(shown)
        assert "peanuts" not in page.locator("body").inner_text()
    open_tab(page, "Withheld")
    expect(entry(page, "peanuts").locator("s")).to_have_text("I am allergic to peanuts.")
    expect(entry(page, "peanuts")).to_contain_text("rejected as wrong · kept until you erase it")
    act(page, "Restore", "peanuts").click()
    expect(page.locator("#counts")).to_contain_text("0 withheld")
    assert [each.text for each in ana.profile()] == ["I am allergic to peanuts"]


def test_withheld_words_are_erased_after_a_question(page, visit, ana):
    [turn] = ana.add_turns([Turn("user", "my salary is 52k. whats a sensible rent?")])
    ana.forget_about("my salary is 52k")
    visit("withheld")
    expect(entry(page, "52k")).to_contain_text("will be erased on 2025-01-13")

    answer(page, yes=False)
    act(page, "Erase", "52k").click()
    settle(page)
    assert "52k" in ana.get(turn.id).text
    answer(page, yes=True)
    act(page, "Erase", "52k").click()
    expect(page.locator("#withholdings")).to_contain_text("Nothing is withheld")
    assert ana.get(turn.id).text == "whats a sensible rent?"


def test_the_panel_restores_withheld_words_and_leaves_ended_ones(page, visit, ana):
    both = ana.remember("I live in Hanoi. My salary is 52k.")
    ana.remember("I moved to Berlin.")
    ana.forget_about("my salary")
    visit(memory=both.id)

    expect(page.locator("#withheld-parts")).to_contain_text("52k")
    button(page, "Restore words").click()
    expect(page.locator("#withheld")).to_be_hidden()
    expect(page.locator("#outdated-parts")).to_contain_text("Hanoi")
