import pytest

from fadewell_dashboard.excerpts import compared, from_match

FILLER = "Stir it now and then, and add water if it sticks. " * 30
REPLY = f"### Curry\n- Fry an onion.\n{FILLER}\n### Tacos\n- Mash the beans, with cumin.\n{FILLER}"


def kept(original, shown):
    return [text for text, is_kept in compared(original, shown) if is_kept]


@pytest.mark.parametrize(
    ("shown", "marked"),
    [
        ("### Tacos - Mash the beans, with cumin.", ["Tacos\n- Mash the beans, with cumin."]),
        ("Fry an onion; Mash the…with cumin…", ["Fry an onion.", "Mash the", "with cumin."]),
    ],
)
def test_kept_words_are_found_deep_in_a_reply_and_the_rest_is_short(shown, marked):
    assert kept(REPLY, shown) == marked
    assert sum(len(text) for text, _ in compared(REPLY, shown)) < 400


@pytest.mark.parametrize("shown", ["Two dinners were suggested.", "🙂"])
def test_a_text_that_is_no_excerpt_is_shown_itself(shown):
    assert compared(REPLY, shown) == [(shown, True)]


def test_a_short_text_keeps_every_character():
    text = "我住在河内。你好吗？ (ok!)"
    assert "".join(piece.text for piece in compared(text, "你好吗？")) == text
    assert kept(text, "你好吗？") == ["你好吗？"]


def test_a_row_starts_near_the_match():
    assert "cumin" in from_match(REPLY, "the CUMIN (?")[:130]
    assert from_match(REPLY, "spices").startswith("### Curry")
    assert from_match("Mash the beans.", "beans") == "Mash the beans."
