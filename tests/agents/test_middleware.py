import asyncio
import re
from dataclasses import dataclass
from uuid import uuid4

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
)
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.types import Command

from fadewell import InvalidInputError, ModelError, UserMemory
from fadewell_langchain import FadewellMiddleware, memory_tools
from tests.agents.scripted import Script, call
from tests.agents.support import ANA, Chat, full_disk, texts


@pytest.mark.parametrize("way", ["invoke", "ainvoke", "stream", "astream"])
async def test_a_later_thread_recalls(bank, ana, way):
    """The sync ways run inside this test's event loop."""
    chat = Chat(bank, call("memory_search", query="home"), "A fine city.", saver=True)
    for thread, text in ((uuid4(), "I live in Hanoi."), (7, "Where do I live?")):
        mode = {"stream_mode": "messages"} if "stream" in way else {}
        config = {"configurable": {"thread_id": thread}}
        run = getattr(chat.agent, way)({"messages": text}, config, context=ANA, **mode)
        if way == "astream":
            assert [chunk async for chunk in run]
        else:
            assert list(await run if way == "ainvoke" else run)
    assert "I live in Hanoi." in chat.script.prompts[-1][0].text
    assert texts(ana) == ["I live in Hanoi.", "A fine city.", "Where do I live?", "Noted."]
    assert ana.memories()[-1].thread == "7"


def test_one_middleware_keeps_users_apart(bank):
    @dataclass
    class Context:
        user_id: int

    chat = Chat(bank, "Ok.", call("memory_search", query="where I live", user_id="ana"))
    chat.say("I live in Hanoi.")
    assert "Hanoi" not in chat.say("Where do I live?", context=Context(42))
    assert "No memory matches" in chat.script.seen
    assert texts(bank.user("42")) == ["Where do I live?", "Noted."]


def test_the_user_id_is_required_and_never_guessed(bank, ana):
    with pytest.raises(InvalidInputError, match="user_id"):
        Chat(bank, on_error="log").say("Hello", context=None)
    with pytest.raises(InvalidInputError, match="fixed"):
        Chat(bank, user_id="ben").say("Hello")
    Chat(bank, user_id="ana").say("Hello", context=None)
    Chat(ana).say("Again", context=None)
    assert texts(ana) == ["Hello", "Noted.", "Again", "Noted."]


@pytest.mark.parametrize("bad", [{"budget": -1}, {"history_limit": "9"}, {"on_error": "skip"}])
def test_bad_settings_are_refused_at_once(bank, bad):
    with pytest.raises(InvalidInputError, match=next(iter(bad))):
        FadewellMiddleware(bank, **bad)


def test_the_system_prompt_stays_first_and_unchanged(bank, ana):
    ana.remember("I live in Hanoi.")
    cached = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    chat = Chat(bank, system=SystemMessage([cached]), placement="system")
    chat.say("Where do I live?")
    own, recalled = chat.script.prompts[-1][0].content
    assert own == cached and "Hanoi" in recalled["text"]
    assert "Hanoi" not in str(chat.state)
    chat = Chat(bank, placement="system")
    chat.say([("system", "Be brief."), ("user", "Which city do I live in?")])
    system, question = chat.script.prompts[-1]
    assert re.match("Be brief.*Hanoi", system.text, re.S) and "Hanoi" not in question.text
    assert "Be brief." not in texts(ana)


def test_a_tool_loop_retrieves_once_and_opens_a_ghost(bank, ana, clock, monkeypatch):
    text = "The cellar alarm is silenced with the brass key behind the clock in the hall. " * 2
    ana.remember(text)
    clock.advance(days=19)
    asked, context = [], UserMemory.context
    monkeypatch.setattr(UserMemory, "context", lambda *a, **k: asked.append(a) or context(*a, **k))
    image = {"type": "image", "url": "data:image/png;base64,AAAA"}

    def open_ghost(seen):
        return call("memory_recall", query=re.search(r"\[~\].*(recall:fiber:\w+)", seen)[1])

    chat = Chat(bank, open_ghost, call("memory_recall", query="recall:fiber:m0"), "Done.")
    assert text.strip() in chat.say([HumanMessage([image])])
    assert len(asked) == 1 and chat.script.prompts[-1][-1].status == "error"
    assert texts(ana) == [text, "Done."]


