"""Answering one event of Claude Code's."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fadewell import InvalidInputError
from fadewell.agents.coding import CodingSession
from fadewell.agents.messages import Message
from fadewell.text.digest import digest
from fadewell.transfer.formats.harness import typed
from fadewell_cli.hooks import state
from fadewell_cli.hooks.transcript import Follower
from fadewell_cli.options import Scope

_EMPTYING = ("clear", "compact")
_PEOPLE = (None, "user", "sdk")  # Other prompts come from a timer, a task or another agent.


class Event(NamedTuple):
    name: str
    session_id: str
    cwd: str
    transcript: str | None
    source: str | None
    prompt: str | None
    reply: str | None
    agent_id: str | None


def parse(data: bytes) -> Event:
    try:
        given = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InvalidInputError("A hook takes one JSON object on standard input.")
    needed = ("hook_event_name", "session_id", "cwd")
    optional = ("transcript_path", "source", "prompt", "last_assistant_message", "agent_id")
    return Event._make(_text(given, key, key in needed) for key in (*needed, *optional))


def answer(scope: Scope, event: Event, budget: int, afterwards: ExitStack) -> str:
    """What the model is to be given. A subagent neither speaks for the user nor is sent any.

    The event's own message is stored when `afterwards` closes. If that fails, a later hook finds it
    in the transcript.
    """
    if event.agent_id or event.name not in state.EVENTS:
        return ""
    memory = scope.memory  # It creates a new store, which the cursor is kept in.
    with state.storing(scope):
        pass  # The hook before may still be at it.
    cursor = state.folder_for(scope) / _cursor_name(scope, event)
    transcript = Path(event.transcript).expanduser() if event.transcript else None
    follower = Follower(cursor, transcript, event.cwd)
    if event.name == "SessionStart":
        follower.skip_if_new()
    session = CodingSession(memory, follower.folder, event.session_id, budget)
    session.store(follower.catch_up(live := _said_in(event)))
    session.rewind(*follower.rewound())
    follower.save()
    if event.name == "SessionStart":
        if event.source in _EMPTYING:
            session.empty()
        return session.start()
    if not live or follower.is_repeat(live):
        return ""
    of_reply = "", partial(session.reply, live.text)
    block, store = session.answer(live.text) if live.role == "user" else of_reply
    afterwards.enter_context(state.storing(scope))
    afterwards.callback(_store, store, follower, live)
    return block


def _store(store: Callable[[], object], follower: Follower, live: Message) -> None:
    store()
    follower.note_stored(live)
    follower.save()


def _said_in(event: Event) -> Message | None:
    if event.name == "Stop":
        return Message("assistant", event.reply) if event.reply else None
    is_typed = event.name == "UserPromptSubmit" and event.source in _PEOPLE
    return Message("user", typed(event.prompt or "")) if is_typed else None


def _cursor_name(scope: Scope, event: Event) -> str:
    return f"{digest(scope.user_id, scope.namespace or '', event.session_id) % 2**63:x}.cursor"


def _text(given: dict[str, Any], key: str, is_needed: bool) -> str | None:
    value = given.get(key)
    if not isinstance(value, str | None) or (is_needed and not value):
        raise InvalidInputError(f"The hook's input needs {key} as a string.")
    return value and value.encode(errors="replace").decode()
