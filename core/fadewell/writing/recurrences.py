"""Whether a message tells of an earlier problem again, and whether its reply gives the same fix."""

import re
from collections.abc import Callable

from fadewell.fading.condense.extractive import telling_terms
from fadewell.storage.row import Row
from fadewell.writing.exchanges import LONGEST_WAIT, TELLING_TERMS, terms_of

_CODE = re.compile(r"\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,}\b")  # Of an error: 42P05, TS2345.
_AGAIN = re.compile(r"\b(?:again|still)\b", re.IGNORECASE)
_SAME_FIX = 0.4  # Of the earlier advice's own terms.


def has_code(said: Row) -> bool:
    return _CODE.search(said.text) is not None


def says_again(said: Row) -> bool:
    return _AGAIN.search(said.text) is not None


def tells_again(said: Row, problem: Row, is_request: Callable[[str], bool]) -> bool:
    """Two errors may share most of a trace, so each line must be known.

    The first may be the user's own words, unless those ask for something else to be done.
    """
    if not 0 <= said.at - problem.at <= LONGEST_WAIT:
        return False
    known = telling_terms(problem.text)
    lines = [line for line in said.text.splitlines() if _words(line)]
    if len(lines) == 1 and said.thread == problem.thread and has_code(said):
        return not set(_CODE.findall(said.text)).isdisjoint(_CODE.findall(problem.text))
    if len(_words(said.text) & known) < TELLING_TERMS:
        return False
    new = [line for line in lines if 2 * len(_words(line) & known) <= len(_words(line))]
    return not new or (new == lines[:1] != lines and not is_request(lines[0]))


def is_same_fix(reply: Row, advice: Row, said: Row) -> bool:
    own = terms_of(advice) - terms_of(said)
    return len(own & telling_terms(reply.text)) >= _SAME_FIX * len(own)


def _words(text: str) -> set[str]:
    """Line numbers, ports and process ids differ each time."""
    return {term for term in telling_terms(text) if not term.isdigit()}
