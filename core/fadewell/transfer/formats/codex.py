"""Codex CLI's rollouts in ~/.codex/sessions.

A message is there twice: as an item that the model was sent, and as an event that the screen
showed. Items in the user's name include all that Codex adds, so for the user the events count.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, Format, FoundChat, Glance, ImportSource
from fadewell.transfer.formats.sessions import session_lines, session_turn

_LINE = re.compile(r'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"')
_EVENT_ROLES = {"usermessage": "user", "agentmessage": "assistant"}
_ADDED_BLOCK = re.compile(r"<([\w-]+)[^<>]*>.*</\1[^<>]*>|</?image\b[^<>]*>", re.DOTALL)
_FOLDER = re.compile(r"<environment_context>.*?(?:<cwd>|working directory: )([^<\n]+)", re.DOTALL)


class _Said(NamedTuple):
    place: FilePlace
    turn: Turn
    is_event: bool


@dataclass
class _Rollout:
    name: str | None = None
    begun: object = None
    folder: object = None
    is_subagent: bool = False  # Its "user" is another model.
    said: list[_Said] = field(default_factory=list)
    # Each time that the user went back: how much had been said, and how many prompts were undone.
    rollbacks: list[tuple[int, int]] = field(default_factory=list)


def recognises(glance: Glance) -> bool:
    """The first rollouts had bare items, under a line with the session's id."""
    return bool(glance.has("type", "payload") and _LINE.search(glance.head)) or (
        glance.has("id", "timestamp")
        and bool(glance.keys & {"record_type", "git.commit_hash"})
        and (glance.has("instructions") or glance.path.name.startswith("rollout-"))
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content, rollout, lines = Content(), _Rollout(), 0
    for place, line in session_lines(file, content):
        with content.skipping_damage(place):
            _add_line(rollout, place, line, source)
            lines += 1
    seen = source.cache.setdefault("turns", set())  # A fork repeats the lines of its origin.
    turns = [(place, turn) for place, turn in _standing(rollout) if turn.id not in seen]
    seen.update(turn.id for _, turn in turns if turn.at)
    content.chats.append(FoundChat(rollout.name or file.path.stem, turns))
    content.skipped += lines - len(turns)
    yield content


def _add_line(rollout: _Rollout, place: FilePlace, line: Any, source: ImportSource) -> None:
    sort, body = line.get("type"), line.get("payload", line)
    if sort in ("session_meta", None) and body.get("id") and not rollout.name:
        rollout.name, rollout.begun = str(body["id"]), body.get("timestamp")
        rollout.folder = body.get("cwd")
        rollout.is_subagent = isinstance(body.get("source"), dict) and "subagent" in body["source"]
    elif sort == "turn_context":
        rollout.folder = body.get("cwd") or rollout.folder
    elif body.get("type") == "thread_rolled_back":
        rollout.rollbacks.append((len(rollout.said), fields.to_count(body["num_turns"])))
    elif sort in ("event_msg", "response_item", "message"):
        role, written = _event(body) if sort == "event_msg" else _item(body, rollout)
        if role in ("user", "assistant"):
            at = source.moment(line.get("timestamp") or rollout.begun)
            if turn := session_turn(role, written, at, rollout.folder):
                rollout.said.append(_Said(place, turn, sort == "event_msg"))


def _event(event: Any) -> tuple[str | None, str]:
    event = event["item"] if event["type"] == "item_completed" else event
    role = _EVENT_ROLES.get(fields.plain(event["type"]))
    if role is None or event.get("kind") not in (None, "plain"):
        return None, ""
    return role, fields.to_text(event.get("message") or event.get("content"))


def _item(item: Any, rollout: _Rollout) -> tuple[str | None, str]:
    """Each thing that Codex adds is a block of its own, wrapped in a tag."""
    if item.get("type") != "message":
        return None, ""
    blocks = item["content"] if isinstance(item["content"], list) else [item["content"]]
    texts = [fields.to_text(block) for block in blocks]
    if item["role"] == "user":
        if not rollout.folder and (found := _FOLDER.search("\n".join(texts))):
            rollout.folder = found[1]
        texts = [text for text in texts if not _ADDED_BLOCK.fullmatch(text)]
    return item["role"], fields.to_text(texts)


def _standing(rollout: _Rollout) -> list[tuple[FilePlace, Turn]]:
    """One copy of each message, less the exchanges that the user took back."""
    has = {(said.turn.role, said.is_event) for said in rollout.said}
    by_events = {"user": ("user", True) in has, "assistant": ("assistant", False) not in has}
    kept = {
        number: said
        for number, said in enumerate(rollout.said)
        if said.is_event == by_events[said.turn.speaker] and not rollout.is_subagent
    }
    for end, count in rollout.rollbacks:
        prompts = [n for n, said in kept.items() if n < end and said.turn.role == "user"]
        if undone := prompts[max(0, len(prompts) - count) :]:
            kept = {n: said for n, said in kept.items() if not undone[0] <= n < end}
    return [(said.place, said.turn) for said in kept.values()]


FORMAT = Format(
    "codex",
    read,
    recognises,
    layout=r"(?:(?:archived_)?sessions/(?:\d+/)*)?[^/]+\.jsonl",
    is_streamed=True,
)
