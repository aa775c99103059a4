"""Of the replies to one message, only that which the user goes on from holds."""

import pytest
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import Memory

from fadewell import Chat, StorageError
from fadewell_langchain import FadewellChat
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock
from tests.agents import support
from tests.agents.support import ANA, full_disk, holding, plain, texts

ASKED, OLD, NEW = "Where shall we meet?", "At the harbour.", "In the library."
THREAD = {"configurable": {"thread_id": "t"}}
OPENINGS = pytest.mark.parametrize("opening", [[], ["Hello.", "Hi."]], ids=["first", "later"])


@pytest.fixture
def bank(quick_bank):
    return quick_bank


async def by_chat(memory, *said, kind=Chat, thread="t", **options):
    """Each of these sends all but the last of `said`, and gets that for a reply."""
    chat = kind(memory, thread, **options)
    await chat.aprepare(plain(*said[:-1]))
    await chat.arecord(plain(*said))


async def by_record_alone(memory, *said):
    Chat(memory, "t").record(plain(*said))


async def by_node(memory, *said):
    await by_chat(memory, *said, kind=FadewellChat)


async def by_middleware(memory, *said):
    support.Chat(memory, said[-1]).say(plain(*said[:-1]), "t", context=None)


async def by_memory(memory, *said):
    *history, reply = (ChatMessage(**each) for each in plain(*said))
    (made := FadewellMemory.from_defaults(memory, "t", chat_history=history)).get()
    made.put(reply)


async def by_block(memory, *said):
    *history, reply = (ChatMessage(**each) for each in plain(*said))
    holder = Memory.from_defaults("t", history, memory_blocks=[FadewellMemoryBlock(memory)])
    await holder.aget()
    await holder.aput(reply)
    await holder.aget()


PROMPTED = [by_chat, by_node, by_middleware, by_memory, by_block]


@OPENINGS
@pytest.mark.parametrize("talk", [*PROMPTED, by_record_alone])
async def test_a_discarded_reply_is_outdated_until_the_user_goes_back_to_it(ana, talk, opening):
    for reply in (OLD, NEW):
        await talk(ana, *opening, ASKED, reply)
    assert texts(ana) == [*opening, ASKED, OLD, NEW] and holding(ana) == [*opening, ASKED, NEW]
    *_, old, new = ana.memories()
    assert old.superseded_by == new.id
    await talk(ana, *opening, ASKED, OLD, "When?", "At noon.")
    assert holding(ana) == [*opening, ASKED, OLD, "When?", "At noon."]
    assert len(texts(ana)) == len(opening) + 5


@pytest.mark.parametrize("talk", PROMPTED)
async def test_memory_follows_the_user_from_one_branch_to_the_other(ana, talk):
    start = ["Hello.", "Hi.", ASKED]
    await talk(ana, *start, OLD, "When?", "At noon.")
    await talk(ana, *start, NEW)
    assert holding(ana) == [*start, "When?", "At noon.", NEW]
    await talk(ana, *start, OLD, "When?", "At noon.", "Good.", "Bye.")
    assert OLD in holding(ana) and NEW not in holding(ana)
    await talk(ana, *start, NEW, "Which one?", "The old one.")
    assert NEW in holding(ana) and OLD not in holding(ana)


@OPENINGS
async def test_a_run_from_an_earlier_checkpoint_regenerates(bank, ana, opening):
    chat = support.Chat(bank, *opening[1:], OLD, NEW, saver=True)
    for text in [*opening[:1], ASKED]:
        chat.say(text, "t")
    old_tip, *earlier = chat.agent.get_state_history(THREAD)
    asked = next(s for s in earlier if len(s.values["messages"]) == len(opening) + 1)
    chat.agent.invoke(None, asked.config, context=ANA)
    assert holding(ana) == [*opening, ASKED, NEW] and OLD not in chat.script.seen
    chat.agent.invoke({"messages": "When?"}, old_tip.config, context=ANA)
    assert holding(ana) == [*opening, ASKED, OLD, "When?", "Noted."]


async def test_a_reply_holds_until_another_has_come_and_the_same_one_is_stored_once(ana):
    await by_chat(ana, ASKED, OLD)
    Chat(ana, "t").prepare(plain(ASKED))
    assert holding(ana) == [ASKED, OLD]
    await by_chat(ana, ASKED, OLD)
    assert texts(ana) == holding(ana) == [ASKED, OLD]


async def test_each_of_several_discarded_replies_is_outdated_and_in_no_later_block(ana):
    for reply in (OLD, "By the gate.", NEW):
        await by_chat(ana, ASKED, reply)
    assert holding(ana) == [ASKED, NEW]
    resumed = FadewellMemory.from_defaults(ana, "t").get_all()
    assert [message.content for message in resumed] == [ASKED, NEW]
    assert OLD not in str(Chat(ana, "t").prepare(plain(ASKED, NEW, "Is it the harbour?")))


async def test_the_tool_results_of_a_discarded_reply_go_with_it(ana):
    chat = Chat(ana, "t", tool_results=True)
    call = {"role": "assistant", "tool_calls": [{"id": "c"}]}
    for result, reply in (("Harbour: free", OLD), ("Library: free", NEW)):
        chat.prepare(said := plain(ASKED))
        chat.prepare(said := [*said, call, {"role": "tool", "content": result}])
        chat.record([*said, {"role": "assistant", "content": reply}])
    assert holding(ana) == [ASKED, "Library: free", NEW]


async def test_a_forgotten_reply_does_not_return_when_the_user_goes_back_to_it(ana):
    for reply in (OLD, NEW):
        await by_chat(ana, ASKED, reply)
    ana.forget(ana.memories()[1].id)
    assert OLD not in str(Chat(ana, "t").prepare(plain(ASKED, OLD, "When?"))) + str(texts(ana))


async def test_a_reply_that_could_not_be_stored_outdates_the_old_one_at_the_next_turn(bank, ana):
    await by_chat(ana, ASKED, OLD)
    with full_disk(bank), pytest.raises(StorageError):
        await by_chat(ana, ASKED, NEW)
    assert holding(ana) == [ASKED, OLD]
    await by_chat(ana, ASKED, NEW, "When?", "At noon.")
    assert holding(ana) == [ASKED, NEW, "When?", "At noon."]


async def test_chats_that_open_alike_in_an_unnamed_thread_both_hold(ana):
    for reply in (OLD, NEW):
        await by_chat(ana, ASKED, reply, thread=None)
    assert holding(ana) == [ASKED, OLD, ASKED, NEW]


async def test_a_history_that_keeps_its_first_message_and_its_last_discards_nothing(ana):
    chat, said = Chat(ana, "t"), []
    for n in range(4):
        said += plain(f"Question {n}?", f"Answer {n}.")
        chat.prepare(said[:1] + said[1:-1][-2:])
        chat.record(said[:1] + said[1:][-3:])
    assert holding(ana) == [message["content"] for message in said]
