"""deepagents, whose messages may have no id, and subagents wherever a tool runs them."""

import asyncio
from itertools import pairwise

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from fadewell_langchain import FadewellMiddleware, chat
from tests.agents.scripted import Script, call
from tests.agents.support import ANA, Chat, holding, texts

BRIEF = "I am a planner. Never quote prices from the binder."


@pytest.fixture
def bank(quick_bank):
    return quick_bank


def weather(city: str) -> str:
    """Tell the weather."""
    return "Sunny."


def deep_agent(bank, script, others=(), **options):
    middleware = [*others, FadewellMiddleware(bank)]
    options.setdefault("checkpointer", InMemorySaver())
    return create_deep_agent(script.model(), [weather], middleware=middleware, **options)


def say(agent, messages, thread="t"):
    given = messages if isinstance(messages, Command) else {"messages": messages}
    return agent.invoke(given, {"configurable": {"thread_id": thread}}, context=ANA)


@pytest.mark.parametrize(
    "written",
    [str, lambda text: [text], lambda text: [("user", text)], lambda text: [HumanMessage(text)]],
)
def test_a_deep_agent_stores_recalls_and_only_adds_to_its_prompts(bank, ana, written):
    script = Script(call("weather", city="Hanoi"), "A fine city.")
    agent = deep_agent(bank, script)
    for text in ("I live in Hanoi.", "yes", "yes"):
        say(agent, written(text))
    assert holding(ana) == ["I live in Hanoi.", "A fine city.", "yes", "Noted.", "yes", "Noted."]
    script.prompts.clear()
    script.replies = [call("write_file", file_path="/a.txt", content="x"), "In Hanoi."]
    for text in ("Where do I live?", "Thanks."):
        say(agent, written(text), "later")
    prompts = [[message.text for message in prompt] for prompt in script.prompts]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(prompts))
    assert "I live in Hanoi." in prompts[0][1] and str(prompts[-1]).count("I live in Hanoi.") == 1
    ana.erase()
    say(agent, written("Hello?"))
    assert "Hanoi" not in script.seen and texts(ana) == ["Hello?", "Noted."]


def test_a_replayed_history_without_ids_is_stored_once(bank, ana):
    agent, history = deep_agent(bank, Script(), checkpointer=None), []
    for text in ("I keep bees.", "yes", "yes"):
        say(agent, history := [*history, ("user", text)])
        history.append(("assistant", "Noted."))
    assert texts(ana) == [text for _, text in history]


def test_what_middleware_adds_is_told_from_a_message_without_an_id(bank, ana):
    @wrap_model_call
    def coach(request, handler):
        copies = [message.model_copy() for message in request.messages]
        return handler(request.override(messages=[*copies, HumanMessage("Be kind.")]))

    agent = deep_agent(bank, Script(), [coach])
    for text in ("One.", "Two."):
        say(agent, text)
    assert texts(ana) == ["One.", "Noted.", "Two.", "Noted."]


@pytest.mark.parametrize(
    ("then", "stored"),
    [(Command(resume={"decisions": [{"type": "approve"}]}), []), ("Leave it.", ["Leave it."])],
)
def test_a_paused_deep_agent_is_resumed_or_talked_over(bank, ana, then, stored):
    script = Script("Hi.", call("weather", city="Hue"))
    agent = deep_agent(bank, script, interrupt_on={"weather": True})
    say(agent, "Hello.")
    assert say(agent, "Is it wet?")["__interrupt__"]
    say(agent, then)
    assert holding(ana) == ["Hello.", "Hi.", "Is it wet?", *stored, "Noted."]


@pytest.mark.parametrize("name", ["clerk", "general-purpose"])
async def test_a_deep_agents_subagent_is_not_briefed_by_the_user(bank, ana, name):
    ana.remember("The prices are in the red binder.")
    script = Script(call("task", description=BRIEF, subagent_type=name), "Drafted.", "Done.")
    clerk = {"name": "clerk", "description": "Drafts offers.", "system_prompt": "Draft."}
    clerk["middleware"] = [FadewellMiddleware(bank)]
    agent = deep_agent(bank, script, subagents=[clerk], checkpointer=None)
    await agent.ainvoke({"messages": "Draft the offer."}, context=ANA)
    assert BRIEF in script.prompts[1][-1].text
    assert ("red binder" in script.prompts[1][-1].text) is (name == "clerk")
    assert texts(ana)[1:] == ["Draft the offer.", "Done."]


def test_forked_subagents_that_run_at_once_store_nothing(bank, ana):
    tasks = [call("task", description=BRIEF, subagent_type="twin") for _ in range(2)]
    twin = {"name": "twin", "description": "Helps.", "mode": "fork"}
    agent = deep_agent(bank, script := Script(tasks, "A.", "B.", "Done."), subagents=[twin])
    say(agent, "Draft the offer.")
    assert BRIEF in script.prompts[1][-1].text and texts(ana) == ["Draft the offer.", "Done."]


def graph_of(name, node):
    return StateGraph(MessagesState).add_node(name, node).add_edge(START, name).compile()


@pytest.mark.parametrize("way", ["tool node", "own node", "nested graph", "no graph"])
def test_a_brief_is_not_the_users_wherever_its_tool_runs(bank, ana, way):
    helper = Chat(bank)
    agent = graph_of("inner", helper.agent) if way == "nested graph" else helper.agent

    @tool
    def delegate(brief: str) -> str:
        """Hand a task to a subagent."""
        return agent.invoke({"messages": brief}, {"callbacks": []}, context=ANA)["messages"][
            -1
        ].text

    def act(state):
        return {"messages": delegate.invoke(state["messages"][-1].tool_calls[0])}

    asked = {"messages": [AIMessage("", tool_calls=[call("delegate", brief=BRIEF)._asdict()])]}
    if way == "no graph":
        act(asked)
    else:
        graph_of("act", act if way == "own node" else ToolNode([delegate])).invoke(asked)
    assert BRIEF in helper.script.seen and texts(ana) == []


@pytest.mark.parametrize(("tags", "stored"), [([], []), (["user_speaks"], ["I row.", "Noted."])])
def test_an_agent_in_a_tool_stores_the_users_words_or_says_how_to(bank, ana, caplog, tags, stored):
    @tool
    def talk(words: str) -> None:
        """Pass on what the user said."""
        Chat(bank).agent.invoke({"messages": words}, context=ANA)

    talk.tags = tags
    chat._warn_of_subagent.cache_clear()
    talk.invoke("I row.")
    assert texts(ana) == stored and ("user_speaks" in caplog.text) != bool(stored)


async def test_a_subagent_that_outlives_its_tool_is_still_one(bank, ana):
    helper, tasks, is_over = Chat(bank), [], asyncio.Event()

    async def work():
        await is_over.wait()
        await helper.agent.ainvoke({"messages": BRIEF}, context=ANA)

    async def start() -> str:
        """Start a subagent."""
        tasks.append(asyncio.create_task(work()))
        return "Started."

    await create_agent(Script(call("start")).model(), [start]).ainvoke({"messages": "Go."})
    is_over.set()
    await tasks[0]
    assert BRIEF in helper.script.seen and texts(ana) == []


def test_an_agent_under_a_node_that_is_named_tools_hears_the_user(bank, ana):
    graph_of("tools", Chat(bank).agent).invoke({"messages": "I keep bees."}, context=ANA)
    assert texts(ana) == ["I keep bees.", "Noted."]
