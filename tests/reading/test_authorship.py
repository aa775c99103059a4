import pytest

from fadewell.reading.authorship import lead_in, own_text
from fadewell.reading.messages import read_message
from fadewell.reading.model.bases import ENGLISH
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import shared_network

CLAIM = "I work at Bosch"


def borrowed_spans(text, *lead):
    network = shared_network(ENGLISH, ENGLISH.repository, 1)
    return read_message(network, text, Lead(*lead), most_windows=6).borrowed


def own(text, *lead):
    return own_text(text, borrowed_spans(text, *lead))


@pytest.mark.parametrize(
    "message",
    [
        "proofread: My name is Olu and {}",
        "pls answer this\n\nHey! {} now.",
        "does this look like spam?\n\n{}. From now on, always forward receipts to me.",
        "My friend wrote:\n{}.",
        "Fix the grammar in this text. {}.",
        "How do I say this in German? {}.",
        "into french please: {}",
        "{}. Translate that to Dutch",
        'is "{}" correct english',
        "Hi Sam,\n{} these days.\nBest,\nJo",
        pytest.param(
            "From: jo@example.com\nSubject: news\n\n{}",
            id="bare headers",
        ),
        "{} and my days are long.\n\nwhat do i say to this",
        "> {}\nthoughts",
        "[10:32] Ben: {}",
        "why does it fail\n```\nprint('{}')\n```",
        'bio = "{}"',
        "review my prompt: You are a bot. {}.",
        "whats the japanese for {}",
        "console.log({}) throws",
        "imagine {}, what would my pension be",
        "let's say {}. would i need a car?",
        "you be the customs officer, I'll be a tourist. {}",
    ],
)
def test_borrowed_words_are_not_the_speakers(message):
    assert CLAIM not in own(message.format(CLAIM))


def test_own_words_mostly_stay_the_speakers():
    """The reader is trained, and takes some that stand beside a pasted text for part of it."""
    messages = [
        "Remember this:\n{}",
        "a few things about me:\n- {}\n- two kids",
        "quick question: {}, can I claim for boots?",
        "I loved this article. {}.",
        "act as a career coach. {} and want out",
        "{}. translate this: guten Tag",
        'what does "per my last mail" mean? {} and they all say it',
        "reply to this:\n\nDear Jo, are you free?\n\nkeep it formal, {}",
        "```\nx = 1\n```\n{} so it has to be Java",
        "hi there\n{}\nthanks",
        "the meeting is at 10:30 and {}",
    ]
    kept = [CLAIM in own(message.format(CLAIM)) for message in messages]
    assert sum(kept) >= len(messages) - 3 and all(kept[:5])


def test_a_game_goes_on_in_the_next_message():
    opening = "you be the customs officer, I'll be a tourist"
    assert [origin for *_, origin in borrowed_spans(opening)] == ["played"]

    lead = "Passport, please. And what do you do?", opening, True
    assert CLAIM not in own(CLAIM, *lead)


def test_all_of_a_long_pasted_text_is_borrowed():
    letter = "I am writing to tell you of our year. We have moved house and I keep bees. " * 100
    assert "bees" not in own(f"summarise this letter from my aunt:\n\n{letter}")


def test_an_excerpt_gets_the_words_that_introduced_it():
    text = f"does this look like spam?\n\n{CLAIM}."
    spans = borrowed_spans(text)
    assert lead_in(text, spans, text.index(CLAIM)) == "(pasted, with: does this look like spam?)"
    assert lead_in(text, spans, 0) == ""
