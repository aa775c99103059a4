from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from itertools import permutations

import pytest

from fadewell import FadewellError, Note, Turn

START = datetime(2024, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(number)


def desk(floor):
    return f"My desk is on floor {floor}"


def texts(memories):
    return [memory.text for memory in memories]


def found(user, query, **options):
    return [hit.memory.text for hit in user.search(query, reinforce=False, **options)]


def test_only_the_last_value_is_current(ana):
    saved = [ana.remember(desk(floor)) for floor in (2, 5, 9)]

    assert [s.action for s in saved] == ["added", "superseded", "superseded"]
    assert saved[2].replaced == (saved[1].id,)
    assert texts(ana.memories()) == found(ana, "Which floor is my desk on?") == [desk(9)]
    for each in saved:
        history = ana.history(each.id)
        assert texts(history) == [desk(2), desk(5), desk(9)]
        assert [m.reason for m in history] == ["the value changed", "the value changed", None]


@pytest.mark.parametrize("floors", [(2, 5, 9), (2, 5, 2), (5, 2, 2), (2, 2, 5)])
def test_event_time_decides_in_every_order_of_arrival(bank, floors):
    for order in permutations(range(3)):
        user = bank.user(str(order))
        for index in order:
            user.remember(desk(floors[index]), at=day(10 * index))

        assert texts(user.memories()) == [desk(floors[-1])], order
        for index, floor in enumerate(floors):
            held = set(texts(user.memories(as_of=day(10 * index + 5))))
            # A value slipped in between two sayings of another does not split that one in two.
            slipped_in = floors == (2, 5, 2) and order[-1] == 1 == index
            assert held == ({desk(2), desk(5)} if slipped_in else {desk(floor)}), (order, index)


def test_a_value_can_return_within_one_instant(ana):
    for floor in (2, 5, 2):
        ana.remember(desk(floor))
    assert texts(ana.memories()) == [desk(2)]


def test_search_answers_with_what_held_then(ana):
    ana.remember("I live in Hanoi.", at=day(0))
    ana.remember("I moved to Berlin.", at=day(100))

    assert found(ana, "Where do I live?") == ["I moved to Berlin."]
    assert found(ana, "Where do I live?", as_of=date(2024, 2, 1)) == ["I live in Hanoi."]
    assert found(ana, "Where do I live?", as_of=date(2023, 2, 1)) == []


def test_a_memory_is_superseded_once_all_its_statements_are(ana):
    both = ana.remember("I live in Hanoi and have a dog.")
    assert ana.remember("I moved to Berlin.").action == "added"

    memory = ana.get(both.id)
    assert (memory.state, memory.outdated) == ("active", ("I live in Hanoi",))
    assert found(ana, "Do I have a dog?")[0] == memory.text
    assert found(ana, "Where do I live?")[0] == "I moved to Berlin."
    assert "(outdated in part: I live in Hanoi)" in ana.context("Do I have a dog?").text

    ana.remember("I no longer have a dog.")
    assert ana.get(both.id).state == "superseded"


@pytest.mark.parametrize(
    ("first", "second", "current"),
    [
        ("Locker 41 holds the ropes", "Locker 42 holds the ropes", 2),
        ("I like olives", "My cousin hates olives", 2),
        ("I enjoy rowing", "I no longer enjoy rowing", 1),
        ("Tôi sống ở Hà Nội.", "Tôi sống ở Đà Nẵng.", 2),
        ("Server is op poort 80", "Server is op poort 81", 2),
        ("Mein Schreibtisch ist im 2. Stock.", "Mein Schreibtisch ist im 5. Stock.", 2),
    ],
)
def test_what_stays_current(ana, first, second, current):
    ana.remember(first)
    ana.remember(second)
    assert texts(ana.memories()) == [first, second][-current:]


@pytest.mark.parametrize("writing", [{"spacy_model": "not_installed"}, {"reconcile": False}])
def test_without_the_grammar_both_are_kept_dated_and_the_newer_leads(open_bank, clock, writing):
    ana = open_bank(writing=writing).user("ana")
    ana.remember(desk(2))
    clock.advance(1)
    ana.remember(desk(5))

    assert found(ana, "Which floor is my desk on?") == [desk(5), desk(2)]
    context = ana.context("Which floor is my desk on?", reinforce=False).text
    assert f"2025-01-06 {desk(2)}" in context and f"2025-01-07 {desk(5)}" in context

    clock.advance(1)
    assert ana.remember(desk(2)).action == "reinforced"
    assert f"2025-01-08 {desk(2)}" in ana.context("Which floor is my desk on?").text


def test_a_repeat_reinforces_and_adds_what_it_brings(ana, clock):
    first = ana.remember("I live in Hanoi.", tags=["home"])
    clock.advance(10)
    again = ana.remember("I'm living in Hanoi", priority=8, tags=["city"])

    [memory] = ana.memories()
    assert (again.id, again.action) == (first.id, "reinforced")
    assert (memory.tags, memory.strength) == (("home", "city"), 0.8)


@pytest.mark.parametrize(
    ("first", "second", "action"),
    [
        ("The wifi password is Tulip88.", "The wifi password is tulip88.", "added"),
        ("Logs go to /srv/Data", "Logs go to /srv/data", "added"),
        ("Logs go to /srv/Data", "logs go to /srv/Data.", "reinforced"),
        ("The printer is LaserJet4.", "THE PRINTER IS LASERJET4", "reinforced"),
    ],
)
def test_case_matters_only_in_identifiers(ana, first, second, action):
    ana.remember(first)
    assert ana.remember(second).action == action


def test_an_episode_on_another_day_is_another_episode(ana):
    saved = [ana.remember("I ran 5 km.", kind="episode", at=day(n)) for n in (0, 0, 3)]
    assert [s.action for s in saved] == ["added", "reinforced", "added"]


def test_eight_threads_remember_one_sentence_once(ana):
    with ThreadPoolExecutor(8) as pool:
        saved = list(pool.map(ana.remember, ["The boiler was serviced."] * 8))
    assert {s.id for s in saved} == {memory.id for memory in ana.memories()}
    assert sorted(s.action for s in saved) == ["added", *["reinforced"] * 7]


def test_an_assumption_outdates_no_fact(ana):
    ana.remember(desk(2))
    assert ana.remember(desk(5), kind="assumption").action == "added"


def test_the_successor_of_a_pinned_fact_is_pinned(ana):
    ana.remember(desk(2), pinned=True)
    assert ana.get(ana.remember(desk(5)).id).pinned


def test_yesterday_counts_from_the_events_own_date(ana):
    text = "I repotted the fern yesterday"
    saved = ana.remember(text, at=datetime(2022, 3, 10, 12, tzinfo=UTC))

    assert ana.get(saved.id).dates == {"yesterday": "2022-03-09"}
    assert "2022-03-09" in ana.context("When did I repot the fern?").text
    assert ana.remember(text).action == "added"


@pytest.mark.parametrize(
    ("old", "new", "at"),
    [
        ("The plan is to hire.", "Hiring is frozen.", None),
        ("I live in Hanoi and have a dog.", "I have a dog.", None),
        (desk(9), desk(5), day(0)),
    ],
)
def test_the_caller_can_replace_anything(ana, old, new, at):
    first = ana.remember(old)
    saved = ana.remember(new, replaces=first.id, at=at)

    assert (saved.action, saved.replaced) == ("superseded", (first.id,))
    assert texts(ana.memories()) == [new]
    assert ana.get(first.id).reason == "replaced by the caller"
    with pytest.raises(FadewellError, match="already superseded"):
        ana.remember("A third.", replaces=first.id)


def test_replacing_with_a_known_fact_points_at_that_fact(ana):
    old, known = ana.remember("The plan is to hire."), ana.remember("Hiring is frozen.")
    assert ana.remember("Hiring is frozen.", replaces=old.id).id == known.id
    assert ana.get(old.id).superseded_by == known.id


def test_restore_makes_both_hold(ana):
    first = ana.remember(desk(2))
    ana.remember(desk(5))
    restored = ana.restore(first.id)

    assert (restored.state, restored.valid_to, restored.outdated) == ("active", None, ())
    assert texts(ana.memories()) == [desk(2), desk(5)]
    assert len(ana.remember(desk(9)).replaced) == 2


def test_update_keeps_the_id_the_creation_time_and_the_history(ana, clock):
    before = ana.get(ana.remember("violin lesson", tags=["week"]).id)
    clock.advance(2)
    after = ana.update(before.id, text="tyre change", priority=7)

    assert (after.id, after.created_at, after.tags) == (before.id, before.created_at, ("week",))
    assert after.priority == 7
    assert found(ana, "tyre") == ["tyre change"]
    assert found(ana, "violin lesson", min_score=0.3) == []
    assert texts(ana.history(before.id)) == ["violin lesson", "tyre change"]
    assert found(ana, "violin", as_of=before.at + timedelta(1)) == ["violin lesson"]


def test_forget_takes_earlier_versions_along(ana):
    saved = [ana.remember(desk(floor)) for floor in (2, 5)]
    ana.update(saved[1].id, text=desk(6))

    assert ana.forget(saved[1].id) == 1
    assert ana.memories() == ana.memories(state="superseded") == []


def test_forget_reopens_what_was_outdated_in_part(ana):
    both = ana.remember("I live in Hanoi and have a dog.")
    ana.forget(ana.remember("I moved to Berlin.").id)
    assert ana.get(both.id).outdated == ()


@pytest.mark.parametrize(
    "act",
    [
        lambda user, known: user.remember("  "),
        lambda user, known: user.remember("Text.", kind="rumour"),
        lambda user, known: user.remember("Text.", priority=11),
        lambda user, known: user.remember("Text.", at=START.replace(tzinfo=None)),
        lambda user, known: user.remember("Text.", metadata={"when": START}),
        lambda user, known: user.remember("Text.", replaces="unknown"),
        lambda user, known: user.add_notes([Note("Fine."), Note("")]),
        lambda user, known: user.add_turns([Turn("Ana", "Fine."), Turn("Ana", "No.", priority=-1)]),
        lambda user, known: user.update(known, text="New.", priority=99),
        lambda user, known: user.update(known, colour="red"),
        lambda user, known: user.forget(known, "unknown"),
        lambda user, known: user.restore("unknown"),
    ],
)
def test_bad_input_changes_nothing(ana, act):
    known = ana.get(ana.remember(desk(2)).id)
    with pytest.raises(FadewellError):
        act(ana, known.id)
    assert ana.memories() == [known]
