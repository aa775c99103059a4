"""What the reader costs, counted in tokens and words."""

import pytest
import spacy

from fadewell.reading import parser
from fadewell.reading.parser import Parser

MODEL = "en_core_web_sm"


@pytest.mark.parametrize("unit", ["🎉", "=", "_", "!?", "🎉 ", "👍🏽🎊", "-= ", "'s", "a.", "(("])
def test_a_long_run_is_one_token_and_the_words_around_it_are_read(unit):
    reader, text = Parser(MODEL), f"I live in Leeds. {unit * 2500} I don't eat meat."
    doc = parser._tokenize(reader._pipeline(), text)
    assert doc.text == text
    assert len(doc) < 15
    assert "not" in [token.norm_ for token in doc]
    [reading] = reader.parse([text])
    assert "Leeds" in reading.names
    assert reading.statements


def test_a_word_is_kept_apart_from_the_run_that_follows_it():
    doc = parser._tokenize(Parser(MODEL)._pipeline(), "I moved to Leeds" + "!" * 5000)
    assert [token.text for token in doc][3:] == ["Leeds", "!" * 5000]


def test_the_vocabulary_stops_growing(monkeypatch):
    monkeypatch.setattr(spacy, "load", lambda *_, **__: spacy.blank("en"))
    monkeypatch.setattr(parser, "_MOST_NEW_STRINGS", 1000)
    reader, sizes = Parser(MODEL), []
    for turn in range(200):
        [reading] = reader.parse(["see " + " ".join(f"ZX{turn}q{n}" for n in range(10))])
        assert reading.names
        sizes.append(len(reader._pipeline().vocab.strings))
    assert max(sizes) < sizes[0] + 1100
