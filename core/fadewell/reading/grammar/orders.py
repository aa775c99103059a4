"""Recognise instructions that are meant to last: "always ...", "never ...", "from now on ..."."""

import re

from fadewell.reading.grammar.measures import is_time_word
from fadewell.reading.grammar.words import Word, norms

_ORDER = re.compile(
    r"""
    (?: (?:if|when|whenever|for|in) \ [^,]+ ,\ )?
    (?: please\ )?
    (?: (?: i\ (?:want|need|would\ like)\ you\ to | you\ (?:should|must) | make\ sure\ (?:to|you)
          | remember\ to ) \ )?
    (?: (?: (?:from\ now\ on | going\ forward) \ (?:,\ )? (?:please\ )? (?:do\ not\ )?
          | (?:always | never | ever | do\ not\ ever) \ ) )+
    """,
    re.VERBOSE,
)
_NAMING = re.compile(r"(?:(?:you can|just|please) )*(?=call me )")


def order_start(words: list[Word]) -> int | None:
    """Where the verb of a lasting instruction stands, or None when the words are no such thing."""
    said = " ".join(norms(words))
    if naming := _NAMING.match(said):
        at = naming.group().count(" ")
        name = words[at + 2]
        return at if (name.capital or name.tag == "NNP") and not is_time_word(name.norm) else None
    if not (opening := _ORDER.match(said)):
        return None
    at = opening.group().count(" ")
    return at if words[at].tag in {"VB", "VBP", "NN"} and at < len(words) - 1 else None
