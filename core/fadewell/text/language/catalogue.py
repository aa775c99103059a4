"""The languages that are known, and what the libraries hold on each. All is loaded on first use."""

import re
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from fadewell.runtime.forking import no_fork


class Language(NamedTuple):
    code: str  # ISO 639-1.
    script: str
    stemmer: str | None  # One of Snowball's, which a close relative may borrow.

    @property
    def model_code(self) -> str:
        """Its name in py3langid."""
        return "no" if self.code == "nb" else self.code


LATIN = "latin"
_SCRIPTS = {
    "cyrillic": re.compile("[\u0400-\u052f]"),
    "greek": re.compile("[\u0370-\u03ff]{2}"),  # A single letter is mathematics.
    "armenian": re.compile("[\u0531-\u0587]"),
    "hebrew": re.compile("[\u05d0-\u05ea]"),
    "arabic": re.compile("[\u0620-\u06d3]"),
    "devanagari": re.compile("[\u0900-\u097f]"),
    "bengali": re.compile("[\u0980-\u09ff]"),
    "tamil": re.compile("[\u0b80-\u0bff]"),
    "thai": re.compile("[\u0e00-\u0e7f]"),
    "hangul": re.compile("[\uac00-\ud7af]"),
    "han": re.compile("[\u3040-\u30ff\u3400-\u9fff]"),
}

# Within a script, the more widely written come first.
LANGUAGES = [
    Language("es", LATIN, "spanish"),
    Language("de", LATIN, "german"),
    Language("fr", LATIN, "french"),
    Language("pt", LATIN, "portuguese"),
    Language("it", LATIN, "italian"),
    Language("vi", LATIN, None),
    Language("id", LATIN, "indonesian"),
    Language("tr", LATIN, "turkish"),
    Language("pl", LATIN, "polish"),
    Language("nl", LATIN, "dutch"),
    Language("ro", LATIN, "romanian"),
    Language("sv", LATIN, "swedish"),
    Language("cs", LATIN, "czech"),
    Language("hu", LATIN, "hungarian"),
    Language("da", LATIN, "danish"),
    Language("nb", LATIN, "norwegian"),
    Language("fi", LATIN, "finnish"),
    Language("ca", LATIN, "catalan"),
    Language("hr", LATIN, "serbian"),
    Language("sk", LATIN, "czech"),
    Language("lt", LATIN, "lithuanian"),
    Language("ru", "cyrillic", "russian"),
    Language("uk", "cyrillic", "russian"),
    Language("bg", "cyrillic", "russian"),
    Language("el", "greek", "greek"),
    Language("hy", "armenian", "armenian"),
    Language("he", "hebrew", None),
    Language("ar", "arabic", "arabic"),
    Language("fa", "arabic", "persian"),
    Language("ur", "arabic", None),
    Language("hi", "devanagari", "hindi"),
    Language("ne", "devanagari", "nepali"),
    Language("bn", "bengali", None),
    Language("ta", "tamil", "tamil"),
    Language("th", "thai", None),
    Language("ko", "hangul", None),
    Language("zh", "han", None),
    Language("ja", "han", None),
]


def script_of(word: str) -> str:
    if word.isascii():
        return LATIN
    return next((name for name, letters in _SCRIPTS.items() if letters.search(word)), LATIN)


@cache
def stop_words(language: Language) -> frozenset[str]:
    """From spaCy, since the lists of lighter libraries hold words such as "work" and "husband".

    An elided word, such as "l'", is given without its apostrophe.
    """
    with no_fork():
        listed = import_module(f"spacy.lang.{language.code}.stop_words").STOP_WORDS
    return frozenset(word.lower().rstrip("'’") for word in listed)


@cache
def date_words(language: Language) -> dict[str, Any]:
    """From dateparser, which builds on Unicode's CLDR."""
    with no_fork():
        return dict(import_module(f"dateparser.data.date_translation_data.{language.code}").info)
