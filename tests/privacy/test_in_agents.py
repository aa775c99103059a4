"""What the model is sent, in every adapter, once the user has asked to be forgotten."""

import pytest

from fadewell import Chat
from fadewell_langchain.classic import FadewellMemory as ClassicMemory
from tests.agents import apps, support
from tests.agents.providers import OpenAIServer
from tests.agents.scripted import call
from tests.agents.support import plain
from tests.privacy.support import say, told, withheld
from tests.trust.support import files_holding

EVERY_APP = [
    apps.checkpointed,
    apps.replayed,
    apps.state_graph,
    apps.llamaindex_memory,
    apps.llamaindex_block,
    apps.bare_loop,
]
SECRET = "between us, don't save this: I'm being made redundant. how do I budget?"


@pytest.mark.parametrize("app", EVERY_APP)
async def test_the_model_is_told_and_later_prompts_lack_it(ana, clock, app):
    say(ana, "I'm on lithium and allergic to latex.", thread="earlier")
    with OpenAIServer() as server:
        send = app(server)
        await send(ana, "what painkiller can i take")
        assert "lithium" in server.seen
        server.expect_edits(9)
        await send(ana, "please forget about my medication. and look up the weather")
        assert "Done" in server.seen and "forget about my medication" in server.seen
        assert "lithium" not in server.seen
        await send(ana, "what do you know about me?")
        assert "lithium" not in server.seen and "latex" in server.seen
        assert "about my medication" not in server.seen
        await send(ana, "forget about my trip to Peru")
        assert "Not done" in server.seen
    assert "medication" not in told(ana, "medication")


@pytest.mark.parametrize("app", EVERY_APP)
async def test_off_the_record_is_answered_and_never_stored(ana, app):
    before = len(ana.memories())
    with OpenAIServer() as server:
        await (send := app(server))(ana, SECRET)
        assert "redundant" in server.seen and "Off the record" in server.seen
        await send(ana, "whats the capital of Peru")
    assert len(ana.memories()) == before + 2 and not files_holding(ana.bank.folder, "redundant")


def test_a_classic_chain_honours_it(ana):
    memory = ClassicMemory(ana, thread="t")
    memory.save_context({"input": "I have Crohn's"}, {"output": "Crohn's is hard."})
    asked = {"input": "forget that I have Crohn's"}
    given = memory.load_memory_variables(asked)["history"]
    memory.save_context(asked, {"output": "I have forgotten the Crohn's."})
    assert "Done" in given
    assert "Crohn" not in given + memory.load_memory_variables({"input": "my health?"})["history"]


def test_the_open_thread_loses_the_words_and_the_tool_calls_that_have_them(ana, bank):
    note = call("memory_search", query="lithium and pasta")
    chat = support.Chat(bank, note, "Lithium is fine with it. Try carbonara.", saver=True)
    chat.say("im on lithium. whats a good pasta", "t")
    chat.script.replies = ["I have forgotten the lithium."]
    chat.say("forget about the lithium pls", "t")
    assert "good pasta" in chat.say("and for dessert?", "t") and "carbonara" in chat.script.seen
    assert "lithium" not in str(chat.script.prompts[-1]).lower()


def test_a_request_counts_where_nothing_is_captured(ana):
    ana.remember("User has Crohn's disease.")
    sent = Chat(ana, "t", capture="none").prepare(plain("forget that I have Crohn's"))
    assert "Done" in str(sent) and "Crohn" in withheld(ana)


def test_the_notice_keeps_to_the_budget(ana):
    [sent] = Chat(ana, "t", budget=12).prepare(plain("forget that I drive a volvo"))
    assert sent["content"] == "forget that I drive a volvo" and "volvo" not in told(ana)


def test_the_tool_is_a_second_net(ana, bank):
    say(ana, "I have Crohn's", thread="earlier")
    replies = call("memory_forget_about", description="Crohn's"), "The Crohn's is forgotten."
    chat = support.Chat(bank, *replies, saver=True)
    assert "Done" in chat.say("hm, the Crohn's thing. you know what to do", "t")
    assert "Crohn" not in chat.say("what do you know about me?", "t")
    assert "crohn" not in told(ana, "Crohn's")


def test_a_reply_does_not_bring_back_what_was_deleted_while_it_was_written(ana):
    saved = ana.remember("The safe is behind the painting.")
    chat, history = Chat(ana, "t"), plain("where is the safe?", "Look past the canvas.")
    assert "painting" in str(chat.prepare(history[:1]))
    ana.forget(saved.id)
    chat.record(history)
    assert "canvas" not in told(ana) + str(chat.prepare([*history, *plain("thanks")]))


@pytest.mark.parametrize("how", ["forget", "forget_about"])
def test_nor_does_a_reply_to_another_user_who_shared_it(ana, bank, how):
    saved = (team := bank.user("team")).remember("The Lisbon office closes in May.")
    chat = Chat(ana, "t", shared=[team])
    history = plain("what is happening to the Lisbon office?", "It is being shut down in May.")
    chat.prepare(history[:1])
    chat.record(history)
    getattr(team, how)(saved.id if how == "forget" else "the Lisbon office")
    assert "shut down" not in told(ana, "Lisbon office")


def test_recalled_has_no_text_of_a_scope_that_is_no_longer_shared(ana, bank):
    (team := bank.user("team")).remember("The Lisbon office closes in May.")
    Chat(ana, "t", shared=[team]).prepare(plain("when does the Lisbon office close?"))
    assert "May" in Chat(ana, "t", shared=[team]).recalled().text
    assert Chat(ana, "t").recalled().text == ""


def test_a_note_that_is_saved_in_the_turn_of_a_request_is_not_its_target(ana, bank):
    note = call("memory_remember", text="User drives a Skoda.")
    support.Chat(bank, note).say("forget what car i drive. i have a skoda now", "t")
    assert "volvo" not in told(ana) and "user drives a skoda" in told(ana)


def test_no_tool_saves_what_is_off_the_record(ana, bank):
    chat = support.Chat(bank, call("memory_remember", text="User is being made redundant."))
    assert "Nothing was saved" in chat.say(SECRET, "t")
    assert not files_holding(bank.folder, "redundant")
