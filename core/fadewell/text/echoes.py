"""Telling when an assistant's sentence only repeats what it was told."""

from collections.abc import Set

from fadewell.text.digest import digest
from fadewell.text.entities import names_by_rule
from fadewell.text.terms import plain_terms, terms

# Words that report what was said, and add nothing to it.
_REPORTING = frozenset(
    plain_terms(
        "noted note got understood understand remember recall mind keep mentioned said told "
        "shared earlier previously according based saved okay ok sure right thanks letting know"
    )
)
_FEWEST_SHARED = 2


class Sentence:
    """What one sentence says, as the digests of its terms."""

    def __init__(self, sentence: str) -> None:
        self._sentence = sentence
        self._terms = {digest(term): term for term in terms(sentence) if term not in _REPORTING}
        self._digests = frozenset(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def holds_any(self, wanted: Set[str]) -> bool:
        return not wanted.isdisjoint(self._terms.values())

    def repeats(self, source: Set[int]) -> bool:
        """Whether it is mostly the source's terms, and brings no name or number of its own.

        "Got it, you are in Room 12" repeats "Room 12". "Room 12 is on floor 3" does not.
        """
        shared = len(source & self._digests)
        if shared < _FEWEST_SHARED or len(self._terms) - shared > shared // 2:
            return False
        added = {term for key, term in self._terms.items() if key not in source}
        names = terms(" ".join(names_by_rule(self._sentence))) if added else []
        return added.isdisjoint(names) and not any(map(str.isdigit, "".join(added)))


def term_digests(text: str) -> frozenset[int]:
    return frozenset(map(digest, terms(text)))
