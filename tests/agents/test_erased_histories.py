"""A history that an application still holds does not bring an erased user back."""

import sqlite3
from contextlib import closing

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from fadewell import Chat
from fadewell.storage.tables.scopes import user_group
from tests.agents import support
from tests.agents.support import exchange, plain, texts

OLD = ["I have HIV.", "Sorry to hear it.", "Which clinic is near?", "Try Bach Mai."]
NEW = ["Will it rain?", "No."]


@pytest.fixture
def bank(quick_bank):
    return quick_bank


def erased(memory, **options):
    chat = Chat(memory, **options)
    for length in (2, 4):
        exchange(chat, *OLD[:length])
    memory.erase()
    return chat


@pytest.mark.parametrize("kept", [OLD, OLD[:2], OLD[2:], [*OLD[:1], "Amended.", *OLD[2:]]])
def test_any_part_of_it_is_neither_stored_nor_sent(ana, kept):
    assert exchange(chat := erased(ana), *kept, *NEW) == plain(NEW[0])
    assert exchange(chat, *kept, *NEW, "Good.", "Bye.") == plain(*NEW, "Good.")
    assert texts(ana) == [*NEW, "Good.", "Bye."]


def test_a_longer_copy_is_known_after_a_shorter_one(ana):
    exchange(chat := erased(ana), *OLD[:2], *NEW)
    chat.record(plain(*OLD, "Thanks.", "Bye."))
    assert texts(ana) == [*NEW, "Thanks.", "Bye."]


def test_it_is_known_though_its_replies_were_never_stored(ana):
    exchange(erased(ana, capture="user"), *OLD, *NEW)
    assert texts(ana) == NEW[:1]


def test_it_is_known_though_later_chats_took_its_place_on_record(ana, monkeypatch):
    monkeypatch.setattr("fadewell.storage.tables.prompts._KEPT_CONVERSATIONS", 1)
    exchange(chat := Chat(ana), *OLD)
    exchange(chat, "Hello.", "Hi.")
    ana.erase()
    exchange(chat, *OLD, *NEW)
    assert texts(ana) == NEW


def test_what_the_user_says_again_is_stored(ana):
    chat = erased(ana)
    for length in (2, 4):
        exchange(chat, *OLD[:length])
    assert texts(ana) == OLD


def test_other_histories_are_stored_whole(bank, ana):
    other = ["Hello.", "Hi.", "Any news?", "None.", "I lost my keys.", OLD[1], *NEW]
    exchange(erased(ana), *other)
    exchange(Chat(ben := bank.user("ben")), *OLD, *NEW)
    assert texts(ana) == other and texts(ben) == [*OLD, *NEW]


def test_what_remains_depends_on_neither_the_users_words_nor_their_id(bank):
    def remains(user_id, words):
        user = bank.user(user_id)
        Chat(user, user_id).record([*plain(words), *plain(f"{words} Hello?", "Sorry.")])
        user.erase()
        with closing(sqlite3.connect(bank.folder / "ledger.sqlite3")) as ledger:
            return ledger.execute("SELECT * FROM erased_replies").fetchall()

    other = next(name for n in range(10**5) if user_group(name := f"u{n}") == user_group("ana"))
    assert remains("ana", "I have HIV.") == remains(other, "I keep bees.") != []


def test_an_outer_graphs_checkpoint_does_not_bring_them_back(ana):
    inner = support.Chat(ana, OLD[1], NEW[1])
    graph = StateGraph(MessagesState).add_node("agent", inner.agent).add_edge(START, "agent")
    graph, thread = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "t"}}
    graph.invoke({"messages": OLD[0]}, thread)
    ana.erase()
    graph.invoke({"messages": NEW[0]}, thread)
    assert texts(ana) == NEW and inner.script.seen == NEW[0]
