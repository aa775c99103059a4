import json

import pytest

from fadewell_cli.locomo import read_conversations


def turn(id_, speaker, text, **more):
    return {"dia_id": id_, "speaker": speaker, "text": text, **more}


@pytest.fixture
def sample():
    """A tiny conversation in LoCoMo's format, with the untidiness of the real file."""
    return {
        "sample_id": "conv-26",
        "conversation": {
            "speaker_a": "Ana",
            "speaker_b": "Bo",
            "session_10_date_time": "12:05 am on 2 June, 2023",
            "session_10": [
                turn("D10:1", "Bo", "I bought a kayak.\nIt is green.", blip_caption="a boat"),
                turn("D10:2", "Ana", "Lovely. My sister moved to Porto for her job."),
            ],
            "session_2_date_time": "1:56 pm on 8 May, 2023",
            "session_2": [
                turn("D2:1", "Ana", "I adopted a greyhound called Pilot. He sleeps all day."),
                turn("D2:2", "Bo", "Good for you! I am learning the cello."),
            ],
            "session_11_date_time": "9:00 am on 9 June, 2023",
        },
        "session_summary": {
            "session_2_summary": "Ana adopted a greyhound called Pilot.",
            "session_10_summary": "Bo bought a green kayak.",
        },
        "qa": [
            {
                "question": "What is Ana's greyhound called?",
                "answer": "Pilot",
                "evidence": ["D2:1"],
                "category": 4,
            },
            {
                "question": "In which year did Bo buy a kayak and learn the cello?",
                "answer": 2023,
                "evidence": ["D:10:01; D2:2", "D2:2", "D7:7"],
                "category": 1,
            },
            {"question": "What did Ana buy?", "evidence": ["D10:1"], "category": 5},
        ],
    }


@pytest.fixture
def locomo_file(tmp_path, sample):
    path = tmp_path / "locomo.json"
    path.write_text(json.dumps([sample]))
    return path


@pytest.fixture
def conversation(locomo_file):
    return read_conversations(locomo_file)[0]
