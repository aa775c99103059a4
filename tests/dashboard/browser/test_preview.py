import re

from playwright.sync_api import expect

from fadewell import Note, Turn
from tests.dashboard.browser.steps import (
    CHAT,
    GREENHOUSE,
    hold,
    settle,
)


def test_the_sliders_change_levels_and_reinforce_nothing(page, visit, ana, clock):
    ana.remember(GREENHOUSE)
    clock.advance(1)
    before = ana.memories()
    visit("preview")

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


def test_a_slow_answer_never_overwrites_a_newer_one(page, visit, ana):
    ana.remember(GREENHOUSE)
    slow = hold(page, "**/v1/context?*", "POST", days_ahead=7)
    visit("preview")
    expect(page.locator("#cards .chip")).to_have_text(["full"])

    for days in (7, 13, 20):
        page.get_by_label("Days ahead").fill(str(days))
    slow().continue_()

    settle(page)
    expect(page.locator("#cards .chip")).to_have_text(["ghost"])


def test_the_best_hit_leads_and_each_card_names_its_section(page, visit, ana, clock):
    ana.remember(GREENHOUSE)
    clock.advance(1)
    ana.add_turns(CHAT[:1])
    ana.remember("Bins go out on Tuesday.", pinned=True)
    ana.add_turns([Turn("user", "From now on, keep your answers short.")])
    visit("preview", question="Who finished the greenhouse?")

    expect(page.locator("#cards .section")).to_have_text(["recalled", "pinned", "profile"])
    expect(page.locator(".card")).to_contain_text(
        [re.compile("match.*Odile"), "Bins", "answers short"]
    )


def test_pins_that_do_not_fit_are_named(page, visit, ana):
    pins = (f"Locker {number} in the north hall holds the climbing ropes." for number in range(6))
    ana.add_notes(Note(text, pinned=True) for text in pins)
    left_out = [ana.get(each).text for each in ana.context(budget=60, reinforce=False).left_out]
    visit("preview", budget=60)

    expect(page.locator("#left-out")).to_contain_text(f"{len(left_out)} pins are left out")
    expect(page.locator("#left-out bdi")).to_have_text(left_out)
    page.get_by_label("Token budget").fill("800")
    expect(page.locator("#left-out")).to_be_hidden()


def test_what_a_later_day_or_a_new_question_changes_is_in_view(page, visit, ana):
    ana.add_notes(Note(f"Locker {number} holds ropes.", pinned=True) for number in range(14))
    ana.remember(GREENHOUSE)
    visit("preview")
    expect(page.locator(".card")).to_have_count(15)
    greenhouse = page.locator(".card", has_text="Odile")
    expect(greenhouse).not_to_be_in_viewport()

    page.get_by_label("Days ahead").fill("14")
    expect(page.locator("#since-today")).to_contain_text("1 memory differs from today")
    expect(greenhouse).to_contain_text("full today")
    expect(greenhouse).to_be_in_viewport()

    page.get_by_label("Question").fill("Who finished the greenhouse?")
    expect(greenhouse).to_contain_text("match")
    expect(greenhouse).to_be_in_viewport()
    expect(page.get_by_label("Question")).to_be_focused()
