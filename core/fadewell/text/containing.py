"""Finding a text by the words in it, as a person who types them expects."""

import re
from collections.abc import Callable

from fadewell.text.folding import LETTER, UNSPACED, fold

_JOINS_A_WORD = re.compile(rf"[^\W_{UNSPACED}]")


def has_all_of(typed: str) -> Callable[[str], bool]:
    """A test of whether each typed word starts a word of a text, whatever the case and accents.

    In a script with no spaces, it may stand anywhere.
    """
    patterns = [re.compile(_at_a_start(word)) for word in set(fold(typed).split())]

    def test(text: str) -> bool:
        folded = fold(text)
        return all(pattern.search(folded) for pattern in patterns)

    return test


def _at_a_start(word: str) -> str:
    """The look back comes last, since a pattern that opens with plain letters is far quicker."""
    letters = re.escape(word)
    return f"{letters}(?<!{LETTER}{letters})" if _JOINS_A_WORD.match(word) else letters
