"""LangChain's messages, in the core's terms and back."""

import json

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from fadewell.agents.messages import NOTHING_SAID, Message, Role
from fadewell.agents.parts import THINKING_PARTS, Part, carried, closed, opened, text_in, unlinked
from fadewell.agents.providers import ROLES

_ROLES: dict[str, Role] = {**ROLES, "human": "user", "ai": "assistant"}
# Where `output_version="v0"` keeps the items of the Responses API.
_ITEMS_BESIDE = ("reasoning", "tool_outputs", "__openai_function_call_ids__")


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
            thinks=any(map(_is_thinking, blocks := _blocks(message))),
            linked=_is_linked(message),
            notice="lc_source" in message.additional_kwargs,
            **carried(block for block in blocks if not _is_thinking(block)),
        )

    def write(self, role: str, text: str) -> BaseMessage:
        return {"system": SystemMessage, "assistant": AIMessage}.get(role, HumanMessage)(text)  # type: ignore[no-any-return]

    def with_text(self, message: BaseMessage, text: str) -> BaseMessage:
        return _with_content(self.unbound(message), text)

    def with_block(self, message: BaseMessage, block: str) -> BaseMessage:
        return _with_content(message, opened(message.content, block))

    def with_ending(self, message: BaseMessage, block: str) -> BaseMessage:
        return _with_content(message, closed(message.content, block))

    def unbound(self, message: BaseMessage) -> BaseMessage:
        blocks = _blocks(message)
        rest = [block for block in blocks if not _is_thinking(block)]
        if _is_linked(message):
            message, rest = _unchained(message), [*filter(None, map(_unlinked, rest))]
        if rest == blocks:
            return message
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
    return message.content if isinstance(message.content, str) else text_in(_blocks(message))


def _blocks(message: BaseMessage) -> list[Part]:
    content = [] if isinstance(message.content, str) else message.content
    return [{"type": "text", "text": b} if isinstance(b, str) else b for b in content]


def _is_thinking(block: Part) -> bool:
    """In Anthropic's own form or LangChain's."""
    if block.get("type") == "non_standard":
        return _is_thinking(block.get("value", {}))
    is_signed = block.get("type") == "reasoning" and "signature" in block.get("extras", ())
    return is_signed or block.get("type") in THINKING_PARTS


def _is_linked(message: BaseMessage) -> bool:
    """Whether it came from the Responses API."""
    ids = [message.response_metadata.get("id"), *(block.get("id") for block in _blocks(message))]
    return any(str(each).startswith(("resp_", "rs_")) for each in ids)


def _unchained(message: BaseMessage) -> BaseMessage:
    """`use_previous_response_id` goes on from the last reply that has its response's id."""
    metadata = {k: v for k, v in message.response_metadata.items() if k != "id"}
    extras = {k: v for k, v in message.additional_kwargs.items() if k not in _ITEMS_BESIDE}
    return message.model_copy(update={"response_metadata": metadata, "additional_kwargs": extras})


def _unlinked(block: Part) -> Part | None:
    """In OpenAI's own form or LangChain's."""
    if block.get("type") == "non_standard":
        value = unlinked(block.get("value", {}))
        return value and block | {"value": value}
    if block.get("type") == "tool_call":
        extras = {k: v for k, v in block.get("extras", {}).items() if k != "item_id"}
        return block | {"extras": extras}
    return None if block.get("type") in ("server_tool_result", "image") else unlinked(block)


def _with_content(message: BaseMessage, content: object) -> BaseMessage:
    if isinstance(content, str) and message.response_metadata.get("output_version") == "v1":
        content = [{"type": "text", "text": content}]  # Clients take no string under that mark.
    return message.model_copy(update={"content": content})
