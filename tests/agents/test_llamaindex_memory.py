import json
from copy import deepcopy
from uuid import uuid4

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.base.llms.types import ChatMessage, ImageBlock, TextBlock, ToolCallBlock
from llama_index.core.chat_engine import ContextChatEngine, SimpleChatEngine
from llama_index.core.workflow import Context

from fadewell import InvalidInputError, StorageError, UserMemory
from fadewell_llamaindex import FadewellMemory, FadewellRetriever, memory_tools
from tests.agents.scripted import Script, call
from tests.agents.support import full_disk, texts

remembering = FadewellMemory.from_defaults


def messages(pairs):
    return [ChatMessage(text, role=role) for role, text in pairs]


def roles(prompt):
    return [message.role.value for message in prompt]


@pytest.mark.parametrize("streaming", [True, False])
async def test_a_function_agent_recalls_in_a_later_thread(ana, streaming, monkeypatch):
    script = Script("A fine city.", call("memory_remember", text="I keep bees.", user_id="ben"))
    agent = FunctionAgent(
        llm=script.llm(), tools=memory_tools(ana), system_prompt="Be brief.", streaming=streaming
    )
    await agent.run("I live in Hanoi.", memory=remembering(memory=ana, thread=uuid4()))
    asked, context = [], UserMemory.context
    monkeypatch.setattr(UserMemory, "context", lambda *a, **k: asked.append(a) or context(*a, **k))
    await agent.run("Where do I live?", memory=remembering(memory=ana, thread=2))
    assert roles(script.prompts[-1]) == ["system", "user", "assistant", "tool"]
    assert "Hanoi" in script.seen and script.seen.count("Where do I live?") == 1 == len(asked)
    assert texts(ana)[2:] == ["Where do I live?", "I keep bees.", "Noted."]


async def test_a_react_agent_sees_the_context_and_stores_only_its_answer(ana):
    note = ana.remember("I live in Hanoi.")
    script = Script(
        'Thought: I look.\nAction: memory_search\nAction Input: {"query": "where I live"}',
        "Thought: I know.\nAnswer: In the north.",
    )
    agent, memory = ReActAgent(llm=script.llm(), tools=memory_tools(ana)), remembering(ana)
    await agent.run("Where do I live?", memory=memory)
    assert roles(script.prompts[0]) == ["system", "user"] and "Hanoi" in str(script.prompts[0][1])
    assert texts(ana)[1:] == ["Where do I live?", "In the north."]
    ana.forget(note.id)
    assert "Hanoi" not in str(memory.get())


async def test_a_workflow_hands_over_with_memory_and_state(ana):
    ana.remember("I live in Hanoi.")
    script = Script(call("handoff", to_agent="guide", reason="travel"), "Go north.")
    agents = [FunctionAgent(name=n, description=n, llm=script.llm()) for n in ("desk", "guide")]
    workflow = AgentWorkflow(agents, root_agent="desk", initial_state={"step": 1})
    memory = remembering(ana)
    await workflow.run("Where do I live?", memory=memory)
    assert "Hanoi" in script.seen and memory.get_all()[0].content == "Where do I live?"
    assert texts(ana)[1:] == ["Where do I live?", "Go north."]


async def test_chat_engines_recall_and_reset_keeps_memory(bank, ana):
    """The sync calls run inside this test's event loop."""
    script = Script()
    simple = SimpleChatEngine.from_defaults(
        llm=script.llm(), memory=remembering(ana), system_prompt="Be brief."
    )
    simple.chat("I live in Hanoi.")
    simple.reset()
    assert simple.chat_history == []
    reply = await simple.astream_chat("Where do I live?")
    assert [piece async for piece in reply.async_response_gen()] and "Hanoi" in script.seen
    retriever = FadewellRetriever(bank.user("documents"))
    bank.user("documents").remember("The city guide lists museums.")
    engine = ContextChatEngine.from_defaults(retriever, llm=script.llm(), memory=remembering(ana))
    engine.chat("Which city do I live in?")
    assert "Hanoi" in script.seen and roles(script.prompts[-1]).count("system") == 1
    assert texts(ana)[-2:] == ["Which city do I live in?", "Noted."]


@pytest.mark.parametrize("erase", [False, True])
async def test_a_restored_context_goes_on_without_what_was_forgotten(quick_bank, erase):
    ana, script = quick_bank.user("ana"), Script(call("memory_search", query="Hanoi"))
    agent = FunctionAgent(llm=script.llm(), tools=memory_tools(ana))
    context = Context(agent)
    await agent.run("I live in Hanoi.", ctx=context, memory=remembering(ana))
    saved = json.dumps(context.to_dict())
    await agent.run("I keep bees.", ctx=Context.from_dict(agent, json.loads(saved)))
    assert roles(script.prompts[-1]) == ["user", "assistant", "tool", "assistant", "user"]
    assert texts(ana) == ["I live in Hanoi.", "Noted.", "I keep bees.", "Noted."]
    _ = ana.erase() if erase else ana.forget(ana.memories()[0].id)
    await agent.run("Where do I live?", ctx=Context.from_dict(agent, json.loads(saved)))
    assert "Hanoi" not in str(script.prompts[-1]) + str(texts(ana))


