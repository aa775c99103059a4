"""What the reader costs, counted in tokens and words."""

import pytest
import spacy
from spacy.language import Language

from fadewell.reading.parser import Parser

MODEL = "en_core_web_sm"
DOCS = []


@Language.component("keep_docs")
def keep_docs(doc):
    DOCS.append(doc)
    return doc


@pytest.fixture(scope="module")
def watched_model(tmp_path_factory):
    """The folder of a spaCy model that only puts what it is given in `DOCS`."""
    nlp = spacy.blank("en")
    nlp.add_pipe("keep_docs")
    nlp.to_disk(folder := tmp_path_factory.mktemp("model"))
    return str(folder)


def tokens_of(text, model):
    Parser(model).parse([text])
    return DOCS.pop()


@pytest.mark.parametrize("unit", ["🎉", "=", "_", "!?", "🎉 ", "👍🏽🎊", "-= ", "'s", "a.", "(("])
def test_a_long_run_is_one_token_and_the_words_around_it_are_read(watched_model, unit):
    text = f"I live in Leeds. {unit * 2500} I don't eat meat."
    doc = tokens_of(text, watched_model)
    assert doc.text == text
    assert len(doc) < 15
    assert "not" in [token.norm_ for token in doc]
    [reading] = Parser(MODEL).parse([text])
    assert "Leeds" in reading.names
    assert reading.statements


def test_a_word_is_kept_apart_from_the_run_that_follows_it(watched_model):
    doc = tokens_of("I moved to Leeds" + "!" * 5000, watched_model)
    assert [token.text for token in doc][3:] == ["Leeds", "!" * 5000]


def test_the_vocabulary_stops_growing(watched_model, monkeypatch):
    monkeypatch.setattr(spacy, "load", spacy.util.load_model)  # Other tests share one copy.
    reader, sizes = Parser(watched_model, most_new_strings=1000), []
    for turn in range(100):
        [reading] = reader.parse(["see " + " ".join(f"ZX{turn}q{n}" for n in range(10))])
        assert reading.names
        sizes.append(len(DOCS.pop().vocab.strings))
    assert max(sizes) < sizes[0] + 1100
