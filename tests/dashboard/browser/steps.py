"""What the browser tests share."""

import re

import pytest
from playwright.sync_api import expect

from fadewell import Turn

on_both_databases = pytest.mark.parametrize("site", ["sqlite", "postgres"], indirect=True)

GREENHOUSE = (
    "Odile finished the greenhouse behind the shed in March. The frame arrived bent, so she "
    "straightened it with a borrowed clamp. The glass went in on the last day, after the rain had "
    "stopped. There is still a heap of packaging to take away, and the path needs gravel. Next "
    "spring there will be tomatoes and peppers in it, and perhaps a lemon tree as well. The "
    "neighbours have already asked for a shelf of their own to start seedlings on."
)
CHAT = [
    Turn("user", "I am allergic to peanuts. whats a good snack for the train to Porto"),
    Turn("assistant", "Rice cakes are a good snack for the train to Porto, and make no mess."),
    Turn("user", "I live in Hanoi. how early should i leave for the airport"),
]


def rows(page, where="#memories"):
    return page.locator(f"{where} .row")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    button(page.locator("#tabs"), name).click()


def entry(page, words):
    return page.locator(".entry:visible").filter(has=page.locator(".said", has_text=words))


def act(page, name, words):
    return entry(page, words).get_by_role("button", name=re.compile(f"^{name}:"))


def choose(page, user):
    page.get_by_label("User and namespace").select_option(f"{user.user_id} / {user.namespace}")


def settle(page):
    expect(page.locator("[aria-busy=true], body:not(.no-memories) .blank:visible")).to_have_count(0)


def answer(page, *, yes):
    """Answers the next question. The list that is returned gets its words."""
    asked = []

    def reply(question):
        asked.append(question.message)
        question.accept() if yes else question.dismiss()

    page.once("dialog", reply)
    return asked


def hold(page, url, method="GET", **in_body):
    """Holds back the next such request. The function that is returned waits, and gives it."""
    held = []

    def meet(route):
        sent = route.request
        fits = sent.method == method and in_body.items() <= (sent.post_data_json or {}).items()
        held.append(route) if fits and not held else route.fallback()

    page.route(url, meet)

    def wait():
        for _ in range(600):
            if held:
                return held[0]
            page.wait_for_timeout(50)
        pytest.fail(f"The page never asked for {url}")

    return wait
