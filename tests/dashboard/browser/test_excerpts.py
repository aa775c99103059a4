import pytest

FILLER = "Stir it now and then, and add water if it sticks. " * 30
REPLY = f"### Curry\n- Fry an onion.\n{FILLER}\n### Tacos\n- Mash the beans, with cumin.\n{FILLER}"
CALL = "async ([name, ...given]) => (await import('./excerpts.js'))[name](...given)"


@pytest.fixture
def call(page, visit):
    visit()
    return lambda *name_and_arguments: page.evaluate(CALL, list(name_and_arguments))


def kept(pieces):
    return [text for text, is_kept in pieces if is_kept]


def test_kept_words_are_found_deep_in_a_reply_and_the_rest_is_short(call):
    for shown, marked in [
        ("### Tacos - Mash the beans, with cumin.", ["Tacos\n- Mash the beans, with cumin."]),
        ("Fry an onion; Mash the…with cumin…", ["Fry an onion.", "Mash the", "with cumin."]),
    ]:
        assert kept(pieces := call("compared", REPLY, shown)) == marked
        assert sum(len(text) for text, _ in pieces) < 400


def test_a_text_that_is_no_excerpt_is_shown_itself(call):
    for shown in ("Two dinners were suggested.", "🙂"):
        assert call("compared", REPLY, shown) == [[shown, True]]


def test_a_short_text_keeps_every_character(call):
    pieces = call("compared", text := "我住在河内。你好吗？ (ok!)", "你好吗？")
    assert "".join(words for words, _ in pieces) == text
    assert kept(pieces) == ["你好吗？"]


def test_a_row_starts_near_the_match(call):
    assert "cumin" in call("fromMatch", REPLY, "the CUMIN (?")[:130]
    assert call("fromMatch", REPLY, "spices").startswith("### Curry")
    assert call("fromMatch", " Mash the beans.", "beans").endswith("Mash the beans.")
