import json
import re

import pytest


@pytest.mark.parametrize("spacy_model", ["en_core_web_sm", "no_such_model"])
def test_the_story_fades_answers_and_recalls(cli, home, monkeypatch, spacy_model):
    monkeypatch.setenv("FADEWELL_WRITING__SPACY_MODEL", spacy_model)
    out = cli("demo")

    levels, costs = zip(*re.findall(r"shown as (\w+), (\d+) tokens", out), strict=True)
    assert levels == ("full", "summary", "essence", "ghost")
    assert list(costs) == sorted(set(costs), key=int, reverse=True)

    _, _, answers, recalled, profile = re.split(r"^=+$", out, flags=re.MULTILINE)
    assert "Harlow Mill" in answers
    assert "Millbrook" in answers
    counts = re.findall(r"Context: (\d+) tokens .* Full history: ([\d,]+)", answers)
    assert len(counts) == 2
    assert all(0 < int(used) <= 200 < int(whole.replace(",", "")) for used, whole in counts)

    assert re.search(r"\[~\].*(recall:fiber:\w+)", out)[1] in recalled
    assert re.search(r"ghost, dormant.*cellar floods.*full, active", recalled, re.DOTALL)
    _, given = profile.split("Question:")
    assert "prawns" in given and re.search("! .*keep it short", given) and "vegan" not in given
    assert len(re.findall(r"^ *! ", given, re.MULTILINE)) == 1
    assert re.search(r'\(asked ".*cuisine.*"\)\s+sushi', given) and "pun" not in given
    assert "9,300" not in given and re.search(r"finds:\W+nothing", given)
    assert not home.exists()


@pytest.fixture
def recording(tmp_path):
    conversation = {
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "Lan", "dia_id": "D1:1", "text": "I adopted a greyhound called Pico."},
            {"speaker": "Omar", "dia_id": "D1:2", "text": "My pottery class starts soon."},
        ],
    }
    asked = {"question": "Which dog did Lan adopt?", "category": 1, "evidence": ["D1:1"]}
    path = tmp_path / "chat.json"
    path.write_text(
        json.dumps([{"conversation": conversation, "qa": [asked | {"answer": "Pico"}]}])
    )
    return path


def test_a_file_is_loaded_with_a_bar_and_its_questions_are_asked(cli, recording):
    code, out, err = cli.run("demo", recording, "--budget", 80)
    assert code == 0
    assert "2/2" in err
    assert "Lan: I adopted a greyhound called Pico." in out
    assert "(budget 80)" in out
    assert "in the context: 1 of 1" in out


def test_a_wrong_file_or_conversation_is_refused(cli, recording):
    assert "from 1 to 1" in cli.run("demo", recording, "--conversation", 2).err
    recording.write_text("{}")
    code, out, err = cli.run("demo", recording)
    assert (code, out) == (2, "")
    assert "not a LoCoMo file" in err
