"""LangChain's messages, in the core's terms and back."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from fadewell.agents.messages import NOTHING_SAID, Message, Role
from fadewell.agents.providers import ROLES, TEXT_PARTS

_ROLES: dict[str, Role] = {**ROLES, "human": "user", "ai": "assistant"}
_THINKING = ("thinking", "redacted_thinking", "reasoning_content")


class LangChainDialect:
    def read(self, message: BaseMessage) -> Message:
        """Images, files and reasoning are left out: only the text is memory's business."""
        calls = message.tool_calls if isinstance(message, AIMessage) else []
        return Message(
            role=role_of(message),
            text=text_of(message),
            id=message.id,
            name=message.name,
            calls=json.dumps(calls, ensure_ascii=False, default=str) if calls else "",
            thinks=not isinstance(message.content, str) and any(map(_is_thinking, message.content)),
            notice="lc_source" in message.additional_kwargs,
        )

    def write(self, role: str, text: str) -> BaseMessage:
        return {"system": SystemMessage, "assistant": AIMessage}.get(role, HumanMessage)(text)  # type: ignore[no-any-return]

    def with_text(self, message: BaseMessage, text: str) -> BaseMessage:
        return _with_content(message, text)

    def with_block(self, message: BaseMessage, block: str) -> BaseMessage:
        if isinstance(message.content, str):
            return _with_content(message, f"{block}\n\n{message.content}")
        return _with_content(message, [{"type": "text", "text": block}, *message.content])

    def with_ending(self, message: BaseMessage, block: str) -> BaseMessage:
        if isinstance(message.content, str):
            return _with_content(message, f"{message.content}\n\n{block}")
        return _with_content(message, [*message.content, {"type": "text", "text": block}])

    def without_thinking(self, message: BaseMessage) -> BaseMessage:
        if isinstance(message.content, str):
            return message
        rest = [block for block in message.content if not _is_thinking(block)]
        is_empty = not (rest or getattr(message, "tool_calls", None))
        return _with_content(message, NOTHING_SAID if is_empty else rest)


DIALECT = LangChainDialect()


def role_of(message: BaseMessage) -> Role:
    """A message that the harness wrote poses as the user's, but opens no exchange."""
    kind = message.role if message.type == "chat" else message.type  # type: ignore[attr-defined]
    role = _ROLES.get(kind.lower().removesuffix("messagechunk"), "user")
    if role == "user" and (source := message.additional_kwargs.get("lc_source")):
        return "system" if source == "summarization" else "tool"
    return role


def text_of(message: BaseMessage) -> str:
    """Joined as `message.text` joins: providers split a cited answer in mid-sentence."""
    if isinstance(message.content, str):
        return message.content
    blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in message.content]
    return "".join(str(b["text"]) for b in blocks if b.get("type") in TEXT_PARTS and b.get("text"))


def _is_thinking(block: str | dict[str, Any]) -> bool:
    """In Anthropic's own form or LangChain's. OpenAI's reasoning is bound to no prompt."""
    if isinstance(block, str):
        return False
    if block.get("type") == "non_standard":
        return _is_thinking(block.get("value", ""))
    is_signed = block.get("type") == "reasoning" and "signature" in block.get("extras", ())
    return is_signed or block.get("type") in _THINKING


def _with_content(message: BaseMessage, content: object) -> BaseMessage:
    return message.model_copy(update={"content": content})
