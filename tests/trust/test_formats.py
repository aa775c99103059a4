"""A store of each released format opens whole, and can still be searched and written."""

import pytest

from tests.fixtures import make_store, samples
from tests.trust.support import best


@pytest.fixture(params=samples.RELEASED)
def old(request, open_bank, folder, clock, monkeypatch):
    monkeypatch.setattr(
        "fadewell.runtime.background.POLL_SECONDS", 3_600
    )  # No backfill comes between.
    samples.unpack(f"format-{request.param}", "ledger.sqlite3", folder)
    clock.set(make_store.END)
    return open_bank


def test_it_opens_whole(old, request):
    bank = old()
    assert make_store.contents(bank) == samples.shown(
        f"format-{request.node.callspec.params['old']}"
    )
    assert bank.check() == []


def test_its_vectors_keywords_and_labels_still_match(old):
    by_meaning = old(search={"without": ["keywords"]})
    assert best(by_meaning.user("ana"), "a boat departing at sunrise").endswith("leaves at dawn.")
    by_word = old(search={"without": ["vectors"]}).user("ana")
    assert best(by_word, "预算") == "周五在Kyoto开预算会议"
    assert best(by_word, "oiled chains") == by_word.find("manual").text
    assert len(by_word.memories(tags=["work"], metadata={"team": {"size": {"$gt": 3}}})) == 1


def test_new_writes_meet_the_old_ones(old):
    ana = old().user("ana")
    assert {saved.action for saved in ana.add_turns(make_store.TRIP, "trip")} == {"unchanged"}
    assert ana.locate("trip", ["3"]) == {"3": None}
    assert ana.remember("周五在Kyoto开预算会议").action == "reinforced"
    [outdated] = ana.remember("My desk is on floor 9.").replaced
    assert ana.get(outdated).text == "My desk is on floor 5."
