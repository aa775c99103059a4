"""spaCy, loaded on the first write. Without its model, rules stand in."""

import logging
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fadewell.forking import no_fork
from fadewell.lazy import Lazy
from fadewell.text.entities import names_by_parse, names_by_rule, quantities
from fadewell.text.language import is_english
from fadewell.text.statements import Statement, extract_statements, standing_statements

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_PARSED_CHARS = 10_000  # A longer text is a document: its start is read for names alone.

_log = logging.getLogger("fadewell")


class Reading(NamedTuple):
    """What a text says. With no statements, it outdates nothing and nothing outdates it."""

    names: Sequence[str] = ()
    quantities: Sequence[str] = ()
    statements: Sequence[Statement] = ()
    standing: Sequence[str] = ()


class Parser:
    def __init__(self, model: str) -> None:
        self._model = model
        self._pipeline = Lazy(self._load)
        self._lock = threading.Lock()

    def is_available(self) -> bool:
        return self._pipeline() is not None

    def read(self, texts: Sequence[str], *, quickly: bool = False) -> list[Reading]:
        """`quickly` takes names from the tagger alone, which halves the time."""
        english = list(dict.fromkeys(text for text in texts if is_english(text)))
        readings = {}
        if english and (nlp := self._pipeline()):
            with no_fork(), self._lock:
                starts = (text[:_PARSED_CHARS] for text in english)
                docs = nlp.pipe(starts, batch_size=32, disable=["ner"] if quickly else [])
                readings = {text: _read(text, doc) for text, doc in zip(english, docs, strict=True)}
        return [readings.get(text) or read_by_rule(text) for text in texts]

    def _load(self) -> "Language | None":
        if not self._model:
            return None
        import spacy

        try:
            return spacy.load(self._model, exclude=("parser",))  # Statements are read from tags.
        except OSError:
            _log.warning(
                "The spaCy model %s is not installed, so changed facts are kept side by side and "
                "no profile is built. Install it with: python -m spacy download %s",
                *(self._model, self._model),
            )
            return None


def read_by_rule(text: str) -> Reading:
    return Reading(names=names_by_rule(text))


def _read(text: str, doc: "Doc") -> Reading:
    names = list(dict.fromkeys(names_by_parse(doc) + names_by_rule(text)))
    if len(text) > _PARSED_CHARS:
        return Reading(names, quantities(doc))
    statements = extract_statements(doc)
    return Reading(names, quantities(doc), statements, standing_statements(statements))
