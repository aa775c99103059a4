"""Questions that cannot be read, or that the transcripts cannot bear out."""

from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from fadewell import InvalidInputError
from fadewell.evaluation import Question, evaluate, read_questions

CHATS = Path(__file__).parents[2] / "examples" / "support" / "chats.csv"
SOUND = '[[question]]\nask = "plan?"\nexpect = "Pro"\n'


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("cp1252", "\r\n")],
)
def test_a_file_as_a_person_writes_it(tmp_path, encoding, newline):
    (path := tmp_path / "questions.toml").write_text(
        'user = 1042\nbudget = 200\n[[question]]\nask = "which café?"\nexpect = [4471, "Zoë"]\n'
        'at = "1 March 2025"\n[[question]]\nask = "and?"\nnever = "x"\nuser = "bo"\n'
        "at =\xa02025-03-01T10:00:00Z\n",
        encoding,
        newline=newline,
    )
    assert read_questions(path) == [
        Question("which café?", ["4471", "Zoë"], user="1042", at=date(2025, 3, 1), budget=200),
        Question("and?", never="x", user="bo", at=datetime(2025, 3, 1, 10, tzinfo=UTC), budget=200),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no questions"),
        ('[question]\nask = "a"', r"Start each with a line \[\[question]]"),
        ("[[questions]]", "'questions' is no key"),
        (SOUND + "ask = plan", "as TOML.*line 4"),
        (SOUND + SOUND + 'nevr = "x"', "question 2: 'nevr' is no key"),
        ('[[question]]\nexpect = "Pro"', "has no message"),
        ('[[question]]\nask = "plan?"', "checks nothing"),
        (SOUND + 'stale = [""]', "An entry of stale is empty"),
        (SOUND + 'never = "pro"', "both expect and never"),
        (SOUND + 'at = "01/02/2025"', "could be 2025-01-02 or 2025-02-01"),
        (SOUND + "at = 10:00:00", "at must be a date"),
        (SOUND + "at = 2025-01-01\ndays_later = 3", "not both"),
        (SOUND + "days_later = -1", "days_later must be"),
        (SOUND + "budget = true", "budget must be"),
        pytest.param("#" * 5_000_001, "the limit", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "questions.toml").write_text(text)
    with pytest.raises(InvalidInputError, match=f"questions.toml.*{cause}"):
        read_questions(path)


def test_every_question_that_would_prove_nothing_is_named_before_any_is_asked():
    february, steps = date(2025, 2, 1), []
    causes = {
        Question("?", "Firefox", user="anna"): "there is no user 'anna'. The users are 'ana', ",
        Question("?", "Firefox"): "it names no user",
        Question("?", "Safari", user="ana"): "'Safari' is in no transcript of 'ana'",
        Question("?", stale="Leeds", user="ana"): "'Leeds' is in no transcript of 'ana'",
        Question("?", never="900124", user="ben"): "'900124' is in no transcript up to",
        Question("?", never="Bristol", user="ana"): "'Bristol' is in no transcript up to 2025-02",
        Question("?", "Bristol", user="ben", at=february): "'Bristol' is first said on 2025-04-02",
        Question("?", never="Leeds", user="ana", at=date(2024, 1, 1)): "it is asked before",
    }
    with pytest.raises(InvalidInputError) as refusal:
        evaluate(CHATS, causes, progress=lambda *step: steps.append(step))
    for number, cause in enumerate(causes.values(), start=1):
        assert f"Question {number}: {cause}" in str(refusal.value)
    assert steps == []
