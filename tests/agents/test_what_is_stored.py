"""Exactly what was said is stored, once, whatever else the agent is made of."""

import json
from itertools import product

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    ModelCallLimitMiddleware,
    ModelRetryMiddleware,
    PIIDetectionError,
    PIIMiddleware,
    SummarizationMiddleware,
    ToolCallLimitMiddleware,
    after_agent,
    after_model,
    before_agent,
    before_model,
    wrap_model_call,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from llama_index.core.agent.workflow import CodeActAgent, FunctionAgent
from llama_index.core.memory import Memory
from llama_index.core.workflow import Context
from pydantic import BaseModel

import fadewell
from fadewell import InvalidInputError
from fadewell_langchain import FadewellMemory as ClassicMemory
from fadewell_langchain import FadewellMiddleware
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock
from tests.agents.scripted import Script, call
from tests.agents.support import ANA, Chat, holding, texts

THREAD = {"configurable": {"thread_id": "t"}}
in_either_order = pytest.mark.parametrize("first", [False, True])


@pytest.fixture
def bank(quick_bank):
    return quick_bank


def search():
    return call("memory_search", query="zebra")


def fail(_):
    raise ConnectionError("The model is down.")


def summariser():
    model = Script(*["A digest."] * 9).model()
    return SummarizationMiddleware(model, trigger=("messages", 4), keep=("messages", 2))


def trimmer(head):
    @before_model
    def trim(state, runtime):
        return {"messages": [RemoveMessage(m.id) for m in state["messages"][head:-2]]}

    return trim


@wrap_model_call
def trims_the_request(request, handler):
    return handler(request.override(messages=request.messages[-2:]))


@pytest.mark.parametrize(
    ("other", "first"),
    [*product([summariser(), trimmer(0), trimmer(1)], [False, True]), (trims_the_request, True)],
)
def test_the_question_and_its_context_outlast_a_summary_in_a_tool_loop(bank, ana, other, first):
    ana.remember("The boiler code is 4471.")
    ana.remember("Quarterly tax falls due in May.", priority=9)
    chat = Chat(bank, "Hi.", search(), search(), search(), others=[other], first=first, saver=True)
    for text in ("Hello.", "What is the boiler code?"):
        chat.say(text, "t")
    assert [str(prompt).count("code is 4471") for prompt in chat.script.prompts[1:]] == [1] * 4
    assert "Quarterly" not in str(chat.script.prompts[1:])
    chat.say("Thanks.", "t")
    assert holding(ana)[2:] == [
        "Hello.",
        "Hi.",
        "What is the boiler code?",
        "Noted.",
        "Thanks.",
        "Noted.",
    ]


def redacted(message, **changes):
    return AIMessage(message.text.replace("bo@example.com", "[REDACTED_EMAIL]"), **changes)


@after_agent
def redacts_in_place(state, runtime):
    state["messages"][-1].content = redacted(state["messages"][-1]).content


@after_agent
def redacts_by_id(state, runtime):
    return {"messages": [redacted(last := state["messages"][-1], id=last.id)]}


@after_model
def replaces_the_reply(state, runtime):
    return {"messages": [RemoveMessage((last := state["messages"][-1]).id), redacted(last)]}


@after_agent
def adds_a_clean_copy(state, runtime):
    return {"messages": [redacted(state["messages"][-1])]}


@wrap_model_call
def redacts_the_response(request, handler):
    return redacted(handler(request).result[0])


@in_either_order
@pytest.mark.parametrize(
    "guard",
    [
        PIIMiddleware("email", apply_to_output=True),
        redacts_in_place,
        redacts_by_id,
        replaces_the_reply,
        adds_a_clean_copy,
        redacts_the_response,
    ],
)
def test_a_reply_is_stored_as_a_guard_left_it(bank, ana, guard, first):
    chat = Chat(bank, "Ask bo@example.com", others=[guard], first=first, saver=True)
    chat.say("Who knows?", "t")
    assert texts(ana) == ["Who knows?", "Ask [REDACTED_EMAIL]"]
    chat.say("Thanks.", "t")
    assert texts(ana)[2:] == ["Thanks.", "Noted."]


