"""The queue keeps its promises on SQLite and on PostgreSQL."""

import asyncio
import os
import signal
import subprocess
import sys
import threading

import pytest

from benchmarks.stress.workers import FORKS, WordEmbedder
from fadewell import MemoryBank, ModelError, StorageError, Turn
from tests.trust.support import best, eventually, texts

CHAT = [
    Turn("user", "My desk is on floor 2.", id="1"),
    Turn("assistant", "That floor has a fine view.", id="2"),
    Turn("user", "My desk is on floor 5. I packed yesterday.", id="3"),
]


class Gated(WordEmbedder):
    """Stops at the first text with "slow" until it is let through, and fails at "poison"."""

    def __init__(self):
        super().__init__()
        self.reached, self.let_through = threading.Event(), threading.Event()
        self.is_cured = False

    def embed_documents(self, texts):
        if any("slowcoach" in text for text in texts) and not self.reached.is_set():
            self.reached.set()
            self.let_through.wait()
        if any("poison77" in text for text in texts) and not self.is_cured:
            raise ValueError("cannot read this")
        return super().embed_documents(texts)


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return tmp_path / "memory" if request.param == "sqlite" else request.getfixturevalue("url")


@pytest.fixture
def embedder():
    yield (gated := Gated())
    gated.let_through.set()


@pytest.fixture
def bank(open_bank, location, embedder):
    yield open_bank(location, embedder=embedder)
    embedder.let_through.set()


def say(user, text, **options):
    return user.add_turns([Turn("user", text)], wait=False, **options)[0]


def shape(user):
    """All that analysis decides, without the ids."""
    return [
        (m.text, m.dates, m.outdated, sorted((x.kind, x.memory.text) for x in user.links(m.id)))
        for m in [*user.memories(), *user.profile()]
    ]


def test_a_queued_write_ends_as_a_plain_one_does(bank):
    plain, queued = bank.user("plain"), bank.user("queued")
    plain.add_turns(CHAT)
    saved = queued.add_turns(CHAT, wait=False)
    assert queued.locate("default", ["1"]) == {"1": saved[0].id}
    assert shape(queued) == shape(plain)
    assert queued.get(saved[0].id).outdated
    assert {each.action for each in queued.add_turns(CHAT, wait=False)} == {"unchanged"}


def test_it_returns_before_the_analysis_with_the_text_masked(bank, ana, embedder):
    saved = say(ana, "slowcoach, my password is hunter2hunter2")
    embedder.reached.wait()
    assert ana.context("anything", exclude=[saved.id]).text == ""  # And this did not wait.
    embedder.let_through.set()
    assert best(ana, "slowcoach") == "slowcoach, my password is [secret]"
    assert sum("slowcoach" in text and "[secret]" in text for text in embedder.embedded) == 1


def write_and_die(location):
    embedder = Gated()
    say(MemoryBank(location, embedder=embedder).user("ana"), "The slowcoach kayak is in the shed.")
    embedder.reached.wait()
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_read_finishes_what_a_killed_process_was_at(bank, ana, location, embedder):
    (writer := FORKS.Process(target=write_and_die, args=(location,))).start()
    writer.join()
    assert writer.exitcode == -signal.SIGKILL
    embedder.let_through.set()
    assert [hit.memory.text for hit in ana.search("kayak")] == texts(ana) != []
    assert ana.stats().queued == 0


SCRIPT = """
import sys
from benchmarks.stress.workers import WordEmbedder
from fadewell import MemoryBank, Turn
ana = MemoryBank(sys.argv[1], embedder=WordEmbedder()).user("ana")
ana.add_turns([Turn("assistant", "The oars are in the van.")], wait=False)
"""


def test_an_idle_process_finishes_what_a_short_script_left(bank, location, embedder):
    subprocess.run([sys.executable, "-c", SCRIPT, location], check=True)
    eventually(lambda: "The oars are in the van." in embedder.embedded)
    assert best(bank.user("ana"), "oars") == "The oars are in the van."


def test_two_banks_at_one_job_store_it_once(open_bank, bank, ana, location, embedder):
    ana.add_turns([Turn("user", "I live in Hanoi.")])
    say(ana, "I moved to Berlin. What a slowcoach!")
    embedder.reached.wait()
    other = open_bank(location, embedder=WordEmbedder()).user("ana")
    done_once = shape(other)
    embedder.let_through.set()
    bank.flush()
    assert shape(ana) == done_once
    assert ana.stats().queued == 0


@pytest.mark.parametrize("how", ["forget", "forget_thread", "erase"])
def test_a_job_under_way_brings_nothing_back(bank, ana, embedder, how):
    saved = say(ana, "I am allergic to peanuts, says the slowcoach.", thread="t")
    embedder.reached.wait()
    getattr(ana, how)(*{"forget": [saved.id], "forget_thread": ["t"], "erase": []}[how])
    embedder.let_through.set()
    bank.flush()
    assert (ana.memories(), ana.profile(), ana.search("peanuts")) == ([], [], [])
    assert len(bank.users()) == (how != "erase")


@pytest.mark.parametrize("is_known", [False, True])
async def test_a_cancelled_write_does_not_outlive_an_erase(bank, ana, embedder, is_known):
    if is_known:
        ana.remember("The gate sticks.")
    writing = asyncio.ensure_future(ana.aadd_turns([Turn("user", "A slowcoach.")]))
    await asyncio.to_thread(embedder.reached.wait)
    writing.cancel()
    ana.erase()
    embedder.let_through.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    bank.flush()
    assert bank.users() == []


def test_a_write_that_an_erase_overtook_says_so_and_the_next_is_stored(ana, embedder):
    eraser = threading.Thread(
        target=lambda: (embedder.reached.wait(), ana.erase(), embedder.let_through.set())
    )
    eraser.start()
    with pytest.raises(StorageError, match="erased during this write"):
        ana.remember("A slowcoach.")
    ana.remember("A new start.")
    assert texts(ana) == ["A new start."]


def test_a_failing_job_blocks_no_other_and_is_shown(bank, ana, embedder):
    said = ["The kayak is in the shed.", "This is poison77.", "The oars are in the van."]
    ana.add_turns([Turn("user", text) for text in said], wait=False)
    bank.flush()
    assert best(ana, "oars") == said[2]
    assert texts(ana) == said
    assert (ana.stats().queued, ana.stats().failing) == (1, 1)
    [problem] = bank.check()
    assert "'analyse'" in problem and "ValueError" in problem

    embedder.is_cured = True
    bank.flush()
    assert (best(ana, "poison77."), bank.check(), ana.stats().queued) == (said[1], [], 0)


def test_a_turn_that_is_still_queued_survives_an_export(open_bank, bank, ana, tmp_path):
    say(ana, "This is poison77.")
    bank.export(tmp_path / "export.jsonl")
    other = open_bank(tmp_path / "other", embedder=WordEmbedder())
    other.import_file(tmp_path / "export.jsonl")
    assert best(other.user("ana"), "poison77.") == "This is poison77."


def test_another_model_is_refused_at_once(open_bank, ana, location):
    ana.remember("The gate sticks.")
    with pytest.raises(ModelError, match="reindex"):
        say(open_bank(location, embedder=WordEmbedder("other")).user("ana"), "Hello.")
