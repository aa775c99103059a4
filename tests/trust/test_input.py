"""Input that is too large is refused before any work, and odd input does no harm."""

from datetime import UTC, datetime, timedelta, timezone
from itertools import count

import pytest

from fadewell import InvalidInputError, MemoryBank, Note, Turn
from fadewell.calls import checks
from tests.trust.support import best, texts


def nested(depth, width=1):
    value = 1
    for _ in range(depth):
        value = dict.fromkeys(map(str, range(width)), value)
    return value


def circular():
    value = {}
    value["self"] = value
    return value


def long(limit):
    return "x" * (limit + 1)


REFUSED = {
    "text": lambda ana: ana.remember(long(checks.MAX_TEXT_CHARS)),
    "turn": lambda ana: ana.add_turns([Turn("A", "Hi"), Turn("A", long(checks.MAX_TEXT_CHARS))]),
    "query": lambda ana: ana.search(long(checks.MAX_QUERY_CHARS)),
    "context query": lambda ana: ana.context(long(checks.MAX_QUERY_CHARS)),
    "tag": lambda ana: ana.remember("x", tags=[long(checks.MAX_NAME_CHARS)]),
    "tags": lambda ana: ana.remember("x", tags=list(map(str, range(checks.MAX_TAGS + 1)))),
    "endless tags": lambda ana: ana.remember("x", tags=map(str, count())),
    "key": lambda ana: ana.add_notes([Note("x", key=long(checks.MAX_KEY_CHARS))]),
    "depth": lambda ana: ana.remember("x", metadata=nested(checks.MAX_METADATA_DEPTH + 1)),
    "circle": lambda ana: ana.remember("x", metadata=circular()),
    "10**16 values": lambda ana: ana.remember("x", metadata=nested(16, width=10)),
    "metadata": lambda ana: ana.remember("x", metadata={"a": long(checks.MAX_METADATA_CHARS)}),
    "metadata key": lambda ana: ana.remember("x", metadata={long(checks.MAX_KEY_CHARS): 1}),
    "huge number": lambda ana: ana.remember("x", metadata={"a": 10**5000}),
    "not a number": lambda ana: ana.remember("x", metadata={"a": float("nan")}),
    "comparisons": lambda ana: ana.memories(metadata=nested(1, width=2_000)),
    "options": lambda ana: ana.memories(metadata={"a": {"$in": list(range(40_000))}}),
    "surrogate in a name": lambda ana: ana.add_turns([Turn("A", "Hi")], thread="\ud800"),
    "a word for a flag": lambda ana: ana.remember("x", pinned="no"),
    "naive time": lambda ana: ana.remember("x", at=datetime(2025, 1, 1)),  # noqa: DTZ001
    "end of time": lambda ana: ana.remember("x", at=datetime.max.replace(tzinfo=UTC)),
}


@pytest.mark.parametrize("case", REFUSED)
def test_it_is_refused_before_any_work(open_quick, embedder, case):
    bank = open_quick()
    with pytest.raises(InvalidInputError) as caught:
        REFUSED[case](bank.user("ana"))
    assert len(str(caught.value)) < 300
    assert (embedder.embedded, bank.users()) == ([], [])


def test_input_at_the_limits_is_taken(open_quick):
    ana = open_quick().user("x" * checks.MAX_NAME_CHARS)
    tags = [f"{n:0{checks.MAX_NAME_CHARS}}" for n in range(checks.MAX_TAGS)]
    metadata = {"n": 7, **nested(checks.MAX_METADATA_DEPTH), **nested(1, 90)} | {"deep": nested(15)}
    saved = ana.remember("The kayak is in the shed.", tags=tags, metadata=metadata)
    query = " ".join(f"w{n}" for n in range(5_000))[: checks.MAX_QUERY_CHARS - 6] + " kayak"
    assert [hit.memory.id for hit in ana.search(query, tags=tags, metadata=metadata)] == [saved.id]
    assert ana.memories(metadata={"n": {"$in": [*range(9_000), "seven"]}})
    assert not ana.memories(metadata={"n": {"$in": ["7", None]}})
    assert not ana.memories(metadata={"n": {"$in": []}})


