import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.steps import (
    CHAT,
    answer,
    button,
    hold,
    on_both_databases,
    rows,
    settle,
)


def versions(user, memory_id):
    return [version.text for version in user.history(memory_id)]


@on_both_databases
def test_pin_edit_restore_and_forget(page, visit, ana):
    old = ana.remember("The desk is on floor 2")
    new = ana.remember("The desk is on floor 5")
    visit("memories")
    rows(page).click()
    panel = page.locator("#detail")
    expect(rows(page, "#links")).to_have_text([re.compile("floor 2.*fact · outdated by this one")])
    expect(panel.locator(".trace").first).to_be_attached()

    button(panel, "Pin").dblclick(delay=100)
    expect(page.locator("#pin")).to_have_text("Unpin")
    page.fill("#text", "  ")
    button(panel, "Save").click()
    expect(panel.get_by_role("alert")).to_contain_text("The text is blank")
    page.fill("#text", "The desk is on floor 6")
    button(panel, "Save").click()
    expect(rows(page, "#history")).to_contain_text(["the value changed", "edited", "floor 6"])
    assert (ana.get(new.id).text, ana.get(new.id).pinned) == ("The desk is on floor 6", True)

    rows(page, "#history").first.click()
    button(panel, "Restore").click()
    expect(rows(page)).to_have_count(2)

    answer(page, yes=False)
    button(panel, "Forget").click()
    assert ana.get(old.id).state == "active"
    answer(page, yes=True)
    button(panel, "Forget").click()
    expect(panel).to_be_hidden()
    expect(rows(page)).to_have_count(1)
    assert [memory.id for memory in ana.memories()] == [new.id]


def test_history_tells_each_ending_and_an_old_wording_comes_back(page, visit, ana, clock):
    turn = ana.add_turns(CHAT)[1]
    for text in ("Apples are a good snack for the train.", "Try pears on the train to Porto."):
        clock.advance(2)
        ana.update(turn.id, text)
    visit(memory=turn.id)

    expect(page.locator("#history small")).to_have_text(
        [
            "Ended on 2025-01-08 09:00: edited",
            "Ended on 2025-01-10 09:00: edited",
            "Holds now",
        ]
    )
    expect(rows(page, "#links")).to_contain_text(["next to it in the conversation"] * 2)
    expect(rows(page, "#links")).to_have_count(2)

    rows(page, "#history").first.click()
    button(page, "Restore").click()
    expect(page.locator("#saved")).to_have_text("Restored.")
    expect(rows(page, "#history")).to_have_count(4)
    expect(page.locator("#text")).to_have_value(CHAT[1].text)
    expect(page.locator("#text")).to_be_editable()
    assert ana.get(turn.id).text == CHAT[1].text


def test_the_panel_says_which_part_is_outdated(page, visit, ana, clock):
    both = ana.remember("I live in Hanoi and have a dog.")
    clock.advance(3)
    ana.remember("I moved to Berlin.")
    visit(memory=both.id)

    expect(page.locator("#ending")).to_contain_text("Outdated in part on 2025-01-09")
    expect(page.locator("#outdated-parts li")).to_have_text(["I live in Hanoi"])
    expect(rows(page, "#ended-by")).to_contain_text(["I moved to Berlin"])
    button(page, "Restore").click()
    expect(page.locator("#outdated")).to_be_hidden()


def test_a_dormant_memory_is_explained_and_can_be_woken(page, visit, bank, ana, clock):
    saved = ana.remember("The kettle is broken.")
    clock.advance(400)
    bank.consolidate()
    visit(memory=saved.id)

    expect(page.locator("#dormant")).to_be_visible()
    button(page, "Restore").click()
    expect(page.locator("#dormant")).to_be_hidden()
    assert ana.get(saved.id).state == "active"


def test_a_save_shows_progress_stores_once_and_keeps_later_typing(page, visit, ana):
    saved = ana.remember("One.")
    visit(memory=saved.id)
    saving = hold(page, "**/v1/memories/*", "PATCH")
    page.fill("#text", "Two.")
    button(page, "Save").dblclick()
    expect(page.locator("#saved")).to_have_text("Saving…")
    page.fill("#text", "Three.")
    saving().continue_()

    expect(rows(page, "#history")).to_have_count(2)
    expect(page.locator("#text")).to_have_value("Three.")
    button(page, "Save").click()
    expect(page.locator("#saved")).to_have_text("Saved.")
    button(page, "Save").click()
    expect(page.locator("#saved")).to_have_text("Saved.")
    assert versions(ana, saved.id) == ["One.", "Two.", "Three."]


