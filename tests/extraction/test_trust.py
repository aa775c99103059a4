"""No turn misses its facts, and no fact comes from words that are not, or no longer, the user's."""

import os
import signal

import pytest

from benchmarks.stress.workers import FORKS, WordEmbedder
from fadewell import MemoryBank, Turn
from fadewell.agents.port import AgentPort
from tests.extraction.support import LEEDS, YORK, facts, say
from tests.trust.support import files_holding, in_ledger

EXTRACTING = {"llm": {"extract": True, "batch_wait": 3600}}


class Fussy(WordEmbedder):
    """Refuses one text, and quotes it."""

    refused = None

    def embed_documents(self, texts):
        if self.refused in texts:
            raise ValueError(f"cannot embed {self.refused}")
        return super().embed_documents(texts)


@pytest.fixture
def embedder():
    return Fussy()


@pytest.fixture
def bank(tmp_path, clock, model, embedder):
    with MemoryBank(tmp_path / "memory", clock, EXTRACTING, llm=model, embedder=embedder) as bank:
        yield bank


def die_during_the_call(folder):
    def model(_):
        os.kill(os.getpid(), signal.SIGKILL)

    bank = MemoryBank(folder, config=EXTRACTING, embedder=Fussy(), llm=model)
    say(bank.user("ana"), YORK[0])
    bank.flush()


def test_a_kill_during_the_call_loses_nothing(bank, ana, model):
    (writer := FORKS.Process(target=die_during_the_call, args=(bank.folder,))).start()
    writer.join()
    assert writer.exitcode == -signal.SIGKILL
    in_ledger(bank.folder, "UPDATE jobs SET leased_until = 0")  # As it is a minute later.
    bank.flush()
    assert (facts(ana), len(model.asked), ana.stats().queued) == ([YORK[1]], 1, 0)


def test_a_waiting_turn_survives_an_export(bank, ana, tmp_path, model):
    say(ana, "hello")
    bank.flush()
    say(ana, YORK[0])
    bank.export(tmp_path / "export.jsonl")
    bank.import_file(tmp_path / "export.jsonl", "copy")
    ana.erase()
    bank.flush()
    assert facts(bank.user("copy")) == [YORK[1]]
    assert [len(request["messages"]) for request in model.asked] == [1, 1]


def test_a_turn_gets_its_facts_whichever_process_analyses_it(open_bank, bank, ana, embedder, model):
    embedder.refused = YORK[0]
    ana.add_turns([Turn("user", YORK[0])], wait=False)
    bank.flush()
    assert model.asked == []
    open_bank(embedder=Fussy()).flush()
    embedder.refused = None
    bank.flush()
    assert (facts(ana), ana.stats().queued) == ([YORK[1]], 0)


def test_a_named_user_gets_facts_unless_other_people_speak(bank, ana, model):
    ana.add_turns([Turn("Ana Lima", YORK[0], role="user"), Turn("Guide", "Ok.", role="assistant")])
    ana.add_turns([Turn("Bo", LEEDS[0], role="user"), Turn("Cy", "nice", role="user")], "group")
    bank.flush()
    assert (facts(ana), len(model.asked), ana.stats().queued) == ([YORK[1]], 1, 0)


@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_a_turn_that_is_taken_back_gives_no_fact_until_it_is_taken_up(bank, ana, model, when):
    say(ana, YORK[0])
    bank.flush()
    turn, edit = say(ana, LEEDS[0], "we visited a castle")
    if when == "during":
        model.meanwhile = [lambda: AgentPort(ana).abandon([turn], edit)]
    if when != "before":
        bank.flush()
    if when != "during":
        AgentPort(ana).abandon([turn], edit)
    bank.flush()
    assert facts(ana) == [YORK[1]]
    assert not any("leeds" in entry.text.lower() for entry in ana.profile())
    AgentPort(ana).take_up([turn])
    bank.flush()
    assert facts(ana) == [LEEDS[1]]


def test_an_embedders_error_blocks_no_other_turn_and_keeps_no_text(bank, ana, model, embedder):
    model.facts.append(("i own a quokka", "I own a quokka."))
    embedder.refused = "I own a quokka."
    [turn] = say(ana, "i own a quokka")
    bank.flush()
    say(ana, YORK[0])
    bank.flush()
    assert facts(ana) == [YORK[1]]
    ana.forget(turn)
    assert files_holding(bank.folder, "quokka") == []


def test_a_remembered_secret_is_not_sent(bank, ana, model):
    ana.remember("My password is hunter2hunter2.")
    ana.remember("The gate sticks.")
    say(ana, YORK[0])
    bank.flush()
    assert model.asked[0]["known"] == ["The gate sticks."]
