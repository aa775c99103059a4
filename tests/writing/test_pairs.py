"""The labelled pairs, through the public API."""

import json
from collections import Counter
from pathlib import Path

import pytest

from fadewell import Turn

DATA = Path(__file__).parents[1] / "data"
PAIR_FILES = sorted(DATA.glob("fact-pairs*.jsonl"))
DOUBT_FILES = sorted(DATA.glob("doubt-pairs*.jsonl"))
OUTCOMES = {"added": "both", "reinforced": "same", "superseded": "replace"}


def load_pairs(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("path", PAIR_FILES, ids=lambda path: path.stem)
def test_remember_loses_no_fact_and_reconciles_most(bank, path):
    expected, right = Counter(), Counter()
    for number, pair in enumerate(load_pairs(path)):
        user = bank.user(str(number))
        user.remember(pair["first"])
        outcome = OUTCOMES[user.remember(pair["second"]).action]

        assert outcome in {pair["expect"], "both"}, pair
        if outcome == "both":
            assert [m.text for m in user.memories()] == [pair["first"], pair["second"]]
        expected[pair["expect"]] += 1
        right[outcome] += outcome == pair["expect"]

    print({label: f"{right[label]}/{count}" for label, count in expected.items()})
    assert right["replace"] >= 0.85 * expected["replace"]
    assert right["same"] >= 0.9 * expected["same"]


@pytest.mark.parametrize("path", DOUBT_FILES, ids=lambda path: path.stem)
def test_remember_tells_most_doubtful_changes_from_clear_ones(bank, path):
    expected, right = Counter(), Counter()
    for number, pair in enumerate(load_pairs(path)):
        user = bank.user(str(number))
        user.remember(pair["first"])
        outcome = OUTCOMES[user.remember(pair["second"]).action]
        for label in (pair["expect"], pair["kind"]):
            expected[label] += 1
            right[label] += outcome == pair["expect"]

    print({label: f"{right[label]}/{count}" for label, count in expected.items()})
    assert right["both"] >= 0.95 * expected["both"]
    assert right["replace"] >= 0.75 * expected["replace"]


@pytest.mark.parametrize(
    ("first", "second", "action"),
    [
        ("I live in Porto", "I moved to Orange", "added"),
        ("my brother lives in Cork", "my brother lives in Sligo", "added"),
        ("I live in Queens", "I live in New York", "added"),
        ("I live in Kent", "I live in Canterbury", "added"),
        ("I live in Toronto", "I live in Scarborough", "added"),
        ("I live in Leeds", "I moved to Santander", "added"),
        ("I live in Dublin", "I moved to Zoho", "added"),
        ("I live in Leeds", "I moved to Bath", "superseded"),
        ("I live in Hanoi", "I live in Berlin", "superseded"),
        ("my brother lives in Cork", "my brother moved to Sligo", "superseded"),
        ("my mum lives in Cork", "my mum lives in Sligo", "superseded"),
    ],
)
def test_only_a_clear_change_supersedes(ana, first, second, action):
    ana.remember(first)

    assert ana.remember(second).action == action


def test_turns_stay_verbatim_and_only_changed_ones_are_marked(bank):
    for number, pair in enumerate(load_pairs(PAIR_FILES[0])):
        user = bank.user(str(number))
        user.add_turns([Turn("user", pair["first"])], thread="then")
        user.add_turns([Turn("user", pair["second"])], thread="now")

        first, second = user.memories()
        assert (first.text, second.text) == (pair["first"], pair["second"])
        assert bool(first.outdated) == (pair["expect"] == "replace"), pair
        assert not second.outdated
