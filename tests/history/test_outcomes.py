"""Advice that worked or failed, and what the same problem brings weeks later."""

import pytest

from fadewell import Turn
from fadewell.agents.tools import Toolkit

ERROR = "npm install fails with ERESOLVE unable to resolve dependency tree"
AGAIN = "getting ERESOLVE unable to resolve dependency tree from npm install"
WRONG, RIGHT = "Try clearing the cache with npm cache clean.", "Pin react to 18.2 in package.json."
TRIES = (ERROR, WRONG, "no luck", RIGHT, "that worked", "Glad to hear it.")


def turns_of(*texts):
    return [Turn(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]


def kinds(user):
    return {each.text: each.kind for each in user.memories() if each.kind != "episode"}


def id_of(user, text):
    return next(each.id for each in user.memories() if each.text == text)


def assert_worked_then_failed(text):
    lines = text.splitlines()
    assert all("(did not work)" in line for line in lines if WRONG in line)
    assert "(worked)" in next(line for line in lines if RIGHT in line)
    assert text.index(RIGHT) < text.index(WRONG)


def test_the_same_error_brings_what_worked_and_then_a_warning(ana, clock):
    ana.add_turns(turns_of(*TRIES))
    clock.advance(60)
    ana.bank.consolidate()

    assert_worked_then_failed(ana.context(AGAIN, reinforce=False).text)
    assert_worked_then_failed(Toolkit(ana).search(AGAIN))
    hits = [hit.text for hit in ana.search(AGAIN)]
    assert hits[:2] == [f"(worked) {RIGHT}", f"(did not work) {WRONG}"]
    assert RIGHT not in ana.context("suggest a name for my cat").text


def test_a_problem_shows_with_its_fix_and_without_bare_reports(ana):
    ana.add_turns(turns_of(*TRIES, "now add a cart page", "Added it.", "and a footer", "Added."))

    assert "no luck" not in ana.context(AGAIN, reinforce=False).text
    assert ERROR in (briefing := ana.context().text) and RIGHT in briefing


@pytest.mark.parametrize("wait", [True, False])
def test_turns_may_come_one_by_one_with_tools_between(ana, wait):
    turns = turns_of(*TRIES)
    turns[2:2] = [Turn("tool", f"exit code {n}") for n in range(6)]
    for turn in turns:
        ana.add_turns([turn], wait=wait)

    assert kinds(ana) == {WRONG: "failure", RIGHT: "strategy"}


def test_advice_that_gave_way_to_another_try_has_failed(ana):
    ana.add_turns(turns_of("why does the build fail?", "Try A.", "nope", "Try B.", "that worked"))

    assert kinds(ana) == {"Try A.": "failure", "Try B.": "strategy"}


def test_a_success_is_taken_back_past_the_acknowledgement(ana):
    ana.add_turns(turns_of(*TRIES))
    ana.add_turns([Turn("user", "spoke too soon, same error")])

    assert kinds(ana) == {WRONG: "failure", RIGHT: "failure"}


def test_another_conversation_takes_back_only_advice_that_it_names(ana, clock):
    ana.add_turns(turns_of(*TRIES), "monday")
    clock.advance(2)
    ana.add_turns([Turn("user", "npm install still fails with the same ERESOLVE error")], "later")
    assert kinds(ana)[RIGHT] == "strategy"

    ana.add_turns([Turn("user", "pinning react to 18.2 didn't work after all")], "last")
    assert kinds(ana)[RIGHT] == "failure"


def test_small_talk_between_advice_and_report_is_passed_over(ana):
    ana.add_turns(turns_of(ERROR, RIGHT, "ok let me try", "Tell me how it goes.", "that worked"))

    assert kinds(ana) == {RIGHT: "strategy"}


def test_a_question_back_belongs_to_the_problem(ana):
    ana.add_turns(turns_of(ERROR, "Which version of node is that?", "20", RIGHT, "that fixed it"))

    assert ana.search(AGAIN)[0].text == f"(worked) {RIGHT}"


def test_a_new_problem_leaves_the_last_fix_alone(ana):
    other = "Add the host to allowedHosts in vite.config.ts."
    ana.add_turns(turns_of(*TRIES, "why does vite answer 403 behind nginx?", other, "still broken"))

    assert kinds(ana) == {WRONG: "failure", RIGHT: "strategy", other: "failure"}
    assert other not in ana.context(AGAIN).text


def test_a_new_error_takes_no_success_back(ana):
    ana.add_turns(turns_of(*TRIES, "now the docker build fails with no space left on device"))

    assert kinds(ana)[RIGHT] == "strategy"


def test_the_users_own_fix_shows_with_the_failed_advice(ana):
    ana.add_turns(turns_of(ERROR, WRONG, "didn't help, but downgrading node fixed it"))

    assert kinds(ana) == {WRONG: "failure"}
    assert "downgrading node" in next(e.text for e in ana.search(AGAIN) if WRONG in e.text)


@pytest.mark.parametrize("thanks", ["thanks, looks delicious", "made it last night, lovely"])
def test_thanks_for_a_recipe_marks_nothing(ana, thanks):
    ana.add_turns(turns_of("give me a recipe for soup", "Simmer lentils with cumin.", thanks))

    assert (kinds(ana), ana.profile()) == ({}, [])


def test_forgetting_a_report_takes_its_verdict_along(ana):
    ana.add_turns(turns_of(*TRIES))
    ana.forget(id_of(ana, "that worked"))

    assert kinds(ana) == {WRONG: "failure"}
    assert [hit.text for hit in ana.search(AGAIN)[:2]] == [RIGHT, f"(did not work) {WRONG}"]


def test_edited_advice_keeps_its_verdict_and_its_problem(ana):
    ana.add_turns(turns_of(*TRIES))
    ana.update(id_of(ana, RIGHT), text="Hold react at 18.3.")

    assert ana.search(AGAIN)[0].text == "(worked) Hold react at 18.3."


def test_an_export_keeps_the_outcomes(ana, open_bank, tmp_path):
    ana.add_turns(turns_of(*TRIES))
    ana.bank.export(tmp_path / "all.jsonl")
    other = open_bank(tmp_path / "other")
    other.import_file(tmp_path / "all.jsonl")

    assert kinds(other.user("ana")) == {WRONG: "failure", RIGHT: "strategy"}
    assert_worked_then_failed(other.user("ana").context(AGAIN).text)


TRACE = "the worker dies\nPG::ConnectionBad: FATAL 53300A too many clients\napp/jobs/sync.rb:14"
RAISE = "The pool may be too small. Raise max_connections to 200 in Postgres."
CLOSE = "Each job leaks a connection. Wrap the sync in with_connection."


@pytest.mark.parametrize(
    "report", ["Wonderful, now it takes an hour to die.", TRACE.partition("\n")[2]]
)
def test_more_advice_shows_that_the_last_failed_whatever_the_report_sounds_like(ana, report):
    ana.add_turns(turns_of(TRACE, RAISE, report, CLOSE))

    assert kinds(ana) == {RAISE: "failure"}


@pytest.mark.parametrize(
    "rest",
    [
        ("done", "Now restart Postgres, so that the pool takes the new limit."),
        ("all green now", "Add the pool size to the Postgres notes, so that others know."),
        ("that worked, no more crashes", "Great! Commit the new pool setting for Postgres."),
        ("Ran the sync twice, clean both times.", "Good, the pool was the cause."),
    ],
)
def test_a_next_step_or_a_glad_reply_is_no_other_try(ana, rest):
    ana.add_turns(turns_of(TRACE, RAISE, *rest))

    assert "failure" not in kinds(ana).values()


@pytest.mark.parametrize("wait", [True, False])
def test_a_fix_has_failed_if_its_problem_comes_back_and_gets_other_advice(ana, clock, wait):
    ana.add_turns(turns_of(TRACE, RAISE, "that worked", "Good."), "monday")
    clock.advance(2)
    for turn in turns_of(TRACE.replace("the worker dies", "It is back."), CLOSE, "that fixed it"):
        ana.add_turns([turn], "later", wait=wait)

    assert kinds(ana) == {RAISE: "failure", CLOSE: "strategy"}
    assert ana.search(TRACE)[0].text == f"(worked) {CLOSE}"


def test_an_error_code_brings_its_problem_back_past_other_work(ana):
    aside = "meanwhile rename Job to Task everywhere", "Renamed in 12 files."
    ana.add_turns(turns_of(TRACE, RAISE, *aside, "ugh, 53300A all over the logs", CLOSE))

    assert kinds(ana) == {RAISE: "failure"}


@pytest.mark.parametrize(
    ("days", "message", "reply"),
    [
        (2, TRACE, "As before, raise max_connections, since the pool is too small for Postgres."),
        (30, TRACE, CLOSE),
        (2, "the worker dies\nNoMethodError: undefined method fetch\napp/jobs/sync.rb:14", CLOSE),
    ],
)
def test_the_same_fix_a_long_gap_or_another_error_takes_no_success_back(
    ana, clock, days, message, reply
):
    ana.add_turns(turns_of(TRACE, RAISE, "that worked", "Good."), "monday")
    clock.advance(days)
    ana.add_turns(turns_of(message, reply), "later")

    assert kinds(ana) == {RAISE: "strategy"}


def test_another_request_about_the_same_code_is_no_failure(ana):
    code = "\ndef load(path):\n    with open(path) as file:\n        return json.load(file)"
    ana.add_turns(turns_of(f"review this function{code}", "Pass an encoding to open."), "one")
    ana.add_turns(turns_of(f"add caching to it{code}", "Decorate it with functools.cache."), "two")

    assert kinds(ana) == {}


@pytest.mark.parametrize(
    ("report", "kind"),
    [
        ("that fixed the import error", "strategy"),
        ("that fixed the ModuleNotFoundError", "strategy"),
        ("the import error is gone", "strategy"),
        ("the import error is back", "failure"),
        ("that didnt fix the import error", "failure"),
        ("that caused the import error", "failure"),
    ],
)
def test_the_name_of_the_error_does_not_sway_a_report(ana, report, kind):
    advice = "Run pip install -e . in the repo root."
    ana.add_turns(turns_of("import error when I run the tests", advice, report))

    assert kinds(ana) == {advice: kind}


def test_a_question_after_a_courtesy_is_no_advice(ana):
    asks = "Sorry about that. Which plan are you on?"
    ana.add_turns(turns_of(ERROR, asks, "we're on the Starter plan", RIGHT, "that did it"))

    assert ana.search(AGAIN)[0].text == f"(worked) {RIGHT}"


def test_advice_that_ends_in_a_question_is_still_advice(ana):
    advice = "Restart it. Does that help?"
    ana.add_turns(turns_of(ERROR, advice, "no, same error"))

    assert kinds(ana) == {advice: "failure"}


def test_a_failure_told_days_later_leads_to_the_next_advice(ana, clock):
    ana.add_turns(turns_of(TRACE, RAISE), "monday")
    clock.advance(3)
    ana.add_turns(turns_of("Postgres pool ran dry again, the worker still dies.", CLOSE), "later")

    assert [hit.text for hit in ana.search(TRACE)[:1]] == [CLOSE]
    assert kinds(ana) == {RAISE: "failure"}


def test_a_withheld_reply_is_no_advice(ana):
    ana.add_turns(turns_of("I owe 9,300 on my card.", "You owe 9,300 on your card."))
    ana.forget_about("what I owe on my card")
    ana.add_turns(turns_of(*TRIES))
    assert kinds(ana) == {WRONG: "failure", RIGHT: "strategy"}
