import json
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.reading.grammar import (
    Relation,
    Statement,
    extract_statements,
    relate,
)
from fadewell.reading.grammar.attributes import CHANGE
from fadewell.storage.migrations.format_1.entries import Clause, entry_texts

PAIR_FILES = sorted((Path(__file__).parents[1] / "data").glob("fact-pairs*.jsonl"))


@pytest.fixture(scope="module")
def nlp():
    return spacy.load("en_core_web_sm", exclude=("ner", "parser"))


@pytest.fixture(scope="module")
def read(nlp):
    return lambda text: extract_statements(nlp(text))


def load_pairs(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def outcome(older, newer):
    if newer and all(any(relate(a, b).relation is Relation.SAME for a in older) for b in newer):
        return "same"
    if older and all(any(relate(a, b).relation is Relation.OUTDATES for b in newer) for a in older):
        return "replace"
    return "both"


@pytest.mark.parametrize("path", PAIR_FILES, ids=lambda path: path.stem)
def test_labelled_pairs_lose_no_fact_and_most_are_reconciled(read, path):
    results = [(p, outcome(read(p["first"]), read(p["second"]))) for p in load_pairs(path)]

    assert [pair for pair, got in results if got not in {pair["expect"], "both"}] == []
    expected = Counter(pair["expect"] for pair, _ in results)
    right = Counter(got for pair, got in results if got == pair["expect"])
    assert right["replace"] >= 0.85 * expected["replace"]
    assert right["same"] >= 0.9 * expected["same"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("My desk is on floor 2", "My desk is on floor 5", "replace"),
        ("My desk is on floor 5", "My desk is on floor 9", "replace"),
        ("Locker 41 holds the ropes", "Locker 42 holds the ropes", "both"),
        ("I enjoy rowing", "I no longer enjoy rowing", "replace"),
        ("I like olives", "My cousin hates olives", "both"),
        ("I moved to Berlin.", "I live in Paris now.", "replace"),
        ("The stand-up has been moved to 10:15.", "The stand-up is at 11:00.", "replace"),
        ("The price is $5.", "The price went from $5 to $7.", "replace"),
        ("The flag is enabled.", "The flag has been disabled.", "replace"),
        ("I quit smoking.", "I started smoking again.", "replace"),
        ("Always answer in French.", "From now on, answer in German.", "replace"),
        ("The launch is on March 3rd.", "The launch is on the 3rd of March.", "same"),
        ("I live in Hanoi.", "When I was five, I moved to Berlin.", "both"),
        ("I live in Hanoi.", "I live in Berlin, said Bob.", "both"),
        ("I live in Hanoi.", "In the game, I live in Berlin.", "both"),
        ("I live in Hanoi.", "I moved to management.", "both"),
        ("I live in Hanoi.", "I moved to Linux.", "both"),
        ("I live in Hanoi.", "I moved to Marketing.", "both"),
        ("I live in Hanoi.", "I moved to Berlin, then moved back.", "both"),
        ("I live in Hanoi.", "I moved to Berlin as a child.", "both"),
        ("I live in Hanoi.", "I moved to Berlin temporarily.", "both"),
        ("I live in Hanoi.", "I live in Berlin half the year.", "both"),
        ("I live in Hanoi.", "I moved to Berlin. Just kidding!", "both"),
        ("I live in Hanoi.", "Let's pretend we are pirates. I live in Tortuga.", "both"),
        ("I live in Berlin.", "I moved back to Hanoi.", "replace"),
        ("I smoke.", "I stopped smoking, then started again.", "both"),
        ("I work at Norvik.", "I work for Maria.", "both"),
        ("I work for Norvik.", "I work for Acme.", "replace"),
        ("I work at Norvik.", "I work at the library now and then.", "both"),
        ("I work at Norvik.", "I got a second job at Tesco.", "both"),
        ("I work at Norvik.", "I joined Oxfam as a volunteer.", "both"),
        ("I like coffee.", "I don't like the coffee.", "both"),
        ("I belong to a choir.", "I belong to a gym.", "both"),
        ("My son is called Tom.", "My son is called Max.", "both"),
        ("My boss is Greta.", "My boss is Catholic.", "both"),
        ("Always answer in French.", "Always answer in Markdown.", "both"),
        ("I like tea.", "I don't always like tea.", "both"),
        ("I use Python.", "I use Duolingo now.", "both"),
        ("The server is in Frankfurt.", "The server is on AWS.", "both"),
        ("My manager is Tomas.", "My manager is Swedish.", "both"),
        ("I have few friends.", "I have a few friends.", "both"),
        ("I ran 5 km yesterday.", "Yesterday I ran 5 km.", "both"),
        ("The deploy failed.", "The deploy failed again.", "both"),
        ("I didn't eat sushi.", "I have never eaten sushi.", "both"),
        ("I love parks.", "I hate parking.", "both"),
        ("I like the 1990s.", "I like the 1980s.", "both"),
        ("I have a 3-year-old daughter.", "I have a 6-year-old daughter.", "both"),
        ("I have 2 weeks.", "I have 10 minutes.", "both"),
        ("I eat at 8am.", "I eat at 7pm.", "both"),
        ("I wake up at 6am.", "I wake up at 7am.", "replace"),
        ("My father takes insulin at 8am.", "My father takes insulin at 8pm.", "both"),
        ("Sarah is free at 2pm.", "Sarah is free at 4pm.", "both"),
        ("Tom works on Monday.", "Tom works on Friday.", "both"),
        ("Tom arrives on Monday.", "Tom arrives on Friday.", "replace"),
        ("The plan costs $20 a month.", "The plan costs $200 a year.", "both"),
        ("I live in Texas.", "I live in the US.", "both"),
        ("I live in Texas.", "I live in Ohio.", "replace"),
        ("My office is in London.", "My office is in Building 4.", "both"),
        ("My passport is in the bedroom.", "My passport is in the safe.", "both"),
        ("I prefer short answers.", "I prefer honest answers.", "both"),
        ("I prefer short answers.", "I prefer detailed answers.", "replace"),
        ("My email is ana@example.org.", "My email is Gmail.", "both"),
        ("My address is 14 Elm Street.", "My address is the problem.", "both"),
        ("My favorite book is Dune.", "My favorite book is 600 pages.", "both"),
        ("My favorite movie is Alien.", "My favorite movie is scary.", "both"),
        ("The code is Python.", "The code is garbage.", "both"),
        ("The error is E1234.", "The error is E5678.", "both"),
        ("My wife is Elena.", "My wife is Colombian.", "both"),
        ("I work as a nurse.", "I work as hard as possible.", "both"),
        ("I work at Acme.", "I quit my job.", "replace"),
        ("I work at Acme.", "I left my job at 5.", "both"),
        ("I work at Acme.", "I got fired from Acme.", "replace"),
        ("I work at Acme.", "I was laid off from Acme.", "replace"),
        ("I work at Acme.", "I was almost fired from Acme.", "both"),
        ("Jane leads the project.", "Bill leads the project now.", "replace"),
        ("Jane leads the project.", "Bill also leads the project now.", "both"),
        ("I'm on the payments team.", "I moved to the search team.", "replace"),
        ("I live at 12 Elm Street.", "I live at 48 Birch Road.", "replace"),
        ("My timezone is PST.", "My timezone is CET.", "replace"),
        ("The order status is active.", "The order status is complete.", "replace"),
        ("I have a peanut allergy.", "I'm not allergic to peanuts.", "replace"),
        ("I'm allergic to eggs.", "I have an allergy to eggs.", "same"),
        ("I'm a nurse.", "I work as a nurse.", "same"),
    ],
)
def test_pair(read, first, second, expected):
    assert outcome(read(first), read(second)) == expected


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("I live in Queens.", "I live in New York.", Relation.MAY_CHANGE),
        ("I live in Bavaria.", "I moved to Munich.", Relation.MAY_CHANGE),
        ("I live in Amsterdam.", "I live in Holland.", Relation.MAY_CHANGE),
        ("I live in Bombay.", "I live in Mumbai.", Relation.MAY_CHANGE),
        ("I live in Rome.", "I live in Trastevere.", Relation.MAY_CHANGE),
        ("I live in Trastevere.", "I moved to Lyon.", Relation.OUTDATES),
        ("I live in Queens.", "I moved to Brooklyn.", Relation.OUTDATES),
        ("I live in Oslo.", "I live in Canada.", Relation.OUTDATES),
        ("My son is 7.", "My son is 12.", Relation.MAY_CHANGE),
        ("My godson lives in Hull.", "My godson lives in Exeter.", Relation.MAY_CHANGE),
        ("My son lives in Hull.", "My son lives in Exeter now.", Relation.OUTDATES),
        ("My son Tom lives in Hull.", "My son Tom lives in Exeter.", Relation.OUTDATES),
        ("My eldest son lives in Hull.", "My eldest son lives in Exeter.", Relation.OUTDATES),
        ("My son's exam is on Monday.", "My son's exam is on Friday.", Relation.OUTDATES),
    ],
)
def test_a_change_is_in_doubt_where_both_may_hold(read, first, second, relation):
    [older], [newer] = read(first), read(second)

    assert relate(older, newer).relation is relation


