"""A project's conventions last until they are reversed, and show for work on it."""

import pytest

from fadewell import Turn
from fadewell.reading.conventions import given_up


def say(user, *texts, thread="default"):
    user.add_turns([Turn(("user", "assistant")[n % 2], e) for n, e in enumerate(texts)], thread)


def conventions(user):
    return [entry.text for entry in user.profile() if entry.topic == "convention"]


def test_they_show_for_a_task_a_year_later_and_not_for_trivia(ana, clock):
    say(ana, "Times are stored in UTC here. Tests go beside the code.")
    clock.advance(365)

    shown = ana.context("add an endpoint that lists orders").text
    assert "(convention) Times are stored in UTC here" in shown
    assert "(convention) Tests go beside the code" in shown
    assert not any(entry.fades for entry in ana.profile())
    for message in ("what is the capital of Peru?", "suggest a dessert", "thanks!"):
        assert ana.context(message).text == ""


def test_a_note_may_tell_one_and_an_edit_keeps_it(ana):
    ana.remember("We use pnpm in this repo.")
    ana.update(ana.profile()[0].id, text="pnpm 9 only")

    assert conventions(ana) == ["pnpm 9 only"]


@pytest.mark.parametrize("reversal", ["we moved from formik to react-hook-form", "formik is out"])
def test_a_reversal_ends_the_old_one_alone(ana, clock, reversal):
    say(ana, "we use formik for forms. Tests go beside the code.", thread="monday")
    clock.advance(20)
    say(ana, reversal, thread="later")

    assert "we use formik for forms" not in conventions(ana)
    assert "Tests go beside the code" in conventions(ana)


def test_a_change_in_doubt_stands_below_the_old_one(ana, clock):
    say(ana, "Tests go beside the code. Times are stored in UTC here.", thread="monday")
    clock.advance(20)
    say(ana, "tests go in a top-level tests folder now", thread="later")

    lines = ana.context("write a test for the parser").text.splitlines()
    old = next(n for n, line in enumerate(lines) if "beside the code" in line)
    assert "top-level tests folder" in lines[old + 1]


@pytest.mark.parametrize(
    "words", ["we are not dropping celery", "we might ditch celery", "celery is out of date"]
)
def test_these_give_nothing_up(words):
    assert given_up(words) == []


def test_a_word_that_ends_like_a_negation_is_none():
    assert given_up("design won the argument, tailwind is out") == [{"tailwind"}]
    assert given_up("we arent dropping tailwind") == []


def test_a_household_has_none(ana):
    for text in (
        "we decided to go with the blue tiles",
        "we switched from Tesco to Aldi",
        "we settled on the name Ivy",
        "we use Splitwise for the flat's bills",
    ):
        say(ana, text)

    assert conventions(ana) == []


def test_the_briefing_has_them_all_with_open_items_and_the_last_exchange(ana, clock):
    rules = [
        "we never mock the database",
        "Times are stored in UTC here",
        "Tests go beside the code",
        "we use pnpm in this repo",
        "We pin every dependency to an exact version",
        "commit messages follow conventional commits here",
    ]
    for rule in (*rules, "still need to rotate the API keys"):
        say(ana, rule, thread=rule)
    clock.advance(30)
    say(ana, "split the invoice parser into modules", "The lexer has moved. The grammar is next.")
    for number in range(12):
        ana.remember(f"Shelf {number} holds box {number}.", priority=9)

    shown = ana.context(budget=400).text
    assert all(rule in shown for rule in rules)
    assert "(to do)" in shown
    assert "The grammar is next." in shown


def test_phrases_of_a_draft_are_neither_conventions_nor_orders(ana):
    for text in (
        "I'm writing to propose a performance optimization strategy for our regional streaming "
        "infrastructure to reduce latency and improve content delivery efficiency.",
        "Please remove 'The FHIR R4 standard will enable seamless data exchange with external "
        "healthcare systems and meet regulatory requirements' from the key points.",
    ):
        ana.add_turns([Turn("user", text)], text[:9])
    assert not {entry.topic for entry in ana.profile()} & {"convention", "instruction"}
