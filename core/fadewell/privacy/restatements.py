"""Where else some words are told: by people again, and by the assistant in any words."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from fadewell.calls.operation import Operation
from fadewell.privacy.sayings import Saying, Sayings
from fadewell.storage.row import Row
from fadewell.text.echoes import Sentence
from fadewell.text.entities import names_by_rule
from fadewell.text.terms import terms

# How like the words a clause must be: alone, with one of their telling terms, or with a name.
_SAME, _SAME_WITH_TERM, _SAME_WITH_NAME = 0.68, 0.5, 0.15
_OF_NO_ENTRY = 0.15  # So much less will do for a clause that is no lasting fact of its own.
_SURELY_SAME = 0.85
_BESIDE = 0.33  # For a clause of the same message.
_IN_REPLY = 0.18  # The reply to a message is about that message, so much less will do there.
_OF_REST = 0.7  # A reply's likeness to the rest of that message counts only so far against it.
_TELLING_TERM = 0.4  # How like the words one of them must be, alone.
_OF_PERSON = 2  # The most words in a person's name.
_LONGEST_REPLY = 8  # Turns, with those of tools.


def said_again(sayings: Sayings, words: Sequence[str]) -> Iterator[tuple[Saying, bool]]:
    """The stored clauses that restate the words, the closest first, and whether each may be erased.

    It may if it surely says no more than they do, or if no person said it.
    """
    found, telling = sayings.near(words), _telling_terms(sayings, words)
    alike = sayings.likeness([each.telling for each in found], words)
    names = [name for text in words for name in _names_in(text)]
    for each, likeness in sorted(zip(found, alike, strict=True), key=lambda pair: -pair[1]):
        least = _SAME if telling.isdisjoint(each.terms) else _SAME_WITH_TERM
        is_other_fact = each.entry and each.entry.expires_at is None
        if not is_other_fact:
            least = _SAME_WITH_NAME if _has_any(each, names) else least - _OF_NO_ENTRY
        if likeness >= least:
            yield each, likeness >= _SURELY_SAME or not each.row.speaker.is_person


def clauses_about(sayings: Sayings, found: Sequence[Saying], words: Sequence[str]) -> list[Saying]:
    """Of some clauses from the same message as the words or the request, those on the words."""
    alike = sayings.likeness([each.words for each in found], words)
    return [each for each, likeness in zip(found, alike, strict=True) if likeness >= _BESIDE]


def restating(
    sayings: Sayings, found: Sequence[Saying], words: Sequence[str], rest: Sequence[str] = ()
) -> list[Saying]:
    """Of some replies' clauses, those that restate the words.

    `rest` is what stays of the message that they answer.
    """
    telling = _telling_terms(sayings, words) if found else set()
    sentences = [each.row.text[slice(*each.sentence)] for each in found]
    own, other = (sayings.likeness(sentences, each) for each in (words, rest))
    return [
        each
        for each, sentence, likeness, rival in zip(found, sentences, own, other, strict=True)
        if len(Sentence(sentence))  # "Got it!" tells nothing.
        if likeness >= max(_IN_REPLY, _OF_REST * rival) or not telling.isdisjoint(each.terms)
    ]


def replies_to(op: Operation, turn: Row) -> list[Row]:
    """They may still wait in the queue."""
    if not (turn.turn_number and turn.speaker.is_person):
        return []
    numbers = range(turn.turn_number + 1, turn.turn_number + 1 + _LONGEST_REPLY)
    with op.read() as tables:
        later = tables.memories.with_seqs(tables.threads.memories_in([*numbers]))
    later.sort(key=lambda row: row.turn_number or 0)
    return list(takewhile(lambda row: not row.speaker.is_person, later))


def _names_in(text: str) -> list[set[str]]:
    return [found for name in names_by_rule(text) if (found := set(terms(name)))]


def _has_any(saying: Saying, names: Sequence[set[str]]) -> bool:
    """Any part of a person's name. A longer one is a title, whose words are everyday words too."""
    held = saying.terms
    return any(name & held if len(name) <= _OF_PERSON else name <= held for name in names)


def _telling_terms(sayings: Sayings, words: Sequence[str]) -> set[str]:
    """The terms that carry most of the meaning: "lithium", in "I'm on lithium now"."""
    found = set()
    for text in words:
        singles = [word for word in dict.fromkeys(text.split()) if terms(word)]
        alike = sayings.likeness(singles, [text])
        least = min(_TELLING_TERM, max(alike, default=0))
        found |= {
            t for word, e in zip(singles, alike, strict=True) if e >= least for t in terms(word)
        }
    return found
