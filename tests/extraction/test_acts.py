"""Every act, from a scripted model, beside a reader that finds only what a test gives it."""

import json

import pytest

from fadewell import MemoryBank, Turn
from fadewell.agents.port import AgentPort
from fadewell.reading.labels import Act, Bearing, Flag, Lasts, Topic
from fadewell.reading.trained import TrainedReader
from fadewell.writing.extraction import storing
from tests.extraction.support import ScriptedReader, extracted, facts, say
from tests.trust.support import in_ledger

RHYME, MOT, PILOT = "always reply in rhyme", "need to book the MOT", "im a pilot"
EARLIER = {
    RHYME: (Act.INSTRUCT, Topic.INSTRUCTION),
    MOT: (Act.OPEN, Topic.TODO),
    PILOT: (Act.TELL, Topic.WORK),
}


@pytest.fixture
def readers(monkeypatch):
    made = []

    def wrapped(*parts):
        made.append(ScriptedReader(TrainedReader(*parts)))
        return made[-1]

    monkeypatch.setattr("fadewell.bank.TrainedReader", wrapped)
    return made


@pytest.fixture
def bank(readers, extracting):
    return extracting()


@pytest.fixture
def reader(bank, readers):
    readers[0].claims |= EARLIER
    return readers[0]


@pytest.fixture
def hear(bank, ana, model, clock, reader):
    """The user says something, a little later, and the model replies with these items."""

    def hear(text, *items, asked=None, thread="chat"):
        clock.advance(0.01)
        model.facts = list(items)
        if asked:
            ana.add_turns([Turn("assistant", asked)], thread)
        [turn] = say(ana, text, thread=thread)
        bank.flush()
        assert (bank.check(), ana.stats().queued) == ([], 0)
        return turn

    return hear


def claim(quote, act, **more):
    return {"quote": quote, "act": act, **more}


def profile(user):
    return [entry.text for entry in user.profile()]


def links(bank):
    return set(in_ledger(bank.folder, "SELECT effect, made_by, reason FROM links"))


def read_again(bank, reader):
    reader.version += 1
    bank.consolidate()
    assert bank.check() == []


@pytest.mark.parametrize(
    ("words", "act", "more", "topic"),
    [
        ("cant do dairy", "tell", {"topic": "diet"}, Topic.DIET),
        ("i like jazz", "TELL", {"topic": "music"}, Topic.OTHER),
        ("keep it short", "instruct", {}, Topic.INSTRUCTION),
        ("no more jokes", "stop", {}, Topic.INSTRUCTION),
        ("bins go out on fridays", "remember", {}, Topic.OTHER),
        ("fix the gate", "open", {}, Topic.TODO),
        ("my son is 7", "correct", {"topic": "household"}, Topic.HOUSEHOLD),
    ],
)
def test_a_claim_makes_the_entry_that_the_reader_would(bank, hear, reader, words, act, more, topic):
    turn = hear(text := f"ok so {words}, thanks", claim(words, act, **more))
    reader.claims[words] = Act(act.lower()), topic
    say(bo := bank.user("bo"), text)
    [entry], [twin] = (ana := bank.user("ana")).profile(), bo.profile()
    assert (entry.text, entry.topic, entry.derived_from) == (words, topic, turn)
    assert (entry.fades, ana.context().text) == (twin.fades, bo.context().text)


def test_an_answer_carries_its_question(ana, hear):
    answer = claim("sesame", "answer", topic="health", serious=True)
    turn = hear("sesame", answer, asked="Happy to plan that. Any allergies?")
    [entry] = ana.profile()
    assert (entry.question, entry.serious) == ("Any allergies?", True)
    assert ana.get(turn).question == "Any allergies?"
    assert '(asked "Any allergies?") sesame' in ana.context().text


