"""The names in a text: people, places, products and codes."""

import re
from typing import TYPE_CHECKING

from fadewell.text.sentences import split_sentences
from fadewell.text.terms import words

if TYPE_CHECKING:
    from spacy.tokens import Doc

_WORD = re.compile(r"\w(?:[\w.+#-]{0,60}[\w+#])?")
_QUANTITIES = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})
_LONGEST_NAME = 80


def names_by_rule(text: str) -> list[str]:
    """Runs of capitalised words inside a sentence, and codes such as ZX-4417 or FastAPI."""
    names: list[str] = []
    for sentence in split_sentences(text):
        last = None  # The position of the last word of a name.
        for position, word in enumerate(_WORD.findall(sentence)):
            if not word.islower() and _looks_like_a_name(position, word):
                names.append(f"{names.pop()} {word}" if last == position - 1 else word)
                last = position
    return _usable(names)


def names_by_parse(doc: "Doc") -> list[str]:
    """Proper nouns and spaCy's entities. Its labels are unreliable, except for quantities."""
    proper = [token.text for token in doc if token.pos_ == "PROPN" and not token.is_lower]
    return _usable([e.text for e in doc.ents if e.label_ not in _QUANTITIES] + proper)


def quantities(doc: "Doc") -> list[str]:
    dated = [entity.text for entity in doc.ents if entity.label_ in _QUANTITIES]
    return dated or [token.text for token in doc if token.like_num]


def _looks_like_a_name(position: int, word: str) -> bool:
    if word[0].isdigit():
        return False
    is_code = not word[1:].islower() and len(word) > 2 and word.lower() != word
    return (is_code or (position > 0 and word[0].isupper())) and bool(words(word))


def _usable(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if 1 < len(name) <= _LONGEST_NAME and words(name)]
