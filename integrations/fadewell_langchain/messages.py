"""LangChain's messages, in the core's terms and back."""

import json
from collections.abc import Collection

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, SystemMessage

from fadewell.agents.messages import Message, Role

_ROLES: dict[str, Role] = {
    "human": "user",
    "user": "user",
    "ai": "assistant",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}


def to_core(message: BaseMessage, stored: Collection[str] = ()) -> Message:
    """Images, files and reasoning are left out: only the text is memory's business."""
    kind = getattr(message, "role", message.type).lower().removesuffix("messagechunk")
    if message.additional_kwargs.get("lc_source") == "summarization":
        kind = "system"  # It poses as the user's, and repeats turns that are stored already.
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    return Message(
        role=_ROLES.get(kind, "user"),
        text=_text(message),
        id=message.id,
        name=message.name,
        calls=json.dumps(calls, ensure_ascii=False, default=str) if calls else "",
        stored=message.id in stored,
    )


def with_text(message: AnyMessage, text: str) -> AnyMessage:
    return message if text == _text(message) else message.model_copy(update={"content": text})


def with_block(system: SystemMessage | None, block: str) -> SystemMessage | None:
    """The system prompt comes first and unchanged, so that a provider's cache of it holds."""
    if not block:
        return system
    if system is None:
        return SystemMessage(block)
    if isinstance(system.content, str):
        return system.model_copy(update={"content": f"{system.content}\n\n{block}"})
    return system.model_copy(update={"content": [*system.content, {"type": "text", "text": block}]})


def _text(message: BaseMessage) -> str:
    if isinstance(message.content, str):
        return message.content
    blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in message.content]
    kinds = ("text", "input_text", "output_text")
    return "\n".join(str(b["text"]) for b in blocks if b.get("type") in kinds and b.get("text"))
