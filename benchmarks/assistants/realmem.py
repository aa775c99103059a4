"""RealMem: months of project chats, played through a real LangChain agent with recorded replies."""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.adapters import USER, Thread
from benchmarks.assistants import long_words, read, thread
from benchmarks.chat_model import RecordingModel
from benchmarks.embeddings import cached_embedder
from benchmarks.scoring import Figures, count_tokens
from fadewell import MemoryBank, SimulatedClock
from fadewell_langchain import FadewellMiddleware

_BUDGET = 1000
_RUN = 8  # So many words in a row show that a session was reached.
_BLOCK = re.compile(r"<memory .*?</memory>", re.DOTALL)


@dataclass(frozen=True)
class Project:
    """One user. `needs` has the facts that a line needs, each with the number of its thread."""

    threads: list[Thread]
    needs: dict[str, list[tuple[int, str]]]
    is_tuning: bool


def projects(path: Path) -> Iterator[Project]:
    """The first user is for tuning."""
    for user, line in enumerate(read(path).rstrip("\n").split("\n")):
        sessions = json.loads(line)["dialogues"]
        numbers = {session["session_uuid"]: n for n, session in enumerate(sessions)}
        threads, needs = [], {}
        for number, session in enumerate(sessions):
            turns = session["dialogue_turns"]
            day = datetime.fromisoformat(session["current_time"][:10]).replace(tzinfo=UTC)
            at = day + timedelta(hours=9, minutes=number)
            threads.append(
                thread(number, at, ((t["speaker"].lower(), t["content"]) for t in turns))
            )
            for position, (turn, reply) in enumerate(pairwise(turns)):
                used = reply.get("memory_used") or [] if turn["is_query"] else []
                facts = [(numbers.get(m["session_uuid"], number), m["content"]) for m in used]
                if earlier := [fact for fact in facts if fact[0] < number]:
                    needs[f"{number}:{position}"] = earlier
        yield Project(threads, needs, is_tuning=user == 0)


def play(project: Project) -> Iterator[Figures]:
    """The figures of each turn that needs an earlier session."""
    clock, model = SimulatedClock(project.threads[0].at), RecordingModel()
    with (
        tempfile.TemporaryDirectory() as folder,
        MemoryBank(folder, clock, embedder=cached_embedder()) as bank,
    ):
        middleware = FadewellMiddleware(bank.user(USER), budget=_BUDGET)
        agent = create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())
        for chat in project.threads:
            clock.set(chat.at)
            for said, reply in pairwise(chat.lines):
                if (said.speaker, reply.speaker) != ("user", "assistant"):
                    continue
                model.reply = reply.text
                message: Any = {"messages": [{"role": "user", "content": said.text}]}
                agent.invoke(message, {"configurable": {"thread_id": chat.name}})
                if said.id in project.needs:
                    blocks = "\n".join(_BLOCK.findall(model.prompt))
                    yield figures(project, chat, project.needs[said.id], blocks)


def figures(project: Project, chat: Thread, facts: list[tuple[int, str]], added: str) -> Figures:
    """`added` is all that memory put in the prompt. Runs of the thread's own words do not count."""
    shown = _runs(added) - _runs_of(chat)
    sessions = {number for number, _ in facts}
    words = long_words(" ".join(fact for _, fact in facts))
    reached = sum(not shown.isdisjoint(_runs_of(project.threads[n])) for n in sessions)
    return {
        "sessions reached": reached / len(sessions),
        "facts' words": len(words & long_words(added)) / max(len(words), 1),
        "tokens added": count_tokens(added),
    }


def _runs_of(chat: Thread) -> set[tuple[str, ...]]:
    return {run for line in chat.lines for run in _runs(line.text)}


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)}
