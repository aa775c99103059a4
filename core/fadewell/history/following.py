"""Following a span through an edit: the same words, but for a mended typo."""

import re
from difflib import SequenceMatcher

from fadewell.fading.condense.negation import negates
from fadewell.text.english import STOP_WORDS
from fadewell.text.spans import Span, has_words

_WORD = re.compile(r"\w+(?:['’]\w+)?")
_MARKS = re.compile(r"[^\w\s]*")
_LONGEST = 600  # Characters. A longer span is followed only if it stays exactly the same.
_FARTHEST_SHIFT = 2_000
_SHORT_WORD = 3  # One other letter makes another word of it: "cat", "car".


def moved_span(old: str, new: str, span: Span) -> Span | None:
    """Where a span's words stand after an edit, if they still do."""
    if not has_words(words := old[slice(*span)]):
        return None
    if same := [m.span() for m in re.finditer(rf"(?<!\d){re.escape(words)}(?!\d)", new)]:
        return min(same, key=lambda each: abs(each[0] - span[0]))
    if len(words) > _LONGEST:
        return None
    shift = min(abs(len(new) - len(old)), _FARTHEST_SHIFT) + len(words)
    nearby = list(_WORD.finditer(new, max(0, span[0] - shift), span[1] + shift))
    count = len(_WORD.findall(words))
    for length in filter(None, (count, count + 1, count - 1, count + 2)):
        for first, last in zip(nearby, nearby[length - 1 :], strict=False):
            if is_respelling(words, new[first.start() : last.end()]):
                marks = None if words[-1].isalnum() else _MARKS.match(new, last.end())
                return first.start(), (marks or last).end()
    return None


def is_respelling(old: str, new: str) -> bool:
    """Whether they differ by slips alone: a letter, a space, a doubled or a missing small word."""
    before, after = (_plain_words(text) for text in (old, new))
    if negates(old) != negates(new) or max(len(old), len(new)) > 2 * _LONGEST:
        return before == after
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return all(
        _is_slip(before[a:b], after[c:d], at_an_end=a in (0, len(before)) or b == len(before))
        for change, a, b, c, d in changes
        if change != "equal"
    )


def _plain_words(text: str) -> list[str]:
    words = [re.sub("['’]", "", word) for word in _WORD.findall(text.casefold())]
    return [word for place, word in enumerate(words) if words[place - 1 : place] != [word]]


def _is_slip(before: list[str], after: list[str], *, at_an_end: bool) -> bool:
    if not (before and after):  # At an end, the word may belong to the clause next to it.
        return not at_an_end and STOP_WORDS.issuperset(before + after)
    if len(before) == len(after):
        return all(map(_is_typo, before, after))
    return "".join(before) == "".join(after)


def _is_typo(one: str, other: str) -> bool:
    """One letter more, less or wrong, or two swapped. A number is never taken for another."""
    if any(map(str.isdigit, one + other)):
        return False
    is_short = min(len(one), len(other)) <= _SHORT_WORD
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    is_swap = len(one) == 2 and one == other[::-1]
    return is_swap or len(one + other) <= 1 or (len(one) == len(other) == 1 and not is_short)
