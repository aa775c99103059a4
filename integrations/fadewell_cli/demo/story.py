"""The built-in demo: two friends open a bakery, and one long message fades and comes back."""

import tomllib
from collections import deque
from datetime import datetime, timedelta
from importlib.resources import files
from itertools import cycle
from typing import Any

from fadewell import Memory, Turn
from fadewell_cli.demo.stage import Stage, heading, quote
from fadewell_cli.terminal import say

_DAYS_TO_LOOK = (0, 7, 13, 19)
_DAYS_BETWEEN_CHATS = 30
_ROOMY_BUDGET = 2_000
_ABOUT_IT = 0.3  # The least score of a hit.

Chat = dict[str, Any]


def play_story(stage: Stage, budget: int) -> None:
    story = tomllib.loads(files(__package__).joinpath("story.toml").read_text(encoding="utf-8"))
    chats: deque[Chat] = deque(story["chats"])
    first, last = chats[0]["at"], chats[-1]["at"]
    say(
        f"Two friends open a bakery: {len(chats)} chats from {first:%B} to {last:%B %Y}.",
        "The clock is simulated, the store is temporary, and no LLM is called.",
    )
    _play_until(stage, chats, first)
    followed = max(stage.memory.memories(), key=lambda memory: len(memory.text))

    heading("1. A memory that nobody asks about fades")
    for days in _DAYS_TO_LOOK:
        _play_until(stage, chats, first + timedelta(days))
        _show_unasked(stage, followed)

    _play_until(stage, chats, last + timedelta(1))
    heading("2. Months later, a question gets the memories that bear on it")
    for question in story["questions"]:
        stage.ask(question, budget)

    heading("3. The ghost's key brings the whole memory back")
    _show_recall(stage, followed)

    heading("4. What was told in passing reaches a later task, and what was taken back does not")
    _show_profile(stage, story["assistant"], budget)


def _play_until(stage: Stage, chats: deque[Chat], moment: datetime) -> None:
    while chats and chats[0]["at"] <= moment:
        chat = chats.popleft()
        lines = (line.split(": ", 1) for line in chat["lines"].splitlines())
        stage.play(chat["name"], chat["at"], [Turn(speaker, text) for speaker, text in lines])
    stage.clock.set(moment)


def _show_unasked(stage: Stage, followed: Memory) -> None:
    context = stage.memory.context(budget=_ROOMY_BUDGET, reinforce=False, thread=followed.thread)
    for item in context.items:
        if item.memory.id == followed.id:
            line = next(line for line in context.text.split("\n") if item.text in line)
            tokens = stage.memory.bank.count_tokens(line)
            say("", f"{_status(stage, item.memory)}, shown as {item.level}, {tokens} tokens")
            quote(line)


def _show_recall(stage: Stage, followed: Memory) -> None:
    faded = stage.memory.get(followed.id)
    say("", f"{_status(stage, faded)}, {faded.level}, {faded.state}")
    recalled = stage.memory.recall(faded.recall_key)
    say(f'memory.recall("{faded.recall_key}")')
    quote(recalled.text)
    say(f"{_status(stage, recalled)}, {recalled.level}, {recalled.state}")


def _show_profile(stage: Stage, chat: Chat, budget: int) -> None:
    """Tomas has an assistant of his own, with a memory of its own."""
    own = Stage(stage.clock, stage.memory.bank.user("tomas"))
    say("", "Tomas chats with an assistant, every few weeks:")
    for number, lines in enumerate(chat["chats"]):
        at = stage.clock() + timedelta(_DAYS_BETWEEN_CHATS)
        turns = list(map(Turn, cycle(["user", "assistant"]), lines))
        own.play(str(number), at, turns)
        for turn in turns[:-1]:
            say(f"{at:%Y-%m-%d}  {turn.speaker}: {' '.join(turn.text.split())}")
    stage.clock.advance(_DAYS_BETWEEN_CHATS)
    own.ask(chat["task"], budget)
    hits = own.memory.search(chat["forgotten"], reinforce=False, min_score=_ABOUT_IT)
    say("", f'He asked to have the debt forgotten. memory.search("{chat["forgotten"]}") finds:')
    quote("\n".join(hit.text for hit in hits) or "nothing")


def _status(stage: Stage, memory: Memory) -> str:
    return f"Day {(stage.clock() - memory.at).days}: strength {memory.strength:.2f}"
