import pytest

from fadewell import Turn
from fadewell.agents.tools import Toolkit
from fadewell_langchain import FadewellRetriever
from fadewell_llamaindex import FadewellRetriever as LlamaRetriever


@pytest.fixture
def say(ana, clock):
    """Stores a message of the user's, a day after the last and in a thread of its own."""

    def say(text, reply=None, **options):
        clock.advance(1)
        turns = [Turn("user", text, **options), *([Turn("assistant", reply)] if reply else [])]
        return ana.add_turns(turns, str(clock()))[0].id

    return say


@pytest.fixture
def entry(ana):
    def entry(words):
        [found] = [each for each in ana.profile() if words in each.text]
        return found

    return entry


@pytest.fixture
def told(ana):
    """What a model is given for a query, by each way of reading."""

    def told(query):
        return {
            "context": ana.context(query, reinforce=False).text,
            "search": "\n".join(hit.text for hit in ana.search(query, reinforce=False)),
            "tool": Toolkit(ana).search(query),
            "langchain": "\n".join(d.page_content for d in FadewellRetriever(ana).invoke(query)),
            "llamaindex": "\n".join(node.text for node in LlamaRetriever(ana).retrieve(query)),
        }

    return told
