"""LlamaIndex's messages, in the core's terms and back."""

import re
from collections.abc import Sequence

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

from fadewell.agents.messages import Message, Role

_ROLES: dict[str, Role] = {
    "user": "user",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
_REACT_STEPS = re.compile(r"\AThought: .*^Answer(?: \(Starts With\))?: ", re.DOTALL | re.MULTILINE)


def to_core(message: ChatMessage, id: str | None = None, stored: bool = False) -> Message:
    """Only the text is memory's business."""
    calls: list[object] = [
        (block.tool_name, block.tool_kwargs)
        for block in message.blocks
        if isinstance(block, ToolCallBlock)
    ]
    calls = calls or message.additional_kwargs.get("tool_calls") or []
    role, text = _ROLES.get(message.role.value, "assistant"), text_of(message)
    steps = _REACT_STEPS.match(text) if role == "assistant" else None
    return Message(
        role=role,
        text=text,
        speech_from=steps.end() if steps else 0,
        id=id,
        name=message.additional_kwargs.get("name"),
        calls=str(calls) if calls else "",
        stored=stored,
    )


def text_of(message: ChatMessage) -> str:
    return "\n".join(block.text for block in message.blocks if isinstance(block, TextBlock))


def with_text(message: ChatMessage, text: str) -> ChatMessage:
    """A copy, since agents write into the messages that they are given."""
    same = text == text_of(message)
    blocks = [block.model_copy() for block in message.blocks] if same else [TextBlock(text=text)]
    extras = dict(message.additional_kwargs)
    return message.model_copy(update={"blocks": blocks, "additional_kwargs": extras})


def with_one_system_message(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    system = [message for message in messages if message.role == "system"]
    rest = [message for message in messages if message.role != "system"]
    if not system:
        return rest
    blocks = [block for message in system for block in message.blocks]
    return [system[0].model_copy(update={"blocks": blocks}), *rest]
