"""Whose words each part of a message is, told from its shape and from the message before it.

The "I" of a pasted mail, of a sentence to translate or of a game is not the speaker. Such spans
are called borrowed. The cues here are English, and `profile/` finds more with its classifier.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import islice, pairwise

from fadewell.reading import authorship_cues as cues
from fadewell.text.sentences import sentence_spans
from fadewell.text.spans import blank


class Origin(StrEnum):
    PASTED = "pasted"
    CODE = "code"
    PLAYED = "played"
    SUPPOSED = "supposed"


Borrowed = tuple[int, int, str]  # A span's start, its stop and its `Origin`.

_LONGEST_LEAD_IN = 300
_MOST_SPANS = 24
_SHOWN_LEAD_IN = 80
_FEWEST_QUOTED_WORDS = 3
_BREAK = re.compile(r"(?:(?<!\d):|:(?!\d))(?![/\\()])|：|\n|[.?!](?=\s)|\s(?:[-–—]+|[-=]>)\s")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n\s*")
_PROSE_STOP = re.compile(r"[.!?](?:\s+[A-Z]|\s*$)")
_LABELS = {Origin.PLAYED: "role play or exercise", Origin.SUPPOSED: "hypothetical"}


def borrowed_spans(
    text: str, previous: str = "", reply: str = "", *, playing: bool = False
) -> list[Borrowed]:
    """The spans that are not the speaker's own words, in order.

    `previous` is the same speaker's last message, and `playing` is whether it `ends_in_play`.
    `reply` is what the assistant said to that.
    """
    start = _end_of_play(text) if playing else 0
    played = [(0, start, Origin.PLAYED)] if start else []
    if not playing and _was_announced(previous, reply):
        return [(0, len(text), Origin.PASTED)]
    if not playing and _answers_a_character(text, previous, reply):
        return [(0, len(text), Origin.SUPPOSED)]
    spans = merged([*played, *_marked(text)])
    spans = merged([*spans, *_handed_over(text, own_text(text, spans))])
    spans = merged([*spans, *_imagined(own_text(text, spans))])
    if len(spans) > _MOST_SPANS:  # So many quotes make a document.
        return [(spans[0][0], spans[-1][1], str(Origin.PASTED))]
    return spans


def ends_in_play(text: str, spans: Sequence[Borrowed]) -> bool:
    return any(origin == Origin.PLAYED and stop == len(text) for _, stop, origin in spans)


def own_text(text: str, spans: Iterable[Borrowed]) -> str:
    """The text at its full length, with line breaks in place of what is borrowed."""
    return blank(text, ((start, stop) for start, stop, _ in spans), "\n")


def lead_in(text: str, spans: Sequence[Borrowed], position: int) -> str:
    """What to put before an excerpt that starts at `position`. Nothing, for own words."""
    for start, stop, origin in spans:
        if start <= position < stop:
            if label := _LABELS.get(Origin(origin)):
                return f"({label})"
            own = own_text(text, spans)
            before, after = own[:start].split(), own[stop:].split()
            said = " ".join(before)[-_SHOWN_LEAD_IN:] or " ".join(after)[:_SHOWN_LEAD_IN]
            return f"({origin}, with: {said})" if said else f"({origin})"
    return ""


def merged(spans: Iterable[Borrowed]) -> list[Borrowed]:
    """In order, and with no overlap: the span that starts first takes in the others."""
    result: list[Borrowed] = []
    for start, stop, origin in sorted(spans, key=lambda span: (span[0], -span[1])):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(stop, result[-1][1]), result[-1][2])
        elif start < stop:
            result.append((start, stop, str(origin)))
    return result


def _pasted_after(text: str, lead_in_end: int) -> Borrowed:
    """What follows a lead-in, up to a last paragraph in which the speaker is typing again."""
    body = text[lead_in_end:].lstrip()
    start, stop = len(text) - len(body), len(text)
    if breaks := list(_PARAGRAPH_BREAK.finditer(text, start)):
        last = text[breaks[-1].end() :]
        if last[:1].islower() and body[:1].isupper():
            stop = breaks[-1].start()
    return start, stop, Origin.PASTED


def _was_announced(previous: str, reply: str) -> bool:
    if len(reply) < _LONGEST_LEAD_IN and cues.INVITES_TEXT.search(reply):
        return True
    previous = previous[-_LONGEST_LEAD_IN:]
    is_awaited = cues.SAYS_READY.search(reply) and any(
        cue.search(previous) for cue in (cues.TEXT_WORK, cues.TEXT_NOUN)
    )
    return bool(is_awaited or cues.ANNOUNCES_TEXT.search(previous)) and not borrowed_spans(previous)


def _answers_a_character(text: str, previous: str, reply: str) -> bool:
    """The reply shows a game whose opening was missed, unless it is wording that was asked for."""
    if len(reply) > _LONGEST_LEAD_IN or not cues.SPEAKS_IN_CHARACTER.search(reply):
        return False
    asked = previous[-_LONGEST_LEAD_IN:]
    return not (cues.ASKS_FOR_WORDING.search(asked) or cues.ENDS_PLAY.search(text))


def _marked(text: str) -> Iterator[Borrowed]:
    """What its own marks give away: fences, quotes, mail headers, a letter's greeting."""
    for code in cues.CODE.finditer(text):
        yield *code.span(), Origin.CODE
    for quote in cues.QUOTED.finditer(text):
        words = quote.group()
        if len(words.split()) >= _FEWEST_QUOTED_WORDS or cues.FIRST_PERSON.search(words):
            yield *quote.span(), Origin.PASTED
    for mention in cues.MENTIONS.finditer(text):
        yield *mention.span("words"), Origin.PASTED
    if header := cues.MAIL_HEADER.search(text):
        yield _pasted_after(text, header.start())
    greeting = cues.GREETING.search(text)
    if greeting and (greeting.start() or greeting["dear"] or cues.SIGN_OFF.search(text)):
        yield _pasted_after(text, greeting.start())


