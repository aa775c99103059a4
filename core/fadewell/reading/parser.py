"""Names and statements by spaCy, which is loaded on the first write.."""

import gc
import importlib.util
import logging
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fadewell.reading.grammar import Statement, extract_statements
from fadewell.runtime.forking import no_fork
from fadewell.runtime.lazy import Lazy
from fadewell.text.entities import names_by_parse, names_by_rule, quantities
from fadewell.text.language import is_english

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


_PARSED_CHARS = 10_000  # A longer text is a document: its start is read for names alone.
# spaCy peels symbols off a word one at a time, in quadratic time, and then tags each of them.
# So a long run of symbols, or of anything without a space, is made one token beforehand.
_SYMBOL = r"(?:[^\w\s]|_)"
_ONE_TOKEN = re.compile(rf"((?:{_SYMBOL} ?){{16,}}|(?:(?!{_SYMBOL}{{16}})\S){{100,}}(?<=\w) ?)")

_log = logging.getLogger("fadewell")


class Parsed(NamedTuple):
    names: Sequence[str]
    quantities: Sequence[str] = ()
    statements: Sequence[Statement] = ()


class Parser:
    """spaCy keeps every word that it meets, so it is reloaded after `most_new_strings` of them."""

    def __init__(self, model: str, most_new_strings: int = 50_000) -> None:
        self._model = model
        self._most_new_strings = most_new_strings
        self._pipeline = Lazy(self._load)
        self._lock = threading.Lock()
        self._strings_at_load = 0
        self.is_installed = _is_installed(model)

    def problems(self) -> list[str]:
        if self._model and self._pipeline() is None:
            return [f"The spaCy model is missing. Run `python -m spacy download {self._model}`."]
        return []

    def parse(self, texts: Sequence[str], *, quickly: bool = False) -> list[Parsed]:
        """`quickly` takes names from the tagger alone, which halves the time."""
        english = list(dict.fromkeys(text for text in texts if is_english(text)))
        parsed = {}
        if english:
            with no_fork(), self._lock:
                self._drop_if_grown()
                parsed = self._parse(english, quickly)
        return [parsed.get(text) or Parsed(names_by_rule(text)) for text in texts]

    def is_imperative(self, sentence: str) -> bool:
        """The tagger takes "Set" or "Copy" for a noun, unless "please" goes before it."""
        with no_fork(), self._lock:
            if (nlp := self._pipeline()) is None:
                return False
            asked = f"Please {sentence[:1].lower()}{sentence[1:]}"
            verbs = nlp(_tokenize(nlp, asked), disable=["ner"])[1:2]
            return any(each.tag_ == "VB" and each.lemma_ == each.lower_ for each in verbs)

    def _parse(self, texts: list[str], quickly: bool) -> dict[str, Parsed]:
        if (nlp := self._pipeline()) is None:
            return {}
        starts = (_tokenize(nlp, text[:_PARSED_CHARS]) for text in texts)
        docs = nlp.pipe(starts, batch_size=32, disable=["ner"] if quickly else [])
        return {text: _read(text, doc) for text, doc in zip(texts, docs, strict=True)}

    def _drop_if_grown(self) -> None:
        """A `memory_zone` would free the words, but not the lemmatizer's cache of them."""
        nlp = self._pipeline()
        if nlp and len(nlp.vocab.strings) > self._strings_at_load + self._most_new_strings:
            self._pipeline = Lazy(self._load)
            del nlp
            gc.collect()  # A pipeline refers to itself, and would linger beside the next one.

    def _load(self) -> "Language | None":
        if not self._model:
            return None
        import spacy

        try:
            nlp = spacy.load(self._model, exclude=("parser",))  # Statements are read from tags.
        except OSError:
            _log.warning(
                "The spaCy model %(name)s is not installed, so changed facts are kept side by "
                "side. Install it with: python -m spacy download %(name)s",
                {"name": self._model},
            )
            return None
        self._strings_at_load = len(nlp.vocab.strings)
        return nlp


def _tokenize(nlp: "Language", text: str) -> "Doc":
    from spacy.tokens import Doc

    pieces = _ONE_TOKEN.split(text)  # Every second piece is a run.
    if len(pieces) == 1:
        return nlp.make_doc(text)
    docs = [
        Doc(nlp.vocab, [piece.rstrip(" ")], [piece.endswith(" ")]) if n % 2 else nlp.make_doc(piece)
        for n, piece in enumerate(pieces)
        if piece
    ]
    return Doc.from_docs(docs, ensure_whitespace=False)


def _is_installed(model: str) -> bool:
    """Found without importing spaCy, which a search must never wait for."""
    if model.isidentifier() and importlib.util.find_spec(model):
        return True
    return bool(model) and Path(model).is_dir()


def _read(text: str, doc: "Doc") -> Parsed:
    names = list(dict.fromkeys(names_by_parse(doc) + names_by_rule(text)))
    if len(text) > _PARSED_CHARS:
        return Parsed(names, quantities(doc))
    return Parsed(names, quantities(doc), extract_statements(doc))
