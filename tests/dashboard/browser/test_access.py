"""On a phone, by keyboard, and with weak sight."""

from pathlib import Path

from playwright.sync_api import expect

from tests.dashboard.browser.steps import (
    CHAT,
    GREENHOUSE,
    answer,
    button,
    open_tab,
    rows,
    settle,
)

CONTRASTS = (Path(__file__).parent / "contrast.js").read_text()
AA = 4.5


def test_a_phone_gives_a_row_its_whole_width(page, visit, ana):
    ana.add_turns(CHAT)
    ana.remember("long" * 100)
    visit()

    for name in ("What holds", "Preview", "Memories"):
        open_tab(page, name)
        expect(page.locator(".view:visible")).to_contain_text("longlong")
        for width in (1280, 320, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.locator("html").evaluate("root => root.scrollWidth") <= width
    rows(page).first.click()
    expect(page.locator("#text")).to_be_visible()
    assert page.locator("#detail").evaluate("panel => panel.scrollWidth") <= 390
    widths = page.locator(".row bdi:visible").evaluate_all(
        "all => all.map(words => words.offsetWidth)"
    )
    assert min(widths) > 320


def test_the_focus_survives_each_action(page, visit, ana):
    for text in ("The kettle is broken.", "Bins go out on Tuesday.", "The gate squeaks."):
        ana.remember(text)
    visit()
    button(page, "Memories").press("Enter")
    expect(button(page, "Memories")).to_be_focused()
    middle = rows(page).filter(has_text="Bins")
    middle.press("Enter")

    for name in ("#pin", "#save"):
        expect(page.locator(name)).to_be_visible()
        page.locator(name).press("Enter")
        expect(page.locator("#saved")).to_have_text("Saved.")
        settle(page)
        expect(page.locator(name)).to_be_focused()
    page.keyboard.press("Escape")
    expect(middle).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.locator("#detail-title")).to_be_focused()
    expect(page.locator("#forget")).to_be_visible()
    answer(page, yes=True)
    page.locator("#forget").press("Enter")
    expect(rows(page)).to_have_count(2)
    expect(rows(page).filter(has_text="kettle")).to_be_focused()


def test_every_text_has_aa_contrast(page, visit, ana, clock):
    def check(*shown):
        for selector in shown:
            expect(page.locator(selector).first).to_be_visible()
        settle(page)
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            found = page.evaluate(CONTRASTS)
            assert len(found) > 8
            assert [(scheme, words, ratio) for words, ratio in found if ratio < AA] == []

    visit()
    check("#welcome")

    ana.remember(GREENHOUSE)
    both = ana.remember("I live in Hanoi and have a dog.")
    ana.remember("I moved to Berlin.")
    ana.add_turns(CHAT[:2])
    clock.advance(1)
    ana.forget(ana.profile()[0].id, keep_earlier=True)
    page.reload()
    check(".entry")
    for name in ("Ended", "Withheld"):
        open_tab(page, name)
        check(".entry:visible s")
    open_tab(page, "Preview")
    for days, level in ((7, "summary"), (13, "essence"), (20, "ghost")):
        page.get_by_label("Days ahead").fill(str(days))
        check(f".card.{level} .dropped:not(:empty)")

    page.fill("#search", "dog")
    check("#memories mark")
    rows(page).filter(has_text="have a dog").click()
    page.fill("#text", "Mine.")
    ana.update(both.id, priority=9)
    button(page, "Save").click()
    check("#outdated", "#conflict")
    page.fill("#text", " ")
    button(page, "Keep my edit").click()
    check("#problem")
