"""A Telegram `rich_message`, which is a tree of blocks and styled text, as Markdown."""

import textwrap
from collections.abc import Iterator
from typing import Any

from fadewell.transfer.formats import fields

_INNER = ("title", "text", "block", "blocks", "items", "rows", "caption", "credit")
_UNSAID = ("thinking", "button_row", "related_articles", "channel")
_BORROWED = ("quote", "blockquote", "pullquote", "embed_post")
_BOXES = {"checked": "[x] ", "unchecked": "[ ] "}


def block_text(block: Any) -> str:
    """A sort of block that is unknown gives the text of all that it holds."""
    if isinstance(block, list):
        return "\n".join(filter(None, map(block_text, block)))
    if not isinstance(block, dict):
        return _inline(block)
    sort = block.get("type")
    if sort in _UNSAID:
        return ""
    if "cells" in block:
        return " | ".join(map(block_text, block["cells"]))
    if sort == "list":
        return "\n".join(_list_items(block))
    parts = [(_inline if key == "text" else block_text)(block.get(key)) for key in _INNER]
    text = "\n".join(filter(None, parts)) or str(block.get("formula") or "")
    if sort in _BORROWED:
        return textwrap.indent(text, "> ", lambda line: True) + "\n"
    return f"```\n{text}\n```" if "language" in block else text


def links_in(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and node.get("href"):
        yield node["href"]
    if isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from links_in(inner)


def _list_items(block: Any) -> Iterator[str]:
    for number, item in enumerate(block["items"], fields.to_count(block.get("start") or 1)):
        bullet = f"{number}." if block.get("kind") == "ordered" else "-"
        box = _BOXES.get(item.get("task_state"), "")
        if text := block_text(item):
            yield f"{bullet} {box}" + text.replace("\n", "\n  ")


def _inline(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if not isinstance(text, dict):
        return "" if text is None else str(text)
    words = _inline(text.get("text", text.get("source")))
    return f"~~{words}~~" if text.get("type") == "strikethrough" else words
