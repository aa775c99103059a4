"""Relative days in other languages, such as "gestern", "hace 3 días" and "上周"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from fadewell.text.dates import day_ranges
from fadewell.text.dates.day_ranges import DayRange
from fadewell.text.english import STOP_WORDS
from fadewell.text.folding import LETTER, fold, without_vowel_marks
from fadewell.text.language.catalogue import LANGUAGES, LATIN, Language, date_words
from fadewell.text.language.guessing import is_plainly_english, languages_of

_MEANING = re.compile(r"(?P<ahead>in )?(?P<count>\d+|\\1) (?P<unit>day|week|month|year)(?(1)| ago)")
_NUMBER_GROUP = re.compile(r"\(\\d[^)]*\)")
_UNSPACED_SCRIPTS = ("han", "hangul", "thai")
_FEW_WORDS = 3
_TELLING_LETTERS = 5  # A shorter word, such as Hungarian "ma", could be in any language.
# Where "tomorrow" is also the word for morning, these before it make it the morning.
_MORNING = {
    "es": r"\b(?:la|esta|esa|aquella|una|cada|media|de|toda) mañana",
    "de": r"\b(?:guten|heute|gestern|am|jeden|den|diesen|der|einen|morgen|\w+tag) morgen",
    "nl": r"\b(?:goede|elke|iedere|deze|de|die) morgen",
}
# Missing from the data, and misread without this, since each holds a shorter phrase.
_SUPPLEMENT = {
    "es": {"in 2 day": "pasado mañana", "2 day ago": "antes de ayer"},
    "pt": {"in 2 day": "depois de amanhã", "2 day ago": "antes de ontem"},
    "it": {"2 day ago": "l'altro ieri"},
}


class Day(NamedTuple):
    start: int
    end: int
    span: DayRange


class _Phrase(NamedTuple):
    pattern: re.Pattern[str]
    unit: str
    direction: int
    steps: int | None  # None where the text gives it.


def relative_days(text: str, today: date) -> list[Day]:
    """The foreign phrases in a text, the longest where they overlap.

    One with two meanings, as Hindi "कल" is both yesterday and tomorrow, is passed over.
    """
    meanings = defaultdict(set)
    # A day's name bears a guess out, so a weak one will do.
    for language in languages_of(text, expected=LANGUAGES) or _languages_of_a_fragment(text):
        for day in _find(language, text, today):
            meanings[day.start, day.end].add(day.span)
    found, done = [], 0
    for start, end in sorted(meanings, key=lambda place: (place[0], -place[1])):
        if start >= done:
            done = end
            if len(meant := meanings[start, end]) == 1:
                found.append(Day(start, end, meant.pop()))
    return found


def _find(language: Language, text: str, today: date) -> Iterator[Day]:
    morning = _MORNING.get(language.code)
    mornings = {m.end() for m in re.finditer(_spellings(morning), text, re.I)} if morning else ()
    for phrase in _phrases(language):
        for match in phrase.pattern.finditer(text):
            if match.end() in mornings:
                continue
            if phrase.steps is None:
                said = match[match.lastindex or 0].lower()
                count = _numbers(language).get(fold(said)) or int(said)
                span = day_ranges.around(phrase.unit, today, phrase.direction * count)
            else:
                span = day_ranges.shifted(phrase.unit, today, phrase.direction * phrase.steps)
            yield Day(*match.span(), span)


def _languages_of_a_fragment(text: str) -> list[Language]:
    """In "gestern Zahnarzt", the day is itself the only sign of the language."""
    words = text.lower().split(maxsplit=_FEW_WORDS)
    if len(words) > _FEW_WORDS or not STOP_WORDS.isdisjoint(words) or is_plainly_english(text):
        return []
    # A capital after the first word marks a name, as in "Kim Morgen".
    plain = [word for place, word in enumerate(text.split()) if not place or word.islower()]
    named = (_languages_by_day().get(word.lower().strip(".,:;!?¿¡")) for word in plain)
    return [language for language in named if language]


@cache
def _languages_by_day() -> dict[str, Language]:
    """With their accents, or "Maine" would be Romanian for tomorrow."""
    return {
        phrase: language
        for language in reversed(LANGUAGES)
        if language.script == LATIN
        for meaning, phrases in date_words(language)["relative-type"].items()
        if " day" in meaning
        for phrase in phrases
        if len(phrase) >= _TELLING_LETTERS
    }


@cache
def _phrases(language: Language) -> list[_Phrase]:
    data = date_words(language)
    fixed = {key: [re.escape(each) for each in said] for key, said in data["relative-type"].items()}
    for key, said in _SUPPLEMENT.get(language.code, {}).items():
        fixed.setdefault(key, []).append(said)
    number = "|".join([r"(?<![\d.,])\d{1,3}", *_numbers(language)])
    start, end = (
        ("", "") if language.script in _UNSPACED_SCRIPTS else (f"(?<!{LETTER})", f"(?!{LETTER})")
    )
    found = []
    for key, patterns in (fixed | data.get("relative-type-regex", {})).items():
        if meaning := _MEANING.fullmatch(key):
            either = "|".join(map(_spellings, sorted(patterns, key=len, reverse=True)))
            either = _NUMBER_GROUP.sub(lambda _: f"({number})", either)
            count = int(meaning["count"]) if meaning["count"].isdigit() else None
            pattern = re.compile(f"{start}(?:{either}){end}", re.IGNORECASE)
            found.append(_Phrase(pattern, meaning["unit"], 1 if meaning["ahead"] else -1, count))
    return found


@cache
def _numbers(language: Language) -> dict[str, int]:
    """The numbers that the language's data spells out, such as "drei"."""
    pairs = (
        pair for each in date_words(language).get("simplifications", ()) for pair in each.items()
    )
    return {fold(word): int(n) for word, n in pairs if word.isalpha() and str(n).isdigit()}


def _spellings(pattern: str) -> str:
    """A pattern as it stands, or typed with no accents or vowel marks, with either apostrophe."""
    spelled = dict.fromkeys([pattern, fold(without_vowel_marks(pattern))])
    return "|".join(spelled).replace("'", "['’]")
