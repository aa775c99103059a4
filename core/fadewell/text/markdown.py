"""Markdown, cut at its headings."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_UNSAID = ("hr", "bullet_list_open", "ordered_list_open")


class MarkdownBlock(NamedTuple):
    """A paragraph, a list item with all under it, a table or a piece of code, as it was written."""

    line: int
    text: str
    type: str


@dataclass
class MarkdownSection:
    line: int
    headings: tuple[str, ...]  # From the outermost to its own.
    blocks: list[MarkdownBlock] = field(default_factory=list)


def sections(text: str) -> list[MarkdownSection]:
    from markdown_it import MarkdownIt

    if front := FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    tokens = MarkdownIt().enable("table").disable("inline").parse(text)
    found = [MarkdownSection(1, ())]
    headings: dict[str, str] = {}
    for index, token in enumerate(tokens):
        outermost = token.level == (1 if token.type == "list_item_open" else 0)
        if not token.map or not outermost or token.type in _UNSAID:
            continue
        start, stop = token.map
        if token.type == "heading_open":
            headings = {tag: words for tag, words in headings.items() if tag < token.tag}
            headings[token.tag] = " ".join(tokens[index + 1].content.split())
            found.append(MarkdownSection(start + 1, tuple(filter(None, headings.values()))))
        else:
            written = "\n".join(line.rstrip() for line in lines[start:stop]).strip()
            found[-1].blocks.append(
                MarkdownBlock(start + 1, written, token.type.removesuffix("_open"))
            )
    return found