def test_the_text_beside_an_image_is_stored(bank, ana):
    image = {"type": "image", "url": "data:image/png;base64,AAAA"}
    Chat(bank).say([HumanMessage([{"type": "text", "text": "My cat Miso."}, image])])
    assert texts(ana) == ["My cat Miso.", "Noted."]


def test_editing_is_on_request_and_takes_effect_within_the_turn(bank, ana):
    assert "memory_forget" not in [tool.name for tool in FadewellMiddleware(bank).tools]
    saved = ana.remember("I live in Hanoi.")
    chat = Chat(bank, call("memory_forget", id=saved.id), editing=True)
    assert "Hanoi" not in chat.say("Where do I live? Whatever you have is wrong.")
    assert "Hanoi" in chat.script.prompts[0][0].text


def test_the_tools_work_alone(bank, ana):
    script = Script(call("memory_remember", text="I keep bees."))
    create_agent(script.model(), memory_tools(bank)).invoke({"messages": "Hi"}, context=ANA)
    assert texts(ana) == ["I keep bees."]
    assert "bees" in memory_tools(ana)[1].invoke("bees")


@pytest.mark.parametrize("thread", [None, "t"])
@pytest.mark.parametrize("named", [True, False])
def test_a_replayed_history_is_stored_once_and_never_repeated(bank, ana, clock, thread, named):
    said = ["I live in Hanoi.", "Nice.", "I keep bees.", "Noted.", "Where do I live?"]

    def history(length):
        return [
            (HumanMessage, AIMessage)[n % 2](text, id=f"m{n}" if named else None)
            for n, text in enumerate(said[:length])
        ]

    chat = Chat(bank, "Noted.", "There.")
    chat.say(history(3), thread)
    clock.advance(days=3)
    before = ana.memories()[0].strength
    assert chat.say(history(5), thread).count("Hanoi") == 1
    assert texts(ana) == [*said, "There."] and ana.memories()[0].strength == before


def test_forgotten_words_that_are_said_again_are_a_new_turn(bank, ana):
    chat = Chat(bank)
    chat.say("I keep bees.")
    ana.forget(ana.memories()[0].id)
    assert "I keep bees." in chat.say("I keep bees.") and "I keep bees." in texts(ana)


async def test_users_who_talk_at_once_are_kept_apart(quick_bank):
    chat, users = Chat(quick_bank), [f"user{n}" for n in range(6)]
    for user in users:
        quick_bank.user(user).remember(f"The locker is {user}.", pinned=True)
    question = {"messages": [HumanMessage("Which locker?", id="same")]}
    await asyncio.gather(*(chat.agent.ainvoke(question, context={"user_id": u}) for u in users))
    assert sorted(re.findall(r"user\d", str(chat.script.prompts))) == users


def test_a_context_fed_back_is_not_stored(quick_bank):
    ana, chat = quick_bank.user("ana"), Chat(quick_bank, *[lambda seen: seen] * 20)
    ana.remember("I live in Hanoi.")
    for _ in range(20):
        chat.say(ana.context("Hanoi").text)
    assert texts(ana) == ["I live in Hanoi."]


@pytest.mark.parametrize("how", ["turn", "thread", "user"])
def test_what_is_forgotten_does_not_return_from_a_checkpoint(bank, ana, how):
    chat = Chat(bank, call("memory_search", query="Hanoi"), saver=True)
    chat.say("I live in Hanoi.", "t")
    assert chat.say("Where do I live?", "t").count("I live in Hanoi") == 1
    first = ana.memories()[0].id
    {"turn": lambda: ana.forget(first), "thread": lambda: ana.forget_thread("t")}.get(
        how, ana.erase
    )()
    chat.say("So where do I live?", "t")
    assert "Hanoi" not in str(chat.script.prompts[-1]) + str(texts(ana))
    assert "I live in Hanoi." in chat.say("I live in Hanoi.", "t")


