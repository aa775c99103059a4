from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fadewell.text.dates import describe, find_periods

THURSDAY = datetime(2022, 3, 10, 15, 30, tzinfo=UTC)

ABSOLUTE = {
    "8 May, 2023": "2023-05-08",
    "May 8th 2023": "2023-05-08",
    "may 8, 2023": "2023-05-08",
    "8th of Sept. 2023": "2023-09-08",
    "2023-05-08": "2023-05-08",
    "March 15": "2022-03-15",
    "October 3": "2021-10-03",
    "May 2023": "2023-05",
    "in May": "2021-05",
    "in march": "2022-03",
    "in 2022": "2022",
    "summer 2023": "2023-06-01..2023-08-31",
    "winter of 2021": "2021-12-01..2022-02-28",
    "the first week of May 2023": "2023-05-01..2023-05-07",
    "last week of May 2023": "2023-05-25..2023-05-31",
    "the second weekend of May 2023": "2023-05-13..2023-05-14",
    "the last Friday of May 2023": "2023-05-26",
    "early May 2023": "2023-05-01..2023-05-10",
    "mid-May 2023": "2023-05-11..2023-05-20",
    "late May": "2021-05-21..2021-05-31",
    "the end of May 2023": "2023-05-21..2023-05-31",
    "between August 11 and August 15 2023": "2023-08-11..2023-08-15",
    "between 11 and 15 August 2023": "2023-08-11..2023-08-15",
    "between December 28 and January 3, 2020": "2019-12-28..2020-01-03",
    "August 11-15, 2023": "2023-08-11..2023-08-15",
    "from March to May 2019": "2019-03-01..2019-05-31",
    "between 2018 and 2020": "2018-01-01..2020-12-31",
    "the week before 25 May 2023": "2023-05-18..2023-05-24",
    "the Sunday before 25 May 2023": "2023-05-21",
    "the weekend after 25 May 2023": "2023-05-27..2023-05-28",
    "two days before 25 May 2023": "2023-05-23",
}
RELATIVE = {
    "yesterday": "2022-03-09",
    "Today": "2022-03-10",
    "tonight": "2022-03-10",
    "this morning": "2022-03-10",
    "last night": "2022-03-09",
    "tomorrow": "2022-03-11",
    "the day before yesterday": "2022-03-08",
    "the day after tomorrow": "2022-03-12",
    "last week": "2022-02-28..2022-03-06",
    "this week": "2022-03-07..2022-03-13",
    "next week": "2022-03-14..2022-03-20",
    "last weekend": "2022-03-05..2022-03-06",
    "this past weekend": "2022-03-05..2022-03-06",
    "this weekend": "2022-03-12..2022-03-13",
    "last month": "2022-02",
    "next year": "2023",
    "last summer": "2021-06-01..2021-08-31",
    "last winter": "2021-12-01..2022-02-28",
    "last March": "2021-03",
    "last Fri": "2022-03-04",
    "last Thursday": "2022-03-03",
    "this Friday": "2022-03-11",
    "next Monday": "2022-03-14",
    "the end of next month": "2022-04-21..2022-04-30",
    "the past two weeks": "2022-02-24..2022-03-10",
    "3 days ago": "2022-03-07",
    "two weeks ago": "2022-02-21..2022-02-27",
    "a month ago": "2022-02",
    "a few days ago": "2022-03-05..2022-03-08",
    "a couple of years ago": "2019-01-01..2020-12-31",
    "in three days": "2022-03-13",
    "the other day": "2022-03-03..2022-03-09",
}


def read(text, anchor=THURSDAY):
    return [describe(mention.period) for mention in find_periods(text, anchor)]


@pytest.mark.parametrize(("phrase", "expected"), (ABSOLUTE | RELATIVE).items())
def test_a_phrase_is_found_whole_and_resolved(phrase, expected):
    [mention] = find_periods(f"The party, {phrase}, at home", THURSDAY)
    assert (mention.phrase, describe(mention.period)) == (phrase, expected)
    assert mention.relative == (phrase in RELATIVE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I repotted the fern yesterday", ["2022-03-09"]),
        ("We hiked on Friday.", ["2022-03-04"]),
        ("I'll call on Friday.", ["2022-03-11"]),
        ("We met on Friday, 4 June 2021.", ["2021-06-04"]),
        ("what happened in may?", ["2021-05"]),
        ("Logged at 2023-05-08T10:00:00Z", ["2023-05-08"]),
        ("Sent yesterday and due 1 April 2022", ["2022-03-09", "2022-04-01"]),
    ],
)
def test_sentences(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "May I ask? Signing in may fail, this may hurt and 3 may be enough.",
        "April and June stay in April's flat.",
        "Explain port 2022 in 2000 words.",
        "We last sat here in the last week of term, my last year at school.",
        "Yoga is on Friday.",
        "I booked a table on Friday.",
        "I finished the book in three days.",
        "30 February 2023, 2023-13-45 and May 99",
    ],
)
def test_what_is_not_a_date(text):
    assert read(text) == []


