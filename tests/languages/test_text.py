"""Telling languages apart, and their terms and relative days."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.text.dates import describe, find_periods
from fadewell.text.language import is_english
from fadewell.text.language.catalogue import LANGUAGES, date_words, stop_words
from fadewell.text.language.guessing import languages_of
from fadewell.text.language.stemming import stem_with
from fadewell.text.sentences import split_sentences
from fadewell.text.terms import index_terms, plain_terms, terms

WEDNESDAY = datetime(2025, 1, 8, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Ich wohne in Berlin."),
        ("es", "me gusta el cafe"),
        ("fr", "J'habite à Lyon"),
        ("pt", "Eu moro em Lisboa"),
        ("it", "Ho comprato una bici"),
        ("nl", "Ik woon in Utrecht"),
        ("pl", "Kupiłem nowy rower"),
        ("tr", "Kızım fıstığa alerjik"),
        ("id", "Saya tinggal di Jakarta"),
        ("vi", "tôi không ăn thịt"),
        ("ru", "Я живу в Москве"),
        ("zh", "周五在Kyoto开预算会议"),
    ],
)
def test_a_short_text_shows_its_language(code, text):
    assert code in [language.code for language in languages_of(text)]
    assert not is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "son car insurance",
        "Dan met Sara in Los Angeles",
        "I love crème brûlée",
        "I live in 東京",
        "EU passport expires 2031",
        "plot x y z",
        "see example.de or user_de.py",
        "α = 0.05",
    ],
)
def test_english_with_a_foreign_look_is_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    ("name", "most_mistaken", "least_named"), [("tuned", 2, 102), ("untuned", 1, 77)]
)
def test_the_documented_figures_for_short_messages(name, most_mistaken, least_named):
    path = Path(__file__).parents[1] / f"data/short-messages-{name}.txt"
    lines = path.read_text("utf-8").splitlines()
    mistaken = named = 0
    for code, text in (line.split(" ", 1) for line in lines):
        mistaken += code == "en" and not is_english(text)
        named += code in [language.code for language in languages_of(text)]
    assert mistaken <= most_mistaken
    assert named >= least_named


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Mañana por la mañana voy al dentista", {"Mañana": "2025-01-09"}),
        ("manana voy al medico", {"manana": "2025-01-09"}),
        ("Tengo examen pasado mañana", {"pasado mañana": "2025-01-10"}),
        ("Me mudé la semana pasada", {"la semana pasada": "2024-12-30..2025-01-05"}),
        ("gestern Zahnarzt", {"gestern": "2025-01-07"}),
        ("Ich war vor drei Tagen krank", {"vor drei Tagen": "2025-01-05"}),
        ("Guten Morgen, ich bin hier", {}),
        ("Aujourd’hui je suis malade", {"Aujourd’hui": "2025-01-08"}),
        ("我昨天去了北京，3天后回来", {"昨天": "2025-01-07", "3天后": "2025-01-11"}),
        ("一昨日は雨でした", {"一昨日": "2025-01-06"}),
        ("Hôm qua tôi đi Huế", {"Hôm qua": "2025-01-07"}),
        ("Позавчера был завтрак", {"Позавчера": "2025-01-06"}),
        ("سأسافر غدا", {"غدا": "2025-01-09"}),
        ("मैं कल दिल्ली गया", {}),  # Both yesterday and tomorrow.
        ("Call Kim Morgen", {}),
        ("Maine trip", {}),
    ],
)
def test_relative_days(text, days):
    assert {m.phrase: describe(m.period) for m in find_periods(text, WEDNESDAY)} == days


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("с собакой", "собаки"),
        ("الفندق", "فندق"),
        ("وَالْكِتَابُ", "كتاب"),
        ("dans l'appartement", "les appartements"),
        ("mit den Kindern", "das Kind ist da"),
    ],
)
def test_forms_of_a_word_share_a_term(one, other):
    assert set(terms(one)) & set(terms(other))


def test_stop_words_carry_no_topic_but_can_be_found():
    text = "La llave está en el cajón"
    assert not {"la", "esta", "en", "el"} & set(terms(text))
    assert set(plain_terms(text)) < set(index_terms(text))
    assert {"жена", "работа"} <= set(terms("моя жена и ее работа"))
    assert "cho" in terms("Con chó của tôi")  # A dog, though "cho" is a stop word.


def test_sentences_end_as_their_script_ends_them():
    assert split_sentences("मैं यहाँ हूँ। तुम कहाँ हो?") == ["मैं यहाँ हूँ।", "तुम कहाँ हो?"]
    assert split_sentences("أين أنت؟ أنا هنا") == ["أين أنت؟", "أنا هنا"]


def test_the_libraries_hold_every_language():
    for language in LANGUAGES:
        assert len(stop_words(language)) > 40
        assert "1 day ago" in date_words(language)["relative-type"]
        assert language.stemmer is None or stem_with(language.stemmer, "x") == "x"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text(max_size=8) | st.sampled_from(["el", "hace 999 años", "вчера", "l'", "昨天"]))
)
def test_any_text_can_be_read(pieces):
    text = " ".join(pieces)
    assert set(terms(text)) <= set(index_terms(text))
    assert all(mention.phrase in text for mention in find_periods(text, WEDNESDAY))


def test_plain_english_loads_no_library():
    program = """
import sys, datetime
from fadewell.text import dates, terms
def read(text): terms.terms(text), dates.find_periods(text, datetime.datetime.now())
read("Where did I leave the keys yesterday?")
assert not {"py3langid", "spacy", "dateparser"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
