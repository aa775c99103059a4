"""Extraction's SQL on PostgreSQL."""

from fadewell import MemoryBank
from tests.extraction.support import LEEDS, YORK, Model, facts, say


def test_facts_are_extracted_replaced_and_erased(url, clock):
    model = Model()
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
