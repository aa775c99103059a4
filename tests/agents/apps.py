"""An application for each adapter, on a provider's real client.

Each is a function that takes a user's memory and a message, and builds everything anew but for
the history, as a worker does that has never seen the thread. Some can `take_back` exchanges, as a
chat window does for an edit.
"""

import json

import anthropic
import openai
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.memory import Memory
from llama_index.llms.anthropic import Anthropic
from llama_index.llms.openai import OpenAI, OpenAIResponses

from fadewell import Chat
from fadewell_langchain import FadewellChat, FadewellMiddleware
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock
from tests.agents.providers import AnthropicServer, ResponsesServer

SYSTEM = "Be brief."
THREAD = {"configurable": {"thread_id": "t"}}
CLAUDE, GPT = "claude-sonnet-4-5", "gpt-4o"
MEANWHILE = []  # The next tool call runs these functions.


def weather() -> str:
    """Tell the weather."""
    while MEANWHILE:
        MEANWHILE.pop()()
    return "It is sunny."


def _model(server, **options):
    options |= {"base_url": server.url, "api_key": "dummy", "max_retries": 0}
    if isinstance(server, AnthropicServer):
        return ChatAnthropic(model=CLAUDE, max_tokens=2048, **options)
    return ChatOpenAI(model=GPT, use_responses_api=isinstance(server, ResponsesServer), **options)


def _agent(server):
    if isinstance(server, AnthropicServer):
        llm = Anthropic(CLAUDE, base_url=server.url, api_key="dummy", max_retries=0)
    else:
        kind = OpenAIResponses if isinstance(server, ResponsesServer) else OpenAI
        llm = kind(GPT, api_base=server.url, api_key="dummy", max_retries=0)
    return FunctionAgent(llm=llm, tools=[weather], system_prompt=SYSTEM, streaming=False)


def checkpointed(server, model=None, **options):
    model, saver = _model(server, **model or {}), InMemorySaver()

    async def say(memory, text):
        middleware = [FadewellMiddleware(memory, tools=False, **options)] if memory else []
        agent = create_agent(
            model, [weather], system_prompt=SYSTEM, middleware=middleware, checkpointer=saver
        )
        state = await agent.ainvoke({"messages": text}, THREAD)
        assert "<memory" not in str(state)

    return say


def replayed(server, model=None, **options):
    model, history, starts = _model(server, **model or {}), [], []

    async def say(memory, text, take_back=0):
        _go_back(history, starts, take_back)
        middleware = [FadewellMiddleware(memory, tools=False, **options)]
        agent = create_agent(model, [weather], system_prompt=SYSTEM, middleware=middleware)
        messages = agent.invoke({"messages": [*history, ("user", text)]})["messages"]
        history[:] = [message.model_copy(update={"id": None}) for message in messages]

    return say


def _go_back(history, starts, exchanges):
    for _ in range(min(exchanges, len(starts))):
        del history[starts.pop() :]
    starts.append(len(history))


def state_graph(server, **options):
    model, saver = _model(server).bind_tools([weather]), InMemorySaver()

    async def say(memory, text):
        def respond(state):
            chat = FadewellChat(memory, **options)
            reply = model.invoke(chat.prepare(state["messages"]))
            chat.record([*state["messages"], reply])
            return {"messages": reply}

        graph = StateGraph(MessagesState).add_node(respond).add_node(ToolNode([weather]))
        graph.add_edge(START, "respond").add_edge("tools", "respond")
        graph.add_conditional_edges("respond", tools_condition)
        graph.compile(saver).invoke({"messages": text}, THREAD)

    return say


def llamaindex_memory(server, history_limit=30_000, **options):
    agent, saved, starts = _agent(server), [], []
    options["token_limit"] = history_limit + options.get("budget", 1000)

    async def say(memory, text, take_back=0):
        if saved:
            (made := FadewellMemory.from_dict(json.loads(saved.pop()))).connect(memory.bank)
        else:
            made = FadewellMemory.from_defaults(memory, "t", **options)
        _go_back(made.history, starts, take_back)
        await agent.run(text, memory=made)
        saved.append(made.to_json())

    return say


def llamaindex_block(server, **options):
    agent, holder = _agent(server), Memory.from_defaults(session_id="t")

    async def say(memory, text):
        holder.memory_blocks = [FadewellMemoryBlock(memory, **options)]
        await agent.run(text, memory=holder)

    return say


def bare_loop(server, **options):
    is_claude, messages, starts = isinstance(server, AnthropicServer), [], []
    kind = anthropic.Anthropic if is_claude else openai.OpenAI
    client = kind(base_url=server.url, api_key="dummy", max_retries=0)

    def ask_claude(sent):
        reply = client.messages.create(
            model="scripted", max_tokens=99, system=SYSTEM, messages=sent
        )
        messages.append({"role": "assistant", "content": reply.content})
        if (last := reply.content[-1]).type == "tool_use":
            result = {"type": "tool_result", "tool_use_id": last.id, "content": weather()}
            return {"role": "user", "content": [result]}
        return None

    def ask_gpt(sent):
        reply = client.chat.completions.create(model=GPT, messages=sent).choices[0].message
        messages.append(reply)
        for call in reply.tool_calls or ():
            return {"role": "tool", "tool_call_id": call.id, "content": weather()}
        return None

    def ask_for_items(sent):
        messages.extend(client.responses.create(model=GPT, input=sent).output)
        if (last := messages[-1]).type == "function_call":
            return {"type": "function_call_output", "call_id": last.call_id, "output": weather()}
        return None

    ask = {AnthropicServer: ask_claude, ResponsesServer: ask_for_items}.get(type(server), ask_gpt)

    async def say(memory, text, take_back=0):
        _go_back(messages, starts, take_back)
        chat, message = Chat(memory, "t", **options), {"role": "user", "content": text}
        while message:
            messages.append(message)
            message = ask(chat.prepare(messages))
        chat.record(messages)

    return say
