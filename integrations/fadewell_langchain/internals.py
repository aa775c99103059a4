"""The one use of LangGraph's insides: the loop that runs the current node.

No public interface hides a middleware's node from streams, lists the other nodes, or tells of a
checkpointer.
"""

from importlib.metadata import version
from typing import Any

from langgraph.config import get_config
from langgraph.constants import TAG_HIDDEN

from fadewell import FadewellError


def hide_node(name: str) -> None:
    """Keep a node out of streams, whose readers expect messages in every step."""
    loop = _loop()
    loop.nodes[name].tags = [TAG_HIDDEN]
    for task in list(loop.tasks.values()):
        if task.name == name:  # It is running already.
            task.config["tags"] = [TAG_HIDDEN]


def node_names() -> list[str]:
    return list(_loop().nodes)


def has_checkpointer() -> bool:
    return bool(_loop().checkpointer)


def unsupported() -> FadewellError:
    return FadewellError(
        f"FadewellMiddleware cannot follow this run of langgraph {version('langgraph')}, so it "
        "cannot store the turn. Use it in create_agent, with the langgraph that "
        "fadewell[langchain] installs."
    )


def _loop() -> Any:
    try:
        return get_config()["configurable"]["__pregel_call"].keywords["schedule_task"].__self__
    except (RuntimeError, KeyError, AttributeError) as error:
        raise unsupported() from error
