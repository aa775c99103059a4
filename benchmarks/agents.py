"""What memory costs an agent: the time of a turn, and the tokens that a cache would not cover.

The text is the model-written chats of `cases/chats.toml`, shuffled. Models answer at once.
"""

import argparse
import asyncio
import random
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from pathlib import Path
from statistics import median

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import convert_to_messages
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import ChatMemoryBuffer

from benchmarks.options import positive
from benchmarks.report import print_table
from fadewell import Chat, MemoryBank, Turn, UserMemory
from fadewell.text.sentences import sentence_spans
from fadewell_langchain import FadewellMiddleware
from fadewell_llamaindex import FadewellMemory

Said = list[dict[str, str]]
Talk = Callable[[str, str], object]  # Plays one turn: a question, and the reply that it gets.

_LONG_REPLY, _EARLIER_REPLY = 24, 2  # In sentences. A long one has about 500 tokens.
_HISTORY_LIMIT = 4_000
_CACHED_TURNS = 20


class Texts:
    def __init__(self) -> None:
        source = Path(__file__).with_name("cases") / "chats.toml"
        self.threads = tomllib.loads(source.read_text("utf-8"))["assistant"]["threads"]
        self._asked = [text for thread in self.threads for text in thread[::2]]
        replies = [text for thread in self.threads for text in thread[1::2]]
        self._sentences = [text[slice(*span)] for text in replies for span in sentence_spans(text)]
        self._random = random.Random(0)

    def question(self) -> str:
        """No two are equal, so that none has its vector from a cache."""
        return f"{self._random.choice(self._asked)} (no. {self._random.randrange(10**6)})"

    def reply(self, sentences: int = _LONG_REPLY) -> str:
        return " ".join(self._random.sample(self._sentences, sentences))

    def history(self, length: int) -> Said:
        pairs = (_exchange(self.question(), self.reply(_EARLIER_REPLY)) for _ in range(length // 2))
        return [message for pair in pairs for message in pair]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.agents", description=__doc__)
    parser.add_argument("--lengths", type=positive, nargs="+", default=[20, 2000])
    parser.add_argument("--turns", type=positive, default=7, help="timed turns at each length")
    args, texts = parser.parse_args(arguments), Texts()
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder) as bank:
        bank.warm()
        print_table("Uncached tokens", {"20 turns": _cache_costs(bank, texts)}, "{:,.0f}".format)
        ana, histories = bank.user("ana"), {n: texts.history(n) for n in args.lengths}
        for length, history in histories.items():
            ana.add_turns([Turn(m["role"], m["content"]) for m in history], str(length))
        columns = {
            f"Message {n:,}": _turn_costs(ana, str(n), history, texts, args.turns)
            for n, history in histories.items()
        }
        print_table("Times a bare context()", columns, "{:.2f}".format)


def uncached_tokens(prompts: Iterable[Sequence[str]], count: Callable[[str], int]) -> int:
    """What a cache of prefixes would not cover. A prompt is a list of parts, such as messages."""
    seen, total = set(), 0
    for prompt in prompts:
        prefix = 0
        for part in prompt:
            prefix = hash((prefix, part))
            total += 0 if prefix in seen else count(part)
            seen.add(prefix)
    return total


def _cache_costs(bank: MemoryBank, texts: Texts) -> dict[str, float]:
    """Each placement has a user of its own, who has had the same earlier chats."""
    said = [m for _ in range(_CACHED_TURNS) for m in _exchange(texts.question(), texts.reply())]
    asked = [said[:end] for end in range(1, len(said), 2)]

    def uncached(prompts: Iterable[Said]) -> int:
        return uncached_tokens(([m["content"] for m in p] for p in prompts), bank.count_tokens)

    costs = {"No memory": uncached(asked)}
    for placement in ("user", "system"):
        memory = bank.user(placement)
        for number, thread in enumerate(texts.threads):
            turns = [Turn(("user", "assistant")[n % 2], text) for n, text in enumerate(thread)]
            memory.add_turns(turns, str(number))
        chat = Chat(memory, "now", placement=placement)
        costs[f'placement="{placement}"'] = uncached([chat.prepare(each) for each in asked])
        if placement == "user":
            blocks = [chat.recalled(back).text for back in range(_CACHED_TURNS)]
            costs["Its blocks alone"] = sum(bank.count_tokens(f"{b}\n\n") for b in blocks if b)
    return costs


def _turn_costs(
    memory: UserMemory, thread: str, history: Said, texts: Texts, turns: int
) -> dict[str, float]:
    """Median times. The queue is idle when each starts, as it is after a user has read a reply."""

    def timed(step: Callable[..., object], *arguments: str) -> float:
        memory.bank.flush()
        began = time.perf_counter()
        step(*arguments)
        return time.perf_counter() - began

    costs, contexts = {}, []
    for name, make, options in (
        ("Middleware", _langchain, {}),
        ("Middleware, history limit", _langchain, {"history_limit": _HISTORY_LIMIT}),
        ("FadewellMemory", _llamaindex, {}),
        ("Chat", _loop, {}),
        ("Chat, history limit", _loop, {"history_limit": _HISTORY_LIMIT}),
    ):
        ours, bare = (make(each, thread, history, **options) for each in (memory, None))
        spent, alone = [], []
        for _ in range(turns + 1):  # The first finds the history among the thread's turns.
            turn = texts.question(), texts.reply()
            spent.append(timed(ours, *turn) - timed(bare, *turn))
            alone.append(timed(memory.context, texts.question()))
        costs[name] = median(spent[1:]) / median(alone[1:])
        contexts += alone[1:]
    return costs | {"context(), in ms": 1000 * median(contexts)}


def _exchange(question: str, reply: str) -> Said:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]


def _langchain(memory: UserMemory | None, thread: str, history: Said, **options: int) -> Talk:
    model, messages = GenericFakeChatModel(messages=iter(())), convert_to_messages(history)
    middleware = [FadewellMiddleware(memory, tools=False, **options)] if memory else []
    agent = create_agent(model, middleware=middleware)

    def talk(question: str, reply: str) -> None:
        model.messages = repeat(reply)
        config = {"configurable": {"thread_id": thread}}
        messages[:] = agent.invoke({"messages": [*messages, question]}, config)["messages"]

    return talk


class _LastMessages(ChatMemoryBuffer):
    """As near to no memory as an agent gets."""

    def get(self, *_: object, **__: object) -> list[ChatMessage]:
        return self.get_all()[-9:]


def _llamaindex(memory: UserMemory | None, thread: str, history: Said) -> Talk:
    given, replies = [ChatMessage(m["content"], role=m["role"]) for m in history], []
    llm = MockFunctionCallingLLM(
        response_generator=lambda *_, **__: ChatMessage(replies.pop(), role="assistant"),
        is_chat_model=True,
    )
    agent = FunctionAgent(llm=llm, streaming=False)
    if memory:
        held = FadewellMemory.from_defaults(memory, thread, chat_history=given)
    else:
        held = _LastMessages.from_defaults(chat_history=given)

    async def run(question: str) -> None:
        await agent.run(question, memory=held)

    def talk(question: str, reply: str) -> None:
        replies.append(reply)
        asyncio.run(run(question))

    return talk


def _loop(memory: UserMemory | None, thread: str, history: Said, **options: int) -> Talk:
    messages, chat = list(history), memory and Chat(memory, thread, **options)

    def talk(question: str, reply: str) -> None:
        if chat:
            asked, answered = _exchange(question, reply)
            messages.append(asked)
            chat.prepare(messages)
            messages.append(answered)
            chat.record(messages)

    return talk


if __name__ == "__main__":
    main()