def test_a_panel_closed_during_a_save_stays_closed_and_loses_nothing(page, visit, ana):
    visit("memories", memory=ana.remember("One.").id)

    def save_and_close(text):
        saving = hold(page, "**/v1/memories/*", "PATCH")
        page.fill("#text", text)
        button(page, "Save").click()
        button(page, "Close").click()
        return saving()

    save_and_close("Two.").continue_()
    expect(rows(page)).to_contain_text(["Two."])
    expect(page.locator("#detail")).to_be_hidden()

    rows(page).click()
    save_and_close("Three.").abort()
    expect(page.get_by_role("alert")).to_contain_text("Your edit was not saved")
    rows(page).click()
    expect(page.locator("#text")).to_have_value("Three.")


def test_a_change_from_elsewhere_is_not_overwritten_unasked(page, visit, ana):
    saved = ana.remember("One.")
    visit(memory=saved.id)

    def collide(mine, theirs):
        page.fill("#text", mine)
        ana.update(saved.id, theirs)
        button(page, "Save").click()
        expect(page.get_by_role("alert")).to_contain_text(theirs)
        expect(page.locator("#text")).to_have_value(mine)
        assert ana.get(saved.id).text == theirs

    collide("Mine.", "Theirs.")
    button(page, "Keep my edit").click()
    expect(page.locator("#saved")).to_have_text("Saved.")
    settle(page)
    collide("Mine again.", "Theirs again.")
    button(page, "Discard my edit").click()

    expect(page.locator("#text")).to_have_value("Theirs again.")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert versions(ana, saved.id) == ["One.", "Theirs.", "Mine.", "Theirs again."]


def test_an_unsaved_edit_is_never_dropped_without_a_question(page, visit, ana):
    turn = ana.add_turns(CHAT)[1]
    visit("memories", search="rice cakes")
    rows(page).first.click()
    page.fill("#text", "Try pears.")

    for leave in (
        lambda: page.keyboard.press("Escape"),
        lambda: page.keyboard.press("Escape"),
        button(page, "Close").click,
        button(page.locator("#detail"), "Pin").click,
        rows(page, "#links").first.click,
        lambda: page.evaluate("history.back()"),
        lambda: page.evaluate("location.reload()"),
    ):
        answer(page, yes=False)
        with page.expect_event("dialog"):
            leave()
        expect(page.locator("#text")).to_have_value("Try pears.")
        expect(page).to_have_url(re.compile(turn.id))
    assert versions(ana, turn.id) == [CHAT[1].text]

    answer(page, yes=True)
    button(page.locator("#detail"), "Pin").click()
    expect(page.locator("#pin")).to_have_text("Unpin")
    assert ana.get(turn.id).text == "Try pears."

    page.fill("#priority", "9")
    asked = answer(page, yes=True)
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    assert (asked, ana.get(turn.id).priority) == (["Discard your unsaved edit?"], 5)


@pytest.mark.parametrize(("name", "outcome"), [("Restore", "restored"), ("Forget", "forgotten")])
def test_what_changed_elsewhere_is_not_restored_or_forgotten(page, visit, ana, name, outcome):
    both = ana.remember("I live in Hanoi and have a dog.")
    ana.remember("I moved to Berlin.")
    visit(memory=both.id)
    expect(page.locator("#outdated")).to_be_visible()
    changed = ana.update(both.id, "I live in Hanoi and have a cat.")
    if name == "Forget":
        answer(page, yes=True)

    button(page, name).click()
    expect(page.locator("#saved")).to_have_text(f"Not {outcome}: the memory was changed elsewhere.")
    expect(page.get_by_role("alert")).to_contain_text(changed.text)
    assert ana.get(both.id).revision == changed.revision


def test_a_blank_or_a_vanished_memory_is_explained_in_plain_words(page, visit, ana):
    saved = ana.remember("One.")
    visit("memories")
    page.fill("#new-text", "  ")
    button(page, "Add").click()
    expect(page.get_by_role("alert")).to_contain_text("Type something to remember")

    rows(page).click()
    page.fill("#text", "Two.")
    ana.forget(saved.id)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("This memory is gone")
    expect(page.locator("#text")).to_have_value("Two.")
    answer(page, yes=True)
    button(page, "Close").click()
    expect(page.get_by_role("alert")).to_have_count(0)