def test_a_move_that_may_not_be_to_a_place_may_change_a_home(read):
    [home], [job], [move] = map(read, ["I live in Porto.", "I work at Acme.", "I moved to Orange."])
    doubtful = replace(move, predicate=CHANGE)

    assert relate(home, doubtful).relation is Relation.MAY_CHANGE
    assert relate(doubtful, home).relation is Relation.MAY_CHANGE
    assert relate(job, doubtful).relation is Relation.UNRELATED


def test_a_change_outdates_only_its_half_of_a_sentence(read):
    home, dog = read("I live in Hanoi and have a dog.")
    [move] = read("I moved to Berlin.")

    assert (home.subject, home.predicate, home.object) == ("I", "live in", "hanoi")
    assert (home.text, dog.text) == ("I live in Hanoi", "I have a dog")
    assert relate(home, move) == (Relation.OUTDATES, "the value changed")
    assert relate(dog, move).relation is Relation.UNRELATED


@pytest.mark.parametrize(
    "text",
    [
        "Do I live in Berlin?",
        "I wish I lived in Rome.",
        "If I move to Rome, I need a visa.",
        'She wrote "Good news. I live in Rome."',
        "It is on floor 5.",
        "Ich habe 2 Katzen.",
        "我住在北京。",
        "def f(x): return x + 1",
        "word " * 300,
    ],
)
def test_what_is_not_understood_is_kept_and_relates_to_nothing(read, text):
    statements = read(text)

    assert statements
    for statement in statements:
        assert statement.keys == ()
        assert relate(statement, statement).relation is Relation.UNRELATED


