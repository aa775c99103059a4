from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.agents import window
from fadewell.agents.conversation import Conversation
from fadewell.agents.messages import Message, as_query, label
from fadewell.calls import checks
from tests.agents.support import texts


def chat(*said, ids=uuid4):
    return [Message(("user", "assistant")[n % 2], text, ids()) for n, text in enumerate(said)]


def test_a_replay_under_new_ids_adds_only_what_is_new(ana):
    said = ["yes", "Sure?", "yes", "Booked.", "yes"]
    conversation = Conversation(ana, "t")
    for length in (3, 5, 5):
        conversation.save(chat(*said[:length]), fresh_from=length)
    assert texts(ana) == said


def test_a_replay_knows_masked_and_forgotten_turns(ana):
    said = ["my key is sk-proj-" + "a1B2" * 12, "Got it.", "I keep bees."]
    conversation = Conversation(ana, "t")
    conversation.save(chat(*said))
    ana.forget(ana.memories()[2].id)
    conversation.save([Message("system", "Be brief."), *chat(*said)], fresh_from=4)
    assert len(texts(ana)) == 2


def test_an_id_used_again_for_other_words_loses_neither(ana):
    conversation = Conversation(ana, "t")
    for text in ("I keep bees.", "I keep goats.", "I keep goats."):
        conversation.save([Message("user", text, 1)])
    assert texts(ana) == ["I keep bees.", "I keep goats."]


@pytest.mark.parametrize("odd", [" ", "x" * 999, "\ud83d", "a\x00b", 7, uuid4()], ids=range(6))
def test_odd_names_ids_and_threads_are_stored(ana, odd):
    for _ in range(2):
        Conversation(ana, odd).save([Message("user", "I keep bees \udc00.", odd, odd)])
    assert texts(ana) == ["I keep bees \ufffd."]


def test_labels_stay_apart():
    odd = ["", " ", "x" * 999, "x" * 998, "\ud83d", "\\ud83d"]
    assert len({checks.name(label(each), "id") for each in odd}) == len(odd)


def test_an_oversized_message_is_split_between_words(ana, monkeypatch):
    monkeypatch.setattr(checks, "MAX_TEXT_CHARS", 100)
    text = " ".join(f"word{n}" for n in range(60))
    for _ in range(2):
        Conversation(ana, "t").save([Message("user", text, "m1")])
    assert "".join(texts(ana)) == text and " ".join(texts(ana)).split() == text.split()
    assert max(map(len, texts(ana))) <= 100


def test_an_oversized_query_keeps_both_ends():
    query = checks.query(as_query("First. " + "filler " * 9_000 + "Last?"))
    assert query.startswith("First.") and query.endswith("Last?")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 2)), min_size=1), st.integers(0, 200))
def test_the_window_fits_opens_with_the_user_and_keeps_calls_with_results(exchanges, limit):
    history = []
    for size, calls in exchanges:
        history.append(Message("user", "u" * size))
        if calls:
            history += [Message("assistant", "", calls="c" * size + "c")]
            history += [Message("tool", "r" * size)] * calls
        history.append(Message("assistant", "a"))
    history.append(Message("user", ""))
    kept = window.fit(history, limit, len)
    assert history[kept[0]].role == "user" and kept[-1] == len(history) - 1
    assert len(kept) == 1 or sum(window.cost(history[i], len) for i in kept) <= limit
    for i, message in enumerate(history):
        if message.role == "tool":
            assert (i in kept) == (i - 1 in kept)
