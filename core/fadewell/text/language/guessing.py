"""Which languages a text is in, told by its scripts, stop words and accents.

A short text often fits several related languages, so all the likeliest are named.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from fadewell.text.english import LOOKALIKES, STOP_WORDS
from fadewell.text.folding import LETTER, fold, without_vowel_marks
from fadewell.text.language.catalogue import LANGUAGES, LATIN, Language, script_of, stop_words

_SAMPLE = 2_000
_WORD = re.compile(rf"(?<![\w.])(?:(?!\d){LETTER})++(?!\.?\w)")  # Not part of a name in code.
_CONTRACTION = re.compile(r"['’](?:s|t|m|d|re|ve|ll)\b", re.IGNORECASE)
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u03ff\u1e00-\u1eff]+|[\u0370-\u03ff]{2,}")
# Frequent in English, and no common word of another language.
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|you|your|that|this|with|what|when|where|which|how|did|does|from|about|they"
    r"|would|it['’]s|i['’](?:m|ve|ll|d))\b",
    re.IGNORECASE,
)
_CHARS_PER_ENGLISH_WORD = 60
_ENOUGH = 2  # Signs of a language: its stop words, and its accents.
_SHORT = 4  # Letters. Articles and pronouns, such as "el" and "ich", are the surest signs.
_SURE_IN = ("es", "de", "fr", "pt", "it", "id", "nl")  # `LOOKALIKES` covers these languages.
_LEAST_SHARE = 0.2  # Of the words, for those signs.
_MOST_GUESSES = 3


def is_english(text: str, expected: Collection[Language] = ()) -> bool:
    """Whether a parser or a model that knows only English can read the text."""
    sample = text[:_SAMPLE]
    foreign = 0 if sample.isascii() else len(_OTHER_SCRIPT.findall(sample))
    if foreign and foreign >= sum(word in STOP_WORDS for word in _WORD.findall(sample.lower())):
        return False
    return all(language.script != LATIN for language in languages_of(text, expected))


def is_plainly_english(text: str) -> bool:
    """A quick test that most English passes, with no library loaded."""
    sample = text[:_SAMPLE]
    found = len(_ONLY_ENGLISH.findall(sample))
    return found > 0 and found * _CHARS_PER_ENGLISH_WORD >= len(sample)


def languages_of(text: str, expected: Collection[Language] = ()) -> list[Language]:
    """The text's languages besides English. One sign is enough for an `expected` language."""
    sample = text[:_SAMPLE]
    found: list[Language] = []
    if not sample.isascii():
        sample = unicodedata.normalize("NFC", without_vowel_marks(sample))
        found += _in_other_scripts(_OTHER_SCRIPT.findall(sample), sample.lower())
    if not is_plainly_english(sample):
        found += _in_latin_script(sample, expected)
    return found


def _in_other_scripts(runs: list[str], lowered: str) -> Iterator[Language]:
    scripts = {script_of(run) for run in runs} - {LATIN}
    words = set(_WORD.findall(lowered)) if scripts else set()
    for script in sorted(scripts):
        known = [language for language in LANGUAGES if language.script == script]
        yield from _likeliest({each: len(words & stop_words(each)) for each in known})


def _in_latin_script(sample: str, expected: Collection[Language]) -> list[Language]:
    written = [w for w in _WORD.findall(_CONTRACTION.sub("", sample)) if script_of(w) == LATIN]
    if len(written) < _ENOUGH and sample.isascii():
        return []
    english = {word.lower() for word in written} & STOP_WORDS
    # A capital after the first word marks a name, as in "Dan" or "Los Angeles".
    plain = (
        w
        for i, w in enumerate(written)
        if w.islower() or (w.istitle() and not i) or sample.isupper()
    )
    others = {word.lower() for word in plain} - english
    signs = _signs(others, english)
    least = max(_ENOUGH, _LEAST_SHARE * len(set(written)))
    scores = {
        language: score
        for language, count in signs.items()
        if count >= (1 if language in expected else least)
        and (score := count + len(english & stop_words(language))) > len(english)
    }
    return _likeliest(scores)


def _signs(words: set[str], english: set[str]) -> dict[Language, float]:
    """For each language, its stop words among these, and whether the accents are its own."""
    signs: dict[Language, float] = defaultdict(float)
    for word in words:
        for language in _languages_by_stop_word().get(word, ()):
            signs[language] += _weight(word, language, english)
    accents = {letter for word in words for letter in word if not letter.isascii()}
    fitting = Counter(language for a in accents for language in LANGUAGES if a in language.accents)
    for language, count in fitting.items():
        signs[language] += (1 if english else _ENOUGH) * count / max(fitting.values())
    return signs


def _weight(word: str, language: Language, english: set[str]) -> float:
    """A sure sign is enough by itself, unless the text also has a word that only English has."""
    if len(word) == 1 or word in LOOKALIKES:
        return 0.5
    is_sure = language.code in _SURE_IN and len(word) <= _SHORT and word in stop_words(language)
    return _ENOUGH if is_sure and english <= stop_words(language) else 1


def _likeliest(scores: dict[Language, float] | dict[Language, int]) -> list[Language]:
    best = max(scores.values(), default=0)
    return [language for language in LANGUAGES if scores.get(language) == best][:_MOST_GUESSES]


@cache
def _languages_by_stop_word() -> dict[str, set[Language]]:
    """With accents and without, as people type both."""
    found = defaultdict(set)
    for language in LANGUAGES:
        for word in stop_words(language) if language.script == LATIN else ():
            found[word].add(language)
            found[fold(word)].add(language)
    return dict(found)
