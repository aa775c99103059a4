"""The same random operations, on LangGraph's own store and on ours."""

import random

import pytest
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from fadewell_langchain.store import FadewellStore

LABELS = ["ana", "an", "bo"]
COLOURS = ["red", "green", "5", 5, True, 1, None, ["red"], ("red",)]


def path(rng, least, labels=LABELS):
    return tuple(rng.choices(labels, k=rng.randint(least, 3)))


def value(rng):
    made = {"n": rng.choice([0, 1, 2.5, 4, "3", True]), "in": {"x": rng.randint(0, 1)}}
    return made | ({"colour": rng.choice(COLOURS)} if rng.random() < 0.8 else {})


def condition(rng):
    return rng.choice(
        [
            None,
            {"colour": rng.choice(COLOURS)},
            {"colour": {rng.choice(["$eq", "$ne"]): rng.choice(COLOURS)}},
            {"n": {name: rng.randint(0, 4) for name in rng.sample(["$gt", "$gte", "$lt"], 2)}},
            {"n": {"$lte": 2.5}, "in": {"x": rng.randint(0, 1)}},
            {"in": {}, "absent": None},
        ]
    )


def operation(rng):
    place = path(rng, 1), rng.choice("ab")
    ends = rng.sample(["prefix", "suffix"], rng.randint(0, 2))
    conditions = tuple(MatchCondition(end, path(rng, 1, [*LABELS, "*"])[:2]) for end in ends)
    choices = {
        10: PutOp(*place, value(rng), rng.choice([None, False, ["colour"]])),
        2: PutOp(*place, None),
        4: GetOp(*place),
        7: SearchOp(path(rng, 0)[:2], condition(rng), 999, query=rng.choice([None, "red"])),
        3: ListNamespacesOp(
            conditions, rng.choice([None, 1, 2]), rng.randint(1, 9), rng.randint(0, 2)
        ),
    }
    return rng.choices(list(choices.values()), list(choices))[0]


def comparable(op, result):
    if isinstance(op, SearchOp):
        return sorted((item.namespace, item.key, repr(item.value)) for item in result)
    if isinstance(op, GetOp) and result:
        return result.namespace, result.key, repr(result.value)
    return result


def expected(reference, ops):
    """InMemoryStore lists any namespace that was ever looked at, so it answers from a copy."""
    answers = []
    for op in ops:
        copy = InMemoryStore()
        copy.batch([PutOp(i.namespace, i.key, i.value) for i in reference.search((), limit=999)])
        answers += copy.batch([op])
    reference.batch(ops)
    return answers


@pytest.mark.parametrize(("seed", "user_label"), [(1, 0), (2, 1), (3, 2)])
def test_answers_equal_those_of_the_in_memory_store(bank, seed, user_label):
    rng, reference = random.Random(seed), InMemoryStore()
    store = FadewellStore(bank, user_label=user_label)
    answered = 0
    for _ in range(120):
        ops = [operation(rng) for _ in range(rng.randint(1, 4))]
        for op, ours, theirs in zip(ops, store.batch(ops), expected(reference, ops), strict=True):
            assert comparable(op, ours) == comparable(op, theirs), op
            answered += bool(theirs)
    assert answered > 50


def test_pages_of_a_namespace_come_in_the_same_order(store):
    rng, reference = random.Random(4), InMemoryStore()
    for step in range(60):
        put = PutOp(("ana",), rng.choice("abcdefgh"), {"n": step} if rng.random() < 0.8 else None)
        page = SearchOp(("ana",), limit=rng.randint(0, 4), offset=rng.randint(0, 4))
        ours, theirs = (each.batch([put, page])[1] for each in (store, reference))
        assert [(i.key, i.value) for i in ours] == [(i.key, i.value) for i in theirs]
