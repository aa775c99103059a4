import math
from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks.recording import RecordingRanker
from fadewell import InvalidInputError, Note, Turn
from fadewell.text.terms import terms
from tests.texts import BOILER, UNRELATED


def texts(hits):
    return [hit.memory.text for hit in hits]


@pytest.fixture
def ana(ana):
    ana.add_notes(map(Note, UNRELATED))
    return ana


def test_a_paraphrase_is_found_and_says_why(ana):
    ana.remember("I am allergic to shellfish.")
    best, *others = ana.search("can she eat prawns?")
    assert best.memory.text == "I am allergic to shellfish."
    assert best.why["meaning"] > 0
    assert "keywords" not in best.why
    assert 1 >= best.score > others[0].score >= others[-1].score >= 0


def test_scores_can_say_irrelevant_even_in_a_store_of_one(bank):
    ben = bank.user("ben")
    assert ben.search("anything") == []
    ben.remember("The gate sticks in winter.")
    assert ben.search("gate in winter")[0].score > 0.9
    assert ben.search("quarterly revenue")[0].score < 0.2
    assert ben.search("quarterly revenue", min_score=0.5) == []


def test_the_graph_reaches_a_note_that_shares_no_word(open_bank, ana):
    ana.remember("The Atlas backend is written in Python with FastAPI.")
    linked = ana.remember("Atlas ships as Docker images on Kubernetes.")
    hit = ana.search("Python backend")[1]
    assert hit.memory.id == linked.id
    assert hit.why["graph"] > 0
    assert hit.memory.text in ana.context("Python backend").text
    without = open_bank(search={"without": ["graph"]}).user("ana")
    assert hit.memory.text not in without.context("Python backend").text


def test_only_direct_hits_are_reinforced(ana, clock):
    direct = ana.remember("The Atlas backend is written in Python with FastAPI.")
    ana.remember("Atlas ships as Docker images on Kubernetes.")
    clock.advance(10)
    ana.search("Python backend")
    assert [m.id for m in ana.memories() if m.strength == 0.5] == [direct.id]


def test_a_direct_question_beats_age(ana, clock):
    old = ana.remember("The safe's combination is 31-07-44.")
    clock.advance(400)
    ana.remember("We bought a new safe for the office.", priority=10)
    assert ana.get(old.id).state == "dormant"
    assert ana.search("what is the safe's combination?")[0].memory.id == old.id
    assert ana.get(old.id).state == "active"


def test_the_end_of_a_long_text_is_findable_and_crowds_nothing_out(ana):
    long = ana.remember(f"{BOILER} " * 80 + "The stopcock hides behind the washing machine.")
    assert ana.search("where is the stopcock?")[0].memory.id == long.id
    assert len(ana.search("boiler pressure", k=7)) == 7


def test_a_code_ranks_first_among_a_hundred_alike(ana):
    notes = [f"Printer ZX-{4400 + n} on floor {n % 7} jams on thick paper." for n in range(100)]
    ana.add_notes(Note(text, key=text) for text in notes)
    assert texts(ana.search("ZX-4417"))[0] == notes[17]


@pytest.mark.parametrize("query", ['c++ AND "(', "c++ OR NEAR(*) -", "'; c++ --", "c++\x00"])
def test_a_query_is_plain_words(ana, query):
    ana.remember("The engine is written in C++.")
    assert texts(ana.search(query))[0] == "The engine is written in C++."


@pytest.mark.parametrize("query", ["the", "???", "🙂"])
def test_a_query_needs_no_keyword(ana, query):
    assert len(ana.search(query)) == 5


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("周五在Kyoto开预算会议", "预算"),
        ("周五在Kyoto开预算会议", "kyoto"),
        ("金曜日に予算の会議があります", "予算"),
        ("금요일에 예산회의가 있습니다", "예산"),
        ("Nhà tôi ở đường Nguyễn Huệ", "duong nguyen hue"),
        ("Nha toi o duong Nguyen Hue", "đường Nguyễn Huệ"),
    ],
)
def test_keywords_work_in_other_scripts(ana, text, query):
    ana.add_notes(map(Note, ["明天去公园散步", "Hôm nay trời mưa to", text]))
    best = ana.search(query)[0]
    assert best.memory.text == text
    assert best.why["keywords"] > 0


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("猫叫什么名字", ["我的猫叫小白。"]),
        ("tôi nuôi con mèo gì?", ["Con mèo của tôi tên là Mướp"]),
        ("股票价格是多少", []),
        ("thời tiết thế nào", []),
    ],
)
def test_the_english_model_does_not_relate_texts_by_their_script(ana, query, found):
    notes = ["我的猫叫小白。", "明天去公园散步", "Con mèo của tôi tên là Mướp", "Nhà mình ở Huế"]
    ana.add_notes(map(Note, notes))
    assert [item.text for item in ana.context(query).items] == found


