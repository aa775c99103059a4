"""Reading a block as a model would: which words it shows, and which of them seem to hold.

It undoes what `recall/context/lines.py` and `recall/marks.py` write. Other text is read as it is.
"""

import re
from collections.abc import Iterator

from fadewell.recall.context.profile import TODAY, WISHES
from fadewell.text.envelope import CLOSING, OPENING
from fadewell.text.folding import LETTER, fold

_DAY = r"\d{4}-\d\d-\d\d"
_FRAME = re.compile(
    "|".join([*map(re.escape, (OPENING, CLOSING, WISHES)), rf"{TODAY}{_DAY}\.", _DAY])
)
_GHOST = re.compile(r"\[~\] (.*) \| \d+d ago \|.*")
_OPENING = re.compile(rf"^[-*!] (?:{_DAY} )?")
_ENDED = re.compile(
    r"(?:\((?:worked|did not work)\) )?"
    r"\((?:outdated|expired|withdrawn|done)(?:\) |(?P<in_part> in part: ))"
)


def has_phrase(text: str, words: str) -> bool:
    """Whole words, in any case and spacing, with or without accents: "Pro" is not in "problem"."""
    wanted = fold(words).strip()
    start = f"(?<!{LETTER})" if re.match(LETTER, wanted) else ""
    end = f"(?!{LETTER})" if re.match(LETTER, wanted[-1:]) else ""
    pattern = start + r"\s+".join(map(re.escape, wanted.split())) + end
    return re.search(pattern, fold(text)) is not None


def shows(words: str, prompt: str) -> bool:
    """Whether a memory in the prompt has the words, marked or not."""
    return any(has_phrase(line, words) for line in _memories(prompt))


def reads_as_current(words: str, prompt: str) -> bool:
    """Whether a memory in the prompt has the words, and no mark says that they have ended."""
    return any(has_phrase(_holding(line), words) for line in _memories(prompt))


def is_marked_ended(line: str) -> bool:
    """Whether a line of a block says that its memory, or a part of it, no longer holds."""
    return bool(_ENDED.match(_OPENING.sub("", line)))


def _memories(prompt: str) -> Iterator[str]:
    """One line for each, without the dates and counts that the block adds."""
    for line in re.split(r"\n(?!  )", prompt):  # A memory's further lines are indented.
        line = " ".join(line.split())
        if ghost := _GHOST.fullmatch(line):
            yield ghost[1]
        elif not _FRAME.fullmatch(line):
            yield _OPENING.sub("", line)


def _holding(line: str) -> str:
    """What is left of a line without the words that its marks end."""
    if not (mark := _ENDED.match(line)):
        return line
    if not mark["in_part"]:
        return ""
    # The quoted parts may have brackets of their own, so the mark ends where all come again.
    for closing in reversed(list(re.finditer(r"\) ", line))):
        parts, rest = line[mark.end() : closing.start()].split("; "), line[closing.end() :]
        if all(part and part in rest for part in parts):
            return re.sub("|".join(map(re.escape, parts)), "…", _holding(rest))
    return ""  # It is an excerpt that cuts into an ended part.