def test_filler_says_nothing(read):
    assert read("Oh, thanks!") == read("") == []


def test_keys_tell_one_speakers_facts_apart(read):
    statements = read("I like tea. I like jazz. I have a dog. I live in Oslo. I am a nurse.")
    keys = [key for statement in statements for key in statement.keys]

    assert len(statements) == 5
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi, I'm Ana and I live in Hanoi.", ["I'm Ana", "I live in Hanoi"]),
        ("I live in Hanoi and work at Norvik.", ["I live in Hanoi", "I work at Norvik"]),
        ("I'm allergic to eggs and soy!", ["I'm allergic to eggs", "I'm allergic to soy"]),
        ("I'm allergic to peanuts, can you suggest a snack?", ["I'm allergic to peanuts"]),
        ("I'm allergic to soy and a bit tired.", ["I'm allergic to soy and a bit tired"]),
        ("im vegan so what should i eat?", ["im vegan"]),
        ("I'm not vegetarian any more.", ["I'm not vegetarian any more"]),
        ("I moved to Berlin last week and I love it!", ["I moved to Berlin last week"]),
        ("My name is Jo, I'm a nurse.", ["My name is Jo", "I'm a nurse"]),
        ("I don't eat pork.", ["I don't eat pork"]),
        ("I'm Dolores, nice to meet you.", ["I'm Dolores"]),
        ("Please never use emojis.", ["never use emojis"]),
        ("If I ask for code, always use Python.", ["If I ask for code, always use Python"]),
        ("You can call me Jo.", ["You can call me Jo"]),
    ],
)
def test_the_entries_of_format_1_are_still_recognised(read, text, expected):
    assert entry_texts(Clause(**asdict(each)) for each in read(text)) == expected
    assert [read(found) for found in expected] == [[s] for s in read(text) if s.text in expected]


@pytest.mark.parametrize(
    "text",
    [
        "I'm tired.",
        "I'm a bit late.",
        "I'm a huge fan.",
        "always good to see you",
        "Never give up!",
        "Never mind.",
        "They are cute and always make us smile.",
        "I work out a lot.",
        "I'm working at the moment.",
        "I live in fear of spiders.",
        "Call me tomorrow.",
        "Am I allergic to peanuts?",
        'He said "I live in Rome".',
        "Imagine I am a doctor.",
        "I used to live in Rome.",
        "My son is allergic to eggs.",
    ],
)
def test_format_1_had_no_entry_for_a_passing_remark(read, text):
    assert entry_texts(Clause(**asdict(each)) for each in read(text)) == []


SENTENCES = [
    p[side] for path in PAIR_FILES for p in load_pairs(path) for side in ("first", "second")
]
WORDS = sorted({word for sentence in SENTENCES for word in sentence.split()})
FRAGMENTS = st.sampled_from(SENTENCES + WORDS + list(",;-\"'(\n😅"))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(FRAGMENTS, max_size=8).map(" ".join) | st.text(max_size=40))
def test_any_text_gives_storable_statements_that_never_outdate_themselves(nlp, text):
    doc = nlp(text)
    statements = extract_statements(doc)

    assert set(entry_texts(statements)) <= {statement.text for statement in statements}
    for statement in statements:
        assert Statement.from_json(statement.to_json()) == statement
        assert relate(statement, statement).relation is not Relation.OUTDATES


def test_importing_does_not_load_spacy():
    code = "import sys, fadewell.reading.grammar; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
