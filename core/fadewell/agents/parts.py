"""The parts of providers' messages, which LangChain passes on much as they are."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Part = dict[str, Any]

TEXT_PARTS = ("text", "input_text", "output_text")
THINKING_PARTS = ("thinking", "redacted_thinking", "reasoning_content")

_CALLS = ("tool_use", "tool_call", "function_call", "custom_tool_call")
_NOT_CARRIED = (*TEXT_PARTS, *THINKING_PARTS, *_CALLS, "reasoning")
_BASE64 = re.compile(r'"(?:data:[^",]{0,100},)?[A-Za-z0-9+/_=-]{200,}"')
_ENCRYPTED = re.compile(r'"encrypted_\w+": "([^"]*)"')
_ENCRYPTED_CHARS_PER_TOKEN = 5  # Base64, of about four bytes a token.


def text_in(parts: Iterable[Part]) -> str:
    """Providers split a cited answer in mid-sentence, so its parts join with nothing between."""
    return "".join(str(part.get("text") or "") for part in parts if part.get("type") in TEXT_PARTS)


def opened(content: str | Sequence[Any], block: str, kind: str = "text") -> str | list[Any]:
    if isinstance(content, str):
        return f"{block}\n\n{content}"
    return [{"type": kind, "text": block}, *content]


def closed(content: str | Sequence[Any], block: str, kind: str = "text") -> str | list[Any]:
    if isinstance(content, str):
        return f"{content}\n\n{block}"
    return [*content, {"type": kind, "text": block}]


def written(parts: Iterable[Mapping[str, Any]]) -> str:
    """As text to count, which is without files and what is encrypted."""
    return _BASE64.sub('""', _ENCRYPTED.sub("", _json(parts)))


def carried(parts: Iterable[Part]) -> dict[str, Any]:
    """The fields of a `Message` for documents, and for the tools that the provider ran itself."""
    rest = [part for part in parts if part.get("type") not in _NOT_CARRIED]
    encrypted = sum(map(len, _ENCRYPTED.findall(_json(rest))))  # The pages that a search found.
    return {"carried": written(rest), "sealed_tokens": encrypted // _ENCRYPTED_CHARS_PER_TOKEN}


def unlinked(item: Part) -> Part | None:
    """An item of the Responses API as it may be sent with no reasoning. None if it may not be.

    OpenAI refuses an item that has its id and lacks its reasoning. Its own tools' calls need an id.
    """
    kind = str(item.get("type", "message"))
    if kind == "reasoning" or (kind.endswith("_call") and "call_id" not in item):
        return None
    if kind in ("message", "refusal", *TEXT_PARTS) or kind.endswith("_call"):
        return {name: value for name, value in item.items() if name not in ("id", "status")}
    return item


def _json(parts: Iterable[Mapping[str, Any]]) -> str:
    listed = list(parts)
    return json.dumps(listed, ensure_ascii=False, default=str) if listed else ""
