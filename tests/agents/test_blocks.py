"""The blocks that a thread keeps: what reaches them, and what an application sees of them."""

import logging

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events.retrieval import RetrievalEndEvent
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from fadewell import Chat, InvalidInputError, ModelError, Turn
from fadewell.agents.tools import Toolkit
from fadewell.text.envelope import CLOSING
from fadewell_llamaindex import FadewellMemory
from tests.agents import support
from tests.agents.scripted import Script
from tests.contract.conftest import running
from tests.servers import Postgres
from tests.trust.support import files_holding

SECRET = "The boiler code is plumquartz77."
QUESTION = "What is the boiler code?"


@pytest.fixture
def bank(quick_bank):
    return quick_bank


class Thread:
    """A plain history. Each turn checks whether its prompt `grew` from the one before."""

    def __init__(self, memory, name="t", **options):
        self.chat, self.messages, self.sent = Chat(memory, name, **options), [], []

    def say(self, text):
        """The text of the turn's prompt."""
        self.messages.append({"role": "user", "content": text})
        before, self.sent = self.sent, self.chat.prepare(self.messages)
        self.grew = self.sent[: len(before)] == before
        self.messages.append({"role": "assistant", "content": f"Reply {len(self.messages)}."})
        self.chat.record(self.messages)
        return "\n".join(message["content"] for message in self.sent)


def forget_it(owner, memory_id, clock):
    owner.forget(memory_id)


def forget_its_thread(owner, memory_id, clock):
    owner.forget_thread("old")


def erase_its_owner(owner, memory_id, clock):
    owner.erase()


def edit_and_forget_the_old_wording(owner, memory_id, clock):
    owner.update(memory_id, "The boiler has no code.")
    owner.forget(owner.history(memory_id)[0].id)


def let_it_be_pruned(owner, memory_id, clock):
    clock.advance(days=3_000)
    owner.bank.consolidate()


@pytest.mark.parametrize("owner", ["ana", "team"])
@pytest.mark.parametrize(
    "delete",
    [
        forget_it,
        forget_its_thread,
        erase_its_owner,
        edit_and_forget_the_old_wording,
        let_it_be_pruned,
    ],
)
def test_a_deleted_memory_is_in_no_block_and_no_file(open_bank, embedder, clock, delete, owner):
    bank = open_bank(embedder=embedder, forgetting={"prune": "delete"})
    [saved] = bank.user(owner).add_turns([Turn("user", SECRET)], "old")
    thread = Thread(bank.user("ana"), shared=[bank.user("team")])
    assert SECRET in thread.say(QUESTION)
    delete(bank.user(owner), saved.id, clock)
    assert not files_holding(bank.folder, "plumquartz77")
    assert "plumquartz77" not in thread.say("And now?")


def test_what_is_forgotten_during_a_recall_is_not_sent(open_bank, embedder):
    def count_and_forget(text):
        if doomed and SECRET in text and text.endswith(CLOSING):  # The context is finished.
            ana.forget(doomed.pop())
        return len(text.split())

    bank, doomed = open_bank(embedder=embedder, token_counter=count_and_forget), []
    doomed.append((ana := bank.user("ana")).remember(SECRET).id)
    assert Thread(ana).say(QUESTION) == QUESTION and not files_holding(bank.folder, "plumquartz77")


def test_each_change_is_told_once_and_the_prompt_still_grows(ana, clock):
    home = ana.remember("I live in Hanoi.")
    ana.remember("The gate is shut for repairs.", pinned=True, expires=clock().date())
    (thread := Thread(ana)).say("Where do I live?")
    ana.remember("I live in Porto.")
    assert thread.say("Thanks.").count("Porto") == 1 and thread.grew
    assert '"I live in Hanoi." is outdated' in thread.sent[-1]["content"]
    clock.advance(days=2)
    ana.restore(home.id)
    thread.say("Right.")
    assert thread.grew and "holds again" in (told := thread.sent[-1]["content"])
    assert '"The gate is shut for repairs." has expired' in told
    assert thread.say("Bye.").endswith("Reply 5.\nBye.") and thread.grew


