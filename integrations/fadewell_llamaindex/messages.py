"""LlamaIndex's messages, in the core's terms and back."""

import re
from collections.abc import Sequence

from llama_index.core.base.llms.types import (
    ChatMessage,
    CitableBlock,
    ContentBlock,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
)

from fadewell.agents.messages import NOTHING_SAID, Message
from fadewell.agents.providers import ROLES
from fadewell.text.envelope import strip_blocks

_REACT_STEPS = re.compile(r"\AThought: .*^Answer(?: \(Starts With\))?: ", re.DOTALL | re.MULTILINE)
# CodeActAgent calls its one tool in the text, and gives the result the user's role.
_CODE_TO_RUN = re.compile(r"<execute>.*?</execute>", re.DOTALL)
_CODE_RESULT = "Result of executing the code given:\n\n"


class LlamaIndexDialect:
    def read(self, message: ChatMessage) -> Message:
        """Only the text is memory's business."""
        role, text = ROLES.get(message.role.value, "assistant"), text_of(message)
        calls, words = _calls(message), None
        if role == "user" and text.startswith(_CODE_RESULT):
            role, words = "tool", text.removeprefix(_CODE_RESULT)
        elif role == "assistant" and (steps := _REACT_STEPS.match(text)):
            words = text[steps.end() :]
        elif role == "assistant" and _CODE_TO_RUN.search(text):
            calls, words = "execute", _CODE_TO_RUN.sub("", text).strip()
        return Message(
            role=role,
            text=text,
            words=words,
            name=message.additional_kwargs.get("name"),
            calls=calls,
            carried=_cited_text(message),
            thinks=any(_is_thinking(block, "signature") for block in message.blocks),
            linked=any(_is_thinking(block, "id") for block in message.blocks),
        )

    def write(self, role: str, text: str) -> ChatMessage:
        return ChatMessage(text, role=role)

    def with_text(self, message: ChatMessage, text: str) -> ChatMessage:
        calls = [block for block in message.blocks if isinstance(block, ToolCallBlock)]
        return _with_blocks(message, [TextBlock(text=text), *calls])

    def with_block(self, message: ChatMessage, block: str) -> ChatMessage:
        return _with_blocks(message, [TextBlock(text=f"{block}\n\n"), *own_blocks(message)])

    def with_ending(self, message: ChatMessage, block: str) -> ChatMessage:
        return _with_blocks(message, [*message.blocks, TextBlock(text=f"\n\n{block}")])

    def unbound(self, message: ChatMessage) -> ChatMessage:
        rest = [block for block in message.blocks if not _is_thinking(block, "signature", "id")]
        if len(rest) == len(message.blocks):
            return message
        return _with_blocks(message, rest or [TextBlock(text=NOTHING_SAID)])


DIALECT = LlamaIndexDialect()


def text_of(message: ChatMessage) -> str:
    return "\n".join(block.text for block in message.blocks if isinstance(block, TextBlock))


def own_blocks(message: ChatMessage) -> list[ContentBlock]:
    """A user's message may come back with our block inside it. This leaves that out."""
    if message.role != "user":
        return message.blocks
    return [block for block in message.blocks if not _is_ours(block)] or message.blocks


def copied(message: ChatMessage, blocks: Sequence[ContentBlock] | None = None) -> ChatMessage:
    """Agents write into the messages that they are given, so they get copies."""
    copies = [block.model_copy() for block in (message.blocks if blocks is None else blocks)]
    extras = dict(message.additional_kwargs)
    return message.model_copy(update={"blocks": copies, "additional_kwargs": extras})


def with_one_system_message(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    system = [message for message in messages if message.role == "system"]
    rest = [message for message in messages if message.role != "system"]
    if not system:
        return rest
    return [_with_blocks(system[0], [b for message in system for b in message.blocks]), *rest]


def _calls(message: ChatMessage) -> str:
    calls = [(b.tool_name, b.tool_kwargs) for b in message.blocks if isinstance(b, ToolCallBlock)]
    written = calls or message.additional_kwargs.get("tool_calls")
    return str(written) if written else ""


def _cited_text(message: ChatMessage) -> str:
    cited = (
        b for block in message.blocks if isinstance(block, CitableBlock) for b in block.content
    )
    return "\n".join(block.text for block in cited if isinstance(block, TextBlock))


def _is_thinking(block: ContentBlock, *marks: str) -> bool:
    """Anthropic's has a signature, and OpenAI's an id."""
    return isinstance(block, ThinkingBlock) and any(
        m in block.additional_information for m in marks
    )


def _is_ours(block: ContentBlock) -> bool:
    return isinstance(block, TextBlock) and bool(block.text) and not strip_blocks(block.text)


def _with_blocks(message: ChatMessage, blocks: Sequence[ContentBlock]) -> ChatMessage:
    return message.model_copy(update={"blocks": list(blocks)})
