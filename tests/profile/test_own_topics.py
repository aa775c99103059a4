"""Topics that a product names by examples."""

import json
from datetime import timedelta
from itertools import count

import pytest

from fadewell import Chat, ConfigError, MemoryBank, SimulatedClock, Turn
from fadewell.reading.model import network

PRO, ENTERPRISE = "I'm on the Pro plan", "we just moved up to enterprise"
INVOICE = "we pay by invoice"
WHICH, TRIP = "Which plan are you on?", "we're flying to Rome next week"
TOPICS = {
    "plan": {"examples": [PRO, "we have the free tier"], "essential": True, "single": True},
    "billing": [INVOICE, "my card is a Visa"],
    "snacks": ["I like peanuts", "I eat nuts and shellfish"],
}
BIKE_SHOP = {
    "bike": ["I ride the Volta City", "my bike is a Volta Cargo"],
    "delivery": ["leave parcels with the neighbour", "the courier needs the gate code"],
    "fault": ["my brakes squeak", "the battery won't charge", "the display shows error 30"],
}
_users = count()


@pytest.fixture(scope="module")
def shared_bank(tmp_path_factory):
    config = {"topics": TOPICS, "storage": {"index": "exact"}}
    with MemoryBank(tmp_path_factory.mktemp("topics"), SimulatedClock(), config) as bank:
        yield bank


@pytest.fixture
def user(shared_bank):
    return shared_bank.user(f"user{next(_users)}")


def say(user, text, asked="Hello."):
    user.add_turns([Turn("assistant", asked), Turn("user", text)], f"thread{next(_users)}")
    return user


def profile(user, **filters):
    return {entry.text: entry.topic for entry in user.memories(type="profile", **filters)}


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        (PRO, "Hello."),
        (ENTERPRISE, "Hello."),
        ("enterprise", WHICH),
        ("starter", WHICH),
        ("we pay by credit card", "Hello."),
    ],
)
def test_a_list_of_examples_catches_paraphrases(open_bank, text, asked):
    ana = open_bank(topics={"billing": [PRO, INVOICE]}).user("ana")
    assert profile(say(ana, text, asked)) == {text: "billing"}


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("am I on the Pro plan?", "Hello."),
        ("upgrade me to the Pro plan", "Hello."),
        ("reply to this:\n\n> I'm on the Pro plan and we pay by invoice", "Hello."),
        ("if we were on the Business plan would we get SSO", "Hello."),
        ("thanks", "You are on the Pro plan, and you pay by invoice."),
        ("one sec", WHICH),
        ("i have a problem with the pro plan", "Hello."),
        ("my sister is on the free plan", "Hello."),
    ],
)
def test_only_what_users_tell_of_themselves_is_a_claim(user, text, asked):
    assert not {*profile(say(user, text, asked)).values()} & TOPICS.keys()


def test_a_statement_is_cut_from_the_question_that_runs_on(user):
    say(user, "im on the basic plan how do i export")
    assert profile(user) == {"im on the basic plan": "plan"}


def test_an_allergy_keeps_its_topic(user):
    [entry] = say(user, "I'm allergic to peanuts").memories(type="profile")
    assert entry.topic in ("health", "diet")
    assert entry.serious


def test_the_newer_value_ends_the_older_until_that_is_restored(user):
    [old] = say(user, PRO).memories(type="profile")
    say(say(user, INVOICE), ENTERPRISE)
    assert profile(user) == {ENTERPRISE: "plan", INVOICE: "billing"}
    assert profile(user, state="superseded") == {PRO: "plan"}
    user.restore(old.id)
    assert profile(user, topic="plan").keys() == {PRO, ENTERPRISE}


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("we love the Pro plan", "Hello."),
        ("we have 5 seats on our plan", "Hello."),
        ("I'm on the pricing page", "Hello."),
        ("i manage our subscription", "Hello."),
        ("we just renewed our plan", "Hello."),
        ("we might move up to the Business plan", "Hello."),
        ("business", "Which plan would you like to hear about?"),
    ],
)
def test_a_mention_ends_no_value(user, text, asked):
    assert PRO in profile(say(say(user, PRO), text, asked))


def test_a_mention_ends_no_value_that_is_stored_after_it(user):
    now = user.bank.now()
    user.add_turns([Turn("user", "we just renewed our plan", at=now)], "later")
    user.add_turns([Turn("user", PRO, at=now - timedelta(days=30))], "earlier")
    assert profile(user) == {PRO: "plan", "we just renewed our plan": "plan"}


def test_a_topic_may_be_about_things_and_not_the_speaker(open_bank):
    ana = open_bank(topics=BIKE_SHOP).user("ana")
    for text in ("motor cuts out on hills", "send me a new battery", "the guy was really rude"):
        say(ana, text)
    assert profile(ana) == {"motor cuts out on hills": "fault"}


def test_a_barred_topic_spares_the_other_talk_of_its_product(open_bank):
    ana = open_bank(topics=BIKE_SHOP, privacy={"never": ["delivery"]}).user("ana")
    kept = {"is the Volta City any good on hills?", "traded it in, im on the Volta Cargo now"}
    for text in (*kept, "gate code is 4471 for the driver"):
        say(ana, text)
    assert {turn.text for turn in ana.memories(role="user", type="turn")} == kept


def test_a_changed_answer_is_corrected_in_one_line(user):
    history = [{"role": "user", "content": "which plan am I on?"}]
    chat = Chat(say(user, "starter", WHICH), "chat")
    assert "starter" in chat.prepare(history)[-1]["content"]
    say(user, ENTERPRISE)
    history += [{"role": "assistant", "content": "That one."}, {"role": "user", "content": "ok"}]
    assert chat.prepare(history)[-1]["content"].count('"starter" is outdated') == 1