def test_each_day_is_told_once(ana, clock):
    ana.remember(SECRET)
    ana.remember("The spare key is under the blue pot.")
    (thread := Thread(ana)).say(QUESTION)
    assert thread.say("Where is the spare key?").count("Today is") == 1
    clock.advance(days=1)
    thread.say("Thanks.")
    assert thread.say("Bye.").count("Today is 2025-01-07") == 1 and thread.grew


def test_what_cannot_be_corrected_within_the_budget_is_taken_out(bank, ana):
    saved = ana.remember(SECRET)
    thread = Thread(ana, budget=50)
    assert SECRET in thread.say(QUESTION)
    ana.update(saved.id, "The boiler code is 9902.")
    seen = thread.say("Tell me the boiler code again.")
    assert "9902" in seen and SECRET not in seen and thread.chat.recalled().tokens <= 50


def test_a_memory_that_was_sent_in_part_comes_whole_on_a_direct_question(ana):
    walls = " ".join(f"The walls of room {n} were painted in spring." for n in range(40))
    ana.remember(f"{SECRET} {walls} The attic ladder hangs behind the shed.")
    thread = Thread(ana, budget=90)
    assert "ladder" not in thread.say(QUESTION)
    assert "behind the shed" in thread.say("Where does the attic ladder hang?")
    assert thread.say(QUESTION).count(SECRET) == 1 and thread.grew


def test_a_scope_that_is_no_longer_shared_leaves_the_prompt(bank, ana):
    bank.user("team").remember(SECRET)
    thread = Thread(ana, shared=[bank.user("team")])
    assert "(from team)" in thread.say(QUESTION)
    thread.chat = Chat(ana, "t")
    assert SECRET not in thread.say(QUESTION)


def test_chats_that_open_alike_in_one_thread_keep_their_own_blocks(ana):
    ana.remember(SECRET, pinned=True)
    one, other = Thread(ana, None), Thread(ana, None)
    one.say("hi")
    ana.remember("The cat is called Miso.", pinned=True)
    other.chat.prepare(opening := [{"role": "user", "content": "hi"}])
    other.chat.record(said := [*opening, {"role": "assistant", "content": "Hello there."}])
    assert "Miso" in one.say("one") and one.grew and "Miso" not in one.sent[0]["content"]
    assert "Miso" in other.chat.prepare([*said, {"role": "user", "content": "two"}])[0]["content"]


@pytest.mark.parametrize(
    "sent",
    [lambda said: [{"role": "system", "content": "Be brief."}, *said], lambda said: said[-3:]],
    ids=["a system prompt", "a window"],
)
def test_a_question_is_stored_once_when_the_two_calls_get_different_lists(ana, sent):
    chat, said = Chat(ana, "t"), []
    for text in ("I keep bees.", "yes", "yes", "Bye."):
        said.append({"role": "user", "content": text})
        chat.prepare(sent(said))
        said.append({"role": "assistant", "content": "Noted."})
        chat.record(said)
    assert support.texts(ana) == [message["content"] for message in said]


def test_a_failed_recall_keeps_the_earlier_blocks(ana, embedder):
    ana.remember(SECRET)
    (thread := Thread(ana, on_error="log")).say(QUESTION)
    embedder.broken = True
    assert SECRET in thread.say("And the key?") and thread.grew


def test_a_turn_reads_only_the_end_of_a_long_history(ana, long_chat):
    class Watched(dict):
        def __iter__(self):
            reads.append(self)
            return super().__iter__()

        def keys(self):
            return list(self)

    reads, counts = [], []
    for length in (20, 300):
        thread = Thread(ana, length)
        thread.messages = [Watched(role=role, content=text) for role, text in long_chat(length)]
        thread.say("One.")
        reads.clear()
        thread.say("Two.")
        counts.append(len(reads))
    assert 0 < counts[0] == counts[1]


