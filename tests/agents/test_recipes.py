"""The frameworks' documented recipes give an application the same with memory as without."""

import pickle
import re

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    after_agent,
    after_model,
    before_agent,
)
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import BaseMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.types import Command, Interrupt, interrupt
from llama_index.core.agent.workflow import AgentStream, AgentWorkflow, FunctionAgent
from llama_index.core.memory import Memory
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent
from pydantic import BaseModel

from fadewell_langchain import FadewellMiddleware
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock
from tests.agents.scripted import Script, call
from tests.agents.support import texts

THREAD = {"configurable": {"thread_id": "t"}}
ASKED = {"messages": [{"role": "user", "content": "Is it wet in Hue?"}]}
SAID = ["Is it wet in Hue?", "It is dry."]
LOOK_UP = call("weather", city="Hue")


class Forecast(BaseModel):
    sky: str


@pytest.fixture
def ana(quick_bank):
    return quick_bank.user("ana")


def weather(city: str) -> str:
    """Tell the weather."""
    get_stream_writer()(f"Looking up {city}")
    return "Sunny."


def agent_with(memory, *replies, others=(), **options):
    middleware = [*others, FadewellMiddleware(memory)] if memory else others
    model = Script(*replies or (LOOK_UP, "It is dry.")).model()
    options.setdefault("checkpointer", InMemorySaver())
    return create_agent(model, [weather], middleware=middleware, **options)


def plain(value):
    """Without ids, and without the middleware's private state."""
    if isinstance(value, BaseMessage):
        return value.type, value.text, getattr(value, "tool_calls", None)
    if isinstance(value, Interrupt):
        return value.value
    if isinstance(value, dict):
        return {k: plain(v) for k, v in value.items() if not k.startswith("fadewell_")}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return re.sub(r"[0-9a-f-]{32,}", "ID", value) if isinstance(value, str) else value


async def streamed(agent, way, given=ASKED, **options):
    stream = getattr(agent, way)(given, THREAD, **options)
    return list(stream) if way == "stream" else [chunk async for chunk in stream]


@pytest.mark.parametrize("way", ["stream", "astream"])
@pytest.mark.parametrize(
    "options",
    [
        *({"stream_mode": mode} for mode in ("updates", "values", "messages", "custom", "tasks")),
        {"stream_mode": ["updates", "custom"], "subgraphs": True},
        {"stream_mode": ["updates", "values"], "version": "v2"},
    ],
    ids=str,
)
async def test_a_stream_has_the_same_chunks(ana, way, options):
    bare, ours = [await streamed(agent_with(memory), way, **options) for memory in (None, ana)]
    assert plain(pickle.loads(pickle.dumps(ours))) == plain(bare) != []
    assert texts(ana) == SAID


@pytest.mark.parametrize("mode", ["checkpoints", "debug"])
def test_a_stream_of_checkpoints_has_one_more_and_the_same_last(ana, mode):
    bare, ours = (list(agent_with(m).stream(ASKED, THREAD, stream_mode=mode)) for m in (None, ana))
    last = [plain(each[-1].get("payload", each[-1])["values"]) for each in (bare, ours)]
    assert len(ours) == len(bare) + 1 and last[0] == last[1] and pickle.dumps(ours)


def test_every_step_of_the_updates_has_messages(ana):
    chunks = agent_with(ana, checkpointer=None).stream(ASKED, stream_mode="updates")
    steps = [(step, data["messages"][-1].text) for c in chunks for step, data in c.items()]
    assert steps == [("model", ""), ("tools", "Sunny."), ("model", "It is dry.")]


def test_a_run_that_never_reaches_the_model_shows_no_step_of_ours(ana):
    guard = before_agent(can_jump_to=["end"], name="Guard")(lambda *_: {"jump_to": "end"})
    chunks = agent_with(ana, others=[guard]).stream(ASKED, THREAD, stream_mode="updates")
    assert [step for chunk in chunks for step in chunk] == ["Guard.before_agent"]


async def test_events_have_the_same_tokens(ana):
    async def tokens(agent):
        events = [event async for event in agent.astream_events(ASKED, THREAD)]
        return [plain(e["data"]["chunk"]) for e in events if e["event"] == "on_chat_model_stream"]

    assert await tokens(agent_with(ana)) == await tokens(agent_with(None)) != []
    assert texts(ana) == SAID


@pytest.mark.filterwarnings("ignore:.*(beta|experimental)")
def test_typed_events_have_the_same_text_and_output(ana):
    def read(agent):
        run = agent.stream_events(ASKED, THREAD, version="v3")
        return ["".join(message.text) for message in run.messages], plain(run.output)

    assert read(agent_with(ana)) == read(agent_with(None))
    assert texts(ana) == SAID


