"""Floors a little under the published figures, so that a change cannot lose them unnoticed."""

import pytest

from benchmarks import jobs
from benchmarks.cases import chats, graph, load
from benchmarks.dataset import queries_of, turns_of
from benchmarks.scoring import average, score
from benchmarks.systems import FADEWELL
from fadewell.text.terms import terms
from fadewell_cli.locomo import read_conversations
from tests.conftest import SHARED

LOCOMO = SHARED / "data" / "locomo10.json"


@pytest.mark.skipif(not LOCOMO.exists(), reason="LoCoMo is not beside the checkout")
def test_one_locomo_conversation():
    conversation = read_conversations(LOCOMO)[0]
    threads, queries = turns_of(conversation), queries_of(conversation)
    answers = jobs.ask_afresh(FADEWELL.adapter, threads, queries, [1000])
    figures = average(score(conversation, answers, [1000]))
    assert figures["recall@5"] >= 0.74
    assert figures["evidence in 1000"] >= 0.85


@pytest.mark.parametrize(("name", "floor"), [("assistant", 0.9), ("messy", 0.75)])
def test_other_kinds_of_chat(name, floor):
    assert chats.measure(name)["recall@5"] >= floor


def test_notes_that_only_the_graph_reaches():
    for case in load("graph")["cases"]:
        assert set(terms(case["question"])).isdisjoint(terms(case["answer"]))
    assert graph.measure()["recall@3"] >= 0.8