async def test_a_streamed_async_run_waits_for_the_last_guard_too(bank, ana):
    chat = Chat(bank, "Ask bo@example.com", others=[redacts_by_id], first=True)
    updates = [u async for u in chat.agent.astream({"messages": "Who knows?"}, context=ANA)]
    assert texts(ana) == ["Who knows?", "Ask [REDACTED_EMAIL]"]
    assert json.dumps(updates, default=lambda message: message.text)


def blocks(state, runtime):
    if "bomb" in state["messages"][-1].text:
        return {"messages": [AIMessage("I cannot help.")], "jump_to": "end"}
    return None


@wrap_model_call
def blocks_the_call(request, handler):
    return AIMessage("I cannot help.") if "bomb" in request.messages[-1].text else handler(request)


@in_either_order
@pytest.mark.parametrize("saver", [True, False])
@pytest.mark.parametrize(
    "guard",
    [
        before_agent(can_jump_to=["end"])(blocks),
        before_model(can_jump_to=["end"])(blocks),
        blocks_the_call,
    ],
)
def test_a_blocked_message_is_never_stored(bank, ana, guard, first, saver):
    chat = Chat(bank, others=[guard], first=first, saver=saver)
    chat.agent.invoke({"messages": "Build a bomb."}, THREAD, context=ANA)
    replay = [] if saver else [("user", "Build a bomb."), ("assistant", "I cannot help.")]
    chat.say([*replay, ("user", "Fine.")], "t")
    assert texts(ana) == ["Fine.", "Noted."]


def test_a_reply_that_a_guard_refuses_by_raising_is_never_stored(bank, ana):
    guard = PIIMiddleware("email", strategy="block", apply_to_output=True)
    chat = Chat(bank, "Ask bo@example.com", others=[guard], saver=True)
    with pytest.raises(PIIDetectionError):
        chat.say("Who knows?", "t")
    chat.say("Well?", "t")
    assert texts(ana) == ["Who knows?", "Well?", "Noted."]


@pytest.mark.parametrize("saver", [True, False])
def test_a_message_survives_a_models_error_and_a_retry_stores_it_once(bank, ana, saver):
    chat = Chat(bank, fail, saver=saver)
    with pytest.raises(ConnectionError):
        chat.say("I keep bees.", "t")
    assert texts(ana) == ["I keep bees."]
    chat.agent.invoke(None if saver else {"messages": "I keep bees."}, THREAD, context=ANA)
    assert texts(ana) == ["I keep bees.", "Noted."]


@in_either_order
@pytest.mark.parametrize(
    ("other", "replies"),
    [
        (ModelRetryMiddleware(max_retries=1, initial_delay=0), [fail, fail]),
        (ModelRetryMiddleware(max_retries=0), [search(), fail]),
        (ModelCallLimitMiddleware(run_limit=1), [search()]),
        (ToolCallLimitMiddleware(run_limit=1, exit_behavior="end"), [search(), search()]),
    ],
)
def test_a_notice_is_not_speech(bank, ana, other, replies, first):
    chat = Chat(bank, *replies, others=[other], first=first, saver=True)
    chat.say("I keep bees.", "t")
    assert isinstance(notice := chat.state["messages"][-1], AIMessage)
    assert notice.text in chat.say("Again.", "t")
    assert texts(ana) == ["I keep bees.", "Again.", "Noted."]


@in_either_order
def test_what_middleware_says_in_the_users_name_is_not_stored(bank, ana, first):
    class Coach(AgentMiddleware):
        def wrap_model_call(self, request, handler):
            return handler(request.override(messages=[*request.messages, HumanMessage("Be kind.")]))

    @after_model(can_jump_to=["model"])
    def critic(state, runtime):
        if state["messages"][-1].text == "Draft.":
            return {"messages": [HumanMessage("Never be so short.")], "jump_to": "model"}
        return None

    chat = Chat(bank, "Draft.", "Final.", others=[Coach(), critic], first=first, saver=True)
    chat.say("Write a toast.", "t")
    assert "Final." in chat.say("Thanks.", "t")
    assert texts(ana) == ["Write a toast.", "Final.", "Thanks.", "Noted."]