def test_an_old_tool_result_does_not_bring_back_a_forgotten_note(bank, ana):
    chat = Chat(bank, call("memory_remember", text="The hint is otter."), saver=True)
    chat.say("Pick a hint.", "t")
    ana.forget(ana.memories(kind="fact")[0].id)
    assert "Pick a hint." in chat.say("Which was it?", "t")
    assert "otter" not in str(chat.script.prompts[-1])


def test_a_long_thread_costs_what_a_short_one_does(quick_bank, long_chat):
    chat, costs = Chat(quick_bank, saver=True, history_limit=100, budget=150), []
    for length in (20, 500):
        user = {"user_id": f"user{length}"}
        seen = chat.say([*long_chat(length), ("user", "What is the boiler code?")], length, user)
        assert "4471" in seen and len(texts(quick_bank.user(f"user{length}"))) == length + 2
        assert quick_bank.count_tokens(seen) <= 100 + 150
        costs.append([quick_bank.count_tokens(each.text) for each in chat.script.prompts[-1][:-1]])
    assert costs[0] == costs[1]


@pytest.mark.parametrize(("arguments", "result"), [("word " * 300, "ok"), ("x", "word " * 300)])
def test_tool_calls_count_and_leave_with_their_results(bank, arguments, result):
    calls = [{"name": "f", "args": {"a": arguments}, "id": each} for each in "12"]
    history = [
        HumanMessage("Look it up."),
        AIMessage("", tool_calls=calls),
        ToolMessage(result, tool_call_id="1"),
        ToolMessage("ok", tool_call_id="2"),
        AIMessage("Found it."),
        HumanMessage("Thanks."),
    ]
    for limit, expected in ((60, [0, 4, 5]), (2000, range(6))):
        chat = Chat(bank, history_limit=limit, budget=0)
        chat.say(history)
        assert chat.script.prompts[-1] == [history[i] for i in expected]


def test_an_overlong_question_is_answered_and_stored(quick_bank):
    ana, text = quick_bank.user("ana"), "Filler here. " * 1_600 + "What is the boiler code?"
    ana.remember("The boiler code is 4471.", pinned=True)
    assert "4471" in Chat(quick_bank).say(text) and text in texts(ana)


def test_a_failure_is_raised_or_logged_and_made_up_for(quick_bank, embedder, caplog):
    chat = Chat(quick_bank, "Ok.", call("memory_search", query="x"), saver=True, on_error="log")
    chat.say("One.", "t")
    quick_bank.flush()
    embedder.broken = True
    with pytest.raises(ModelError):
        Chat(quick_bank).say("Lost?")
    assert "unavailable" in chat.say("Two.", "t") and "ConnectionError" in caplog.text
    embedder.broken = False
    with full_disk(quick_bank):
        chat.say("Three.", "t")
    assert "is full" in caplog.text
    chat.say("Four.", "t")
    assert texts(quick_bank.user("ana"))[::2] == ["One.", "Two.", "Three.", "Four."]


def test_it_works_beside_interrupts_redaction_and_summaries(bank, ana):
    others = [
        PIIMiddleware("email"),
        HumanInTheLoopMiddleware({"memory_search": True}),
        SummarizationMiddleware(
            Script("A digest.").model(), trigger=("messages", 5), keep=("messages", 1)
        ),
    ]
    chat = Chat(bank, call("memory_search", query="mail"), saver=True, others=others)
    chat.say("Write to ana@example.com", "t")
    approval = Command(resume={"decisions": [{"type": "approve"}]})
    chat.agent.invoke(approval, {"configurable": {"thread_id": "t"}}, context=ANA)
    assert "A digest." in chat.say("Thanks.", "t")
    assert texts(ana) == ["Write to [REDACTED_EMAIL]", "Noted.", "Thanks.", "Noted."]
