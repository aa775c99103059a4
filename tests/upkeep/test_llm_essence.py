from contextlib import ExitStack

import pytest

from fadewell import Note
from tests.llm_server import MODEL, TOKENS_PER_REPLY, LLMServer, Reply

TEXT = (
    "We spent most of the week on the greenhouse, and it was slow going. The frame arrived bent, "
    "so Odile straightened it with a borrowed clamp. The glass went in on the last day, after "
    "the rain had stopped. The greenhouse is finished and stands behind the shed. There is still "
    "a heap of packaging to take away, and the path needs gravel. Next spring it will hold "
    "tomatoes and peppers, and perhaps a lemon tree as well."
)
ESSENCE = "The greenhouse behind the shed is finished."
REPLY = f"{ESSENCE} Odile straightened the bent frame."


@pytest.fixture
def with_llm(open_bank, monkeypatch):
    """Starts a server with these replies, and opens a bank that calls it."""
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    with ExitStack() as stack:

        def start(*replies, generator="llm", **llm):
            server = stack.enter_context(LLMServer(*replies))
            llm |= {"model": MODEL, "api_base": server.url}
            return server, open_bank(fidelity={"essence_generator": generator}, llm=llm)

        yield start


def store(bank, *notes):
    """Store notes, and let the upkeep that the write may have started come to its end."""
    bank.user("ana").add_notes(notes)
    assert bank.consolidate().llm_calls == 0
    return bank.user("ana")


def shown(user):
    [item] = user.context(reinforce=False).items
    return item.level, item.text


@pytest.mark.parametrize(
    ("generator", "text", "priority", "requests"),
    [
        ("llm", TEXT, 2, 0),
        ("llm", TEXT, 3, 1),
        ("llm", "The greenhouse is finished. Odile straightened the frame.", 5, 0),
        ("extractive", TEXT, 5, 0),
    ],
    ids=["priority 2", "priority 3", "short", "off"],
)
def test_who_gets_a_request(with_llm, clock, generator, text, priority, requests):
    server, bank = with_llm(REPLY, generator=generator)
    store(bank, Note(text, priority=priority))
    clock.advance(8)
    bank.consolidate()
    assert len(server.requests) == requests


def test_an_export_keeps_the_result_and_its_cost(with_llm, open_bank, clock, tmp_path):
    _, bank = with_llm(REPLY)
    store(bank, Note(TEXT))
    clock.advance(4)
    bank.consolidate()
    bank.export(tmp_path / "memory.jsonl")
    (other := open_bank(tmp_path / "other")).import_file(tmp_path / "memory.jsonl")
    ana = other.user("ana")
    assert shown(ana.later(9)) == ("essence", ESSENCE)
    assert (ana.stats().llm_calls, ana.stats().llm_tokens) == (1, TOKENS_PER_REPLY)


def test_the_result_is_stored_shown_and_counted(with_llm, clock):
    server, bank = with_llm(REPLY)
    ana = store(bank, Note(TEXT))
    clock.advance(4)
    assert bank.consolidate(dry_run=True).llm_calls == 1
    assert server.requests == []

    report = bank.consolidate()
    assert (report.llm_calls, report.llm_tokens, report.problems) == (1, TOKENS_PER_REPLY, [])
    assert (ana.stats().llm_calls, ana.stats().llm_tokens) == (1, TOKENS_PER_REPLY)
    assert shown(ana.later(3)) == ("summary", REPLY)
    assert shown(ana.later(9)) == ("essence", ESSENCE)
    assert bank.consolidate().llm_calls == 0


@pytest.mark.parametrize(("writes", "requests"), [(False, 0), (True, 1)])
def test_a_write_starts_the_calls_and_reading_never_does(with_llm, clock, writes, requests):
    server, bank = with_llm(REPLY)
    ana = store(bank, Note(TEXT))
    clock.advance(8)
    ana.context()
    ana.search("tax forms")
    if writes:
        ana.remember("The kettle is broken.")
    bank.close()
    assert len(server.requests) == requests


def test_calls_and_input_are_capped(with_llm, clock):
    server, bank = with_llm(REPLY, max_calls=2, max_input_chars=300)
    store(bank, *(Note(TEXT, key=str(number)) for number in range(3)))
    clock.advance(8)

    assert bank.consolidate().llm_calls == len(server.requests) == 2
    assert "lemon" not in server.requests[0]["messages"][-1]["content"]
    assert bank.consolidate().llm_calls == 1


@pytest.mark.parametrize(
    "reply",
    [
        "",
        TEXT * 2,
        "The greenhouse is finished, thanks to Gustav.",
        "The greenhouse is finished after 12 days.",
    ],
    ids=["empty", "overlong", "new name", "new number"],
)
def test_a_fault_is_reported_and_tried_once_more(with_llm, clock, reply):
    _, bank = with_llm(reply)
    ana = store(bank, Note(TEXT))
    clock.advance(13)
    extractive = shown(ana)

    [problem] = bank.consolidate().problems
    assert ana.stats().llm_tokens == TOKENS_PER_REPLY
    assert f"{ana.memories()[0].id} keeps its extractive text" in problem
    assert shown(ana) == extractive
    assert [bank.consolidate().llm_calls for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(
    "outage",
    [Reply(hang=True), *(Reply("No.", status=status) for status in (429, 401, 400))],
    ids=["timeout", "429", "401", "400"],
)
def test_an_outage_uses_up_no_try(with_llm, clock, outage):
    server, bank = with_llm(outage, timeout=1 if outage.hang else 30)
    ana = store(bank, Note(TEXT))
    clock.advance(10)
    for _ in range(3):
        clock.advance(1)
        assert "keeps its extractive text for now" in bank.consolidate().problems[0]
    server.replies = [REPLY]
    assert bank.consolidate().problems == []
    assert shown(ana) == ("essence", ESSENCE)


def test_the_queue_reports_an_outage_and_does_the_work_after_it(with_llm, clock):
    server, bank = with_llm(Reply("No.", status=401))
    ana = store(bank, Note(TEXT))
    clock.advance(13)
    ana.remember("The kettle is broken.", priority=1)
    bank.flush()
    assert "API key" in bank.check()[0]
    server.replies = [REPLY]
    bank.flush()
    assert bank.check() == []
    assert ESSENCE in ana.context(reinforce=False).text
