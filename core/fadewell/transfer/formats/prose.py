"""Markdown and plain text, as one note for each paragraph or list item."""

import re
from collections.abc import Iterator
from itertools import groupby

from fadewell import checks
from fadewell.records import Note
from fadewell.transfer.formats.content import Content
from fadewell.transfer.formats.markdown import sections

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)")
_CLOSED = re.compile(r"[.!?。！？][\"'”’)*_]*$")
_COMMENT = re.compile(r"\A<!--.*?-->", re.DOTALL)
_FIRST_PERSON = re.compile(r"(?:I|My|We|Our)\b")
_WORD = re.compile(r"\w")
_WRAPPED_FROM = 50  # No editor wraps a line that is shorter.


def read_text(text: str) -> Content:
    return Content([(line, Note(words)) for line, words in _pieces(1, text)])


def read_markdown(text: str) -> Content:
    """Headings become tags. A fragment such as "peanuts" also takes its heading along."""
    content = Content()
    for section in sections(text):
        tags = [heading[: checks.MAX_NAME_CHARS] for heading in section.headings]
        for line, written, type in section.blocks:
            if type == "paragraph":
                pieces = list(_pieces(line, written))
            else:
                pieces = [(line, _without_bullet(written) if type == "list_item" else written)]
            content.notes += [
                (line, Note(_with_heading(words, tags), tags=tags))
                for line, words in pieces
                if _WORD.search(_COMMENT.sub("", words))
            ]
    return content


def _with_heading(words: str, headings: list[str]) -> str:
    stands_alone = _CLOSED.search(words) or _FIRST_PERSON.match(words)
    if stands_alone or not headings:
        return words
    return headings[-1].rstrip(":") + (":\n" if "\n" in words else ": ") + words


def _pieces(first: int, text: str) -> Iterator[tuple[int, str]]:
    """A paragraph that was wrapped is one note. Otherwise each line is one."""
    numbered = enumerate((line.strip() for line in text.split("\n")), start=first)
    for filled, group in groupby(numbered, key=lambda pair: bool(_WORD.search(pair[1]))):
        for run in _runs(list(group)) if filled else ():
            lines = [line for _, line in run]
            if any(map(_runs_on, lines, lines[1:])):
                yield run[0][0], _without_bullet(" ".join(lines))
            else:
                yield from ((number, _without_bullet(line)) for number, line in run)


def _runs(lines: list[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """The lines of a paragraph, cut before each bullet."""
    starts = [index for index, (_, line) in enumerate(lines) if not index or _BULLET.match(line)]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield lines[start:stop]


def _runs_on(line: str, following: str) -> bool:
    return len(line) >= _WRAPPED_FROM and not _CLOSED.search(line) and following[0].islower()


def _without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line
