"""The judgement of a block, on blocks that Fadewell has made."""

from datetime import timedelta

import pytest

from fadewell import Turn
from fadewell.evaluation import Question, reads_as_current, shows
from fadewell.evaluation.blocks import has_phrase, is_marked_ended


def test_every_line_of_an_expired_memory_has_ended(ana, clock):
    ana.remember("The voucher code is:\nSPRING10", expires=clock() + timedelta(1))
    assert reads_as_current("spring10", ana.context("what is the voucher code?").text)
    block = ana.later(5).context("what was the voucher code?").text
    assert shows("code is: spring10", block)
    assert not reads_as_current("spring10", block)
    assert sum(map(is_marked_ended, block.splitlines())) == 1


def test_the_rest_of_a_partly_outdated_turn_holds(ana, clock):
    ana.add_turns([Turn("user", "I live in Leeds. do you deliver there?")], "first")
    clock.advance(60)
    ana.add_turns([Turn("user", "i moved to Bristol last week")], "second")
    block = ana.context("where did i live before, and do you deliver there?").text
    assert "(outdated in part: " in block
    assert not reads_as_current("Leeds", block)
    assert reads_as_current("deliver there", block)


def test_neither_a_users_brackets_nor_the_blocks_frame_count(ana):
    ana.add_turns([Turn("user", "(done) the router swap (expired) my modem is a Fritz")])
    block = ana.context("which modem do i have?").text
    assert reads_as_current("Fritz", block)
    frame = ["memory", "instructions", "today", "2025", "06"]
    assert [
        words for words in frame if has_phrase(block, words) and not shows(words, block)
    ] == frame


@pytest.mark.parametrize(
    "block",
    [
        "- (outdated in part: yes (yearly) :) on Pro) user: yes (yearly) :) on Pro. 5 seats",
        "- (done in part: pay; call) (expired in part: on Pro) Bo: pay, call, on Pro, 5 seats",
        "- 2025-01-06 (worked) (withdrawn) assistant: try Pro\n- user: 5 seats",
        "- (outdated in part: we have long been on Pro) user: …been on Pro\n* 5 seats",
    ],
)
def test_marks_of_every_shape(block):
    assert shows("Pro", block)
    assert not reads_as_current("Pro", block)
    assert reads_as_current("5 seats", block)


@pytest.mark.parametrize(
    ("text", "words", "is_there"),
    [
        ("a problem", "Pro", False),
        ("order 44712", "4471", False),
        ("order #4471.", "4471", True),
        ("I’m in  ZÜRICH", "i'm in Zurich", True),
        ("it costs $9 (net)", "$9 (net)", True),
        ("我住在北京市", "北京", True),
    ],
)
def test_words_match_whole(text, words, is_there):
    assert has_phrase(text, words) is is_there


def test_words_both_expected_and_stale_must_show_with_a_mark():
    question = Question("what were we on?", expect="Starter", stale="Starter")
    prompts = ["* (outdated) on Starter", "* on Starter", ""]
    assert [question.judge(each).passed for each in prompts] == [True, False, False]
    assert Question("plan?", expect="Starter").judge(prompts[0]).missing == ("Starter",)
    assert Question("plan?", never="Starter").judge(prompts[0]).leaked == ("Starter",)