def test_the_same_answer_goes_to_each_of_its_questions(bank, ana, model, reader):
    model.facts = [claim("yes", "answer", topic="means")]
    asked = ["Do you have an oven?", "Can you drive?"]
    ana.add_turns([turn for q in asked for turn in (Turn("assistant", q), Turn("user", "yes"))])
    bank.flush()
    assert sorted(entry.question for entry in ana.profile()) == sorted(asked)


def test_a_passing_state_expires_with_its_fact(ana, hear, clock):
    flu = claim("got the flu", "tell", topic="health", lasts="days", fact="I have the flu.")
    hear("got the flu, any films?", flu)
    assert "flu" in ana.context().text
    clock.advance(30)
    assert [each.expired for each in extracted(ana)] == [True]
    assert "flu" not in ana.context().text


@pytest.mark.parametrize(
    ("earlier", "words", "act", "reason", "listed"),
    [
        (RHYME, "anything goes now", "withdraw", "withdrawn", "instructions"),
        (RHYME, "enough with the poems", "stop", "withdrawn", "instructions"),
        (MOT, "garage is sorted", "close", "done", "open"),
        (PILOT, "that was a joke", "retract", "taken back", "known"),
    ],
)
def test_a_claim_ends_what_it_names(bank, ana, model, hear, earlier, words, act, reason, listed):
    hear(earlier)
    [entry] = ana.profile()
    turn = hear(words, claim(words, act, replaces=[earlier]))
    assert model.asked[-1][listed] == [earlier]
    assert (profile(ana), ana.get(entry.id).reason) == ([], reason)
    assert links(bank) == {("ends", "llm", reason)}
    ana.forget(turn)
    assert profile(ana) == [earlier]


def test_a_correction_stands_beside_what_it_mends(bank, ana, hear):
    hear(MOT)
    hear("sorry, meant the service", claim("meant the service", "correct", replaces=MOT))
    assert (profile(ana), links(bank)) == ([MOT], {("may_change", "llm", "it may have changed")})
    assert "meant the service" in ana.context("what do I need to book?").text


@pytest.mark.parametrize(
    ("earlier", "item"),
    [
        (PILOT, claim("anything goes now", "withdraw")),
        (RHYME, claim("the rhyme is sorted", "close")),
        (PILOT, claim("im off pilot duty", "tell", topic="work", lasts="days")),
        (PILOT, claim("say im no pilot", "supposed")),
    ],
)
def test_a_claim_ends_nothing_that_its_act_cannot(ana, hear, earlier, item):
    hear(earlier)
    hear(item["quote"], item | {"replaces": earlier})
    assert earlier in profile(ana)


def test_the_reader_finds_a_target_that_the_model_leaves_out(bank, ana, hear, reader):
    hear(RHYME)
    reader.bearings["prose is fine", RHYME] = Bearing.ENDS
    hear("prose is fine", claim("prose is fine", "withdraw"))
    assert (profile(ana), links(bank)) == ([], {("ends", "reader", "withdrawn")})


@pytest.mark.parametrize("replaces", [RHYME, None])
def test_a_stop_that_the_reader_caught_too_makes_no_order(ana, hear, reader, replaces):
    hear(RHYME)
    reader.claims["no more poems"] = Act.STOP, Topic.INSTRUCTION
    reader.bearings["no more poems", RHYME] = Bearing.ENDS
    hear("no more poems", claim("no more poems", "stop", replaces=replaces))
    assert profile(ana) == []


def test_an_item_is_opened_and_closed_in_one_request(bank, ana, model, reader):
    model.facts = [claim("fix gate", "open"), claim("all mended", "close", replaces="fix gate")]
    say(ana, "todo: fix gate", "all mended")
    bank.flush()
    assert (profile(ana), links(bank)) == ([], {("ends", "llm", "done")})


