"""Mending the edges of the spans that the model finds, so that each makes sense alone."""

import re

from fadewell.reading.labels import TELLING, Act, Flag
from fadewell.reading.tagging import Tag, trimmed
from fadewell.text.clauses import Clause, clauses_in

_LONGEST_ITEM = 6  # Words.
_LONGEST_JOINT = 8  # Characters.
_ITEM = re.compile(r"\w(?:[^,;\n]|(?<=\d),(?=\d))*")
_THEN_PRONOUN = re.compile(r"\W+(?:(?:and|but) )?(?:s?he|they|it)(?:s|re)?\b", re.IGNORECASE)
_OPEN_END = re.compile(r"\bbut(?: \w+){0,2}\Z", re.IGNORECASE)
_FULL_STOP = re.compile(r"[.!]\W*\Z")
_IN_CLAUSES = {*TELLING, Act.CLOSE, Act.DECIDE} - {Act.ANSWER}


def mended(text: str, tags: list[Tag]) -> list[Tag]:
    tags = _joined(text, [item for tag in tags for item in _items(text, tag)])
    if not any(tag.act in _IN_CLAUSES for tag in tags):
        return tags
    clauses, limits = clauses_in(text), [*(tag.span[0] for tag in tags[1:]), len(text)]
    return [_finished(text, *pair, clauses) for pair in zip(tags, limits, strict=True)]


def _items(text: str, tag: Tag) -> list[Tag]:
    """Each item of a list is closed by itself, so the list is cut at its commas and line breaks."""
    items = list(_ITEM.finditer(text, *tag.span)) if tag.act is Act.OPEN else []
    is_list = len(items) > 1 and all(len(item[0].split()) <= _LONGEST_ITEM for item in items)
    return [tag._replace(span=item.span()) for item in items] if is_list else [tag]


def _joined(text: str, tags: list[Tag]) -> list[Tag]:
    """A fact that opens with "he", or follows "but lately", needs the one just before it."""
    whole: list[Tag] = []
    for tag in tags:
        last = whole[-1] if whole and whole[-1].act is tag.act is Act.TELL else None
        is_next = last and tag.span[0] - last.span[1] < _LONGEST_JOINT
        if last and is_next and (_THEN_PRONOUN.match(text, last.span[1]) or _is_open(text, last)):
            main = last if Flag.SERIOUS in last.flags or Flag.SERIOUS not in tag.flags else tag
            whole[-1] = main._replace(span=(last.span[0], tag.span[1]))
        else:
            whole.append(tag)
    return whole


def _finished(text: str, tag: Tag, limit: int, clauses: list[Clause]) -> Tag:
    """Where a sentence has its full stop, a fact goes on to the end of a clause.

    Hasty typing has no marks, and there a fact may well run into a question.
    """
    start, stop = tag.span
    for (first, last), sentence in clauses if tag.act in _IN_CLAUSES else ():
        end = sentence[1] if _is_open(text, tag) else last
        if first < stop <= last and end <= limit and _FULL_STOP.search(text, *sentence):
            return tag._replace(span=(start, max(stop, trimmed(text, start, end)[1])))
    return tag


def _is_open(text: str, tag: Tag) -> bool:
    return bool(_OPEN_END.search(text, *tag.span))
