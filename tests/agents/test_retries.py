"""A message is stored once, however often its call is made. A second real one is stored again."""

import asyncio
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from threading import Barrier, Event

import pytest
from langchain_core.messages import HumanMessage
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import Memory

from fadewell import Chat, MemoryBank
from fadewell_langchain import FadewellChat
from fadewell_langchain import FadewellMemory as ClassicMemory
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock
from tests.agents import support
from tests.agents.scripted import Script
from tests.agents.support import plain, texts
from tests.contract.conftest import running
from tests.servers import Postgres

BEES = "I keep bees."
OPENINGS = pytest.mark.parametrize("opening", [[], ["Hello.", "Hi."]], ids=["first", "later"])


@pytest.fixture
def bank(quick_bank):
    return quick_bank


def in_step(count):
    """A `capture` that holds each thread at its first sight of BEES, until all have got there."""
    barrier, passed = Barrier(count, timeout=60), Event()

    def capture(said):
        if said.text == BEES and not passed.is_set():
            barrier.wait()
            passed.set()
        return True

    return capture


def at_once(count, call):
    with ThreadPoolExecutor(count) as pool:
        return [each.result() for each in [pool.submit(call) for _ in range(count)]]


def by_chat(memory, said, capture):
    Chat(memory, "t", capture=capture).prepare(plain(*said))


def by_node(memory, said, capture):
    FadewellChat(memory, "t", capture=capture).prepare(plain(*said))


def by_middleware(memory, said, capture):
    support.Chat(memory, "", capture=capture).say(plain(*said), "t", context=None)


def by_memory(memory, said, capture):
    FadewellMemory.from_defaults(memory, "t", capture=capture).put(ChatMessage(said[-1]))


def by_block(memory, said, capture):
    block = FadewellMemoryBlock(memory, capture=capture)
    holder = Memory.from_defaults("t", [ChatMessage(**each) for each in plain(*said)])
    holder.memory_blocks = [block]
    asyncio.run(holder.aget())


def by_classic_chain(memory, said, capture):
    ClassicMemory(memory, thread="t", capture=capture).save_context({"in": said[-1]}, {"out": ""})


@OPENINGS
@pytest.mark.parametrize(
    "send", [by_chat, by_node, by_middleware, by_memory, by_block, by_classic_chain]
)
def test_calls_at_once_store_a_message_once(ana, send, opening):
    Chat(ana, "t").record(plain(*opening))
    capture = in_step(3)
    at_once(3, lambda: send(ana, [*opening, BEES], capture))
    assert texts(ana) == [*opening, BEES]


def test_calls_at_once_store_a_message_once_on_postgresql(open_bank, embedder):
    with running(Postgres) as server, open_bank(server.new_database(), embedder=embedder) as bank:
        chat = Chat(ana := bank.user("ana"), "t", capture=in_step(3))
        at_once(3, lambda: chat.prepare(plain(BEES)))
        for reply in ("Nice.", "Lovely."):
            at_once(3, lambda reply=reply: chat.record(plain(BEES, reply)))
        assert texts(ana) == [BEES, "Nice.", "Lovely."]
        assert support.holding(ana) == [BEES, "Lovely."]


def prepare_in_a_process(folder, embedder, barrier):
    with MemoryBank(folder, embedder=embedder, config={"storage": {"index": "exact"}}) as bank:
        chat = Chat(bank.user("ana"), capture=lambda said: barrier.wait(120) >= 0)
        chat.prepare(plain(BEES))


def test_two_processes_store_a_message_once(bank, ana, embedder):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        arguments = (bank.folder, embedder, manager.Barrier(2))
        for each in [pool.submit(prepare_in_a_process, *arguments) for _ in range(2)]:
            each.result()
    assert texts(ana) == [BEES]


def test_calls_at_once_get_the_same_block_and_so_does_the_next_turn(ana):
    ana.remember("The bees are kept on the roof.", pinned=True)
    chat = Chat(ana, "t", capture=in_step(4))
    first, *others = at_once(4, lambda: chat.prepare(plain(BEES)))
    assert "roof" in first[0]["content"] and others == [first] * 3
    assert chat.prepare(plain(BEES, "Nice.", "Thanks."))[:1] == first


