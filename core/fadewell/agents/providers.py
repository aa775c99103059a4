"""The messages of OpenAI's and Anthropic's own clients: dicts, or the objects that they return."""

from collections.abc import Mapping, Sequence
from typing import Any

from fadewell.agents.messages import NOTHING_SAID, Message, Role
from fadewell.agents.parts import (
    THINKING_PARTS,
    carried,
    closed,
    opened,
    text_in,
    unlinked,
    written,
)
from fadewell.errors import InvalidInputError

ROLES: dict[str, Role] = {
    "user": "user",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}


class ProviderDialect:
    """Chat Completions, the Responses API's items, and Anthropic's Messages."""

    def read(self, message: Any) -> Message:
        fields = _fields(message)
        if "role" not in fields and "type" in fields:  # An item of the Responses API.
            if str(fields["type"]).endswith("_output"):
                return _result(_parts(fields.get("output")))
            return Message("assistant", "", calls=written([fields]), linked=_is_linked(fields))
        if fields.get("role") not in ROLES:
            raise InvalidInputError(
                f"A message's role must be one of {', '.join(ROLES)}, not {fields.get('role')!r}."
            )
        parts = _parts(fields.get("content"))
        if results := [part for part in parts if part.get("type") == "tool_result"]:
            return _result(*(_parts(part.get("content")) for part in results))
        calls = [
            *(fields.get("tool_calls") or ()),
            *(p for p in parts if p.get("type") == "tool_use"),
        ]
        return Message(
            ROLES[fields["role"]],
            _text(parts),
            name=fields.get("name"),
            calls=written(map(_fields, calls)),
            thinks=any(part.get("type") in THINKING_PARTS for part in parts),
            linked=_is_linked(fields),
            **carried(parts),
        )

    def write(self, role: str, text: str) -> Any:
        return {"role": role, "content": text}

    def with_text(self, message: Any, text: str) -> Any:
        """Tool calls stay, and results keep their ids, since each needs the other."""
        fields = _fields(message)
        if "output" in fields:
            return fields | {"output": text}
        parts = _parts(fields.get("content"))
        if results := [p | {"content": text} for p in parts if p.get("type") == "tool_result"]:
            return fields | {"content": results}
        calls = [part for part in parts if part.get("type") == "tool_use"]
        kept = {name: value for name, value in fields.items() if name not in ("id", "status")}
        return kept | {"content": [{"type": "text", "text": text}, *calls] if calls else text}

    def with_block(self, message: Any, block: str) -> Any:
        content = (fields := _fields(message)).get("content") or ""
        return fields | {"content": opened(content, block, _text_type(content))}

    def with_ending(self, message: Any, block: str) -> Any:
        content = (fields := _fields(message)).get("content") or ""
        return fields | {"content": closed(content, block, _text_type(content))}

    def unbound(self, message: Any) -> Any:
        if _is_linked(fields := _fields(message)):
            return _standing_alone(fields)
        parts = _parts(fields.get("content"))
        rest = [part for part in parts if part.get("type") not in THINKING_PARTS]
        return message if rest == parts else fields | {"content": rest or NOTHING_SAID}


def with_results_apart(messages: Sequence[Any]) -> list[Any]:
    """What the user says beside a `tool_result` becomes a message. Anthropic joins them again."""
    return [each for message in messages for each in _parted(message)]


def _parted(message: Any) -> list[Any]:
    content = message.get("content") if isinstance(message, Mapping) else None
    if not isinstance(content, list | tuple) or len(content) < 2 or message.get("role") != "user":
        return [message]
    parts = _parts(content)
    results = [part for part in parts if part.get("type") == "tool_result"]
    rest = [part for part in parts if part.get("type") != "tool_result"]
    if not (results and Message("user", _text(rest)).speech.strip()):
        return [message]
    return [{**message, "content": results}, {**message, "content": rest}]


def _result(*contents: list[dict[str, Any]]) -> Message:
    parts = [part for content in contents for part in content]
    return Message("tool", "\n".join(map(_text, contents)), **carried(parts))


def _is_linked(fields: dict[str, Any]) -> bool:
    """Whether it is an output of the Responses API."""
    is_item = "type" in fields and fields.get("role", "assistant") == "assistant"
    is_anthropics = "stop_reason" in fields
    return is_item and not is_anthropics and unlinked(fields) != fields


def _standing_alone(fields: dict[str, Any]) -> dict[str, Any] | None:
    """With no id, a reply is a plain message."""
    if (item := unlinked(fields)) is None or "content" not in item:
        return item
    refusals = (str(part.get("refusal") or "") for part in _parts(item["content"]))
    return item | {"content": _text(item["content"]) or "".join(refusals) or NOTHING_SAID}


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return dict(value.model_dump(exclude_unset=True))
    raise InvalidInputError(
        f'A message must be a dict such as {{"role": "user", "content": "Hi"}}, or an object of '
        f"the OpenAI or Anthropic client, not a {type(value).__name__}."
    )


def _parts(content: Any) -> list[dict[str, Any]]:
    if isinstance(content, list | tuple):
        return [{"type": "text", "text": p} if isinstance(p, str) else _fields(p) for p in content]
    return [{"type": "text", "text": str(content)}] if content else []


def _text(content: Any) -> str:
    return text_in(_parts(content))


def _text_type(beside: Any) -> str:
    is_responses = any(str(part.get("type")).startswith("input_") for part in _parts(beside))
    return "input_text" if is_responses else "text"
