"""Which languages a text is in, by py3langid. Its model is slow to load, so English avoids it.

Foreign text gets no statements or profile entries, so a text in doubt is English.

On `tests/data/short-messages-tuned.txt`, fastText is lighter but less accurate, and Lingua is no
more accurate and takes 8 s and 570 MB to load.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from fadewell.errors import StorageError
from fadewell.runtime.forking import no_fork
from fadewell.runtime.lazy import Lazy
from fadewell.runtime.recent import Recent
from fadewell.text.english import STOP_WORDS
from fadewell.text.folding import LETTER, fold, without_vowel_marks
from fadewell.text.language.catalogue import LANGUAGES, LATIN, Language, script_of

_SAMPLE = 2_000
_WORD = re.compile(rf"(?<![\w.])(?:(?!\d){LETTER}|['’]\b)++(?!\.?\w)")  # Not a name in code.
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u03ff\u1e00-\u1eff]+|[\u0370-\u03ff]{2,}")
# Frequent in English, and no common word of another language.
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|you|your|that|this|with|what|when|where|which|how|did|does|from|about|they"
    r"|would|it['’]s|i['’](?:m|ve|ll|d))\b",
    re.IGNORECASE,
)
_CHARS_PER_ENGLISH_WORD = 60
_FEWEST_WORDS = 2
_ENGLISH_WEIGHT = 14  # Another language must be this many times as likely.
_EXPECTED_WEIGHT = 5  # For a language that the user's memories hold.
_MOST_GUESSES = 3

_ascii_is_english = ContextVar("ascii_is_english", default=False)
_recent = Recent[dict[str, float]](128)  # Many steps of one write ask about the same text.


@contextmanager
def taking_ascii_for_english() -> Iterator[None]:
    """Within this block, all ASCII text is plainly English."""
    token = _ascii_is_english.set(True)
    try:
        yield
    finally:
        _ascii_is_english.reset(token)


def is_english(text: str, expected: Collection[Language] = ()) -> bool:
    """Whether a parser or a model that knows only English can read the text."""
    sample = text[:_SAMPLE]
    foreign = 0 if sample.isascii() else len(_OTHER_SCRIPT.findall(sample))
    if foreign and foreign >= sum(word in STOP_WORDS for word in _WORD.findall(sample.lower())):
        return False
    return not _in_latin_script(sample, expected)


def is_plainly_english(text: str) -> bool:
    """A quick test that most English passes, with no model loaded."""
    sample = text[:_SAMPLE]
    if _ascii_is_english.get() and sample.isascii():
        return True
    found = len(_ONLY_ENGLISH.findall(sample))
    return found > 0 and found * _CHARS_PER_ENGLISH_WORD >= len(sample)


def languages_of(text: str, expected: Collection[Language] = ()) -> list[Language]:
    """The text's languages besides English. A short text may fit a few related ones."""
    sample = text[:_SAMPLE]
    found = _in_latin_script(sample, expected)
    words = [] if sample.isascii() else without_vowel_marks(sample).split()
    for script in sorted({script_of(word) for word in words} - {LATIN}):
        found += _likeliest([w for w in words if script_of(w) == script], script, expected)
    return found


def _in_latin_script(sample: str, expected: Collection[Language]) -> list[Language]:
    if is_plainly_english(sample):
        return []
    words = [word for word in _WORD.findall(sample) if script_of(word) == LATIN]
    if sum(len(word) > 1 for word in words) < _FEWEST_WORDS:  # Lone letters are often symbols.
        return []
    # Accents may be on borrowed words, as in "I love crème brûlée", so it is tried without them.
    has_english = any(word.lower() in STOP_WORDS for word in words)
    if has_english and not _likeliest([fold(word) for word in words], LATIN, expected):
        return []
    # A capital after the first word marks a name, as in "Dan" or "Los Angeles".
    unnamed = [w for place, w in enumerate(words) if w.islower() or (w.istitle() and not place)]
    return _likeliest(unnamed or words, LATIN, expected)


def _likeliest(words: list[str], script: str, expected: Collection[Language]) -> list[Language]:
    """Those that beat English, and are at least half as likely as the best."""
    # The spaces let the model see how the first word starts and the last one ends.
    chances = _chances(f" {' '.join(words).lower()} ")
    scores = {
        language: chances[language.model_code] * (_EXPECTED_WEIGHT if language in expected else 1)
        for language in LANGUAGES
        if language.script == script
    }
    ranked = sorted(scores, key=lambda language: -scores[language])[:_MOST_GUESSES]
    english = _ENGLISH_WEIGHT * chances["en"] if script == LATIN else 0
    return [each for each in ranked if scores[each] >= max(english, scores[ranked[0]] / 2)]


def _chances(text: str) -> dict[str, float]:
    if (chances := _recent.get(text)) is None:
        with no_fork():
            _recent.add(text, chances := dict(_identifier().rank(text)))
    return chances


@Lazy
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:
        raise StorageError(
            f"Cannot unpack the model that identifies languages ({error.strerror}). It needs a "
            "writable folder for temporary files, with free space. Make room, or set TMPDIR."
        ) from error
    identifier.set_languages(["en", *(language.model_code for language in LANGUAGES)])
    return identifier
