"""What the middleware needs to know of the LangGraph run that it is in.

LangGraph has no hook for "after every other hook", and no public word on checkpointers. Two keys
of its config stand in, and they are read here alone. Without them, an action runs at once.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables.config import ensure_config, var_child_runnable_config
from langgraph.channels import LastValue, UntrackedValue

Action = Callable[[list[BaseMessage]], object]


class Deferred(str):
    """Work for the end of the run. In a stream of state updates it shows as a plain string."""

    action: Callable[[], object]


class AtRunEnd(UntrackedValue[Any]):
    """A state key that is never checkpointed, and runs a `Deferred` when the graph has finished."""

    def finish(self) -> bool:
        if isinstance(deferred := self.value, Deferred):
            self.value = None
            deferred.action()
        return False


class UntilRunEnd(LastValue[Any]):
    """A dict that is emptied when the graph has finished. An error or an interrupt leaves it.

    LangGraph also calls `finish` before it runs tools, so the dict must say that it is `ending`.
    """

    def finish(self) -> bool:
        if not (self.is_available() and self.value and self.value["ending"]):
            return False
        self.value = None
        return True


def defer(action: Action, *, in_thread: bool = False) -> Deferred | None:
    """A value for `AtRunEnd` that gives `action` the final messages. None if that cannot be."""
    read, call = _setting("__pregel_read"), _setting("__pregel_call")
    submit: Any = getattr(call, "keywords", {}).get("submit")  # The run waits for what this starts.
    if read is None or (in_thread and submit is None):
        return None
    deferred = Deferred("pending")
    if in_thread:
        deferred.action = lambda: submit()(asyncio.to_thread, action, read("messages"))
    else:
        deferred.action = lambda: action(read("messages"))
    return deferred


def thread_id() -> object:
    return _setting("thread_id")


def has_checkpointer() -> bool:
    return bool(_setting("__pregel_checkpointer"))


def began_at_a_checkpoint() -> bool:
    """Whether the caller named the checkpoint to go on from, as one does to fork a thread."""
    return "checkpoint_id" in ensure_config().get("metadata", {})


def is_inside_a_tool() -> bool:
    """Whether a tool runs this agent, which makes it a subagent whose "user" is another model."""
    *outer_nodes, _ = str(_setting("checkpoint_ns")).split("|")
    return any(node.startswith("tools:") for node in outer_nodes)


def _setting(name: str) -> Any:
    return (var_child_runnable_config.get() or {}).get("configurable", {}).get(name)
