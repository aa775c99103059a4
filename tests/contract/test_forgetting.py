"""Requests to forget and `keep_days` hold through kills and races, on both databases."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from benchmarks.stress.workers import FORKS
from fadewell import Chat, MemoryBank, Turn
from fadewell.privacy import marking
from fadewell.writing import rereading
from tests.agents.support import exchange, holding, plain, texts
from tests.contract.test_neo4j import on_postgres
from tests.privacy.support import say, told, withheld
from tests.trust.support import eventually, files_holding, in_ledger

TOLD = "I have Crohn's. I live in Leith.", "Crohn's can be hard."
ASKED = "forget that I have Crohn's", "I have forgotten the Crohn's."


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return tmp_path / "memory" if request.param == "sqlite" else request.getfixturevalue("url")


@pytest.fixture
def bank(open_bank, location):
    return open_bank(location)


@pytest.fixture
def sql(location):
    return partial(on_postgres if isinstance(location, str) else in_ledger, location)


@pytest.fixture
def is_stored(location, sql):
    """PostgreSQL keeps dead rows in its files, so there it is the tables that count."""

    def is_stored(word):
        if not isinstance(location, str):
            return bool(files_holding(location, word))
        tables = ("memories", "exchanges", "statements", "mentions", "links", "jobs")
        return any(word in str(sql(f"SELECT * FROM {table}")).lower() for table in tables)

    return is_stored


def ask_and_die(location, step):
    owner = marking if step == "plan_erasure" else rereading
    setattr(owner, step, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    ana = MemoryBank(location).user("ana")
    say(ana, *TOLD, ASKED[0])
    ana.add_turns([Turn("assistant", ASKED[1])], "t")


@pytest.mark.parametrize("step", ["honour", "plan_erasure", "withhold_late_reply"])
def test_a_request_outlives_a_kill(open_bank, location, step):
    (writer := FORKS.Process(target=ask_and_die, args=(location, step))).start()
    writer.join()
    assert writer.exitcode == -signal.SIGKILL
    given = told(open_bank(location).user("ana"), "Crohn's")
    assert "crohn" not in given and "leith" in given


def test_requests_at_once_withhold_it_once(open_bank, location, ana):
    say(ana, *TOLD)
    users = [open_bank(location).user("ana") for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda user: user.forget_about("my Crohn's"), users))
    assert withheld(ana).count("Crohn") == 2 and texts(ana) == ["I live in Leith."]


def test_an_edit_during_a_request_cannot_move_the_words_out_of_its_reach(ana, monkeypatch):
    [turn, _], complete = say(ana, *TOLD), marking.Marks.complete

    def edit_meanwhile(marks):
        monkeypatch.setattr(marking.Marks, "complete", complete)
        complete(marks)
        ana.update(turn.id, "I live in Leith, by the sea. I have Crohn's.")

    monkeypatch.setattr(marking.Marks, "complete", edit_meanwhile)
    ana.forget_about("my Crohn's")
    assert texts(ana) == ["I live in Leith, by the sea."]


def test_the_queue_erases_it_though_the_user_never_returns(ana, clock, sql, is_stored):
    say(ana, *TOLD, *ASKED)
    clock.advance(8)
    assert is_stored("crohn")
    sql("UPDATE jobs SET due_at = 0 WHERE task = 'erase due' RETURNING seq")
    eventually(lambda: not is_stored("crohn"))
    assert texts(ana) == ["I live in Leith."]


@pytest.mark.parametrize("how", ["erase", "forget_thread"])
def test_a_history_that_is_deleted_before_its_reply_is_not_stored_again(ana, is_stored, how):
    chat, history = Chat(ana, "t"), plain(*TOLD, "how is the weather?", "Your Crohn's is deleted.")
    chat.prepare(history[:3])
    getattr(ana, how)(*["t"] * (how != "erase"))
    chat.record(history)
    assert "Crohn" not in str(chat.prepare([*history, *plain("hello again")]))
    assert texts(ana) == ["hello again"] and not is_stored("crohn")


def test_keep_days_erases_all_that_is_older_but_pins(open_bank, location, clock, is_stored):
    ana = open_bank(location, privacy={"keep_days": 30}).user("ana")
    say(ana, "I am allergic to sesame. I work at Norvik.", "Noted.")
    ana.update(next(entry.id for entry in ana.profile() if "Norvik" in entry.text), pinned=True)
    ana.remember("The kayak is in the shed.", fades=False)
    ana.remember("The boiler code is 4471.", pinned=True)
    clock.advance(20)
    ana.remember("The oars are in the van.")
    clock.advance(11)
    given = ana.context("what can i eat, and where is the kayak?").text
    ana.bank.flush()
    assert "Norvik" in given and "4471" in given and not (is_stored("sesame") or is_stored("kayak"))
    assert texts(ana) == [
        "I work at Norvik.",
        "The boiler code is 4471.",
        "The oars are in the van.",
    ]


def test_barred_and_masked_words_are_never_written(open_bank, location, is_stored):
    ana = open_bank(location, privacy={"never": ["health"]}).user("ana")
    say(ana, *TOLD, "my card is 4111 1111 1111 1111", "Thanks.", wait=False)
    say(ana, "off the record, im being made redundant", "Redundant? Oh no.", wait=False)
    assert "leith" in told(ana) and not any(map(is_stored, ["crohn", "4111 1111", "redundant"]))


@pytest.mark.parametrize("forgets", [False, True])
def test_a_branch_that_was_left_is_sent_as_before(bank, forgets):
    chat = Chat(ana := bank.user("ana"), "t")
    code = ana.remember("The boiler code is 4471.")
    said = ["whats the boiler code", "See the note."]
    for n in range(5):
        sent = exchange(chat, *said)
        said += [f"send parcel {n} to the depot", f"Sent {n}."]
    del said[-2:]
    exchange(chat, *said[:-2], "send parcel 3 to the shop", "To the shop.")
    if forgets:
        ana.forget(code.id)
    exchange(chat, *said[:-4], "send parcel 2 to the house", "To the house.")
    again = chat.prepare(plain(*said, "thanks"))
    assert (again[: len(sent)] == sent, "4471" in str(again)) == (not forgets, not forgets)
    assert said[-2] in holding(ana)
