import json
from datetime import UTC, datetime

import pytest

from fadewell.errors import InvalidInputError
from fadewell_cli.locomo import read_conversations


def test_sessions_come_in_order_with_times_captions_and_summaries(locomo_file):
    (conversation,) = read_conversations(locomo_file)
    first, second = conversation.sessions
    assert (first.name, first.at) == ("session_2", datetime(2023, 5, 8, 13, 56, tzinfo=UTC))
    assert second.at == datetime(2023, 6, 2, 0, 5, tzinfo=UTC)
    assert second.turns[0].text == "I bought a kayak.\nIt is green. [photo: a boat]"
    assert second.summary == "Bo bought a green kayak."


def test_untidy_evidence_becomes_ids_that_exist(locomo_file):
    questions = read_conversations(locomo_file)[0].questions
    assert questions[1].evidence == ("D10:1", "D2:2")
    assert [question.answer for question in questions] == ["Pilot", 2023, None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Ana: hello", "Invalid JSON"),
        (b"\x89PNG\xff", "Invalid JSON"),
        (b"[]", "no conversation"),
        (b'{"messages": []}', "valid array"),
        (b'[{"role": "user"}]', "conversation: Field required"),
        (b'[{"conversation": {}}]', "no turns"),
        (b'[{"conversation": {"session_1": [], "session_1_date_time": "noon"}}]', "noon"),
    ],
)
def test_another_format_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(InvalidInputError, match=f"not a LoCoMo file.*{cause}"):
        read_conversations(tmp_path / "other")


def test_a_turn_without_text_is_refused(locomo_file, sample):
    sample["conversation"]["session_2"][0]["text"] = None
    locomo_file.write_text(json.dumps([sample]))
    with pytest.raises(InvalidInputError, match=r"text: .*valid string"):
        read_conversations(locomo_file)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="Cannot read"):
        read_conversations(tmp_path / "absent.json")
