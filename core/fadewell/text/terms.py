"""Keyword terms: stemmed English, accent-free Latin scripts, and character pairs for CJK."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from fadewell.forking import no_fork
from fadewell.text.english import IRREGULAR_FORMS, STOP_WORDS
from fadewell.text.identifiers import identifiers

_CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LETTER = rf"(?:[^\W_{_CJK}]|[\u0900-\u0963\u0966-\u0dff])"  # Indic vowel signs are not \w.
_TOKEN = re.compile(rf"(?P<cjk>[{_CJK}]+)|{_LETTER}++(?:'{_LETTER}++)?(?:\+\+|#)?")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans({"đ": "d", "ø": "o", "ł": "l", "’": "'"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_VERSION_MARK = re.compile(r"\b[vV](?=\d+\.\d)")  # "v4.2" is "4.2".

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Lower the case and drop accents, so that "Đường" matches "duong"."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def words(text: str) -> list[str]:
    """The folded words of a text, less stop words. CJK runs give each character and each pair."""
    found: list[str] = []
    humps = " ".join(
        _CAMEL_HUMP.sub(" ", word) for word in text.split() if _CAMEL_HUMP.search(word)
    )
    for match in _TOKEN.finditer(fold(f"{text} {humps}")):
        token = match.group()
        if match.lastgroup == "cjk":
            found += token
            found += (token[i : i + 2] for i in range(len(token) - 1))
        elif (word := token.removesuffix("'s")) not in STOP_WORDS:
            found.append(word)
    return found


def terms(text: str) -> list[str]:
    """The text's words as they are indexed and searched, with repeats, then its identifiers."""
    text = _VERSION_MARK.sub("", text)
    return [stem(word) for word in (*words(text), *identifiers(fold(text)))]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with no_fork(), _stemmer_lock:
        return str(_stemmer.stemWord(IRREGULAR_FORMS.get(word, word)))
