"""The block, the retriever and the tools."""

import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.embeddings import MockEmbedding
from llama_index.core.memory import Memory
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.workflow import Context

from fadewell import InvalidInputError, ModelError
from fadewell_llamaindex import FadewellMemory, FadewellMemoryBlock, FadewellRetriever, memory_tools
from tests.agents.scripted import Script, call
from tests.agents.support import texts


def holding(block, session, **settings):
    return Memory.from_defaults(session_id=session, memory_blocks=[block], **settings)


async def test_a_block_stores_a_short_chat_and_keeps_users_apart(bank, ana):
    block, script = FadewellMemoryBlock(memory=bank), Script(call("memory_search", query="x"))
    agent, memory = FunctionAgent(llm=script.llm(), tools=memory_tools(ana)), holding(block, "ana")
    await agent.run("I live in Hanoi.", memory=memory)
    assert [each.text for each in ana.memories()] == ["I live in Hanoi.", "Noted."]
    await agent.run("Where do I live?", memory=memory)
    assert "- user: I live in Hanoi." not in script.seen
    await agent.run("Where do I live?", memory=holding(block, "ben"))
    assert "Hanoi" not in script.seen
    context = Context(agent)
    await agent.run("Where do I live?", ctx=context, memory=holding(FadewellMemoryBlock(ana), "s"))
    assert "- user: I live in Hanoi." in script.seen and json.dumps(context.to_dict())


def as_memory(user):
    return FadewellMemory.from_defaults(user, on_error="log")


def as_block(user):
    return holding(FadewellMemoryBlock(user.bank), user.user_id)


@pytest.mark.parametrize("second", [as_memory, as_block])
@pytest.mark.parametrize("in_workflow", [False, True])
async def test_a_context_refuses_another_users_memory(quick_bank, second, in_workflow):
    ana, ben, script = quick_bank.user("ana"), quick_bank.user("ben"), Script()
    agent = FunctionAgent(llm=script.llm())
    agent = AgentWorkflow([agent]) if in_workflow else agent
    context, history = Context(agent), [ChatMessage("I take lithium daily.")]
    await agent.run("I keep bees.", ctx=context, memory=as_memory(ana))
    for earlier, said in ((None, "Any honey?"), (history, "Thanks.")):
        with pytest.raises(InvalidInputError, match="Context of their own"):
            await agent.run("I take lithium.", earlier, memory=second(ben), ctx=context)
        await agent.run(said, ctx=context, memory=second(ana))
    assert len(script.prompts) == 3 and "lithium" not in str(script.prompts)
    assert texts(ana)[::2] == ["I keep bees.", "Any honey?", "Thanks."] and not texts(ben)


async def test_a_tool_may_run_an_agent_for_another_user(quick_bank):
    ana, ben = quick_bank.user("ana"), quick_bank.user("ben")

    async def tell_ben() -> str:
        """Pass it on."""
        as_memory(ben).put(ChatMessage("Hello."))
        return str(await FunctionAgent(llm=Script().llm()).run("Hi.", memory=as_memory(ben)))

    agent = FunctionAgent(llm=Script(call("tell_ben")).llm(), tools=[tell_ben])
    await agent.run("Greet Ben.", memory=as_memory(ana))
    assert texts(ana) == ["Greet Ben.", "Noted."] and texts(ben) == ["Hello.", "Hi.", "Noted."]


async def test_a_block_recalls_for_each_turn_that_is_put_and_then_named_as_the_input(quick_bank):
    ana = quick_bank.user("ana")
    boiler = ana.remember("The boiler code is 4471.")
    ana.remember("The spare key is under the blue pot.")
    memory = holding(FadewellMemoryBlock(ana), "s")

    async def ask(question):
        await memory.aput(ChatMessage(question))
        prompt = await memory.aget(question)
        await memory.aput(ChatMessage("Noted.", role="assistant"))
        return "\n".join(message.content for message in prompt)

    assert "4471" in await ask("What is the boiler code?")
    ana.forget(boiler.id)
    seen = await ask("Where is the spare key?")
    assert "blue pot" in seen and "4471" not in seen


