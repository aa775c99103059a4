from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage

from fadewell import Chat
from fadewell.agents import window
from fadewell.agents.messages import Message
from fadewell_langchain import FadewellChat
from tests.agents.support import plain, texts


def with_new_ids(*said):
    kinds = (HumanMessage, AIMessage)
    return [kinds[n % 2](text, id=uuid4().hex) for n, text in enumerate(said)]


def test_a_replay_under_new_ids_adds_only_what_is_new(ana):
    said = ["yes", "Sure?", "yes", "Booked.", "yes"]
    for length in (3, 5, 5):
        FadewellChat(ana, "t").record(with_new_ids(*said[:length]))
    assert texts(ana) == said


def test_a_replay_knows_masked_and_forgotten_turns(ana):
    said = ["my key is sk-proj-" + "a1B2" * 12, "Got it.", "I keep bees.", "Nice."]
    Chat(ana, "t").record(plain(*said))
    ana.forget(ana.memories()[2].id)
    Chat(ana, "t").record([{"role": "system", "content": "Be brief."}, *plain(*said, "Bye.")])
    assert texts(ana)[1:] == ["Got it.", "Nice.", "Bye."]


def test_a_replay_tells_apart_very_many_turns_with_the_same_words(quick_bank):
    ana, said = quick_bank.user("ana"), ["yes", "Noted."] * 110
    Chat(ana, "t").record(plain(*said))
    Chat(ana, "t").record([{"role": "system", "content": "Be brief."}, *plain(*said, *said[:4])])
    assert texts(ana) == said + said[:4]


def test_an_id_used_again_for_other_words_loses_neither(ana):
    for text in ("I keep bees.", "I keep goats.", "I keep goats."):
        FadewellChat(ana, "t").record([HumanMessage(text, id="1")])
    assert texts(ana) == ["I keep bees.", "I keep goats."]


@pytest.mark.parametrize("odd", [" ", "x" * 999, "\ud83d", "a\x00b", 7, uuid4()], ids=range(6))
def test_odd_names_ids_and_threads_are_stored(ana, odd):
    message = HumanMessage("I keep bees \udc00.", id=str(odd), name=str(odd))
    for _ in range(2):
        FadewellChat(ana, odd).record([message])
    assert texts(ana) == ["I keep bees \ufffd."]


def test_odd_threads_stay_apart(ana):
    odd = ["", " ", "x" * 999, "x" * 998, "\ud83d", "\\ud83d"]
    for thread in odd:
        Chat(ana, thread).record(plain("Hello."))
    assert len({each.thread for each in ana.memories()}) == len(odd)


def test_an_oversized_message_is_split_between_words(ana, monkeypatch):
    monkeypatch.setattr("fadewell.calls.checks.MAX_TEXT_CHARS", 100)
    text = " ".join(f"word{n}" for n in range(60))
    for _ in range(2):
        FadewellChat(ana, "t").record([HumanMessage(text, id="m1")])
    assert "".join(texts(ana)) == text and " ".join(texts(ana)).split() == text.split()
    assert max(map(len, texts(ana))) <= 100


@pytest.mark.parametrize("text", ["Boiler code? {}", "{} Boiler code?"])
def test_an_oversized_message_is_searched_for_by_both_ends(quick_bank, text):
    (ana := quick_bank.user("ana")).remember("The boiler code is 4471.")
    sent = Chat(ana, capture="none").prepare(plain(text.format("the " * 15_000)))
    assert "4471" in sent[0]["content"]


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


def beside_a_result(text):
    call = {"type": "tool_use", "id": "a", "name": "book", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": "Table 4."}
    steps = [("assistant", [call]), ("user", [result, {"type": "text", "text": text}])]
    return [*plain("Book a table."), *({"role": r, "content": parts} for r, parts in steps)]


def test_words_beside_a_tools_result_are_the_users_and_can_be_forgotten(quick_bank):
    chat = Chat(ana := quick_bank.user("ana"), "t")
    chat.prepare((said := beside_a_result("btw I am allergic to peanuts"))[:1])
    sent = chat.prepare(said)
    assert [part for each in sent[2:] for part in each["content"]] == said[2]["content"]
    chat.record(said := [*said, {"role": "assistant", "content": "Booked."}])
    assert texts(ana) == ["Book a table.", "btw I am allergic to peanuts", "Booked."]
    ana.forget(ana.memories()[1].id)
    sent = str(chat.prepare([*said, *plain("Thanks.")]))
    assert "peanuts" not in sent and "tool_use'" in sent and "Table 4." in sent


def test_a_harnesss_note_beside_a_tools_result_opens_no_turn(quick_bank):
    said = beside_a_result("<system-reminder>Be brief.</system-reminder>")
    assert Chat(ana := quick_bank.user("ana"), "t").prepare(said) == said
    assert texts(ana) == ["Book a table."]
