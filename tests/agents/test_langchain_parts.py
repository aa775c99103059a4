"""The retriever, the tools and the classic memory."""

import pytest
from langchain_classic.chains import ConversationChain, LLMChain
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_tests.integration_tests import RetrieversIntegrationTests, ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

from fadewell import InvalidInputError, ModelError
from fadewell_langchain import FadewellMemory, FadewellRetriever, memory_tools
from tests.agents.scripted import Script

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


class TestStandardRetriever(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _memory(self, quick_bank):
        self.memory = quick_bank.user("ana")
        for number in range(4):
            self.memory.remember(f"Locker {number} holds ropes.")

    @property
    def retriever_constructor(self):
        return FadewellRetriever

    @property
    def retriever_constructor_params(self):
        return {"memory": self.memory}

    @property
    def retriever_query_example(self):
        return "ropes"


class EachTool:
    @pytest.fixture(autouse=True, params=["remember", "search", "recall", "update", "forget"])
    def _tool(self, request, quick_bank):
        ana = quick_bank.user("ana")
        self.one = {t.name: t for t in memory_tools(ana, editing=True)}[f"memory_{request.param}"]
        given = {"id": ana.remember("Ropes.").id, "text": "I keep bees.", "query": "ropes"}
        self.example = {name: given[name] for name in self.one.args if name in given}

    @property
    def tool_constructor(self):
        return self.one

    @property
    def tool_invoke_params_example(self):
        return self.example


class TestStandardToolUnits(EachTool, ToolsUnitTests):
    pass


class TestStandardToolCalls(EachTool, ToolsIntegrationTests):
    pass


async def test_the_retriever_takes_overrides_and_any_query(ana):
    ana.remember("Locker 4 holds ropes.", metadata={"shelf": 2})
    ana.remember("The ropes were cut.", kind="failure")
    retriever = FadewellRetriever(memory=ana, filters={"kind": "failure"})
    [document] = await retriever.ainvoke("ropes", kind="fact")
    assert document.metadata["shelf"] == 2 and ana.get(document.id).text == document.page_content
    assert retriever.invoke(" ") == [] and retriever.invoke("ropes " * 9_000)
    with pytest.raises(InvalidInputError, match=r"bank\.user"):
        FadewellRetriever(memory="ana")


def test_a_langchain_embedding_is_the_banks_embedder(open_bank):
    ana = open_bank(embedder=DeterministicFakeEmbedding(size=32)).user("ana")
    ana.remember("I keep bees.")
    assert FadewellRetriever(memory=ana).invoke("I keep bees.")[0].page_content == "I keep bees."
    with pytest.raises(ModelError, match="DeterministicFakeEmbedding"):
        open_bank().user("ana").search("bees")


async def test_a_classic_chain_has_its_recent_turns_and_recalls_other_threads(ana):
    script = Script()
    chain = ConversationChain(llm=script.model(), memory=FadewellMemory(memory=ana, thread=1))
    chain.invoke("I live in Hanoi.")
    await chain.ainvoke("Where do I live?")
    assert script.seen.count("Hanoi") == 1 and "Human: I live in Hanoi.\nAI: Noted." in script.seen
    chain.memory.clear()
    chain.invoke("Which city do I live in?")
    assert "- user: I live in Hanoi." in script.seen and "Human: I live" not in script.seen
    ana.forget(ana.memories()[0].id)
    ConversationChain(llm=script.model(), memory=FadewellMemory(memory=ana, thread=1)).invoke("So?")
    assert "Hanoi" not in script.seen and "Human: Where do I live?" in script.seen


def test_a_classic_chain_with_messages_and_several_inputs(ana):
    ana.remember("I live in Hanoi.")
    script = Script()
    prompt = ChatPromptTemplate([MessagesPlaceholder("history"), ("user", "{tone}: {question}")])
    inputs = {"tone": "Briefly", "question": "Where do I live?"}

    def run(**settings):
        memory = FadewellMemory(memory=ana, return_messages=True, **settings)
        LLMChain(llm=script.model(), prompt=prompt, memory=memory).invoke(inputs)

    with pytest.raises(InvalidInputError, match="input_key"):
        run()
    run(input_key="question")
    assert [message.type for message in script.prompts[-1]] == ["system", "human"]
    assert "Hanoi" in script.seen and ana.memories()[1].text == "Where do I live?"