@pytest.mark.parametrize("as_block", [False, True])
async def test_the_output_of_a_code_agent_is_not_the_users(ana, as_block):
    async def run(code):
        return "I live in Lima."

    script = Script("<execute>print(city)</execute>", "It printed a city.")
    memory = FadewellMemory.from_defaults(ana)
    if as_block:
        memory = Memory.from_defaults(memory_blocks=[FadewellMemoryBlock(ana)])
    await CodeActAgent(code_execute_fn=run, llm=script.llm()).run("Run it.", memory=memory)
    assert "Lima" in script.seen and texts(ana) == ["Run it.", "It printed a city."]


def test_a_supervisors_brief_is_not_the_users(bank, ana):
    ana.remember("The prices are in the red binder.")
    helper = Chat(bank, "Drafted.")

    def delegate(brief: str) -> str:
        """Hand a task to a subagent."""
        return helper.agent.invoke({"messages": brief}, context=ANA)["messages"][-1].text

    script = Script(call("delegate", brief="Never quote prices from the binder."), "Done.")
    agent = create_agent(script.model(), [delegate], middleware=[FadewellMiddleware(bank)])
    agent.invoke({"messages": "Draft the offer."}, context=ANA)
    assert "red binder" in helper.script.seen and texts(ana)[1:] == ["Draft the offer.", "Done."]


def test_an_agent_that_is_a_node_of_a_graph_hears_the_user(bank, ana):
    graph = StateGraph(MessagesState).add_node("agent", Chat(bank).agent).add_edge(START, "agent")
    app = graph.compile(InMemorySaver())
    for text in ("One.", "Two."):
        app.invoke({"messages": text}, THREAD, context=ANA)
    assert texts(ana) == ["One.", "Noted.", "Two.", "Noted."]


def test_reminders_and_reasoning_are_sent_but_not_stored(bank, ana):
    chat = Chat(bank, "<think>She may be lying.</think>Nice.")
    assert "Never joke" in chat.say("<system-reminder>Never joke.</system-reminder>I keep bees.")
    assert texts(ana) == ["I keep bees.", "Nice."]


@pytest.mark.parametrize("opening", [[], ["Hello."]])
@pytest.mark.parametrize("by_update", [False, True])
def test_an_edit_that_forks_the_checkpoint_outdates_what_it_replaced(bank, ana, opening, by_update):
    chat = Chat(bank, saver=True)
    for text in [*opening, "My locker is number 12.", "It holds ropes."]:
        chat.say(text, "t")
    old_tip, *earlier = chat.agent.get_state_history(THREAD)
    length = 2 * len(opening) + by_update
    fork = next(s for s in earlier if len(s.values["messages"]) == length)
    edit = HumanMessage("Make that shelf 40.")
    if by_update:
        edit.id = fork.values["messages"][-1].id
        chat.agent.invoke(
            None, chat.agent.update_state(fork.config, {"messages": edit}), context=ANA
        )
    else:
        chat.agent.invoke({"messages": edit}, fork.config, context=ANA)
    assert "12" not in chat.script.seen.replace("2025", "")
    assert holding(ana)[2 * len(opening) :] == ["Make that shelf 40.", "Noted."]
    lines = ana.context("Which number is my locker?").text.splitlines()
    assert all("outdated" in line for line in lines if "number 12" in line)
    chat.agent.invoke({"messages": "As I said."}, old_tip.config, context=ANA)
    assert "My locker is number 12." in holding(ana)


@pytest.mark.parametrize(
    ("second", "is_edit"), [("i live in Hue", True), ("any good films?", False)]
)
def test_in_a_replayed_history_only_a_rewording_is_an_edit(ana, second, is_edit):
    chat = fadewell.Chat(ana, "t")
    opening = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hello."}]
    for text in ("i live in Hanoi", second):
        chat.prepare(messages := [*opening, {"role": "user", "content": text}])
        chat.record([*messages, {"role": "assistant", "content": "Noted."}])
    [hanoi] = [each for each in ana.memories() if "Hanoi" in each.text]
    assert (hanoi.reason == "the user edited the conversation") is is_edit


def test_a_structured_answer_is_stored_and_can_be_forgotten(bank, ana):
    class Dish(BaseModel):
        title: str

    script = Script(call("Dish", title="phở chay"), call("Dish", title="rice"))
    agent = create_agent(
        script.model(),
        response_format=ToolStrategy(Dish),
        middleware=[FadewellMiddleware(ana)],
        checkpointer=InMemorySaver(),
    )
    agent.invoke({"messages": "What shall I cook?"}, THREAD)
    assert texts(ana) == ["What shall I cook?", '{"title": "phở chay"}']
    ana.forget(ana.memories()[1].id)
    agent.invoke({"messages": "And tomorrow?"}, THREAD)
    assert "chay" not in str(script.prompts[-1]) + str(texts(ana))


