"""What the user saw of a reply is kept, however its stream was stopped."""

import asyncio
from contextlib import aclosing, closing, suppress

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    PIIMiddleware,
    TodoListMiddleware,
    after_model,
    wrap_model_call,
)
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, RemoveMessage
from langchain_core.outputs import ChatGenerationChunk
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from llama_index.core.agent.workflow import AgentStream, FunctionAgent, ReActAgent
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.chat_engine import ContextChatEngine, SimpleChatEngine
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import Memory

from fadewell_langchain import FadewellChat, FadewellMiddleware
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock, FadewellRetriever
from tests.agents.scripted import Script, call
from tests.agents.support import holding, texts

THREAD = {"configurable": {"thread_id": "t"}}
QUESTION, FIRST = "Which ferry?", "Take the blue one."
WHOLE, ASKED = f"{FIRST} It leaves at nine.", {"messages": QUESTION}


@pytest.fixture
def ana(quick_bank):
    return quick_bank.user("ana")


class Stalling(GenericFakeChatModel):
    """Streams one sentence, and never the next."""

    def bind_tools(self, tools, **kwargs):
        return self

    async def _astream(self, *_, **__):
        yield ChatGenerationChunk(message=AIMessageChunk(FIRST))
        await asyncio.Event().wait()

    async def _agenerate(self, *_, **__):
        raise asyncio.CancelledError


def agent_with(memory, model=None, saver=None, others=()):
    middleware = [*others, FadewellMiddleware(memory)]
    model = model or Stalling(messages=iter([]))
    return create_agent(model, middleware=middleware, checkpointer=saver)


def as_node(agent):
    return StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent").compile()


def close_at(stream, words):
    with closing(stream):
        assert any(words in str(chunk) for chunk in stream)


async def aclose_at(stream, words):
    async with aclosing(stream):
        async for chunk in stream:
            if words in str(chunk):
                return
    raise AssertionError(f"{words} was never streamed.")


async def until(is_done):
    async with asyncio.timeout(20):
        while not is_done():
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("mode", ["messages", "updates", "values"])
def test_a_closed_stream_keeps_its_reply_until_it_is_forgotten(ana, mode):
    agent = agent_with(ana, (script := Script(WHOLE)).model(), InMemorySaver())
    close_at(agent.stream(ASKED, THREAD, stream_mode=mode), "Take")
    assert texts(ana) == [QUESTION, WHOLE]
    agent.invoke({"messages": "When does the blue one leave?"}, THREAD)
    assert holding(ana) == [QUESTION, WHOLE, "When does the blue one leave?", "Noted."]
    ana.forget(ana.memories()[1].id)
    agent.invoke({"messages": "When?"}, THREAD)
    assert "nine" not in script.seen


@pytest.mark.parametrize(
    "stream",
    [
        lambda agent: agent.astream(ASKED, THREAD, stream_mode="messages"),
        lambda agent: agent.astream_events(ASKED, THREAD),
        lambda agent: as_node(agent).astream(ASKED, THREAD, stream_mode="messages", subgraphs=True),
    ],
)
async def test_a_closed_async_stream_keeps_what_was_streamed(ana, stream):
    await aclose_at(stream(agent_with(ana, saver=(saver := InMemorySaver()))), FIRST)
    await until(lambda: len(texts(ana)) == 2)
    agent = agent_with(ana, (script := Script()).model(), saver)
    await agent.ainvoke({"messages": "What did you say about the blue one?"}, THREAD)
    assert holding(ana) == [QUESTION, FIRST, "What did you say about the blue one?", "Noted."]
    assert FIRST in script.seen


@pytest.mark.filterwarnings("ignore:.*(beta|experimental)")
async def test_typed_events_that_are_left_keep_what_was_streamed(ana):
    async with await agent_with(ana).astream_events(ASKED, version="v3") as run:
        message = await anext(aiter(run.messages))
        assert await anext(aiter(message.text)) == FIRST
    await until(lambda: texts(ana) == [QUESTION, FIRST])


async def test_a_cancelled_reader_keeps_it_and_a_resumed_run_replaces_it(ana):
    async def read():
        async for chunk, _ in agent.astream(ASKED, THREAD, stream_mode="messages"):
            seen.append(chunk.text)

    agent, seen = agent_with(ana, saver=(saver := InMemorySaver())), []
    reader = asyncio.create_task(read())
    await until(lambda: seen)
    reader.cancel()
    with suppress(asyncio.CancelledError):
        await reader
    assert texts(ana) == [QUESTION, FIRST]
    await agent_with(ana, Script("Take the red one.").model(), saver).ainvoke(None, THREAD)
    assert holding(ana) == [QUESTION, "Take the red one."]


@wrap_model_call
def redacts(request, handler):
    return AIMessage(handler(request).result[0].text.replace("bo@example.com", "[REDACTED_EMAIL]"))


@pytest.mark.parametrize("guard", [PIIMiddleware("email", apply_to_output=True), redacts])
def test_a_closed_stream_keeps_what_a_guard_has_redacted_so_far(ana, guard):
    agent = agent_with(ana, Script("Ask bo@example.com").model(), others=[guard])
    close_at(agent.stream(ASKED, stream_mode="updates"), "REDACTED")
    assert texts(ana) == [QUESTION, "Ask [REDACTED_EMAIL]"]


