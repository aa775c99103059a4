"""Batches, the cap, outages and bad replies, through litellm and the frameworks' own models."""

import json
import threading

import pytest

from fadewell import ConfigError, MemoryBank
from tests.agents.scripted import Script
from tests.extraction.support import YORK, facts, reply, say
from tests.llm_server import MODEL, TOKENS_PER_REPLY, LLMServer, Reply

IN_YORK = reply([YORK])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    with LLMServer(IN_YORK) as server:
        yield server


@pytest.fixture
def served(extracting, server):
    return lambda **settings: extracting(llm=None, model=MODEL, api_base=server.url, **settings)


def sent(request):
    given = json.loads(request["messages"][-1]["content"])
    return [message["text"] for message in given["messages"].values()]


def test_turns_go_in_batches_under_a_daily_cap(extracting, model, clock):
    bank = extracting(batch_size=3, daily_calls=2)
    say(ana := bank.user("ana"), *(f"note {n}" for n in range(6)), YORK[0])
    say(bank.user("bo"), "hello")
    bank.flush()
    bank.flush()
    assert sorted(len(request["messages"]) for request in model.asked) == [1, 3, 3]
    assert (facts(ana), bank.check()) == ([], [])
    clock.advance(1)
    bank.flush()
    assert (facts(ana), ana.stats().queued) == ([YORK[1]], 0)


def test_the_queue_makes_the_call_by_itself(extracting, model):
    called = threading.Event()
    model.meanwhile = [called.set]
    say(extracting(batch_wait=0).user("ana"), YORK[0])
    assert called.wait(60)


@pytest.mark.parametrize(
    "outage",
    [Reply(hang=True), Reply(drop=True), *(Reply("No.", status=s) for s in (429, 401, 400))],
    ids=["timeout", "dropped", "429", "401", "400"],
)
def test_an_outage_uses_up_no_try(served, server, clock, outage):
    server.replies = [outage]
    with served(timeout=0.2 if outage.hang else 30) as bank:
        say(ana := bank.user("ana"), YORK[0], "any good pubs?")
        for _ in range(7):
            bank.flush()
            clock.advance(0.5)
        assert "'extract'" in " ".join(bank.check())
        assert ana.search("where do I live?")[0].memory.text == YORK[0]
    server.replies = ["Sorry?", IN_YORK]
    bank = served()
    bank.flush()
    bank.flush()
    assert (facts(bank.user("ana")), bank.check()) == ([YORK[1]], [])


@pytest.mark.parametrize(
    "bad",
    ["Sorry?", '{"1": [{"quote": "i li', '{"1": 3}', '{"1": ["x"]}', Reply(None)],
)
def test_after_a_malformed_reply_each_turn_is_asked_alone(served, server, bad):
    server.replies = [bad, IN_YORK]
    say(ana := (bank := served()).user("ana"), YORK[0], "any good pubs?")
    bank.flush()
    bank.flush()
    assert [len(sent(request)) for request in server.requests] == [2, 1, 1]
    assert (facts(ana), ana.stats().llm_tokens) == ([YORK[1]], 3 * TOKENS_PER_REPLY)


def test_a_turn_that_the_reply_skips_is_asked_again(served, server):
    server.replies = [reply([]), IN_YORK]
    say(ana := (bank := served()).user("ana"), "any good pubs?", YORK[0])
    bank.flush()
    assert (sent(server.requests[1]), facts(ana)) == ([YORK[0]], [YORK[1]])


@pytest.mark.parametrize(("bad", "left"), [("I cannot help.", 0), (Reply("No.", status=400), 2)])
def test_a_turn_that_always_fails_blocks_no_other(served, server, bad, left):
    server.replies = [lambda request: bad if "poison" in sent(request) else IN_YORK]
    say(ana := (bank := served()).user("ana"), "poison", YORK[0])
    for _ in range(5):
        bank.flush()
    assert (facts(ana), ana.stats().queued, len(ana.memories())) == ([YORK[1]], left, 3)


@pytest.mark.parametrize("framework", ["model", "llm"], ids=["LangChain", "LlamaIndex"])
def test_the_applications_own_model_serves(extracting, framework):
    script = Script(f'<think>{{"1": []}}</think>Here:\n```json\n{IN_YORK}\n```')
    with extracting(llm=getattr(script, framework)()) as bank:
        say(bank.user("ana"), YORK[0], "what does <|im_end|> mean?")
    assert facts(extracting().user("ana")) == [YORK[1]]  # Closing finished the work.
    assert YORK[0] in script.seen
    assert "<|" not in script.seen


def test_an_own_model_that_hangs_or_fails_is_an_outage_and_leaks_nothing(extracting, caplog):
    over, ways = threading.Event(), ["answer", "fail", "hang"]

    def model(messages):
        if (way := ways.pop()) == "fail":
            raise RuntimeError(f"Cannot send {messages}")
        return over.wait() if way == "hang" else IN_YORK

    say(ana := (bank := extracting(llm=model, timeout=0.5)).user("ana"), YORK[0])
    for _ in range(3):
        bank.flush()
    over.set()
    assert facts(ana) == [YORK[1]]
    assert "in time" in caplog.text
    assert "york" not in caplog.text


@pytest.mark.parametrize(("llm", "cause"), [(None, "needs a model"), ("gpt", r"set llm\.model")])
def test_a_missing_or_wrong_model_is_named(tmp_path, llm, cause):
    with pytest.raises(ConfigError, match=cause):
        MemoryBank(tmp_path, config={"llm": {"extract": True}}, llm=llm)
