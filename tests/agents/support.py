import sqlite3
from contextlib import closing, contextmanager

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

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


def plain(*said):
    """A history in which the user and the assistant take turns."""
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(said)]


def exchange(chat, *said):
    """The prompt for all but the last of `said`, which is its reply."""
    prompt = chat.prepare(plain(*said[:-1]))
    chat.record(plain(*said))
    return prompt


def texts(memory):
    return [each.text for each in memory.memories()]


def holding(memory):
    return [each.text for each in memory.memories() if each.valid_to is None]


@contextmanager
def full_disk(bank):
    """The ledger refuses every new memory."""
    with closing(sqlite3.connect(bank.folder / "ledger.sqlite3", timeout=30)) as ledger:
        refusal = "SELECT RAISE(ABORT, 'The disk is full.')"
        ledger.execute(f"CREATE TRIGGER full BEFORE INSERT ON memories BEGIN {refusal}; END")
        yield
        ledger.execute("DROP TRIGGER full")