@after_model
def withdraws(state, runtime):
    return {"messages": [RemoveMessage(state["messages"][-1].id)]}


@pytest.mark.parametrize("words", ["Take", "withdraws"])
def test_a_closed_stream_keeps_nothing_that_a_guard_removes(ana, caplog, words):
    agent = agent_with(ana, Script(WHOLE).model(), others=[withdraws])
    close_at(agent.stream(ASKED, stream_mode="updates"), words)
    assert texts(ana) == [QUESTION] and ("not stored" in caplog.text) == (words == "Take")


async def test_a_cancelled_run_keeps_nothing_that_a_guard_has_yet_to_redact(ana, caplog):
    agent = agent_with(ana, others=[PIIMiddleware("colour", detector="blue", apply_to_output=True)])
    await aclose_at(agent.astream_events(ASKED), FIRST)
    await until(lambda: "not stored" in caplog.text)
    assert texts(ana) == [QUESTION]


async def test_a_hook_that_is_no_guard_does_not_hold_a_stopped_reply_back(ana):
    agent = agent_with(ana, others=[TodoListMiddleware()])
    await aclose_at(agent.astream(ASKED, stream_mode="messages"), FIRST)
    await until(lambda: texts(ana) == [QUESTION, FIRST])


def test_a_stream_that_is_closed_at_a_tool_call_keeps_the_question(ana):
    agent = agent_with(ana, Script(call("memory_search", query="ferry")).model())
    close_at(agent.stream(ASKED, stream_mode="updates"), "memory_search")
    assert texts(ana) == [QUESTION]


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_node_of_your_own_records_though_the_stream_is_closed(ana, is_async):
    def respond(state):
        reply = Script(WHOLE).model().invoke(FadewellChat(ana).prepare(state["messages"]))
        FadewellChat(ana).record([*state["messages"], reply])
        return {"messages": reply}

    if is_async:
        await aclose_at(as_node(respond).astream(ASKED, stream_mode="messages"), "Take")
    else:
        close_at(as_node(respond).stream(ASKED, stream_mode="messages"), "Take")
    await until(lambda: texts(ana) == [QUESTION, WHOLE])


@pytest.fixture(params=["memory", "block"])
def memory(request, ana):
    if request.param == "memory":
        return FadewellMemory.from_defaults(ana)
    return Memory.from_defaults(memory_blocks=[FadewellMemoryBlock(ana)])


def stalling_llm(text):
    async def respond(messages, **_):
        yield ChatMessage(text, role="assistant")
        await asyncio.Event().wait()

    return MockFunctionCallingLLM(response_generator=respond, is_chat_model=True)


@pytest.mark.parametrize(
    ("kind", "streamed", "kept"),
    [
        (FunctionAgent, FIRST, [FIRST]),
        (ReActAgent, f"Thought: I know.\nAnswer: {FIRST}", [FIRST]),
        (ReActAgent, "Thought: She may be lost.", []),
    ],
)
async def test_a_cancelled_llamaindex_agent_keeps_its_words(ana, memory, kind, streamed, kept):
    handler = kind(llm=stalling_llm(streamed)).run(QUESTION, memory=memory)
    async for event in handler.stream_events():
        if isinstance(event, AgentStream):
            break
    await handler.cancel_run()
    assert texts(ana) == [QUESTION, *kept]
    await FunctionAgent(llm=Script().llm()).run("Thanks.", memory=memory)
    assert holding(ana) == [QUESTION, *kept, "Thanks.", "Noted."]


@pytest.mark.parametrize("with_context", [False, True])
def test_a_chat_engines_reply_is_kept_when_its_loop_ends(ana, memory, with_context):
    async def read_one_sentence():
        llm = stalling_llm(FIRST)
        engine = SimpleChatEngine.from_defaults(llm=llm, memory=memory)
        if with_context:
            ana.remember("A ferry is a boat.")
            engine = ContextChatEngine.from_defaults(FadewellRetriever(ana), llm=llm, memory=memory)
        reply = await engine.astream_chat(QUESTION)
        assert await anext(reply.async_response_gen()) == FIRST

    asyncio.run(read_one_sentence())
    assert texts(ana)[-2:] == [QUESTION, FIRST]


def test_a_chat_engine_finishes_a_reply_whose_stream_is_closed(ana, memory):
    engine = SimpleChatEngine.from_defaults(llm=Script(WHOLE).llm(), memory=memory)
    close_at(engine.stream_chat(QUESTION).response_gen, "Take")
    assert texts(ana) == [QUESTION, WHOLE]
    engine.chat("Thanks.")
    memory.get()
    assert holding(ana) == texts(ana) == [QUESTION, WHOLE, "Thanks.", "Noted."]


async def test_a_context_engines_streamed_turns_are_stored_once(ana, memory):
    ana.remember("A ferry is a boat.")
    llm = Script(WHOLE, "Bye.").llm()
    engine = ContextChatEngine.from_defaults(FadewellRetriever(ana), llm=llm, memory=memory)
    for text, words in ((QUESTION, "Take"), ("Thanks.", "Bye")):
        await aclose_at((await engine.astream_chat(text)).async_response_gen(), words)
    assert holding(ana)[1:] == texts(ana)[1:] == [QUESTION, WHOLE, "Thanks.", "Bye."]
