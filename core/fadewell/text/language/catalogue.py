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
    accents: str = ""  # Its Latin letters beyond ASCII.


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

_VIETNAMESE = "àáảãạăằắẳẵặâầấẩẫậđèéẻẽẹêềếểễệìíỉĩịòóỏõọôồốổỗộơờớởỡợùúủũụưừứửữựỳýỷỹỵ"

# Within a script, the more widely written come first.
LANGUAGES = [
    Language("es", LATIN, "spanish", "áéíñóúü"),
    Language("de", LATIN, "german", "äöüß"),
    Language("fr", LATIN, "french", "àâçéèêëîïôùûœ"),
    Language("pt", LATIN, "portuguese", "áàâãçéêíóôõú"),
    Language("it", LATIN, "italian", "àèéìòù"),
    Language("vi", LATIN, None, _VIETNAMESE),
    Language("id", LATIN, "indonesian"),
    Language("tr", LATIN, "turkish", "çğıöşü"),
    Language("pl", LATIN, "polish", "ąćęłńóśźż"),
    Language("nl", LATIN, "dutch", "éëï"),
    Language("ro", LATIN, "romanian", "ăâîșțşţ"),
    Language("sv", LATIN, "swedish", "åäö"),
    Language("cs", LATIN, "czech", "áčďéěíňóřšťúůýž"),
    Language("hu", LATIN, "hungarian", "áéíóöőúüű"),
    Language("da", LATIN, "danish", "åæø"),
    Language("nb", LATIN, "norwegian", "åæø"),
    Language("fi", LATIN, "finnish", "äö"),
    Language("ca", LATIN, "catalan", "àçéèíïóòúü"),
    Language("hr", LATIN, "serbian", "čćđšž"),
    Language("sk", LATIN, "czech", "áäčďéíĺľňóôŕšťúýž"),
    Language("lt", LATIN, "lithuanian", "ąčęėįšųūž"),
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
    """An elided word, such as "l'", is given without its apostrophe."""
    with no_fork():
        from stop_words import get_stop_words
        from stopwordsiso import stopwords

    # Stopwords ISO has more languages, but its Russian list holds nouns such as "wife" and "house".
    code = "no" if language.code == "nb" else language.code
    listed = get_stop_words(code) if language.script == "cyrillic" else stopwords(code)
    return frozenset(word.lower().rstrip("'’") for word in listed)


@cache
def date_words(language: Language) -> dict[str, Any]:
    """From dateparser, which builds on Unicode's CLDR."""
    with no_fork():
        return dict(import_module(f"dateparser.data.date_translation_data.{language.code}").info)