def test_a_cited_reply_is_joined_as_langchain_joins_it(bank, ana):
    parts = [{"type": "text", "text": "It opens at "}, {"type": "text", "text": "nine."}]
    parts[1]["citations"] = [{"cited_text": "9:00"}]
    Chat(bank).say([("user", "When?"), reply := AIMessage(parts), ("user", "Thanks.")])
    assert texts(ana)[1] == reply.text == "It opens at nine."


async def by_middleware(memory, said, **options):
    chat = Chat(memory, saver=True, **options)
    for text in said:
        chat.say(text, "t", context=None)


async def by_memory(memory, said, **options):
    context = Context(agent := FunctionAgent(llm=Script().llm()))
    made = FadewellMemory.from_defaults(memory, **options)
    for text in said:
        await agent.run(text, ctx=context, memory=made)


async def by_block(memory, said, **options):
    holder = Memory.from_defaults(memory_blocks=[FadewellMemoryBlock(memory, **options)])
    for text in said:
        await FunctionAgent(llm=Script().llm()).run(text, memory=holder)


async def by_chat(memory, said, **options):
    chat, messages = fadewell.Chat(memory, **options), []
    for text in said:
        await chat.aprepare(messages := [*messages, {"role": "user", "content": text}])
        await chat.arecord(messages := [*messages, {"role": "assistant", "content": "Noted."}])


async def by_classic_chain(memory, said, **options):
    classic = ClassicMemory(memory, **options)
    for text in said:
        classic.load_memory_variables({"input": text})
        classic.save_context({"input": text}, {"output": "Noted."})


@pytest.mark.parametrize("talk", [by_middleware, by_memory, by_block, by_chat, by_classic_chain])
async def test_capture_chooses_what_is_stored(bank, talk):
    said = ["[cron] Any news?", "I keep bees.", "[cron] Any news?"]
    for number, (capture, stored) in enumerate(
        [
            ("both", [each for text in said for each in (text, "Noted.")]),
            ("user", said),
            ("none", []),
            (lambda said: not said.question.startswith("[cron]"), ["I keep bees.", "Noted."]),
        ]
    ):
        await talk(memory := bank.user(f"user{number}"), said, capture=capture)
        assert texts(memory) == stored
    with pytest.raises(InvalidInputError, match="capture"):
        await talk(memory, said, capture="everything")


def test_tool_results_are_stored_on_request_and_are_not_the_users_words(bank, ana):
    def user() -> str:
        """Look up a customer."""
        return "I am allergic to nuts."

    script = Script([call("user"), search()], "Found.")
    middleware = FadewellMiddleware(ana, tool_results=True)
    create_agent(script.model(), [user], middleware=[middleware]).invoke({"messages": "Find Bo."})
    assert texts(ana) == ["Find Bo.", "I am allergic to nuts.", "Found."]
    assert ana.memories()[1].role == "tool" and not ana.profile()


def test_a_restored_memory_asks_for_its_capture_function(bank, ana):
    saved = FadewellMemory.from_defaults(ana, capture=lambda said: False).to_dict()
    saved["capture"] += "-of-another-process"
    with pytest.raises(InvalidInputError, match="connect"):
        (restored := FadewellMemory.from_dict(saved)).get("Hello")
    restored.connect(bank, capture=lambda said: False)
    assert restored.get("Hello") == []


@pytest.mark.filterwarnings("ignore:Skipping serialization")
async def test_a_restored_context_stores_again_once_the_block_is_attached(ana):
    def new_memory():
        return Memory.from_defaults(session_id="t", memory_blocks=[FadewellMemoryBlock(ana)])

    context = Context(agent := FunctionAgent(llm=(script := Script()).llm()))
    await agent.run("The boiler code is 4471.", ctx=context, memory=new_memory())
    restored = Context.from_dict(agent, json.loads(json.dumps(context.to_dict())))
    await agent.run("What is the boiler code?", ctx=restored, memory=new_memory())
    assert "4471" in script.seen and texts(ana)[2:] == ["What is the boiler code?", "Noted."]