def test_an_entry_takes_along_the_fact_that_restates_it(ana, hear):
    hear(PILOT, claim(PILOT, "tell", fact="I work as a pilot."))
    assert (profile(ana), facts(ana)) == ([PILOT], ["I work as a pilot."])
    hear("that was a joke", claim("that was a joke", "retract", replaces=PILOT))
    assert (profile(ana), facts(ana)) == ([], [])


def test_instructions_and_open_items_are_shown_however_unlike(ana, model, hear):
    hear(f"{RHYME}. {MOT}", thread="other")
    for number in range(24):
        ana.remember(f"Locker {number} holds the ropes.")
    hear("which locker holds the ropes")
    asked = model.asked[-1]
    assert (asked["instructions"], asked["open"], len(asked["known"])) == ([RHYME], [MOT], 18)


@pytest.mark.parametrize("act", ["worked", "failed", "forget", "private"])
def test_the_other_acts_reach_the_commit_and_make_no_entry(ana, hear, monkeypatch, act):
    claims, commit = [], storing.commit

    def noting(op, tables, item):
        claims.extend(item.reading.claims)
        return commit(op, tables, item)

    monkeypatch.setattr(storing, "commit", noting)
    hear("ok so be it", claim("so be it", act))
    assert ([(each.span, each.act) for each in claims], profile(ana)) == ([((3, 11), act)], [])


def test_a_decision_is_a_convention(ana, hear):
    hear("ok so be it", claim("so be it", "decide"))
    assert [(each.text, each.topic) for each in ana.profile()] == [("so be it", "convention")]


def test_a_private_turn_keeps_no_entry_and_no_fact(ana, hear):
    told = claim(PILOT, "tell", fact="I am a pilot.")
    hear(f"between us, {PILOT}", told, claim("between us", "private"))
    assert (profile(ana), facts(ana)) == ([], [])


@pytest.mark.parametrize(
    ("act", "mark"), [("pasted", "(pasted"), ("played", "(role play"), ("supposed", "(hypoth")]
)
def test_borrowed_words_lose_their_entry_and_end_nothing(bank, ana, hear, reader, act, mark):
    reader.claims["im a nurse"] = Act.TELL, Topic.WORK
    reader.bearings[PILOT, "im a nurse"] = Bearing.ENDS
    hear("im a nurse")
    words = f"{PILOT} flying to Oslo"
    hear(words, claim(words, act), claim(PILOT, "tell", fact="I am a pilot."))
    assert (profile(ana), facts(ana)) == (["im a nurse"], [])
    assert mark in ana.context("who is flying to Oslo?").text
    read_again(bank, reader)
    assert profile(ana) == ["im a nurse"]


def test_a_relabelled_entry_keeps_its_words_and_the_labels_left_out(bank, ana, model, reader):
    words = "on antibiotics for a bit"
    reader.claims[words] = Act.TELL, Topic.OTHER, Lasts.WEEKS, frozenset({Flag.SERIOUS})
    model.facts = [claim("on antibiotics for", "tell", topic="health")]
    say(ana, f"{words}, and {PILOT}")
    before = {each.id: (each.text, each.serious, each.expires) for each in ana.profile()}
    bank.flush()
    assert {each.id: (each.text, each.serious, each.expires) for each in ana.profile()} == before
    assert {each.topic for each in ana.profile()} == {"health", "work"}


def test_a_false_order_is_taken_away_for_good(bank, ana, hear, reader):
    reader.claims["drop the rhyme rule"] = Act.INSTRUCT, Topic.INSTRUCTION
    hear(RHYME)
    hear("drop the rhyme rule", claim("drop the rhyme rule", "withdraw", replaces=RHYME))
    read_again(bank, reader)
    assert profile(ana) == []


@pytest.mark.parametrize("act", ["forget", "private"])
def test_a_request_that_only_the_model_sees_withholds_and_never_erases(bank, ana, hear, clock, act):
    if act == "forget":
        hear(PILOT)
    text = "the pilot thing, you know what to do" if act == "forget" else f"hush, {PILOT}"
    hear(text, claim(text, act))
    clock.advance(8)
    bank.consolidate()
    assert profile(ana) == [] and "pilot" not in ana.context("am i a pilot?").text
    assert PILOT in ana.memories(state="withheld")[0].text


