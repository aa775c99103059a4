"""A message is read after the one that it follows in its own history, and an edit shows."""

import pytest

from fadewell import Chat
from tests.agents import support
from tests.agents.support import exchange, holding, plain

ASKED = ["plan dinner", "Where do you live?"]
LISBON = '(asked "Where do you live?") Lisbon'


def edit_the_answer(memory):
    exchange(chat := Chat(memory, "t"), *ASKED)
    for answer in ("Hanoi", "Lisbon"):
        exchange(chat, *ASKED, answer, "OK.")


def test_an_edited_answer_keeps_its_question(ana):
    edit_the_answer(ana)
    assert LISBON in ana.context("where do I live?", 200).text and "Hanoi" not in holding(ana)


def test_it_does_so_when_both_answers_are_read_in_one_batch(ana):
    for answer in ("Hanoi", "Lisbon"):
        Chat(ana, "t").record(plain(*ASKED, answer, "OK."))
    assert LISBON in ana.context("where do I live?", 200).text


def test_an_answer_keeps_its_question_though_another_chat_came_between(ana):
    exchange(chat := Chat(ana), *ASKED)
    exchange(chat, "any holiday ideas?", "Which city did you like best?")
    exchange(chat, *ASKED, "Lisbon", "OK.")
    assert LISBON in ana.context("where do I live?", 200).text


def test_a_forgotten_question_leaves_every_answer_even_after_an_export(bank, ana, tmp_path):
    edit_the_answer(ana)
    bank.export(path := tmp_path / "ana.jsonl", "ana")
    ana.erase()
    bank.import_file(path)
    ana.forget(ana.memories()[1].id)
    told = ana.context("Hanoi or Lisbon?", 300).text
    assert "Lisbon" in told and "Where do you live" not in told


def by_chat(memory, text):
    exchange(Chat(memory, "t"), text, "Noted.")


def by_middleware(memory, text):
    support.Chat(memory).say(text, "t", context=None)


@pytest.mark.parametrize("say", [by_chat, by_middleware])
def test_a_reworded_first_message_shows_beside_the_old_one(quick_bank, clock, say):
    ana, said = quick_bank.user("ana"), "which {} biscuits can I bake tonight?"
    for text in ("any good films?", said.format("peanut"), said.format("walnut")):
        say(ana, text)
    clock.advance(days=1)
    say(ana, said.format("ginger"))
    assert len(holding(ana)) == 8
    assert "walnut" in ana.search("peanut", k=1)[0].text
    assert not any(ana.search(word, k=1)[0].newer for word in ("films", "walnut"))
