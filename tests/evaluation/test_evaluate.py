import json
import tempfile
from datetime import date
from pathlib import Path

import pytest

from fadewell import InvalidInputError, MemoryBank, ModelError, Turn
from fadewell.evaluation import Question, evaluate
from tests.llm_server import MODEL, LLMServer, Reply

EXAMPLE = Path(__file__).parents[2] / "examples" / "support"
CHATS = EXAMPLE / "chats.csv"


@pytest.fixture
def log(tmp_path):
    """Writes one user's chat log, with a thread for each `(day, text)`."""

    def log(*said):
        rows = (
            {"role": "user", "content": text, "timestamp": day, "thread": f"t{number}"}
            for number, (day, text) in enumerate(said)
        )
        (path := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return path

    return log


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_each_question_sees_its_own_user_on_its_own_day(scratch):
    report = evaluate(CHATS, EXAMPLE / "questions.toml")
    assert report.passed, str(report)
    assert (report.found, report.expected, report.stale, report.leaked) == (5, 5, 0, 0)
    days = ["2025-05-12", "2025-02-12", "2025-02-01", "2025-04-03"]
    assert [f"{each.at:%F}" for each in report.answers] == days
    assert all(f"Today is {each.at:%F}" in each.prompt for each in report.answers)
    assert "Bristol" not in report.answers[2].prompt
    assert list(scratch.iterdir()) == []


def test_chats_are_played_in_order_of_time_and_not_of_the_file(log):
    chats = log(("2025-06-01", "i moved to Bristol last week"), ("2025-01-01", "I live in Leeds"))
    question = Question("where do i live?", "Bristol", stale="Leeds")
    assert evaluate(chats, [question]).passed


def test_memories_fade_from_their_own_dates_unless_the_chats_recall_them(log):
    told = "The label printer in the back office jams on every third page of a long run."
    recalls = [(f"2025-01-{day:02}", "label printer jams?") for day in (4, 9, 16, 25)]
    question = Question("any office news?", "third page", at=date(2025, 2, 20))
    strengths = []

    def strength_when_asked(*said):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(MemoryBank, "close", close)
            evaluate(log(("2025-01-01", told), *said), [question])
        return strengths.pop()

    def close(bank, close=MemoryBank.close):
        strengths.append(bank.user("default").memories(type="turn")[0].strength)
        close(bank)

    assert strength_when_asked() < 0.1 < strength_when_asked(*recalls)


def test_the_teams_privacy_settings_apply_up_to_the_day_of_the_question(log):
    chats = log(("2025-01-01", "my order number is 88213"))
    questions = [Question("my order number?", "88213", days_later=days) for days in (40, 20)]
    report = evaluate(chats, questions, {"privacy": {"keep_days": 30}})
    assert [each.passed for each in report.answers] == [False, True]


def test_thresholds_decide_whether_it_passes():
    questions = [
        Question("where do our invoices go?", "accounts@example.com", user="ana"),
        Question("where do our invoices go?", "accounts@example.com", user="ana", budget=5),
        Question("which browser, Firefox?", stale="Firefox", user="ana"),
    ]
    strict = evaluate(CHATS, questions, max_tokens=10)
    assert strict.failures == [
        "found 1 of 2, under 100%",
        "1 stale, over 0",
        f"{sum(each.tokens for each in strict.answers) / 3:.1f} tokens a question, over 10",
    ]
    assert "Question 1" not in str(strict)
    assert "  stale: 'Firefox'" in str(strict)
    assert all(f"  | {line}" in str(strict) for line in strict.answers[2].prompt.splitlines())
    assert evaluate(CHATS, questions, min_found=0.5, max_stale=1, max_tokens=200).passed


def test_undated_chats_and_notes_are_played_with_a_warning(tmp_path):
    (tmp_path / "chat.txt").write_text("User: I use a Pixel 8.\nAssistant: Thanks, noted.\n")
    (tmp_path / "notes.csv").write_text("note,date\nThe gate code is 4471.,2025-01-05\n")
    questions = [Question("which phone do i use?", "Pixel 8"), Question("gate code?", "4471")]
    report = evaluate(tmp_path, questions)
    assert report.passed, str(report)
    assert "No date on 2 of 3" in report.warnings[0]


def test_an_export_is_asked_as_it_stands(bank, ana, clock, tmp_path):
    for city in ("I live in Leeds", "i moved to Bristol last week"):
        clock.advance(30)
        ana.add_turns([Turn("user", city)], city)
    bank.export(path := tmp_path / "export.jsonl")
    assert evaluate(path, [Question("where do i live?", "Bristol", stale="Leeds")]).passed
    with pytest.raises(InvalidInputError, match="before its last memory, of 2025-03-07"):
        evaluate(path, [Question("where do i live?", "Leeds", at=date(2025, 2, 20))])


def test_no_server_is_called_unasked_and_a_failing_llm_is_no_pass(log, monkeypatch, scratch):
    chats = log(("2025-01-01", "I run a bakery in Leeds with my sister."))
    questions = [Question("what do i run?", "bakery")]
    with LLMServer(Reply("no such key", status=401)) as server:
        address = server.url.removesuffix("/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("FADEWELL_LLM__EXTRACT", "true")
        monkeypatch.setenv("FADEWELL_STORAGE__CHROMA_URL", address)
        monkeypatch.setenv("FADEWELL_GRAPH__URL", address.replace("http", "bolt"))
        config = {
            "llm": {"model": MODEL, "api_base": server.url},
            "fidelity": {"essence_generator": "llm"},
            "storage": {"index": "chroma", "exact_up_to": 0},
        }
        connections, accept = [], server.get_request
        monkeypatch.setattr(server, "get_request", lambda: connections.append(1) or accept())
        report = evaluate(chats, questions, config)
        assert (report.passed, connections) == (True, [])
        assert "LLM was not called" in report.warnings[0]
        with pytest.raises(ModelError, match="queued work failed"):
            evaluate(chats, questions, config, use_llm=True)
        assert connections
        assert "bakery" in str(server.requests)
    assert list(scratch.iterdir()) == []


def test_the_teams_own_topics_apply(log):
    chats = log(
        ("2025-01-06", "we're on the Starter plan"), ("2025-03-06", "we're on the Enterprise plan")
    )
    examples = ["I'm on the Pro plan", "we have the free tier", "we upgraded to Business"]
    config = {"topics": {"plan": {"examples": examples, "single": True}}}
    question = Question("which plan are we on?", "Enterprise", stale="Starter")
    report = evaluate(chats, [question], config)
    assert report.passed, str(report)
