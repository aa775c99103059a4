"""Markdown and plain text, as one note for each paragraph or list item."""

import re
from collections.abc import Iterator
from itertools import groupby

from fadewell.calls import checks
from fadewell.records import Note
from fadewell.text.markdown import sections
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats.content import Content, Format, ImportSource
from fadewell.transfer.formats.note_files import FIRST_PERSON, about_their_file, labelled
from fadewell.transfer.formats.transcripts import take_transcript

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)")
_CLOSED = re.compile(r"[.!?。！？][\"'”’)*_]*$")
_COMMENT = re.compile(r"\A<!--.*?-->", re.DOTALL)
_ONLY_TAGS = re.compile(r"(?:#[\w/-]++\s*)+")
_WORD = re.compile(r"\w")
_WRAPPED_FROM = 50  # No editor wraps a line that is shorter.


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    raw, content = file.read(), Content()
    text = source.mask(raw)  # Before it is cut, since a key may stand below its label.
    text = take_transcript(text, file.path, content, source)
    written = dict(_text_notes(raw)) if lines_match(raw, text, source) else {}
    content.notes += about_their_file(_text_notes(text), file.path, source, written)
    yield content


def lines_match(raw: str, tidied: str, source: ImportSource) -> bool:
    """Whether a lone file's notes can be paired with their untidied selves, line by line."""
    return not source.has_folder and raw.count("\n") == tidied.count("\n")


def markdown_notes(text: str) -> Iterator[tuple[int, Note]]:
    """Headings become tags. A fragment such as "peanuts" also takes its heading along."""
    for section in sections(text):
        tags = [heading[: checks.MAX_NAME_CHARS] for heading in section.headings]
        for line, written, type in section.blocks:
            if type == "paragraph":
                pieces = list(_pieces(line, written))
            else:
                pieces = [(line, _without_bullet(written) if type == "list_item" else written)]
            for number, words in pieces:
                if _WORD.search(_COMMENT.sub("", words)) and not _ONLY_TAGS.fullmatch(words):
                    yield number, Note(_with_heading(words, tags), tags=tags)


def _text_notes(text: str) -> Iterator[tuple[int, Note]]:
    return ((line, Note(words)) for line, words in _pieces(1, text))


def _with_heading(words: str, headings: list[str]) -> str:
    stands_alone = _CLOSED.search(words) or FIRST_PERSON.match(words)
    if stands_alone or not headings:
        return words
    return labelled(headings[-1], words)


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


FORMAT = Format("text", read, suffixes=(".txt", ".text"))