@pytest.mark.parametrize("way", ["stream", "astream"])
@pytest.mark.parametrize(
    "decision",
    [
        {"type": "approve"},
        {"type": "reject", "message": "Never look that up."},
        {"type": "edit", "edited_action": {"name": "weather", "args": {"city": "Hanoi"}}},
    ],
    ids=lambda decision: decision["type"],
)
async def test_a_tool_call_waits_for_a_person(ana, way, decision):
    async def run(memory):
        agent = agent_with(memory, others=[HumanInTheLoopMiddleware({"weather": True})])
        paused = await streamed(agent, way, stream_mode="updates")
        waits_at, resume = agent.get_state(THREAD).next, Command(resume={"decisions": [decision]})
        resumed = await streamed(agent, way, resume, stream_mode="updates")
        return plain([paused, waits_at, resumed, agent.get_state(THREAD).values])

    assert await run(ana) == await run(None)
    assert texts(ana) == SAID


def review(state, runtime):
    last = state["messages"][-1]
    return {"messages": [last.model_copy(update={"content": interrupt(last.text)})]}


@pytest.mark.parametrize("hook", [after_model, after_agent])
def test_an_answer_under_review_is_stored_as_it_was_approved(ana, hook):
    options = {"others": [hook(review)], "checkpointer": InMemorySaver()}
    paused = agent_with(ana, "Who cares?", **options).invoke(ASKED, THREAD)
    assert paused["__interrupt__"][0].value == "Who cares?" and texts(ana) == SAID[:1]
    agent_with(ana, **options).invoke(Command(resume="It is dry."), THREAD)
    if hook is after_agent:  # Ours has run already, so the answer waits for the next turn.
        agent_with(ana, "Bye.", checkpointer=options["checkpointer"]).invoke(
            {"messages": "Thanks."}, THREAD
        )
    assert texts(ana)[:2] == SAID


@pytest.mark.parametrize(
    ("strategy", "reply"),
    [(ToolStrategy, call("Forecast", sky="clear")), (ProviderStrategy, '{"sky": "clear"}')],
)
def test_a_structured_answer_is_the_same(ana, strategy, reply):
    bare, ours = (
        agent_with(memory, LOOK_UP, reply, response_format=strategy(Forecast)).invoke(ASKED, THREAD)
        for memory in (None, ana)
    )
    assert ours.keys() == bare.keys() and plain(ours) == plain(bare)
    assert ours["structured_response"] == Forecast(sky="clear")
    assert texts(ana) == [SAID[0], '{"sky": "clear"}']


@pytest.fixture(params=["memory", "block"])
def memories(request, ana):
    """LlamaIndex's own memory, and then ours."""
    if request.param == "memory":
        return Memory.from_defaults(), FadewellMemory.from_defaults(ana)
    return Memory.from_defaults(), Memory.from_defaults(memory_blocks=[FadewellMemoryBlock(ana)])


async def ask_first(ctx: Context, city: str) -> str:
    """Tell the weather, if a person agrees."""
    asking = InputRequiredEvent(prefix=f"Look up {city}?")
    answer = await ctx.wait_for_event(HumanResponseEvent, waiter_id="may", waiter_event=asking)
    return f"Sunny, and you said {answer.response}."


@pytest.mark.parametrize("as_workflow", [False, True])
async def test_a_llamaindex_agent_streams_and_waits_for_a_person(ana, memories, as_workflow):
    asking = call("ask_first", city="Hue")

    async def run(memory):
        agent = FunctionAgent(llm=Script(asking, "It is dry.").llm(), tools=[ask_first])
        handler = (AgentWorkflow([agent]) if as_workflow else agent).run(SAID[0], memory=memory)
        seen = []
        async for event in handler.stream_events():
            seen.append(event.delta if isinstance(event, AgentStream) else type(event).__name__)
            if isinstance(event, InputRequiredEvent):
                handler.ctx.send_event(HumanResponseEvent(response="yes"))
        return seen, str(await handler), [str(message) for message in await memory.aget_all()]

    bare, ours = [await run(memory) for memory in memories]
    assert ours == bare and "you said yes" in str(ours) and texts(ana) == SAID


async def test_a_llamaindex_agent_gives_the_same_structured_answer(ana, memories):
    async def run(memory):
        llm = Script("It is dry.", call("Forecast", sky="clear")).llm()
        output = await FunctionAgent(llm=llm, output_cls=Forecast).run(SAID[0], memory=memory)
        return str(output), output.structured_response

    bare, ours = [await run(memory) for memory in memories]
    assert ours == bare == ("It is dry.", {"sky": "clear"}) and texts(ana) == SAID
