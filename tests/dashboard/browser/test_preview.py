import re

from playwright.sync_api import expect

from fadewell import Turn
from tests.dashboard.browser.steps import CHAT, GREENHOUSE, hold, on_both_databases, settle


def test_the_sliders_change_levels_and_reinforce_nothing(page, visit, ana, clock):
    ana.remember(GREENHOUSE)
    clock.advance(1)
    before = ana.memories()
    visit()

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
    visit()
    expect(page.locator("#cards .chip")).to_have_text(["full"])

    for days in (7, 13, 20):
        page.get_by_label("Days ahead").fill(str(days))
    slow().continue_()

    settle(page)
    expect(page.locator("#cards .chip")).to_have_text(["ghost"])


@on_both_databases
def test_the_best_hit_leads_and_each_card_names_its_section(page, visit, ana, clock):
    ana.remember(GREENHOUSE)
    clock.advance(1)
    ana.add_turns(CHAT[:1])
    ana.remember("Bins go out on Tuesday.", pinned=True)
    ana.add_turns([Turn("user", "From now on, keep your answers short.")])
    visit(question="Who finished the greenhouse?")

    expect(page.locator("#cards .section")).to_have_text(["recalled", "pinned", "profile"])
    expect(page.locator(".card")).to_contain_text(
        [re.compile("best hit.*Odile"), "Bins", "answers short"]
    )
