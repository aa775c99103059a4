from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from fadewell import StorageError
from fadewell_langchain import FadewellMiddleware
from tests.agents.scripted import Script

ANA = {"user_id": "ana"}


class Chat:
    """An agent with our middleware. The `others` come after it, or with `first` before it."""

    def __init__(self, bank, *replies, saver=False, system=None, others=(), first=False, **options):
        self.script = Script(*replies)
        ours = [FadewellMiddleware(bank, **options)]
        self.agent = create_agent(
            self.script.model(),
            system_prompt=system,
            middleware=[*others, *ours] if first else [*ours, *others],
            checkpointer=InMemorySaver() if saver else None,
        )

    def say(self, messages, thread=None, context=ANA):
        """The text of the last prompt of the run."""
        config = {} if thread is None else {"configurable": {"thread_id": thread}}
        self.state = self.agent.invoke({"messages": messages}, config, context=context)
        return self.script.seen


def texts(memory):
    return [each.text for each in memory.memories()]


def full_disk(*_, **__):
    raise StorageError("The disk is full.")
