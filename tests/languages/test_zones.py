"""Days are the user's own, in dates, headings, filters, tools and active days alike."""

from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from fadewell import ConfigError, InvalidInputError, MemoryBank, Turn
from fadewell.agents.tools import Toolkit

PACIFIC = timezone(timedelta(hours=-8))
MONDAY_EVENING = datetime(2025, 1, 6, 21, tzinfo=PACIFIC)  # Tuesday in UTC.
MONDAY, TUESDAY = date(2025, 1, 6), date(2025, 1, 7)


def on(memory, day):
    return [each.text for each in memory.memories(since=day, until=day)]


@pytest.fixture(params=["user", "config", "environment", "clock", "turn"])
def in_california(request, open_bank, clock, monkeypatch):
    """Ana has said something on Monday evening, and her zone is known in one of five ways."""
    way, zone = request.param, "America/Los_Angeles"
    clock.set(MONDAY_EVENING if way == "clock" else MONDAY_EVENING.astimezone(UTC))
    if way == "environment":
        monkeypatch.setenv("FADEWELL_ZONE", zone)
    bank = open_bank(**{"config": {"zone": zone}, "user": {"zone": "Asia/Tokyo"}}.get(way, {}))
    ana = bank.user("ana", zone=zone if way == "user" else None)
    at = MONDAY_EVENING if way == "turn" else MONDAY_EVENING.astimezone(UTC)
    ana.add_turns([Turn("user", "I repotted the fern yesterday.", at)])
    return ana


def test_dates_headings_filters_and_tools_agree(in_california):
    ana = in_california
    [memory] = ana.memories()
    assert memory.at == MONDAY_EVENING
    assert memory.at.date() == MONDAY
    assert memory.dates == {"yesterday": "2025-01-05"}
    assert "2025-01-06\n- " in ana.context("When did I repot the fern?").text
    assert (on(ana, MONDAY), on(ana, TUESDAY)) == ([memory.text], [])
    assert "2025-01-06" in Toolkit(ana).search("fern", since="2025-01-06", until="2025-01-06")
    assert "fern" not in Toolkit(ana).search("fern", since="2025-01-07")


def test_the_default_is_the_machines_zone(machine_zone, tmp_path):
    machine_zone("Pacific/Tongatapu")  # UTC+13.
    with MemoryBank(tmp_path / "memory") as bank:
        assert bank.now().utcoffset() == timedelta(hours=13)
        ana, at = bank.user("ana"), datetime(2025, 1, 6, 19, tzinfo=UTC)
        saved = ana.remember("I swam this morning.", at=at)
        assert ana.get(saved.id).dates == {"this morning": "2025-01-07"}
        assert on(ana, TUESDAY) == ["I swam this morning."]


def test_what_was_stored_with_no_zone_is_read_in_the_users(bank, clock):
    clock.set(MONDAY_EVENING.astimezone(UTC))
    bank.user("ana").remember("The boiler was serviced.")
    ana = bank.user("ana", zone=PACIFIC)
    assert ana.memories()[0].at.date() == ana.later(3).memories()[0].at.date() == MONDAY
    assert on(ana, MONDAY) == on(bank.user("ana"), TUESDAY) == ["The boiler was serviced."]
    assert ana.memories(as_of=MONDAY)


def test_a_question_about_yesterday_means_the_users_yesterday(bank, clock):
    ana = bank.user("ana", zone="America/Los_Angeles")
    for days, dish in enumerate(["risotto", "goulash"]):
        clock.set(MONDAY_EVENING.astimezone(UTC) + timedelta(days))
        ana.add_turns([Turn("user", f"I cooked {dish} for dinner.")], thread=dish)
    clock.advance(hours=12)
    assert "goulash" in ana.search("What did I cook yesterday?")[0].memory.text


def test_a_day_on_which_the_clocks_change_is_whole(bank):
    ana = bank.user("ana", zone=(berlin := ZoneInfo("Europe/Berlin")))
    for text, day, hour in [("Owls.", 25, 23), ("Tea.", 26, 0), ("Maps.", 26, 23), ("Ink.", 27, 0)]:
        ana.remember(text, at=datetime(2025, 10, day, hour, 30, tzinfo=berlin).astimezone(UTC))
    assert on(ana, date(2025, 10, 26)) == ["Tea.", "Maps."]


def test_one_day_of_the_user_is_one_active_day(open_bank, clock):
    bank = open_bank(forgetting={"active_days_only": True})
    ana = bank.user("ana", zone="America/Los_Angeles")
    clock.set(MONDAY_EVENING.astimezone(UTC) - timedelta(hours=9))
    saved = ana.remember("The boiler was serviced.")
    at_midnight = bank.user("ana", zone="America/Los_Angeles").later(0.5).get(saved.id).strength
    clock.advance(hours=9)
    ana.remember("Tea is in the red tin.")
    clock.advance(days=30)
    assert ana.get(saved.id).strength == pytest.approx(at_midnight)
    assert at_midnight < 0.5


@pytest.mark.parametrize("zone", ["Mars/Olympus", "", "../UTC", "Asia", 9, "a" * 300])
def test_an_unknown_zone_is_refused(bank, open_bank, zone):
    with pytest.raises(InvalidInputError, match="is not a time zone"):
        bank.user("ana", zone=zone)
    with pytest.raises(ConfigError, match="zone: "):
        open_bank(zone=zone)
