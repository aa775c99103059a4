"""The marked examples, as values. README.md in this folder gives their form."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fadewell.reading.labels import Act, Bearing, Flag, Intent, Lasts, Topic
from fadewell.reading.model.inputs import Lead

FOLDER = Path(__file__).parent

_MESSAGE = re.compile(r"(\?|[a-z_ ]+)> ?(.+)")
_TURN = re.compile(r"(user|user \(played\)|assistant): (.+)")
_RELATION = re.compile(r"\s+(\w+): (.+)")
_MARK = re.compile(r"\{\{(?!\{)(.+?)\|([a-z ]+)\}\}", re.DOTALL)


@dataclass(frozen=True)
class Mark:
    start: int
    stop: int
    act: str
    topic: str | None
    flags: frozenset[str]


@dataclass
class Example:
    text: str
    marks: list[Mark]
    intent: str | None = None  # Without one, the needs are unknown too.
    needs: frozenset[str] = frozenset()
    lead: Lead = field(default_factory=Lead)
    relations: list[tuple[str, str]] = field(default_factory=list)  # Each with the earlier words.
    about: str | None = None  # The topic of a clause of which nothing else is known.


def files() -> list[Path]:
    return sorted(FOLDER.glob("*.txt"))


def digest(paths: Sequence[Path]) -> str:
    """An adapter records that of the files which it was trained on."""
    lines = (line for path in paths for _, line in _lines(path))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def read(path: Path) -> list[Example]:
    examples: list[Example] = []
    before: dict[str, str] = {}
    for number, line in _lines(path):
        try:
            if turn := _TURN.fullmatch(line):
                before[turn[1]] = _unmarked(turn[2])[0]
            elif (relation := _RELATION.fullmatch(line)) and examples and examples[-1].marks:
                _check([relation[1]], [*Bearing])
                examples[-1].relations.append((relation[1], relation[2]))
            elif message := _MESSAGE.fullmatch(line):
                examples.append(_example(message[1].split(), message[2], before))
                before = {}
            else:
                raise ValueError("it is no message, turn or relation of a span")
        except ValueError as error:
            raise ValueError(f"{path.name}, line {number}: {error}") from None
    return examples


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(path.read_text("utf-8").split("\n"), start=1):
        if line.strip() and not line.startswith("#"):
            yield number, line.rstrip()


def _example(head: list[str], marked: str, before: dict[str, str]) -> Example:
    intent, *needs = head
    _check([intent], [*Intent, "?", "about"])
    _check(needs, [*Topic])
    if intent == "about":
        if len(needs) != 1:
            raise ValueError("`about` needs one topic")
        return Example(marked, [], about=needs[0])
    played = before.get("user (played)")
    lead = Lead(before.get("assistant", ""), played or before.get("user", ""), bool(played))
    return Example(*_unmarked(marked), None if intent == "?" else intent, frozenset(needs), lead)


def _unmarked(marked: str) -> tuple[str, list[Mark]]:
    first, *rest = _MARK.split(marked.replace("\\n", "\n"))
    text, marks = first, []
    for words, labels, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        marks.append(_mark(len(text), len(text) + len(words), labels.split()))
        text += words + after
    if re.search(r"\|[a-z_ ,]+\}", text):
        raise ValueError("a mark is broken")
    return text, marks


def _mark(start: int, stop: int, labels: list[str]) -> Mark:
    act, *rest = labels
    _check([act], [*Act])
    _check(rest, [*Topic, *Flag, *Lasts])
    topics = [label for label in rest if label in [*Topic]]
    if len(topics) > 1 or (act in ("tell", "answer") and not topics):
        raise ValueError(f"`{act}` needs one topic")
    return Mark(start, stop, act, next(iter(topics), None), frozenset(rest) - {*topics})


def _check(labels: list[str], known: Sequence[str]) -> None:
    if unknown := [label for label in labels if label not in known]:
        raise ValueError(f"`{unknown[0]}` is not one of {', '.join(known)}")