def test_a_restored_memory_reopens_its_folder_or_asks_for_its_bank(open_bank):
    with open_bank() as bank:
        memory = remembering(bank.user("ana"), "t")
        image = ImageBlock(image=b"\x89PNG\r\n\x1a\n" + bytes(20))
        memory.put(ChatMessage(blocks=[TextBlock(text="My cat Miso."), image]))
        saved = json.loads(memory.to_json())
        assert deepcopy(memory).get() == memory.get()
    lost = FadewellMemory.from_dict(saved | {"address": saved["address"] + "-moved"})
    with pytest.raises(StorageError, match="connect"):
        lost.get()
    lost.connect(bank := open_bank())
    assert lost.get_all() == FadewellMemory.from_dict(saved).get_all()
    assert texts(bank.user("ana")) == ["My cat Miso."] and len(lost.get()[0].blocks) == 2


def test_a_known_thread_is_resumed(ana):
    said = [("user", "I live in Hue."), ("assistant", "Nice."), ("user", "I moved to Hanoi.")]
    remembering(ana, "t").put_messages(messages(said))
    resumed = remembering(ana, "t")
    assert resumed.get() == messages(said)
    ana.forget(ana.memories()[-1].id)
    assert "Hanoi" not in str(resumed.get_all())


def test_an_unanswered_message_that_is_forgotten_keeps_only_its_place(ana):
    memory = remembering(ana, chat_history=messages([("user", "I live in Hanoi.")]))
    ana.forget(ana.memories()[0].id)
    assert memory.get() == messages([("user", "[forgotten]")])


def test_set_replays_without_storing_twice(ana, clock, long_chat):
    memory = remembering(ana, "t", chat_history=messages([("system", "Be brief."), *long_chat(3)]))
    clock.advance(days=3)
    before = ana.memories()[0].strength
    memory.set(messages([("system", "A."), *long_chat(5), ("system", "B.")]))
    assert texts(ana) == [text for _, text in long_chat(5)] and ana.memories()[0].strength == before
    assert roles(memory.get()).count("system") == 1 and str(memory.get()).count("4471") == 1


def test_its_own_prompt_fed_back_is_neither_stored_nor_doubled(quick_bank):
    ana = quick_bank.user("ana")
    ana.remember("I live in Hanoi.")
    memory = remembering(ana, chat_history=messages([("user", "Do I live in Hanoi?")]))
    for _ in range(20):
        memory.set(memory.get())
    assert len(texts(ana)) == 2 and str(memory.get()).count("<memory") == 1


def test_a_long_thread_stays_inside_the_limit(quick_bank, long_chat):
    costs = []
    for length in (20, 500):
        memory = remembering(quick_bank.user(f"user{length}"), token_limit=200)
        memory.put_messages(messages([*long_chat(length), ("user", "What is the boiler code?")]))
        prompt = memory.get()
        assert "4471" in prompt[-1].content and prompt[0].role == "user" and len(prompt) > 5
        costs.append([4 + quick_bank.count_tokens(message.content) for message in prompt])
    assert costs[0][:-1] == costs[1][:-1] and max(map(sum, costs)) <= 200


@pytest.mark.parametrize(("arguments", "result"), [("word " * 300, "ok"), ("x", "word " * 300)])
def test_tool_calls_count_and_leave_with_their_results(ana, arguments, result):
    calls = [
        ToolCallBlock(tool_call_id=n, tool_name="f", tool_kwargs={"a": arguments}) for n in "12"
    ]
    history = messages(
        [("user", "Look."), ("tool", result), ("tool", "ok"), ("assistant", "Done.")]
    )
    history.insert(1, ChatMessage(role="assistant", blocks=calls))
    assert remembering(ana, 1, chat_history=history, budget=0).get() == history
    short = remembering(ana, 1, chat_history=history, budget=0, token_limit=60)
    assert short.get() == [history[0], history[-1]] and texts(ana) == ["Look.", "Done."]


async def test_a_failure_is_raised_or_logged_and_made_up_for(quick_bank, caplog):
    ana, agent = quick_bank.user("ana"), FunctionAgent(llm=Script().llm())
    memory = remembering(ana, on_error="log")
    with full_disk(quick_bank):
        with pytest.raises(StorageError):
            await agent.run("Lost?", memory=remembering(ana))
        assert str(await agent.run("One.", memory=memory)) == "Noted." and "is full" in caplog.text
    await agent.run("Two.", memory=memory)
    assert texts(ana) == ["One.", "Noted.", "Two.", "Noted."]


def test_a_bank_is_not_a_users_memory(bank):
    with pytest.raises(InvalidInputError, match=r"bank\.user"):
        remembering(memory=bank)
