"""The default reader: spaCy, loaded on the first write. Without its model, rules stand in."""

import importlib.util
import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fadewell.forking import no_fork
from fadewell.lazy import Lazy
from fadewell.text.entities import names_by_parse, names_by_rule, quantities
from fadewell.text.language import is_english
from fadewell.text.reader import Reading, read_by_rule
from fadewell.text.statements import extract_statements, standing_statements

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

RULES_VERSION = 1  # Raise it in any release that analyses a text differently.

_PARSED_CHARS = 10_000  # A longer text is a document: its start is read for names alone.

_log = logging.getLogger("fadewell")


class SpacyReader:
    def __init__(self, model: str) -> None:
        self._model = model
        self._pipeline = Lazy(self._load)
        self._lock = threading.Lock()
        # The same rules count for more with a model, so installing one has old texts read again.
        self.version = 2 * RULES_VERSION + _is_installed(model)

    def problems(self) -> list[str]:
        if self._model and self._pipeline() is None:
            return [f"The spaCy model is missing. Run `python -m spacy download {self._model}`."]
        return []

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


def _is_installed(model: str) -> bool:
    """Found without importing spaCy, which a search must never wait for."""
    if model.isidentifier() and importlib.util.find_spec(model):
        return True
    return bool(model) and Path(model).is_dir()


def _read(text: str, doc: "Doc") -> Reading:
    names = list(dict.fromkeys(names_by_parse(doc) + names_by_rule(text)))
    if len(text) > _PARSED_CHARS:
        return Reading(names, quantities(doc))
    statements = extract_statements(doc)
    return Reading(names, quantities(doc), statements, standing_statements(statements))
