"""A chat in plain text or Markdown. Read as notes, it would make everyone's words the user's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from fadewell.errors import InvalidInputError
from fadewell.records import Turn
from fadewell.text.markdown import FRONT_MATTER
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, FoundChat, ImportSource
from fadewell.transfer.formats.moments import settle_order, to_moment
from fadewell.transfer.formats.roles import stated_role, usual_role

_NAME = r"(?P<name>[^\W\d](?:[\w.'#-]| (?=\w)){0,30}?)(?P<said> said)?(?: \([^()\n]{1,40}\))?"
_TIME = (
    r"(?P<time>\[[^\]\n]{0,30}\d:\d\d[^\]\n]{0,10}\] ?"
    r"|[^\n:\[]{0,30}?\d:\d\d[\d:]*(?: ?[APap][Mm])?[) -]+)?"
)
_OPENING = r"(?P<marks>[#>*_<\[ -]{0,9})(?:[^\w\s]{1,3} )??"  # An emoji may follow the marks.
_LABELS = (
    # "[14:05] Mara: Hello", "14:05 <mara> Hello", "**Mara:** Hello"
    re.compile(
        rf"{_TIME}{_OPENING}{_NAME}[*_]* ?(?:[:>\]][*_:]*\s+|：)(?P<words>[^\s*].*|\*+\w.*)"
    ),
    # Above what was said: "[2/13/24 14:05] Mara", "## User", "You said:"
    re.compile(rf"{_TIME}{_OPENING}{_NAME}[:：*_\]> ]*(?P<words>)"),
)
_FENCE = re.compile(r"\s*(?:```|~~~)")
_RULE = re.compile(r"\n\s*(?:[-*_=] ?){3,}\s*\Z")
_PERSONAL = re.compile(r"(?i)\b(?:i|my|me|we|you|your|hi|hello|thanks)\b|[?？]")
_SENTENCE = re.compile(r"[.!?。！？](?:\s|$)")
_LONGEST_LABEL = 200


class _Style(NamedTuple):
    marks: str  # Those before the name, such as "##".
    has_colon: bool


class _Label(NamedTuple):
    line: int
    name: str
    words: str  # Those on its own line.
    time: str
    style: _Style
    is_sure: bool  # It has a time or "said", as no heading of a note has.


def take_transcript(
    text: str, path: PurePath, content: Content, source: ImportSource, at: datetime | None = None
) -> str:
    """Add the chat in a text to `content`, and return what stands above it, to be read as notes."""
    lines = text.split("\n")
    front = FRONT_MATTER.match(text)
    labels = list(_labels(lines, front[0].count("\n") if front else 0))
    chosen = _with_assistant(labels, lines)
    if not (chosen or source.format_is_stated):
        chosen = _among_people(labels, lines)
    if not chosen:
        return text
    chat = FoundChat(path.stem)
    has_user = any(usual_role(label.name) == "user" for label in chosen)
    for label, words, time in zip(
        chosen, _speeches(chosen, lines), _times(chosen, source), strict=True
    ):
        role = (stated_role if has_user else usual_role)(label.name)
        speaker, role = (role, role) if role else source.people.identify(None, label.name)
        turn = Turn(speaker, words, time or at, role=role, metadata=fields.titled(path.stem))
        chat.turns.append((label.line + 1, turn))
    content.chats.append(chat)
    return "\n".join(lines[: chosen[0].line])


def _labels(lines: list[str], start: int) -> Iterator[_Label]:
    """All that may name a speaker, outside code."""
    is_code = False
    for number, line in enumerate(lines[start:], start):
        is_code ^= bool(_FENCE.match(line)) and line.count("```") < 2
        head = line[:_LONGEST_LABEL].rstrip()
        found = next(filter(None, (label.fullmatch(head) for label in _LABELS)), None)
        if found and not is_code:
            words = line[found.start("words") :].strip() if found["words"] else ""
            has_colon = bool(words) or head.rstrip("*_").endswith((":", "："))
            style = _Style(found["marks"].strip(), has_colon)
            time = (found["time"] or "").strip("[]() -")
            yield _Label(number, found["name"], words, time, style, bool(time or found["said"]))


def _with_assistant(labels: list[_Label], lines: list[str]) -> list[_Label]:
    """Roles, and the other party where it goes by a name."""
    parties = [label for label in labels if usual_role(label.name) in ("user", "assistant")]
    if not parties:
        return []
    style = Counter(label.style for label in parties).most_common(1)[0][0]
    alike = [label for label in labels if label.style == style]
    roles = [label for label in alike if stated_role(label.name)]
    if {"user", "assistant"} <= {stated_role(label.name) for label in roles}:
        return roles if _is_exchange(roles, lines) else []
    names = Counter(label.name for label in alike if not stated_role(label.name))
    name = max(names, key=names.__getitem__, default=None)
    chosen = [e for e in alike if stated_role(e.name) or e.name == name or names[e.name] > 1]
    is_whole = len(chosen) == len(alike) and style.has_colon
    if _come_back(chosen):
        return chosen if _is_talk(chosen, lines, talkers=1) else []
    return chosen if is_whole and _is_talk(chosen, lines) else []


def _among_people(labels: list[_Label], lines: list[str]) -> list[_Label]:
    """Names that come back, or that have times, with words that people say to one another."""
    sure = [label for label in labels if label.is_sure]
    are_headings = _come_back(sure) and not any(label.words for label in sure)
    if _is_talk(sure, lines) or (are_headings and _opens_file(sure[0], lines)):
        return sure
    counts = Counter((label.name, label.style) for label in labels if label.style.has_colon)
    if not counts:
        return []
    (_, style), _ = counts.most_common(1)[0]
    alike = [label for label in labels if label.style == style and len(label.name.split()) < 4]
    is_sectioned = any(line.startswith("## ") for line in lines) and "#" not in style.marks
    return alike if _come_back(alike) and _is_talk(alike, lines) and not is_sectioned else []


def _come_back(labels: Sequence[_Label]) -> bool:
    names = {label.name for label in labels}
    return len(names) > 1 and len(labels) >= 1.5 * len(names)


def _is_exchange(roles: list[_Label], lines: list[str]) -> bool:
    """A note may have "User: admin" and "Model: X200", or such headings."""
    has_colon = roles[0].style.has_colon
    signs = (_PERSONAL, _SENTENCE) if has_colon else (_PERSONAL,)
    is_spoken = any(sign.search(words) for words in _speeches(roles, lines) for sign in signs)
    return len(roles) > 3 or (is_spoken and (has_colon or _opens_file(roles[0], lines)))


def _is_talk(labels: Sequence[_Label], lines: list[str], talkers: int = 2) -> bool:
    """Parties take turns, and speak of themselves or ask. The fields of a form do not."""
    if len(labels) < 2 or not _opens_file(labels[0], lines):
        return False
    said = zip(labels, _speeches(labels, lines), strict=True)
    personal = [label.name for label, words in said if _PERSONAL.search(words[:_LONGEST_LABEL])]
    changes = sum(one.name != other.name for one, other in pairwise(labels))
    is_lively = len(personal) >= len(labels) / 4 and changes >= len(labels) / 3
    return is_lively and len(set(personal)) >= talkers


def _opens_file(label: _Label, lines: list[str]) -> bool:
    """Whether no more than a title and a few facts about the chat stand above it."""
    return sum(bool(line.strip()) for line in lines[: label.line]) <= 10


def _speeches(labels: Sequence[_Label], lines: list[str]) -> list[str]:
    ends = [*(label.line for label in labels[1:]), len(lines)]
    return [
        _RULE.sub("", "\n".join([label.words, *lines[label.line + 1 : end]])).strip()
        for label, end in zip(labels, ends, strict=True)
    ]


def _times(labels: list[_Label], source: ImportSource) -> list[datetime | None]:
    """Times count only if all of them are whole dates that can be read in one way."""
    try:
        order = settle_order(((label.line, label.time) for label in labels), source.date_order)
        return [to_moment(e.time, order, None) if e.time else None for e in labels]
    except InvalidInputError:
        return [None] * len(labels)