def test_blocks_are_kept_corrected_forked_and_wiped_on_postgresql(open_bank, embedder):
    with running(Postgres) as server, open_bank(server.new_database(), embedder=embedder) as bank:
        saved = (team := bank.user("team")).remember(SECRET)
        thread = Thread(ana := bank.user("ana", shared=[team]))
        thread.say(QUESTION)
        team.update(saved.id, "The boiler code is 9902.")
        assert "9902" in thread.say("i live in Hanoi") and thread.grew
        del thread.messages[2:]
        assert "Hanoi" not in thread.say("i live in Hue") and SECRET in thread.sent[0]["content"]
        assert "No memory" in Toolkit(ana).search("zebra")
        team.erase()
        assert thread.chat.recalled(1).text == "" and "9902" not in thread.say("So?")


def test_the_responses_api_and_images_keep_their_form(ana):
    ana.remember(SECRET)
    asked = [{"type": "input_text", "text": QUESTION}, {"type": "input_image", "image_url": "x"}]
    items = [
        {"role": "user", "content": asked},
        {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "42"},
    ]
    first, *rest = (chat := Chat(ana)).prepare(items)
    assert first["content"][1:] == asked and first["content"][0]["type"] == "input_text"
    assert rest == items[1:] and len(items[0]["content"]) == 2
    chat.record(
        [*items, {"role": "assistant", "content": [{"type": "output_text", "text": "So."}]}]
    )
    assert support.texts(ana)[1:] == [QUESTION, "So."]


@pytest.mark.parametrize(
    ("messages", "cause"), [("Hi", "whole list"), (["Hi"], "a dict"), ([{"role": "x"}], "role")]
)
def test_what_is_no_history_is_refused(ana, messages, cause):
    with pytest.raises(InvalidInputError, match=cause):
        Chat(ana).prepare(messages)


def test_a_warm_bank_has_run_its_models_and_stored_nothing(open_bank, embedder):
    (bank := open_bank(embedder=embedder)).warm()
    assert bank.users() == [] and bank.check() == []
    embedder.broken = True
    with pytest.raises(ModelError):
        open_bank(embedder=embedder).warm()


def test_a_turns_memories_can_be_read_and_are_traced_without_their_text(
    bank, ana, caplog, monkeypatch
):
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans := InMemorySpanExporter()))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    saved = ana.remember(SECRET)
    with caplog.at_level(logging.DEBUG, "fadewell"):
        (thread := Thread(ana)).say(QUESTION)
    [item] = (recalled := Chat(ana, "t").recalled()).items
    assert item.id == saved.id and item.score > 0.3 and 0 < item.tokens < recalled.tokens
    assert (
        recalled.tokens == bank.count_tokens(recalled.text)
        and recalled.text in thread.sent[0]["content"]
    )
    [span] = [each for each in spans.get_finished_spans() if each.name == "fadewell.recall"]
    assert span.attributes["fadewell.ids"] == (saved.id,) and saved.id in caplog.text
    told = caplog.text + "".join(each.to_json() for each in spans.get_finished_spans())
    assert " ms" in caplog.text and "boiler" not in told


async def test_a_recall_is_a_retriever_run_in_langchain(bank, ana):
    class Handler(BaseCallbackHandler):
        def on_retriever_end(self, documents, *, parent_run_id, **_):
            runs.append((parent_run_id is not None, [each.id for each in documents]))

    runs, saved, agent = [], ana.remember(SECRET), support.Chat(ana).agent
    agent.invoke({"messages": QUESTION}, {"callbacks": [Handler()]})
    assert runs == [(True, [saved.id])]
    events = [event async for event in agent.astream_events({"messages": QUESTION})]
    [ended] = [event for event in events if event["event"] == "on_retriever_end"]
    assert max(each.metadata["score"] for each in ended["data"]["output"]) > 0.3


async def test_a_recall_is_a_retrieval_in_llamaindex(ana, monkeypatch):
    class Handler(BaseEventHandler):
        def handle(self, event, **_):
            if isinstance(event, RetrievalEndEvent):
                found.append([(node.id_, node.score) for node in event.nodes])

    found, saved, memory = [], ana.remember(SECRET), FadewellMemory.from_defaults(ana)
    monkeypatch.setattr(get_dispatcher(), "event_handlers", [Handler()])
    await FunctionAgent(llm=Script().llm()).run(QUESTION, memory=memory)
    assert found == [[(saved.id, memory.recalled().items[0].score)]]
