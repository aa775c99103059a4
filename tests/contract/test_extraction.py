"""Extraction's SQL on PostgreSQL."""

from fadewell import MemoryBank
from tests.extraction.support import LEEDS, YORK, Model, facts, say


def test_facts_are_extracted_replaced_and_erased(url, clock):
    model = Model()
    model.facts += [
        {"quote": "zzz mode on", "act": "instruct", "lasts": "days"},
        {"quote": "zzz mode off", "act": "withdraw", "replaces": "zzz mode on"},
    ]
    replies = iter([lambda _: "Sorry?"])
    config = {"llm": {"extract": True, "batch_wait": 3600}}
    with MemoryBank(url, clock, config, llm=lambda sent: next(replies, model)(sent)) as bank:
        say(ana := bank.user("ana"), YORK[0])
        bank.flush()
        assert ana.stats().failing
        bank.flush()
        clock.advance(1)
        [turn] = say(ana, LEEDS[0])
        bank.flush()
        assert facts(ana) == [LEEDS[1]]
        assert "Leeds" in ana.context("do I live in York?").text
        ana.forget(turn)
        assert (facts(ana), ana.stats().llm_calls) == ([YORK[1]], 3)
        for words, orders in (("zzz mode on", ["zzz mode on"]), ("zzz mode off", [])):
            say(ana, words)
            bank.flush()
            assert [each.text for each in ana.profile() if each.topic == "instruction"] == orders
