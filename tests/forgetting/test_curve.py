import pytest

from fadewell import Config, Level
from fadewell.fading import curve, fidelity
from tests.texts import BOILER


@pytest.mark.parametrize(
    ("kind", "days"), [("strategy", 38.4), ("fact", 24.0), ("assumption", 19.2), ("failure", 11.0)]
)
def test_each_kind_reaches_the_pruning_strength_on_its_day(ana, clock, kind, days):
    saved = ana.remember("Restart the worker.", kind=kind)
    clock.advance(days)
    assert ana.get(saved.id).strength == pytest.approx(0.05, abs=0.0005)


def test_an_untouched_fact_changes_level_after_5_11_and_17_days(ana, clock):
    saved = ana.remember(BOILER)
    levels = []
    for _ in range(20):
        levels.append(ana.get(saved.id).level)
        clock.advance(1)
    assert levels == ["full"] * 6 + ["summary"] * 5 + ["essence"] * 6 + ["ghost"] * 3


def test_priority_raises_strength_and_slows_decay():
    assert [curve.importance(p) for p in (0, 1, 5, 10)] == [0.1, 0.1, 0.5, 1.0]
    assert curve.decay_rate(0.16, 10, 1) == pytest.approx(0.032)
    assert curve.decay_rate(0.16, 5, 2) == pytest.approx(0.048)


@pytest.mark.parametrize("lasting", [{"pinned": True}, {"fades": False}])
def test_lasting_memories_do_not_fade(ana, clock, lasting):
    saved = ana.remember(BOILER, **lasting)
    clock.advance(1000)
    assert (ana.get(saved.id).strength, ana.get(saved.id).level) == (0.5, "full")


def test_forgetting_can_be_turned_off(open_bank, clock):
    ana = open_bank(forgetting={"enabled": False}).user("ana")
    saved = ana.remember(BOILER, priority=0)
    clock.advance(1000)
    assert ana.recall(saved.id).strength == 0.1


def test_spaced_recalls_last_and_crammed_ones_count_as_one(ana, clock):
    once, crammed, spaced = (ana.remember(f"Locker {n} holds the ropes.").id for n in (1, 2, 3))
    for _ in range(3):
        clock.advance(5)
        ana.recall(spaced)
    ana.recall(once)
    for _ in range(10):
        ana.recall(crammed)
        clock.advance(minutes=0.1)
    clock.advance(30)
    once, crammed, spaced = (ana.get(each).strength for each in (once, crammed, spaced))
    assert crammed == pytest.approx(once, rel=0.01)
    assert spaced > once > 0.15


def test_pressure_raises_the_thresholds():
    config = Config().fidelity
    assert [fidelity.level(0.65, config, p) for p in (0, 0.5, 1)] == ["full", "summary", "essence"]
    assert fidelity.level(0.0, Config(fidelity={"enabled": False}).fidelity) is Level.FULL


def test_resting_fidelity_has_a_floor():
    assert fidelity.resting(5, 0.0, floor=0.05) == 0.05
    assert fidelity.resting(2, 1.0, floor=0.05) == pytest.approx(0.7)