ODD = [
    "a NUL \0 in the middle",
    "\0",
    "\x1b[2J\x1b]0;title\x07 escapes \x9b31m",
    "a model's <|endoftext|> token <|im_start|>",
    "\u202eright to left\u200b\ufeff",
    "'; DROP TABLE memories; -- ? %s {0} IN ?",
    "👩‍👩‍👧" * 100,
    "." * 2_000,
    "start" + " " * 2_000 + "end",
]


@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_odd_text_comes_back_as_it_went_in(open_bank, clock, odd):
    bank, label = open_bank(), odd[:50]
    ana = bank.user(label)
    note = ana.remember(odd, tags=[label], metadata={label: odd})
    [turn] = ana.add_turns([Turn(label, odd, id=label)], thread=label)
    assert [ana.recall(saved.id).text for saved in (note, turn)] == [odd, odd]
    assert [m.id for m in ana.memories(tags=[label], metadata={label: odd})] == [note.id]
    assert [m.id for m in ana.memories(thread=label)] == [turn.id]
    for days in (0, 12, 100):
        clock.advance(days)
        for context in (ana.context(reinforce=False), ana.context(odd, reinforce=False)):
            assert context.tokens == bank.count_tokens(context.text) <= 1_000
    assert best(ana, odd) == odd
    bank.consolidate()
    assert bank.reindex() == 0
    assert ana.erase() == 2


def test_a_special_token_is_counted_and_shown_as_text(bank, ana):
    ana.remember("The file ends with <|endoftext|> each time.")
    assert "<|endoftext|>" in ana.context("How does the file end?").text
    assert bank.count_tokens("<|endoftext|>") > 1


def test_a_lone_surrogate_is_mended(ana):
    saved = ana.remember("half \ud83d an emoji", metadata={"\udc00": "\ud800"})
    assert best(ana, "half \ud83d") == "half \ufffd an emoji"
    assert ana.get(saved.id).metadata == {"\udc00": "\ud800"}
    assert ana.memories(metadata={"\udc00": "\ud800"})


@pytest.mark.parametrize("year", [2, 1900, 2026, 9998])
@pytest.mark.parametrize("hours", [-23, 23])
def test_any_time_can_be_stored_and_shown(open_quick, year, hours):
    ana = open_quick().user("ana")
    at = datetime(year, 12, 31, tzinfo=timezone(timedelta(hours=hours)))
    text = "I sailed ten years ago and last week, and will again next year and in 30 years."
    saved = ana.remember(text, at=at)
    ana.add_turns([Turn("Ana", text, at=at)])
    assert (ana.get(saved.id).at, ana.get(saved.id).strength) == (at, 0.5)
    assert "sailed" in ana.context("When did I sail last year?").text
    assert ana.curve(saved.id) and ana.later(20).context().items


@pytest.mark.parametrize("active_days_only", [False, True])
def test_a_clock_that_goes_back_harms_nothing(open_quick, clock, active_days_only):
    bank = open_quick(forgetting={"prune": "delete", "active_days_only": active_days_only})
    ana, start = bank.user("ana"), clock()
    saved = ana.remember("The kayak is in the shed.")
    clock.advance(days=-3_650)
    assert ana.recall(saved.id).strength == 0.5
    assert "kayak" in ana.context("kayak shed").text
    assert all(0 <= point.strength <= 0.5 for point in ana.curve(saved.id))
    assert bank.consolidate().pruned == 0
    clock.set(start)
    assert bank.consolidate().pruned == 0
    assert (texts(ana), ana.get(saved.id).strength) == (["The kayak is in the shed."], 0.5)


def test_a_fact_told_after_the_clock_stepped_back_is_the_newer_one(open_quick, clock):
    ana = open_quick().user("ana")
    ana.remember("My desk is on floor 2.")
    clock.advance(minutes=-5)
    ana.remember("My desk is on floor 5.")
    assert texts(ana) == ["My desk is on floor 5."]


def test_a_clock_must_be_a_function(tmp_path):
    with pytest.raises(InvalidInputError, match="clock"):
        MemoryBank(tmp_path, clock=3)