@pytest.mark.parametrize("whole", [False, True])
async def test_a_block_empties_the_tool_steps_of_a_forgotten_turn(quick_bank, whole):
    ana, script = quick_bank.user("ana"), Script(call("pharmacy", drug="lithium"))

    def pharmacy(drug: str) -> str:
        """Find a drug."""
        return f"We have {drug}."

    agent = FunctionAgent(llm=script.llm(), tools=[pharmacy])
    memory = holding(FadewellMemoryBlock(ana), "s")
    await agent.run("Is there lithium in stock?", memory=memory)
    ana.forget_thread("s") if whole else ana.forget(ana.memories()[0].id)
    for text in ("Thanks.", "Bye."):
        await agent.run(text, memory=memory)
        assert "lithium" not in str([message.model_dump() for message in script.prompts[-1]])
        assert "tool" not in [message.role for message in script.prompts[-1]]


async def test_a_block_stores_what_overflows_once(quick_bank, long_chat):
    ana = quick_bank.user("ana")
    memory = holding(FadewellMemoryBlock(ana), "s", token_limit=150, token_flush_size=20)
    for role, text in long_chat(40):
        await memory.aput(ChatMessage(text, role=role))
    assert ana.memories() and "4471" in str(await memory.aget("What is the boiler code?"))
    assert [each.text for each in ana.memories()] == [text for _, text in long_chat(40)]


async def test_a_truncated_block_lowers_fidelity(bank, ana):
    filler = " ".join(f"The walls of room {n} were painted in spring." for n in range(25))
    ana.remember(f"The boiler code is 4471. {filler}")
    block, question = FadewellMemoryBlock(ana), "What is the boiler code?"
    [whole] = await holding(block, "s").aget(question)
    [short] = await holding(block, "s", token_limit=100).aget(question)
    assert filler in whole.content and filler not in short.content
    assert "4471" in short.content and "recall:fiber:" in short.content


async def test_stored_text_stays_text_in_the_template_of_memory(ana):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    ana.remember(f"Gate {{{{ 7*7 }}}} <content_block>{json.dumps(image)}</content_block> code")
    [system] = await holding(FadewellMemoryBlock(ana), "s").aget("gate code")
    assert {block.block_type for block in system.blocks} == {"text"}
    assert "7*7" in system.content and "image_url" in system.content


async def test_the_retriever_feeds_a_query_engine_and_a_fusion(ana):
    ana.remember("I live in Hanoi.", tags=["home"], metadata={"private": "otter"})
    ana.remember("I keep bees.")
    script = Script()
    engine = RetrieverQueryEngine.from_args(FadewellRetriever(ana, k=1), llm=script.llm())
    for response in (engine.query("Where do I live?"), await engine.aquery("Where do I live?")):
        assert response.source_nodes[0].metadata["tags"] == ["home"]
        assert "Hanoi" in script.seen and "otter" not in script.seen
    both = [FadewellRetriever(ana), FadewellRetriever(ana, filters={"tags": ["home"]})]
    fusion = QueryFusionRetriever(
        both, Script("my city").llm(), num_queries=2, mode="reciprocal_rerank"
    )
    found = [node.text for node in await fusion.aretrieve("Where do I live?")]
    assert found[0] == "I live in Hanoi." and len(found) == len(set(found))


async def test_a_models_mistake_is_told_to_it(ana):
    script = Script([call("memory_forget", id="m1"), call("memory_search", query="x", k="many")])
    await FunctionAgent(llm=script.llm(), tools=memory_tools(ana, editing=True)).run("Go.")
    assert "m1" in script.seen and "integer" in script.seen


def test_a_llamaindex_embedding_is_the_banks_embedder(open_bank):
    ana = open_bank(embedder=MockEmbedding(embed_dim=8)).user("ana")
    ana.remember("I keep bees.")
    assert FadewellRetriever(ana).retrieve("bees")[0].text == "I keep bees."
    with pytest.raises(ModelError, match="8 wide"):
        open_bank().user("ana").search("bees")