def test_days_are_those_of_the_anchors_zone_even_when_its_clocks_change():
    zone = ZoneInfo("America/New_York")
    [mention] = find_periods("yesterday", datetime(2022, 3, 14, 23, 30, tzinfo=zone))
    assert mention.period == (
        datetime(2022, 3, 13, tzinfo=zone),
        datetime(2022, 3, 14, tzinfo=zone),
    )


PIECES = [*ABSOLUTE, *RELATIVE, "between", "and", "the week after", "999 years ago", "ſept 1", "31"]
EDGES = [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map(" ".join),
    st.sampled_from(EDGES) | st.datetimes(timezones=st.just(timezone(timedelta(hours=14)))),
)
def test_any_text_and_anchor_give_well_formed_mentions(text, anchor):
    for phrase, period, _ in find_periods(text, anchor):
        assert phrase in text
        assert period.start < period.end
        assert describe(period)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on 3 - 4 March", "2025-03-03..2025-03-04"),
        ("the 3rd and the 4th of March", "2025-03-03..2025-03-04"),
        ("from 3 to 6 March 2024", "2024-03-03..2024-03-06"),
        ("March 3 to 6?", "2025-03-03..2025-03-06"),
        ("March 3rd and 4th were wet", "2025-03-03..2025-03-04"),
        ("from March 3rd to 6th April", "2025-03-03..2025-04-06"),
        ("I turned 40 and 4 March was wet", "2025-03-04"),
        ("on March 3 and 4 people came", "2025-03-03"),
        ("March 3 until 5 pm", "2025-03-03"),
        ("what did I do on 2025-03-03/04?", "2025-03-03..2025-03-04"),
        ("2025-03-03/07 was wet", "2025-03-03..2025-03-07"),
        ("2025-01-31/01", "2025-01-31..2025-02-01"),
        ("2024-12-30/01-02", "2024-12-30..2025-01-02"),
        ("2025-03-03..05", "2025-03-03..2025-03-05"),
        ("on 2025-03-03 to 05?", "2025-03-03..2025-03-05"),
        ("2025-03-03/2025-03-07", "2025-03-03..2025-03-07"),
        ("2025-03-03 - 2025-03-07", "2025-03-03..2025-03-07"),
        ("2025-03-03 - 10:30", "2025-03-03"),
        ("2025-03-03 and 12 more", "2025-03-03"),
        ("logs/2025-03-03/12.txt", "2025-03-03"),
        ("2025-03-03/99", "2025-03-03"),
        ("3/4 March", "2025-03-03..2025-03-04"),
        ("March 3/4 was wet", "2025-03-03..2025-03-04"),
        ("3, 4 or 5 March", "2025-03-03..2025-03-05"),
        ("on page 2, 9 March", "2025-03-09"),
        ("27 February - 2 March 2023", "2023-02-27..2023-03-02"),
        ("March/April 2023", "2023-03-01..2023-04-30"),
        ("in January and February", "2025-01-01..2025-02-28"),
        ("in 2022/23", "2022-01-01..2023-12-31"),
        ("in 2018-2020", "2018-01-01..2020-12-31"),
        ("in 2025-02", "2025-02"),
        ("what did I do on Monday/Tuesday?", "2025-03-24..2025-03-25"),
        ("next Monday to Wednesday", "2025-03-31..2025-04-02"),
    ],
)
def test_two_ends_make_one_stretch(text, days):
    [mention] = find_periods(text, datetime(2025, 3, 29, tzinfo=UTC))
    assert describe(mention.period) == days


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("the 3rd and 7th of March", ["2022-03-03", "2022-03-07"]),
        ("March 1, 2 and 7?", ["2022-03-01..2022-03-02", "2022-03-07"]),
        ("on 2022-03-03 or 07?", ["2022-03-03", "2022-03-07"]),
        ("3 March and 9 April 2020", ["2020-03-03", "2020-04-09"]),
        ("9 March and 3 March", ["2022-03-09", "2022-03-03"]),
        ("last Monday and Wednesday", ["2022-03-07", "2022-03-09"]),
    ],
)
def test_listed_days_leave_out_those_between(text, days):
    assert read(text) == days


def test_a_question_about_two_days_finds_both(ana):
    deeds = ["Repotted the fern.", "Painted the gate.", "Baked rye bread.", "Fixed the bike."]
    for day, deed in enumerate(deeds, start=2):
        ana.remember(deed, at=datetime(2024, 3, day, 12, tzinfo=UTC))
    hits = ana.search("what did I do on 2024-03-03/04?", k=2)
    assert {hit.memory.text for hit in hits} == set(deeds[1:3])
