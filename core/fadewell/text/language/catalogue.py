"""The languages that are known, and what the libraries hold on each. All is loaded on first use."""

import re
import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple


class Language(NamedTuple):
    code: str  # ISO 639-1.
    script: str
    stemmer: str | None  # One of Snowball's, which a close relative may borrow.


LATIN = "latin"
SCRIPTS = {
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

# Each language's code and stemmer. Within a script, the more widely written come first.
_BY_SCRIPT = {
    LATIN: """es:spanish de:german fr:french pt:portuguese it:italian vi: id:indonesian tr:turkish
        pl:polish nl:dutch ro:romanian sv:swedish cs:czech hu:hungarian da:danish nb:norwegian
        fi:finnish ca:catalan hr:serbian sk:czech lt:lithuanian""",
    "cyrillic": "ru:russian uk:russian bg:russian",
    "greek": "el:greek",
    "armenian": "hy:armenian",
    "hebrew": "he:",
    "arabic": "ar:arabic fa:persian ur:",
    "devanagari": "hi:hindi ne:nepali",
    "bengali": "bn:",
    "tamil": "ta:tamil",
    "thai": "th:",
    "hangul": "ko:",
    "han": "zh: ja:",
}
LANGUAGES = [
    Language(code, script, stemmer or None)
    for script, listed in _BY_SCRIPT.items()
    for code, stemmer in (each.split(":") for each in listed.split())
]


def script_of(word: str) -> str:
    if word.isascii():
        return LATIN
    return next((name for name, letters in SCRIPTS.items() if letters.search(word)), LATIN)


@cache
def stop_words(language: Language) -> frozenset[str]:
    """From spaCy. An elided word, such as "l'", is given without its apostrophe."""
    listed = _data_module("spacy", f"lang/{language.code}/stop_words.py")["STOP_WORDS"]
    return frozenset(word.lower().rstrip("'’") for word in listed)


@cache
def date_words(language: Language) -> dict[str, Any]:
    """From dateparser, which builds on Unicode's CLDR."""
    path = f"data/date_translation_data/{language.code}.py"
    return dict(_data_module("dateparser", path)["info"])


def _data_module(package: str, path: str) -> dict[str, Any]:
    """Read one file of data without importing its package, which a search must not wait for."""
    if (spec := find_spec(package)) is None or spec.origin is None:
        raise ModuleNotFoundError(f"Fadewell needs {package}. Run `pip install {package}`.")
    return runpy.run_path(str(Path(spec.origin).parent / path))
