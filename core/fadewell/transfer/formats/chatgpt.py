"""ChatGPT's conversations.json, where every edit and regeneration starts a branch."""

from collections.abc import Iterator
from typing import Any

from fadewell.errors import InvalidInputError

_SHOWN_CONTENT = ("text", "multimodal_text")


def shown_messages(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """The branch that the user last saw. What was hidden from them comes without its text."""
    try:
        messages = [node["message"] for node in _upwards(conversation) if node.get("message")]
        return [_flattened(message, conversation) for message in reversed(messages)]
    except (AttributeError, KeyError, TypeError):
        raise InvalidInputError(
            "this conversation's tree of messages is damaged. Export it from ChatGPT again."
        ) from None


def _upwards(conversation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    nodes = dict(conversation["mapping"])
    current = conversation.get("current_node") or _newest_leaf(nodes)
    while current:
        node = nodes.pop(current)  # Popped, so that a loop ends in an error.
        yield node
        current = node.get("parent")


def _newest_leaf(nodes: dict[str, Any]) -> str | None:
    parents = {node.get("parent") for node in nodes.values()}
    times = {
        key: (node.get("message") or {}).get("create_time") or 0
        for key, node in reversed(nodes.items())
        if key not in parents
    }
    return max(times, key=times.__getitem__, default=None)


def _flattened(message: dict[str, Any], conversation: dict[str, Any]) -> dict[str, Any]:
    role, content = message["author"]["role"], message.get("content") or {}
    shown = (
        role != "tool"
        and message.get("recipient") in (None, "all")
        and content.get("content_type", "text") in _SHOWN_CONTENT
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    )
    return {
        "role": role,
        "content": content.get("parts") if shown else None,
        "at": message.get("create_time") or conversation.get("create_time"),
        "metadata": {"title": conversation["title"]} if conversation.get("title") else {},
    }
