"""Cutting a sentence into clauses, as typed in a hurry: "cant do dairy whats a good pudding".

The cuts need not be right, since `selection` joins again the pieces that belong together.
"""

import re
from collections.abc import Iterator

from fadewell.text.spans import Span

_SUBJECT = r"(?:i|i['’]?m|i['’]?ve|we|we['’]re|we['’]?ve|my|our)\b"
_REQUEST = r"""(?:
      (?:what|how|where|which)(?:['’]?s|\ (?:is|are|do|does|can|should|would|much|many|long))
    | (?:can|could|would)\ (?:you|u) | any\ (?:ideas|tips|advice|suggestions|recs)
    | (?:give|tell|show|help)\ me | gimme
)\b"""
_CUT = re.compile(
    rf"""
      (?<!\d)[,:] | [,:](?![\d/]) | [;()，；：（）] | \s[-–—]+\s | — | \.{{2,}} | …
    | \s(?:but|because|bc|cos|coz|cuz|btw|anyway)\s
    | (?<!\bme)\s(?:and|so|as|since|plus|also|though|tho)\s(?={_SUBJECT}|{_REQUEST})
    | \sso\s(?!much|many|far|\w+\W*$)
    | (?<!\bme)(?<!\byou)(?<!\bknow)\s(?={_REQUEST})
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FILLER = re.compile(
    r"(?:(?:and|but|so|also|btw|fyi|oh|ok|okay|well|lol|haha|ugh|anyway|hi|hey|by the way)"
    r"(?:\W+|$)|[\s*•>-]+)*",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?:if|when|whenever|unless|every time|any time)\b", re.IGNORECASE)
_OWN_SUBJECT = re.compile(_SUBJECT, re.IGNORECASE)
_SPEAKER_AS_SUBJECT = re.compile(r"(?:i|we)(?:['’]?(?:m|ve))?\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?:am i|does|is (?:it|that|this)|do (?!not\b)\w+s)\b"
    r"(?!.*\b(?:my|our|(?:when|while|now) i(?:['’]?(?:m|ve)| am| have))\b)",
    re.IGNORECASE,
)
_ASKS = re.compile(_REQUEST, re.IGNORECASE | re.VERBOSE)
_SPEAKER = re.compile(rf"\b(?:{_SUBJECT}|me\b|user\b)", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"^(?:she|he|they|mine|her|his|their|it|its|thats|that)(?:['’]?(?:s|re))?\b"
    r"|^(?:\S+ ){0,5}(?:it|them|those|one|again)\b(?: \S+){0,3}$|\bmine$",
    re.IGNORECASE,
)
_TIME_CUE = re.compile(
    r"\b(?:(?<!right )(?<!from )(?<!for )now|any ?more|no longer|these days|nowadays|finally"
    r"|instead|officially|ever since|used to)\b",
    re.IGNORECASE,
)
_LASTING = re.compile(
    r"\b(?:from (?:now|here) on|going forward|in (?:the )?future|every time|whenever|by default)\b",
    re.IGNORECASE,
)
_CLOSING_MARKS = " \t\r.,;:!。！，"


def clause_spans(text: str, sentence: Span) -> Iterator[Span]:
    """Each clause, without the fillers before it. A condition stays with what follows it."""
    start, stop = sentence
    for cut in _CUT.finditer(text, start, stop):
        begin, end = trimmed(text, (start, cut.start()))
        if cut.group() == "," and _CONDITION.match(text, begin):
            continue
        if begin < end:
            yield begin, end
        start = cut.end()
    begin, end = trimmed(text, (start, stop))
    if begin < end:
        yield begin, end


def trimmed(text: str, span: Span) -> Span:
    start, stop = span
    if filler := _FILLER.match(text, start, stop):
        start = filler.end()
    return start, start + len(text[start:stop].rstrip(_CLOSING_MARKS))


def names_speaker(text: str) -> bool:
    return bool(_SPEAKER.search(text))


def stands_alone(clause: str) -> bool:
    return bool(_OWN_SUBJECT.match(clause))


def opens_with_speaker(clause: str) -> bool:
    return bool(_SPEAKER_AS_SUBJECT.match(clause))


def opens_with_request(clause: str) -> bool:
    return bool(_ASKS.match(clause))


def only_asks(clause: str) -> bool:
    """A yes-or-no question states nothing, unless by the way: "does it clash with my insulin"."""
    return bool(_YES_OR_NO.match(clause))


def points_back(clause: str) -> bool:
    """Whether it needs the words before it: "she's allergic to eggs", "i cant stand them"."""
    return bool(_POINTS_BACK.search(clause))


def has_time_cue(clause: str) -> bool:
    """Whether it sets the present against the past."""
    return bool(_TIME_CUE.search(clause))


def is_meant_to_last(clause: str) -> bool:
    return bool(_LASTING.search(clause))
