"""Cutting a sentence to length without cutting out its negations."""

from bisect import bisect_left

from fadewell.fading.condense.negation import DENIAL, negation_spans
from fadewell.text.spans import Span

CUT = "…"

_CONTEXTS = (30, 16, 8)  # Characters kept around a negation: the most that fits.
_LONGEST_WORD = 20
_MOST_NEGATIONS_WEIGHED = 200


def clip(text: str, limit: int, around: int = 0) -> str:
    """At most `limit` characters: the part near `around`, and each negation with its neighbours.

    No space follows a cut mark, so that the result still reads as one sentence.
    """
    if len(text) <= limit:
        return text
    negations = _negations_to_keep(text, around, room=limit * 2 // 3)
    for context in _CONTEXTS:
        kept = [_widened(text, span, context // 2, context) for span in negations]
        for size in range(limit - 1, limit // 2, -8):
            if len(clipped := _render(text, [_window(text, around, size), *kept])) <= limit:
                return clipped
    size = limit - sum(end - start + 1 for start, end in negations) - 2
    return _render(text, [_window(text, around, size), *negations])


def _negations_to_keep(text: str, around: int, room: int) -> list[Span]:
    """All of them if there is room, else those most likely to govern the words at `around`."""
    spans = negation_spans(text)
    at = bisect_left(spans, (around, 0))
    before, after = spans[:at][::-1], spans[at:]
    denials = [span for span in after[:_MOST_NEGATIONS_WEIGHED] if DENIAL.match(text, span[0])]
    ranked = [*before[:1], *after[-1:], *denials[:1], *after[:1], *before[-1:], *denials, *spans]
    kept = []
    for start, end in dict.fromkeys(ranked):
        if (room := room - (end - start + 1)) < 0:
            break
        kept.append((start, end))
    return kept


def _window(text: str, around: int, size: int) -> Span:
    """Whole words from the start if they reach `around`, else from a little before it."""
    start = 0 if around < size * 2 // 3 else max(0, min(around - size // 3, len(text) - size))
    end = min(len(text), start + size)
    first = _word_start(text, start, min(around, end))
    return first, _word_end(text, end, min(end, max(first, around) + 1))


def _widened(text: str, span: Span, before: int, after: int) -> Span:
    start, end = span
    return (
        _word_start(text, max(0, start - before), start),
        _word_end(text, min(len(text), end + after), end),
    )


def _word_start(text: str, position: int, latest: int) -> int:
    """Move forward out of a word. Text with no spaces is cut anywhere."""
    if position == 0:
        return 0
    space = text.find(" ", position - 1, min(latest, position + _LONGEST_WORD))
    return position if space < 0 else space + 1


def _word_end(text: str, position: int, earliest: int) -> int:
    if position == len(text):
        return position
    space = text.rfind(" ", max(earliest, position - _LONGEST_WORD), position + 1)
    return position if space < 0 else space


def _render(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start > done + len(CUT):
            pieces += [CUT, text[start:end].lstrip()]
        else:
            pieces.append(text[done:end])
        done = max(done, end)
    return "".join(pieces) + (CUT if done < len(text) else "")