def _handed_over(text: str, own: str) -> Iterator[Borrowed]:
    """Text that the speaker's own words, before it or after it, present as a thing to work on."""
    start = 0
    for mark in _BREAK.finditer(own):
        lead = own[max(start, mark.start() - _LONGEST_LEAD_IN) : mark.start()]
        start = mark.end()
        if not lead.strip() or not _hands_over(lead, text[mark.start() : mark.end() + 2]):
            continue
        following = len(text) - len(text[start:].lstrip())
        if following < len(text):
            if own[following] == text[following]:  # Else quotes or a fence show where it ends.
                yield _pasted_after(text, start)
            return
    yield from _pasted_first(text, own)
    if own != text:
        return
    for mark in islice(_BREAK.finditer(text), 2):
        if _differ_in_style(text[: mark.start()], text[mark.end() :].lstrip()):
            yield _pasted_after(text, mark.end())


def _differ_in_style(typed: str, written: str) -> bool:
    """Whether a short, hasty line stands beside prose with capitals and full stops."""
    is_hasty = typed[:1].islower() and len(typed) < _SHOWN_LEAD_IN and not typed.endswith(".")
    is_prose = written[:1].isupper() and len(_PROSE_STOP.findall(written)) > 1
    return is_hasty and is_prose and not cues.ABOUT_ONESELF.search(typed)


def _hands_over(lead: str, mark: str) -> bool:
    """The stronger the break after a lead-in, the less its words have to say."""
    if cues.ABOUT_ONESELF.search(lead):
        return False
    if mark[0] in ":：":
        return any(cue.search(lead) for cue in (cues.TEXT_WORK, cues.TEXT_NOUN, cues.POINTS_AHEAD))
    if "\n" in mark and cues.POINTS_AT_TEXT.search(lead):
        return True
    return bool(cues.WORK_ON_THIS.search(lead))


def _pasted_first(text: str, own: str) -> Iterator[Borrowed]:
    """A text, and then "can you answer this?"."""
    if own != text:
        return
    paragraphs = list(_PARAGRAPH_BREAK.finditer(text.rstrip()))
    last = text[paragraphs[-1].end() :][:_LONGEST_LEAD_IN] if paragraphs else ""
    if last and (cues.POINTS_BACK.search(last) or _differ_in_style(last, text[: -len(last)])):
        yield 0, paragraphs[-1].start(), Origin.PASTED
    elif len(sentences := list(sentence_spans(text))) > 1:
        start, stop = sentences[-1]
        last = text[start:stop][:_LONGEST_LEAD_IN]
        # Within a paragraph, style alone says little: a phone capitalises only some sentences.
        is_about_it = cues.THIRD_PERSON.search(last) and _differ_in_style(last, text[:start])
        if cues.WORK_ON_THIS.search(last) or is_about_it:
            yield 0, sentences[-2][1], Origin.PASTED


def _imagined(own: str) -> Iterator[Borrowed]:
    """A game lasts beyond its message. A supposition ends with its paragraph."""
    if (game := cues.STARTS_PLAY.search(own)) and not cues.ENDS_PLAY.search(own):
        yield game.start(), len(own), Origin.PLAYED
    edges = [0, *(gap.start() for gap in _PARAGRAPH_BREAK.finditer(own)), len(own)]
    for start, stop in pairwise(edges):
        if supposition := cues.SUPPOSES.search(own, start, stop):
            yield supposition.start("cue"), stop, Origin.SUPPOSED
    for condition in cues.UNREAL.finditer(own):
        yield *condition.span(), Origin.SUPPOSED


def _end_of_play(text: str) -> int:
    """Where the speaker steps out of a game, or else the end of the text."""
    ending = cues.ENDS_PLAY.search(text)
    return ending.start() if ending else len(text)
