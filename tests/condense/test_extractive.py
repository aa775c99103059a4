import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.fading.condense.extractive import condense, focus
from fadewell.text.sentences import split_sentences
from fadewell.text.terms import terms

CHAT = (
    "Hey Mel! Good to see you, it has been a long time. Things are going really well. "
    "I started at Siemens in Munich on Monday. The commute takes a while by tram. "
    "My sister lent me her old bicycle for the summer. Have you ever been to Munich? "
    "Oskar runs the Berlin office. Anyway, take care and talk soon!"
)
ENTITIES = ["Mel", "Siemens", "Munich", "Monday", "Oskar", "Berlin"]
CLAIM = "Priya moved the Atlas database from Oracle to Postgres"
PADDING = "after many long talks with the people who look after the old racks downstairs " * 4
ROUTINE = "The kettle was descaled again. Someone watered the plants by the window. "


def test_entities_beat_greetings_and_the_summary_keeps_their_order():
    summary, essence = condense(CHAT, ENTITIES)
    assert essence == "I started at Siemens in Munich on Monday."
    assert summary == f"{essence} … Oskar runs the Berlin office."


def test_the_earlier_of_two_like_sentences_wins():
    assert condense("Ana paints old boats. Ben mends torn sails.", []).essence.startswith("Ana")


@pytest.mark.parametrize("text", ["I live in Hanoi.", "ok", "🙂", "", "我不喜欢咖啡。"])
def test_a_short_sentence_is_its_own_summary_and_essence(text):
    assert condense(text, []) == (text, text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"The story that {CLAIM} {PADDING}, is not true.", "is not true"),
        (f"The story that {CLAIM} {PADDING} is false, {PADDING}.", "is false"),
        (f"{CLAIM} {PADDING} unless Omar objects.", "unless Omar"),
        (f"{CLAIM} {PADDING} or rather she didn’t.", "didn’t"),
        (f"{CLAIM} {PADDING} but no longer runs it.", "no longer runs"),
        (f"That {CLAIM} {'with no help and not much sleep ' * 40} is a myth.", "a myth"),
        ("Tin Lan chuyển nhà " + "cùng với gia đình và bạn bè " * 12 + "là không đúng.", "không"),
        ("小王搬到北京" + "和他的家人以及朋友一起" * 30 + "的消息不是真的。", "不是真的"),
        ("田中さんは" + "家族や友人と一緒に" * 30 + "東京へ行きません。", "行きません"),
    ],
    ids=range(9),
)
def test_a_cut_keeps_a_late_negation(text, kept):
    for form in condense(text, []):
        assert form.startswith(text[:10])
        assert kept in form
        assert "…" in form


@pytest.mark.parametrize(
    "retraction",
    [
        "That is not true.",
        "Just kidding!",
        "Ha ha! Scratch that.",
        "Actually, the board never gave its approval for such work.",
        "She didn't.",
        "The database was never touched by anyone on the team.",
        "Điều đó không đúng.",
    ],
)
def test_a_claim_keeps_its_retraction(retraction):
    text = f"{CLAIM}. {retraction} {ROUTINE}"
    forms = [*condense(text, ["Priya", "Atlas", "Oracle"]), *focus(text, terms("Oracle"))]
    assert all(CLAIM in form and retraction[-12:] in form for form in forms)
    assert len(split_sentences(forms[1])) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Please never do these:\n- wipe the disks\n- restart Atlas at noon\n",
        "We agreed that we would never\nrestart Atlas at noon. ",
    ],
)
def test_a_negation_on_an_earlier_line_is_kept(text):
    for form in focus(text + ROUTINE, terms("Atlas")):
        assert "never" in form
        assert "restart Atlas" in form


def test_focus_keeps_only_what_bears_on_the_query():
    sentence = "My sister lent me her old bicycle for the summer."
    assert focus(CHAT, terms("Who lends bicycles?")) == (sentence, sentence)
    assert focus(CHAT, terms("volcano")) is None
    assert focus(CHAT, []) is None


@pytest.mark.parametrize(
    ("padding", "middle", "query"),
    [(PADDING, "we do not keep the spare key here ", "old key"), ("天气很好", "预算会议", "预算")],
)
def test_focus_finds_the_match_inside_a_huge_sentence(padding, middle, query):
    for form in focus(padding * 100 + middle + padding * 100, terms(query)):
        assert middle in form
        assert form[0] == form[-1] == "…"


WORDS = ["Ana", "boats", "not", "wouldn't", "不", "天气" * 20, "x" * 90, ".", "?", "\n", PADDING]
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=60).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS)
def test_both_forms_stay_within_their_limits(text):
    for summary, essence in filter(None, [condense(text, ["Ana"]), focus(text, ["boat", "天"])]):
        assert len(essence) <= 150
        assert len(summary) <= min(600, len(text))
        assert bool(essence.strip()) == bool(text.strip())


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(["never", "unless", "isn't"]), max_size=8), st.randoms())
def test_a_cut_sentence_keeps_every_negation(negations, random):
    words = (PADDING * 3).split() + negations
    random.shuffle(words)
    for form in condense(" ".join(words), []):
        assert all(form.count(word) == negations.count(word) for word in negations)
