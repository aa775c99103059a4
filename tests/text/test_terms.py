import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.text.chunks import chunk_spans
from fadewell.text.language import is_english
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She painted the children's rooms", "paint child room"),
        ("Đường số 5", "duong so 5"),
        ("Cafe\u0301 ＡＢＣ", "café abc"),
    ],
)
def test_spellings_share_their_terms(one, other):
    assert terms(one) == terms(other)


def test_code_names_are_found_by_their_parts():
    assert {"shortest", "path", "c++"} <= set(terms("shortestPath in C++"))
    assert set(terms("max_depth")) == set(terms("maxDepth")) == {"max", "depth", "maxdepth"}


@pytest.mark.parametrize(
    ("asked", "written", "lookalike"),
    [
        ("192.168.7.3", "http://192.168.7.3:8080/admin", "192.168.3.7"),
        ("4.2.10", "We run v4.2.10.", "4.10.2"),
        ("4.2.10", "lib-4.2.10.tar.gz", "lib-4.2.1.0.tar.gz"),
        ("ZX4417", "Order ZX-4417", "ZX-7144"),
        ("ana.lee@example.com", "(Ana.Lee@example.com)", "lee.ana@example.com"),
        ("user_group.py", "src/user_group.py:12", "src/group_user.py:12"),
        ("555-0142-77", "call 555-0142-77", "555-77-0142"),
    ],
)
def test_identifiers_match_whole(asked, written, lookalike):
    assert set(terms(asked)) <= set(terms(written))
    assert not set(terms(asked)) <= set(terms(lookalike))


def test_ordinary_joined_words_are_no_identifiers():
    joined = "a well-known 30-minute walk and/or run at 9 a.m., so...fine"
    assert terms(joined) == terms("a well known 30 minute walk and or run at 9 a m so fine")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okafor left at 3.30 today.", "Really?", '"Yes."', "Fine"],
        ["Tôi sống ở TP. Hồ Chí Minh.", "Bạn ở đâu?"],
        ["周五开会。", "你来吗？", "好！"],
        ["会議は金曜日です。", "「はい。」"],
    ],
)
def test_sentences(sentences):
    joint = " " if sentences[0][0].isascii() else ""
    assert split_sentences(joint.join(sentences)) == sentences


def test_a_question_needs_no_mark():
    assert question_share("what time") == 1
    assert question_share("What a day that was!") == 0


def test_english_is_told_from_other_languages():
    assert all(map(is_english, ["I live in Đà Nẵng.", "Deadline: 3 March", "Rent is 900"]))
    assert not any(map(is_english, ["Ich wohne in Berlin.", "Tôi sống ở Huế.", "我住在北京。"]))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(min_size=1, max_size=40).filter(str.strip), st.integers(1, 200))
def test_chunks_cover_the_text(piece, times):
    text = piece * times
    assert "".join(text[start:stop] for start, stop in chunk_spans(text)) == text
