"""Letters as search compares them."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"  # Indic vowel signs are not \w.

_ACCENT = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans({"đ": "d", "ø": "o", "ł": "l", "’": "'"})
_VOWEL_MARK = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]")


def fold(text: str) -> str:
    """Lower the case and drop accents, so that "Đường" matches "duong"."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def without_vowel_marks(text: str) -> str:
    """Arabic and Hebrew as they are mostly written."""
    return text if text.isascii() else _VOWEL_MARK.sub("", text)