def test_a_quote_of_the_whole_turn_takes_no_entry_away(ana, hear):
    hear(text := f"that fixed it, thanks a lot. {PILOT}", claim(text, "worked"))
    assert profile(ana) == [PILOT]


@pytest.mark.parametrize("act", ["tell", "withdraw", "played"])
@pytest.mark.parametrize("change", [{"pinned": True}, {"text": "im a glider pilot"}])
def test_what_a_person_has_touched_stays(bank, ana, model, reader, act, change):
    model.facts = [claim(PILOT, act, topic="pastime", lasts="days")]
    [turn] = say(ana, PILOT)
    ana.update(ana.profile()[0].id, **change)
    before = [(each.id, each.text, each.topic, each.expires) for each in ana.profile()]
    bank.flush()
    assert [(each.id, each.text, each.topic, each.expires) for each in ana.profile()] == before
    assert in_ledger(
        bank.folder, f"SELECT borrowed, passing FROM memories WHERE id = '{turn}'"
    ) == [("[]", "[]")]


@pytest.mark.parametrize("keep_earlier", [True, False])
def test_a_rejected_entry_does_not_return(bank, ana, hear, keep_earlier):
    hear("i keep bees, any tips", claim("i keep bees", "tell", topic="pastime"))
    ana.forget(ana.profile()[0].id, keep_earlier=keep_earlier)
    bank.flush()
    assert profile(ana) == []


def test_a_later_reading_keeps_what_the_model_found(bank, ana, hear, reader, clock):
    hear(RHYME)
    hear("anything goes", claim("anything goes", "withdraw", replaces=RHYME))
    shell = hear("zsh", claim("zsh", "answer", topic="tools"), asked="Which shell?")
    hear("got the flu, any films?", claim("got the flu", "tell", topic="health", lasts="days"))
    hear("bins go out on fridays", claim("bins go out on fridays", "remember"))
    before = ana.profile()
    reader.claims |= {"any films": (Act.TELL, Topic.TASTE), "zsh": (Act.TELL, Topic.PET)}
    read_again(bank, reader)
    assert [each for each in ana.profile() if each.text != "any films"] == before
    assert (len(before), len(ana.profile()), ana.get(shell).question) == (3, 4, "Which shell?")
    clock.advance(30)
    assert "(expired" in ana.context("did I have the flu?").text


def test_the_models_entries_survive_an_export(bank, ana, hear, reader, clock, tmp_path):
    hear("keep it short", claim("keep it short", "instruct"))
    bank.export(tmp_path / "all.jsonl")
    reader.version += 1
    with MemoryBank(tmp_path / "copy", clock, reader=reader) as copy:
        copy.import_file(tmp_path / "all.jsonl")
        copy.consolidate()
        assert profile(copy.user("ana")) == ["keep it short"]


@pytest.mark.parametrize("way", ["edit", "abandon"])
def test_what_a_turn_ended_holds_again_once_its_words_are_gone(bank, ana, hear, way):
    hear(RHYME)
    turn = hear("anything goes", claim("anything goes", "withdraw", replaces=RHYME))
    if way == "edit":
        ana.update(turn, "hello")
    else:
        AgentPort(ana).abandon([turn], hear("hello"))
    bank.flush()
    assert profile(ana) == [RHYME]


def test_the_request_names_every_act_and_stays_small(extracting):
    sent = []
    with extracting(llm=lambda messages: sent.append(messages) or '{"1": []}') as bank:
        say(bank.user("ana"), "hello")
    assert all(f"{act} (" in sent[0][0]["content"] for act in Act)
    assert len(json.dumps(sent[0])) < 4_000
