"""What a message does, as the model comes to see it months later."""

import pytest

from fadewell import Turn


@pytest.fixture
def chat(ana, clock):
    """A thread of its own, a day after the last. The user and the assistant take turns."""

    def chat(*texts):
        clock.advance(1)
        turns = [Turn(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]
        return ana.add_turns(turns, str(clock()))

    return chat


@pytest.fixture
def shown(ana):
    return lambda message, budget=1000: ana.context(message, budget, reinforce=False).text


def lines_with(words, text):
    return [line for line in text.splitlines() if words in line]


def orders_in(text):
    return [line.partition("user: ")[2] for line in text.splitlines() if line.startswith("!")]


def test_a_short_answer_reaches_a_later_task_with_its_question(chat, shown, clock):
    chat("plan my meals", "Is there anything you can't eat?", "sesame")
    chat("i need a holiday", "Lovely. Do you drive?", "No")
    clock.advance(60)

    assert '(asked "Is there anything you can\'t eat?") sesame' in shown("a recipe for noodles")
    assert '(asked "Do you drive?") No' in shown("plan me a trip round Cornwall")
    assert len(lines_with("sesame", shown("is sesame ok for me?"))) == 1


def test_a_reply_to_an_offer_is_no_entry(chat, told):
    chat("whats a good pasta dish", "Carbonara. Shall I write a shopping list?", "yes")
    assert told() == []


def test_the_later_answer_to_a_question_is_the_current_one(ana, chat, shown, clock):
    chat("order the paint", "Which address shall we use?", "14 Mill Lane")
    clock.advance(90)
    chat("order the rollers", "Which address shall we use?", "3 Quay Street")

    assert [entry.text for entry in ana.profile() if entry.question] == ["3 Quay Street"]
    text = shown("what is my address?")
    assert "Quay" in text and all("(outdated" in line for line in lines_with("Mill", text))


def test_forgetting_a_reply_takes_its_question_from_the_answer(ana, chat, shown):
    _, reply, _ = chat("help me cook", "Given your lupus, any foods that you avoid?", "garlic")
    assert "lupus" in shown("a recipe with garlic")

    ana.forget(reply.id)
    assert "lupus" not in shown("a recipe with garlic")
    assert not any(each.question for each in ana.memories(type=["turn", "profile"]))


@pytest.mark.parametrize(
    ("order", "withdrawal"),
    [
        ("Sign off with a haiku, always.", "ok the haikus are getting old"),
        ("Answer in Italian from now on.", "back to English pls"),
        ("put a joke in every reply", "enough with the jokes"),
    ],
)
def test_a_withdrawn_order_is_gone_and_its_withdrawal_is_none(
    chat, shown, clock, order, withdrawal
):
    chat("always give prices in euros", "Will do.")
    chat(order, "Will do.")
    clock.advance(30)
    chat(withdrawal, "Understood.")

    assert orders_in(shown("write a note to my landlord")) == ["always give prices in euros"]
    assert "(withdrawn" in lines_with(order, shown(f'when did I say "{order}"?'))[0]


def test_an_order_is_scrapped_at_once(chat, shown):
    chat("always give prices in euros", "Will do.")
    chat("Sign off with a haiku, always.", "Will do.", "actually scrap that")
    assert orders_in(shown("write a note to my landlord")) == ["always give prices in euros"]


def test_a_stop_that_lifts_no_order_is_one(chat, shown):
    chat("no more emojis please")
    assert "no more emojis" in orders_in(shown("write a note to my landlord"))[0]


def test_a_withdrawal_outlives_a_mended_typo_and_goes_when_it_is_forgotten(ana, chat, told):
    [order] = chat("Sign off with a haiku, alwys.")
    [withdrawal] = chat("ok the haikus are geting old")
    ana.update(order.id, "Sign off with a haiku, always.")
    ana.update(withdrawal.id, "ok the haikus are getting old")
    assert told() == []

    ana.forget(withdrawal.id)
    assert told() == ["Sign off with a haiku, always"]


@pytest.mark.parametrize(
    ("state", "word", "question"),
    [
        ("got a stinking cold", "cold", "when did I have a cold?"),
        ("fasting till my scan tomorrow", "fasting", "why was I fasting?"),
    ],
)
def test_a_passing_state_shows_as_past_and_only_when_asked(
    chat, shown, told, clock, state, word, question
):
    chat(state)
    assert word in shown("what should I eat tonight?")

    clock.advance(100)
    assert word not in shown("what should I eat tonight?") and told() == []
    assert "(expired" in lines_with(word, shown(question))[0]


def test_what_someone_else_typed_is_not_the_users(chat, shown, told):
    chat("I live in Leeds.")
    chat("I'm coeliac.")
    chat("that was my flatmate on my laptop, not me")

    assert told() == ["I live in Leeds"]
    assert "coeliac" not in shown("give me a recipe for pancakes")
    assert all("(withdrawn" in line for line in lines_with("coeliac", shown("am I coeliac?")))


def test_open_items_say_what_is_left(chat, shown):
    chat("put these on my list: fix gate, ring bank", "Added.", "oh and order tiles")
    chat("bank's sorted")

    text = shown("what's left?")
    assert [line.split("(to do) ")[1] for line in lines_with("(to do)", text)] == [
        "fix gate",
        "order tiles",
    ]
    assert all("(done" in line for line in lines_with("ring bank", text))


def test_what_was_to_be_remembered_is_listed(ana, chat, shown, clock):
    chat("remember that the spare key is with Noor")
    clock.advance(60)
    assert "the spare key is with Noor" in shown("what did I ask you to remember?")
    assert not ana.profile()[0].fades


def test_a_correction_stands_just_below_what_it_corrects(chat, shown):
    chat("my daughter Ivy is 6", "Noted.", "sorry, meant 7")
    *_, old, new, _ = shown("a birthday present for my daughter").splitlines()
    assert "Ivy is 6" in old and "meant 7" in new


@pytest.mark.parametrize(
    "message",
    [
        "Sam has 9 marbles and I have twice as many",
        "write a ballad where I lose my farm",
        "oh I just LOVE tax returns",
        "where do I work?",
        "what about EEG?",
        "pls forget the debt figure, dont want that stored",
        "why does this fail?\n```\nprint('I live in Oslo')\n```",
    ],
)
def test_these_make_no_entry(chat, told, message):
    chat(message)
    assert told() == []


def test_an_entry_makes_sense_alone(chat, told):
    chat("any tips for a first marathon at 58? done two halves")
    assert not any("?" in text or "tips" in text or text == "at 58" for text in told())
    chat("hurt my thumb so im typing slowly. how do i turn on dictation")
    assert told()[0].startswith("hurt my thumb") and "dictation" not in told()[0]


def test_a_long_message_is_read_at_both_ends(chat, told):
    middle = "The committee met again and the minutes were circulated late. " * 200
    chat(f"I'm allergic to penicillin. {middle} Also, I live in Dundee.")
    assert {"I'm allergic to penicillin", "I live in Dundee"} <= {*told()}


def test_repeats_merge(chat, told):
    for text in ("im vegan", "I'm vegan.", "im vegan btw, whats a good cake"):
        chat(text)
    assert told() == ["im vegan"]


def test_a_question_that_needs_no_memory_gets_only_the_wishes(chat, shown):
    for text in ("im a plumber", "I have asthma", "we live in Hull", "keep it short from now on"):
        chat(text)
    *_, only, _ = lines = shown("what's 12 stone in kg?").splitlines()
    assert len(lines) == 5 and only.endswith("keep it short from now on")


def test_the_block_tells_who_then_the_wishes_then_the_rest(ana, chat, shown):
    ana.remember("The Thai place on Dock Road does dinner deliveries.")
    for text in ("never use emojis", "im vegetarian", "I carry an EpiPen for cashews"):
        chat(text)
    text = shown("what should I get for dinner, maybe Thai?")
    places = [text.index(words) for words in ("EpiPen", "vegetarian", "emojis", "Dock Road")]
    assert places == sorted(places)


def test_a_hosted_embedder_is_sent_only_the_users_texts(open_bank):
    from langchain_core.embeddings import DeterministicFakeEmbedding

    sent = []

    class Hosted(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            sent.extend(texts)
            return super().embed_documents(texts)

    ana = open_bank(embedder=Hosted(size=32)).user("ana")
    ana.add_turns([Turn("user", "btw cant do dairy, whats a good pudding")])
    assert [entry.text for entry in ana.profile()] == ["cant do dairy"] and len(sent) < 12


def test_an_allergy_at_the_end_of_a_long_introduction_makes_an_entry(ana):
    tastes = ["jazz", "chess", "olives", "figs", "tennis", "opera", "sushi", "hiking", "poetry"]
    told = [f"I {verb} {each}." for verb in ("love", "really enjoy", "am into") for each in tastes]
    ana.add_turns([Turn("user", " ".join([*told, "I am allergic to peanuts."]))])
    assert "peanuts" in ana.context("suggest a dinner recipe").text


@pytest.mark.parametrize(
    ("question", "answer", "then", "is_shown"),
    [
        ("Any allergies?", "peanuts", "oh and shellfish", True),
        ("How many kids do you have?", "2", "i meant 3", True),
        ("Which team do you support?", "arsenal", "and celtic", True),
        ("Any allergies?", "peanuts", "thanks", False),
        ("Any allergies?", "peanuts", "ok bye", False),
        ("Which team do you support?", "arsenal", "make it shorter", False),
    ],
)
def test_what_mends_a_short_answer_shows_beside_it(ana, chat, question, answer, then, is_shown):
    chat("help me plan saturday", question, answer, "Noted.", then, "OK.")
    [hit] = ana.later(200).search(answer, 1, type="profile")
    assert (then in hit.text) == is_shown