def test_a_topic_holds_many_values_unless_it_is_single(user):
    say(say(user, INVOICE), "my card is a Mastercard")
    assert [*profile(user).values()] == ["billing", "billing"]


def test_notes_and_reworded_entries_are_on_the_topic(user):
    user.remember("User is on the Pro plan")
    [entry] = user.memories(type="profile", topic="plan")
    user.update(entry.id, text="Scale, since the merger")
    assert profile(user) == {"Scale, since the merger": "plan"}


def test_an_essential_topic_lasts_and_a_request_brings_any_other(open_bank, clock):
    ana = say(say(open_bank(topics=TOPICS).user("ana"), PRO), INVOICE)
    clock.advance(400)
    assert {e.topic: e.fades for e in ana.memories(type="profile")} == {
        "plan": False,
        "billing": True,
    }

    def prompt(text):
        return Chat(ana, text).prepare([{"role": "user", "content": text}])[-1]["content"]

    assert PRO in ana.context().text
    assert PRO in (task := prompt("help me export my boards"))
    assert INVOICE not in task
    assert INVOICE in prompt("when is our next payment due?")
    assert PRO not in prompt("what is the capital of Peru?")
    assert {hit.text for hit in ana.search("how we pay", topic="billing")} == {INVOICE}


def test_a_trip_is_no_value_of_a_topic_called_plan(open_bank):
    with open_bank() as bank:
        assert profile(say(bank.user("ana"), TRIP)) == {TRIP: "plan"}
    bank = open_bank(topics=TOPICS)
    assert TRIP in profile(say(bank.user("ana"), PRO))
    assert profile(say(bank.user("ben"), TRIP)) == {TRIP: "other"}


def test_a_barred_topic_is_not_stored_nor_sent_to_the_embedder(open_bank):
    embedded = []

    class Embedder:
        def embed_documents(self, texts):
            return [self.embed_query(text) for text in texts]

        def embed_query(self, text):
            embedded.append(text)
            return [1.0, len(text) % 7, len(text) % 3]

    bank = open_bank(topics=TOPICS, privacy={"never": ["plan", "billing"]}, embedder=Embedder())
    ana = say(say(bank.user("ana"), "starter", WHICH), ENTERPRISE)
    say(say(ana, "can we pay by invoice?"), "I have a dog. I'm on the Pro plan.")
    say(ana, TRIP)
    assert {turn.text for turn in ana.memories(role="user", type="turn")} == {"I have a dog.", TRIP}
    assert not [text for text in embedded if "invoice" in text or "Pro plan" in text]


def test_entries_outlive_their_topic_and_an_export(open_bank, tmp_path):
    with open_bank(topics=TOPICS) as bank:
        say(say(bank.user("ana"), PRO), INVOICE)
        bank.export(file := tmp_path / "ana.jsonl")
    copy = open_bank(tmp_path / "copy").user("ana")
    copy.bank.import_file(file)
    for ana in (open_bank().user("ana"), copy):
        ana.bank.flush()
        assert profile(ana) == {PRO: "plan", INVOICE: "billing"}
        assert INVOICE in ana.context("how do we pay?").text


def test_the_llm_is_told_the_topics_and_may_use_them(tmp_path):
    asked, words = [], "the founders got us grandfathered in"

    def model(messages):
        asked.append(messages[0]["content"])
        is_there = words in json.loads(messages[-1]["content"])["messages"]["1"]["text"]
        return json.dumps({1: [{"quote": words, "act": "tell", "topic": "Plan"}] * is_there})

    config = {"topics": TOPICS, "llm": {"extract": True, "batch_size": 1}}
    with MemoryBank(tmp_path, config=config, llm=model) as bank:
        ana = say(say(bank.user("ana"), PRO), words)
        bank.flush()
        assert profile(ana) == {words: "plan"}
        assert not ana.memories(type="profile")[0].fades
    assert f'billing (as in ["{INVOICE}", "my card is a Visa"])' in asked[0]


def test_no_topics_need_no_second_model(ana, monkeypatch):
    loaded = []

    def load(*place, is_plain=False):
        loaded.append(is_plain)
        return network.shared_network(*place)

    monkeypatch.setattr("fadewell.reading.trained.shared_network", load)
    say(ana, PRO).context("which plan am I on?")
    assert loaded == [False]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"topics": ["billing"]}, "topics: write a table"),
        ({"topics": {"billing": INVOICE}}, "billing: examples: write a list"),
        ({"topics": {"billing": []}}, "billing: examples: give 1 to 50"),
        ({"topics": {"billing": [" "]}}, "one has no words"),
        ({"topics": {"billing": {"single": True}}}, "billing: examples"),
        ({"topics": {"billing": {"examples": [PRO], "singel": True}}}, "singel: no such setting"),
        ({"topics": {"Billing": [PRO]}}, "lower-case"),
        ({"topics": {"health": [PRO]}}, "'health' is built in"),
        ({"topics": {"billing": [PRO]}, "privacy": {"never": ["biling"]}}, "'biling'.*billing"),
    ],
)
def test_bad_settings_are_named(open_bank, config, message):
    with pytest.raises(ConfigError, match=message):
        open_bank(**config)


def test_the_file_and_code_may_each_name_topics(tmp_path):
    (tmp_path / "config.toml").write_text(
        f'[topics]\nbilling = ["{INVOICE}"]\n[topics.plan]\nexamples = ["{PRO}"]\nsingle = true\n'
    )
    with MemoryBank(tmp_path, config={"topics": {"size": ["I wear a medium"]}}) as bank:
        topics = bank.config.topics
    assert {name: each.single for name, each in topics.items()} == {
        "billing": False,
        "plan": True,
        "size": False,
    }
