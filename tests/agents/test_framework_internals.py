"""What the adapters take from the frameworks' insides, and what they say when they cannot store."""

import asyncio
from contextlib import ExitStack
from uuid import uuid4

import pytest
from langchain.agents.middleware import after_agent, after_model, wrap_model_call
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from llama_index.core.memory import BaseMemoryBlock, Memory

from fadewell import FadewellError, InvalidInputError
from fadewell_langchain import FadewellMiddleware, endings, graph, internals
from fadewell_llamaindex import FadewellMemoryBlock
from fadewell_llamaindex.internals import reading_memory
from tests.agents.support import Chat, full_disk, texts


@pytest.fixture
def bank(quick_bank):
    return quick_bank


@pytest.mark.parametrize("saver", [None, InMemorySaver()])
async def test_langgraphs_loop_tells_of_a_checkpointer_and_hides_a_node(saver):
    def look(state):
        internals.hide_node("look")
        assert "look" in internals.node_names()
        found.append(internals.has_checkpointer())

    app = StateGraph(MessagesState).add_node(look).add_edge(START, "look")
    given, found = ({"messages": "Hi."}, {"configurable": {"thread_id": "t"}}), []
    assert list(app.compile(saver).stream(*given, stream_mode="updates")) == []
    assert [chunk async for chunk in app.compile(saver).astream(*given)] == []
    assert found == [saver is not None] * 2


def test_the_middleware_refuses_a_run_that_it_cannot_follow(ana):
    with pytest.raises(FadewellError, match="cannot store the turn"):
        FadewellMiddleware(ana).after_agent({"messages": []}, Runtime())


def test_nothing_is_held_once_a_run_has_ended(bank):
    before = len(graph._places), len(endings._endings)
    Chat(bank).say("Hello.")
    with pytest.raises(ZeroDivisionError):
        Chat(bank, lambda _: 1 / 0).say("Hello?")
    assert len(graph._places) <= before[0] and len(endings._endings) <= before[1]


async def test_a_failure_to_store_the_answer_reaches_the_caller(bank):
    with ExitStack() as stack:
        fills_the_disk = after_model(name="Fill")(lambda *_: stack.enter_context(full_disk(bank)))
        agent = Chat(bank, others=[fills_the_disk], user_id="ana").agent
        for run in (lambda given: asyncio.sleep(0, agent.invoke(given)), agent.ainvoke):
            with pytest.raises(FadewellError, match="full"):
                await run({"messages": "Hello."})
            stack.close()


@pytest.mark.parametrize(
    ("reply", "stored"),
    [
        (AIMessage("Come back later.", id="notice-1"), []),
        (AIMessage("Hi.", response_metadata={"model_name": "m"}), ["Hello.", "Hi."]),
    ],
)
def test_a_cached_reply_is_told_from_a_notice_whatever_its_id(ana, reply, stored):
    answers = wrap_model_call(name="Answer")(lambda *_: reply)
    Chat(ana, others=[answers]).agent.invoke({"messages": "Hello."})
    assert texts(ana) == stored


def test_a_reply_that_middleware_gives_again_is_stored(bank):
    @wrap_model_call
    def cache(request, handler):
        replies.append(replies[0] if replies else handler(request))
        return replies[0]

    chat, replies = Chat(bank, others=[cache]), []
    for user in ("bo", "cy"):
        chat.say("Hello.", context={"user_id": user})
        assert texts(bank.user(user)) == ["Hello.", "Noted."]


def test_the_guarded_answer_is_stored_though_the_output_has_no_messages(bank, ana):
    @after_agent
    def guard(state, runtime):
        return {"messages": AIMessage("Withheld.", id=state["messages"][-1].id)}

    agent = Chat(ana, others=[guard], first=True).agent
    agent.invoke({"messages": "Hello."}, output_keys=["structured_response"])
    assert texts(ana) == ["Hello.", "Withheld."]


def test_two_runs_at_once_with_one_id_are_refused(bank):
    agent, config = Chat(bank).agent, {"run_id": uuid4()}
    first = agent.stream({"messages": "One."}, config, context={"user_id": "bo"})
    next(first)
    with pytest.raises(InvalidInputError, match="run_id"):
        agent.invoke({"messages": "Two."}, config, context={"user_id": "cy"})
    with pytest.raises(FadewellError):
        list(first)
    assert texts(bank.user("cy")) == []


def test_a_message_that_is_kept_from_the_middleware_is_reported(bank, ana, caplog):
    @wrap_model_call
    def drops_it(request, handler):
        return handler(request.override(messages=request.messages[:1]))

    Chat(bank, others=[drops_it], first=True).say([AIMessage("Hi."), HumanMessage("I keep bees.")])
    assert "I keep bees." not in texts(ana) and "message was not stored" in caplog.text


async def test_a_block_finds_the_memory_that_reads_it():
    class Block(BaseMemoryBlock[str]):
        async def _aget(self, messages=None, **_):
            found.append(reading_memory())
            return ""

        async def _aput(self, messages):
            raise NotImplementedError

    found, memory = [], Memory.from_defaults(memory_blocks=[block := Block(name="block")])
    await memory.aget("Why?")
    memory.get()
    await block.aget()
    assert found == [(memory, "Why?"), (memory, None), (None, None)]


async def test_a_block_that_cannot_find_its_memory_says_so(ana, caplog):
    await FadewellMemoryBlock(ana).aget([], session_id="t")
    assert "not read by Memory.aget" in caplog.text
