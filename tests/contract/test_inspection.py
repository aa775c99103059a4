"""What an owner can see of a memory, and change without undoing another's change."""

from datetime import timedelta
from itertools import count

import pytest

from fadewell import ConflictError, InvalidInputError, MemoryBank, Note, SimulatedClock
from fadewell.storage.tables import memories
from tests.conftest import START
from tests.privacy.support import say

_user_numbers = count()


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def store(request, tmp_path_factory):
    location = tmp_path_factory.mktemp("inspection") / "memory"
    if request.param == "postgres":
        location = request.getfixturevalue("postgres").new_database()
    with MemoryBank(location, clock := SimulatedClock(START)) as bank:
        yield bank, clock


@pytest.fixture
def clock(store):
    return store[1]


@pytest.fixture
def ana(store):
    return store[0].user(f"ana{next(_user_numbers)}")


def containing(user, words, **options):
    return [memory.text for memory in user.memories(containing=words, **options)]


def test_a_word_or_its_first_letters_find_every_memory_that_has_it(ana, monkeypatch):
    monkeypatch.setattr(memories, "_SCANNED", 2)
    dentist, accident, cafe, tokyo, dents = texts = [
        "The Dentist is in Zürich.",
        "An accident cost 9,300 (50%).",
        "Đường has a café in zurich_old.",
        "来月東京へ行きます",
        "The van has two dents.",
    ]
    ana.add_notes(Note(text, key=text) for text in texts)

    for words, found in {
        "dent": [dentist, dents],
        "ZUR": [dentist, cafe],
        "zür  dentist": [dentist],
        "duong cafe old": [cafe],
        "9,300": [accident],
        "%": [accident],
        "東京": [tokyo],
        ".*": [],
        "xqzvw": [],
    }.items():
        assert containing(ana, words) == found, words
    assert containing(ana, "has", newest_first=True) == [dents, cafe]
    assert containing(ana, "in", limit=1, offset=1) == [cafe]
    with pytest.raises(InvalidInputError, match="empty"):
        ana.memories(containing=" ")


def test_a_corrected_entry_is_found_by_its_new_words(ana):
    say(ana, said := "I am allergic to peanuts.")
    assert containing(ana, "allerg") == [said]
    ana.update(ana.profile()[0].id, corrected := "I am allergic to cashews.")
    assert containing(ana, "cash") == [corrected]


def test_withheld_words_are_found_only_among_the_withheld(ana, clock):
    said = "my salary is 52k. whats a sensible rent?"
    say(ana, said)
    ana.forget_about("my salary is 52k")

    assert containing(ana, "52k") == []
    assert containing(ana, "52k", state="withheld") == [said]
    assert ana.stats().withheld == 1
    [held] = ana.withholdings()
    assert (held.memory.withheld, held.reason) == (("my salary is 52k.",), "asked to forget")
    assert held.erases_at == clock() + timedelta(days=7)
    ana.erase_withheld()
    assert (ana.withholdings(), ana.stats().withheld) == ([], 0)


def test_what_was_withheld_last_is_listed_first(ana, clock):
    say(ana, "I am allergic to peanuts.")
    ana.remember("My salary is 52k.")
    ana.forget_about("my salary")
    clock.advance(1)
    ana.forget(ana.memories(type="profile", topic="health")[0].id, keep_earlier=True)
    assert [each.reason for each in ana.withholdings()] == ["rejected", "asked to forget"]


def test_endings_name_the_words_that_ended_each_thing(ana, clock):
    ana.remember("The lift is out of order.", expires=clock() + timedelta(hours=1))
    ana.update(ana.remember("The desk is on floor 1.").id, "The desk is on floor 2.")
    for text in ("gotta call the dentist", "still need to book the MOT", "dentist is done"):
        clock.advance(1)
        say(ana, text)
    clock.advance(1)
    ana.remember("The desk is on floor 5.")

    assert [(e.words, e.reason, e.by and e.by.text) for e in ana.endings()] == [
        ("The desk is on floor 2", "the value changed", "The desk is on floor 5."),
        ("gotta call the dentist", "done", "dentist is done"),
        ("The lift is out of order.", "expired", None),
    ]
    [done] = ana.endings(limit=1, offset=1)
    assert (done.memory.topic, done.at) == ("todo", clock() - timedelta(days=1))
    assert len(ana.memories(type="profile", topic="todo")) == 1
    ana.restore(done.memory.id)
    assert len(ana.memories(type="profile", topic="todo")) == len(ana.endings()) == 2


@pytest.mark.parametrize("only", ["ended", "withheld"])
def test_restore_can_keep_to_ended_or_to_withheld_words(ana, clock, only):
    both = ana.remember("I live in Hanoi. My salary is 52k.")
    clock.advance(1)
    ana.remember("I moved to Berlin.")
    ana.forget_about("my salary")

    restored = ana.restore(both.id, only=only)
    assert (not restored.outdated, not restored.withheld) == (only == "ended", only == "withheld")


@pytest.mark.parametrize("act", ["restore", "forget"])
def test_an_old_revision_refuses_a_restore_or_a_forget(ana, act):
    read = ana.get(ana.remember("My salary is 52k.").id)
    ana.forget_about("my salary")

    with pytest.raises(ConflictError):
        getattr(ana, act)(read.id, if_revision=read.revision)
    now = ana.get(read.id)
    assert now.state == "withheld"
    getattr(ana, act)(now.id, if_revision=now.revision)
    assert ana.stats().withheld == 0


def test_a_pinned_entry_is_counted_and_a_rejected_one_leaves_no_scrap(ana):
    say(ana, "my dog biscuit hates the vacuum lol")
    [entry] = ana.profile()
    ana.update(entry.id, pinned=True)
    assert ana.stats().pinned == len(ana.memories(pinned=True, type=["turn", "profile"])) == 1

    ana.forget(entry.id, keep_earlier=True)
    assert ana.profile() == []
    assert [(each.reason, each.erases_at) for each in ana.withholdings()] == [("rejected", None)]