@OPENINGS
@pytest.mark.parametrize("thread", [None, "t"])
async def test_a_cancelled_call_that_outlasts_its_retry_changes_nothing(ana, opening, thread):
    entered, released, finished = Event(), Event(), Event()

    class Slow(Chat):
        async def aprepare(self, messages):
            await asyncio.to_thread(lambda: (self.prepare(messages), finished.set()))

    chat, asked = Chat(ana, thread), plain(*opening, BEES)
    chat.record(plain(*opening))
    slow = Slow(ana, thread, capture=lambda said: entered.set() or released.wait(60))
    task = asyncio.create_task(slow.aprepare(asked))
    await asyncio.to_thread(entered.wait, 60)
    task.cancel()
    await chat.aprepare(asked)
    await chat.arecord(plain(*opening, BEES, "Nice."))
    released.set()
    assert await asyncio.to_thread(finished.wait, 60)
    await chat.aprepare(plain(*opening, BEES, "Nice.", "Thanks."))
    assert texts(ana) == support.holding(ana) == [*opening, BEES, "Nice.", "Thanks."]


def fail(_):
    raise ConnectionError("The model is down.")


def checkpointed(memory, script):
    (chat := support.Chat(memory, saver=True)).script.replies = script.replies
    config = {"configurable": {"thread_id": "t"}}
    return lambda text: chat.agent.ainvoke({"messages": HumanMessage(text)}, config)


def with_memory(memory, script):
    made = FadewellMemory.from_defaults(memory, "t")
    return lambda text: FunctionAgent(llm=script.llm()).run(text, memory=made)


def with_resumed_memory(memory, script):
    return lambda text: with_memory(memory, script)(text)


def with_block(memory, script):
    holder = Memory.from_defaults("t", memory_blocks=[FadewellMemoryBlock(memory)])
    return lambda text: FunctionAgent(llm=script.llm()).run(text, memory=holder)


@pytest.mark.parametrize("app", [checkpointed, with_memory, with_resumed_memory, with_block])
async def test_a_retry_that_adds_its_message_again_is_no_second_yes(ana, app):
    say = app(ana, Script(fail, fail, "Sure?", fail, "Booked."))
    for fails in (True, True, False, True, False):
        if fails:
            with pytest.raises(ConnectionError):
                await say("yes")
        else:
            await say("yes")
    assert texts(ana) == support.holding(ana) == ["yes", "Sure?", "yes", "Booked."]


def test_an_unanswered_message_is_new_again_after_an_hour_or_once_forgotten(ana, clock):
    (chat := Chat(ana, "t")).prepare(asked := plain(BEES))
    clock.advance(days=1)
    chat.prepare(asked * 2)
    assert texts(ana) == [BEES, BEES]
    ana.forget(ana.memories()[1].id)
    chat.prepare(asked * 3)
    assert texts(ana) == [BEES, BEES]


def test_a_second_yes_is_a_turn_though_the_first_reply_was_never_recorded(ana):
    (chat := Chat(ana, "t")).prepare(plain("yes"))
    chat.record(plain("yes", "Sure?", "yes"))
    assert texts(ana) == ["yes", "Sure?", "yes"]


def test_a_second_yes_is_a_turn_where_only_the_last_message_is_sent(ana):
    chat, said = Chat(ana, "t"), ["Book it.", "Today?", "yes", "Sure?", "yes", "Booked."]
    for text, reply in zip(said[::2], said[1::2], strict=True):
        chat.prepare(plain(text))
        chat.record(plain(text, reply))
    assert texts(ana) == support.holding(ana) == said


def test_the_same_words_from_another_speaker_are_no_retry(ana):
    bo, cy = ({"role": "user", "name": name, "content": "yes"} for name in ("Bo", "Cy"))
    (chat := Chat(ana, "t")).prepare([bo])
    chat.prepare([bo, cy])
    assert [each.speaker for each in ana.memories()] == ["Bo", "Cy"]
