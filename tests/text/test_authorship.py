import pytest

from fadewell.reading.authorship import borrowed_spans, ends_in_play, lead_in, own_text

CLAIM = "I work at Bosch"


def own(text, previous="", playing=False):
    return own_text(text, borrowed_spans(text, previous, playing=playing))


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
        "From: jo@example.com\nSubject: news\n\n{}",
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


@pytest.mark.parametrize(
    "message",
    [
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
    ],
)
def test_own_words_stay_the_speakers(message):
    assert CLAIM in own(message.format(CLAIM))


def test_a_game_lasts_until_the_speaker_steps_out():
    opening = "you be the customs officer, I'll be a tourist"
    assert ends_in_play(opening, borrowed_spans(opening))
    assert ends_in_play(CLAIM, borrowed_spans(CLAIM, playing=True))

    leaving = f"ok stop the roleplay. {CLAIM}"
    assert CLAIM in own(leaving, playing=True)
    assert not ends_in_play(leaving, borrowed_spans(leaving, playing=True))


def test_a_text_may_be_announced_a_message_ahead():
    assert CLAIM not in own(CLAIM, previous="can you proofread something for me")
    assert CLAIM in own(CLAIM, previous="proofread this: me and him goes")
    assert borrowed_spans(CLAIM, "need a hand with a mail", "Sure, paste it here.")


def test_a_reply_in_character_gives_a_game_away():
    assert borrowed_spans(CLAIM, "heist, u start", 'The door creaks. "Who sent you?"')
    assert not borrowed_spans(CLAIM, "how do i ask nicely", '"Could we meet on Friday?"')


def test_an_excerpt_gets_the_words_that_introduced_it():
    text = f"does this look like spam?\n\n{CLAIM}."
    spans = borrowed_spans(text)
    assert lead_in(text, spans, text.index(CLAIM)) == "(pasted, with: does this look like spam?)"
    assert lead_in(text, spans, 0) == ""