def test_a_question_asked_again_and_again_keeps_its_answer(ana):
    answer, question = "My sister Lia is a vet in Porto.", "What does my sister do?"
    ana.add_turns([Turn("user", answer)], "first")
    exchange = [("user", question), ("assistant", "Let me think.")]
    ana.add_turns([Turn(*said, id=f"{n}{said[0]}") for n in range(150) for said in exchange])
    assert texts(ana.search(question))[0] == answer
    shown = [item.text for item in ana.context(question, 300).items]
    assert answer in shown
    assert shown.count(question) <= 1


def test_an_answer_is_found_through_its_question(ana):
    chat = [("Ben", "What did you name the puppy?"), ("Cleo", "We went with Waffles, in the end.")]
    ana.add_turns([Turn(*turn) for turn in chat], thread="chat")
    assert texts(ana.search("What is the name of Cleo's puppy?"))[0] == chat[1][1]


def test_the_speaker_that_a_query_means_comes_first(ana):
    ana.add_turns([Turn("user", "The tent was leaking all night.")], thread="a")
    ana.add_turns([Turn("assistant", "A tent that is leaking needs seam tape.")], thread="b")
    assert ana.search("what did I say about the tent?")[0].memory.speaker == "user"
    assert ana.search("what did you say about the tent?")[0].memory.speaker == "assistant"


def test_a_date_in_the_query_picks_the_event(ana, clock):
    for plant in ("fern", "cactus", "orchid"):
        ana.remember(f"I repotted the {plant} yesterday.")
        clock.advance(30)
    assert "cactus" in texts(ana.search("what did I repot on 4 February 2025?"))[0]


def test_excluded_memories_stay_out(ana):
    [asked] = ana.add_turns([Turn("user", "When does the ferry leave?")], thread="t")
    hits = ana.search("When does the ferry leave?", exclude=[asked.id])
    assert texts(hits)[0] == UNRELATED[0]
    assert asked.id not in [hit.memory.id for hit in hits]


def test_filters(ana, clock):
    clock.advance(10)
    for size in (1, 5, 9):
        metadata = {"size": size, "box": {"colour": "red" if size > 1 else "blue"}}
        ana.remember(f"Crate {size} is heavy.", "assumption", tags=[f"t{size}"], metadata=metadata)
    ana.add_turns([Turn("user", "Lifting crates is hard.")], thread="work")

    def found(**filters):
        listed = {memory.text for memory in ana.memories(**filters)}
        assert set(texts(ana.search("crate", k=20, **filters))) == listed
        return sorted(text.split()[1] for text in listed)

    assert found(metadata={"size": {"$gte": 3, "$lte": 7}}) == ["5"]
    assert found(metadata={"size": {"$in": [1, 9]}, "box": {"colour": "red"}}) == ["9"]
    assert found(metadata={"size": {"$ne": 5}}, kind="assumption") == ["1", "9"]
    assert found(tags=["t1"]) == ["1"]
    assert found(thread="work") == ["crates"]
    assert found(since=clock() - timedelta(1)) == ["1", "5", "9", "crates"]
    assert found(until=date(2024, 1, 1)) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": " "}, "empty"),
        ({"query": "a", "k": 0}, "k must"),
        ({"query": "a", "kind": "gossip"}, "gossip"),
        ({"query": "a", "min_score": 2}, "min_score"),
        ({"query": "a", "metadata": {"n": {"$like": 1}}}, "like"),
        ({"query": "a", "colour": "red"}, "colour"),
    ],
)
def test_bad_arguments_are_named(ana, arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        ana.search(**arguments)


def test_bm25_agrees_with_the_formula_written_out(ana, open_bank):
    ana.remember("The ferry is late, so the ferry queue is long.")
    documents = [terms(memory.text) for memory in ana.memories()]
    query, average = terms("ferry island"), np.mean([len(d) for d in documents])
    holding = {term: sum(term in d for d in documents) for term in query}
    idf = {t: math.log(1 + (len(documents) - n + 0.5) / (n + 0.5)) for t, n in holding.items()}
    expected = [
        sum(
            idf[t] * d.count(t) * 2.2 / (d.count(t) + 1.2 * (0.6 + 0.4 * len(d) / average))
            for t in query
        )
        for d in documents
    ]
    spy = RecordingRanker()
    open_bank(ranker=spy).user("ana").search("ferry island")
    scores = spy.pools[0].passage_terms @ spy.pools[0].term_weights * sum(idf.values())
    assert sorted(scores) == pytest.approx(sorted(expected))


async def test_async_twins(ana):
    saved = await ana.aremember("The gate sticks in winter.")
    assert (await ana.asearch("gate"))[0].memory.id == saved.id
    assert "gate" in (await ana.acontext("gate")).text
