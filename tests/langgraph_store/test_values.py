from collections import OrderedDict
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from http import HTTPStatus
from types import MappingProxyType
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.store.base import PutOp

from fadewell import InvalidInputError
from fadewell_langchain.store_values import dumps, loads


def nested(depth):
    return {"in": nested(depth - 1)} if depth else "core"


AWKWARD = [
    {},
    {"": "", "empty": {}, "none": None, "list": [], "blank": " \n"},
    {"pair": (1, [2, (3,)]), "set": {1}, "frozen": frozenset({"a"})},
    {1: "int", "1": "str", (1, 2): "tuple", None: "none", 2.5: "float"},
    {"numbers": [1, 1.0, True, -0.0, 2**70, float("inf"), float("nan"), Decimal("1.10")]},
    {"aware": datetime(2025, 3, 1, tzinfo=UTC), "naive": datetime.fromisoformat("2025-03-01")},
    {"repeated hour": datetime(2025, 10, 26, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))},
    {"day": date(2025, 3, 1), "time": time(7, 5), "span": timedelta(-1, 2, 3), "id": UUID(int=7)},
    {"bytes": b"\x00\xff", "nul\x00": "a\x00b", "lone\ud800": "\udfff", "two": "\ud83d\ude00"},
    {"like a tag": ["tuple", 1], "$gt": {"$in": 1}, "key": "recall:fiber:m000000000001"},
    {"secret": "my password is hunter2 and my key is sk-" + "a1B2" * 12},
    {"text": "<|endoftext|> Đường số 5 周五"},
    nested(100),
]


@pytest.mark.parametrize("value", AWKWARD, ids=range(len(AWKWARD)))
@pytest.mark.parametrize("index", [None, ["*"]])
def test_get_returns_what_was_put(store, value, index):
    store.put(("ana",), "k", value, index)
    assert repr(store.get(("ana",), "k").value) == repr(value)
    assert repr(store.search(("ana",), query="anything")[0].value) == repr(value)


def test_an_integer_too_long_to_print(store):
    store.put(("ana",), "k", {"n": 10**5000})
    assert store.get(("ana",), "k").value == {"n": 10**5000}


def test_any_key_and_label_is_kept_apart(store):
    names = [" ", "a", "A", "a/b", "*", "$eq", "\ud83d\ude00", "😀", "x" * 5000, "x" * 5001]
    places = [((name,), "k") for name in names] + [(("ana", name), "k") for name in names]
    places += [(("ana",), key) for key in ["", "\x00", "a.b", *names]]
    store.batch([PutOp(*place, {"n": n}) for n, place in enumerate(places)])
    for n, place in enumerate(places):
        item = store.get(*place)
        assert (item.namespace, item.key, item.value) == (*place, {"n": n})
    assert [item.value for item in store.search(("ana", "*"))] == [{"n": 14}]


def test_values_are_copies(store):
    value = {"list": [1]}
    store.put(("ana",), "k", MappingProxyType(value))
    value["list"].append(2)
    store.get(("ana",), "k").value["list"].append(3)
    assert store.get(("ana",), "k").value == {"list": [1]}


@pytest.mark.parametrize("bad", [object(), HTTPStatus.OK, OrderedDict(a=1), 1j, nested(100)])
def test_what_cannot_come_back_is_refused_with_its_whole_batch(store, bad):
    store.put(("ana",), "k", {"v": 1})
    with pytest.raises(InvalidInputError, match=r"Convert it|Flatten it"):
        store.batch([PutOp(("bo",), "k", {"v": 2}), PutOp(("ana",), "k", {"v": bad})])
    assert [item.value for item in store.search(())] == [{"v": 1}]


def test_a_value_that_contains_itself_is_refused(store):
    value = {}
    value["self"] = value
    with pytest.raises(InvalidInputError, match="contains itself"):
        store.put(("ana",), "k", value)


ATOMS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(st.characters()),
    st.binary(),
    st.datetimes(timezones=st.none() | st.timezones()),
    st.times(timezones=st.none() | st.timezones()),
    st.timedeltas(),
)
VALUES = st.recursive(
    ATOMS, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(ATOMS, inner)
)


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_encoding_is_exact(value):
    assert repr(loads(dumps(value).encode().decode())) == repr(value)
