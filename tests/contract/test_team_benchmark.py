import json
from contextlib import nullcontext

import pytest

from benchmarks import team


@pytest.fixture
def run(tmp_path, capsys, monkeypatch, postgres):
    monkeypatch.setattr(team, "Postgres", lambda fsync: nullcontext(postgres))
    said = ["I adopted a greyhound. He sleeps all day.", "I bought a kayak.", "It rained. We left."]
    turns = [{"dia_id": f"D1:{n}", "speaker": "Ana", "text": t} for n, t in enumerate(said, 1)]
    question = {"question": "What did Ana buy?", "answer": "kayak", "evidence": ["D1:2"]}
    sample = {
        "sample_id": "conv-1",
        "conversation": {"session_1_date_time": "1:56 pm on 8 May, 2023", "session_1": turns},
        "qa": [question | {"category": 4}],
    }
    (path := tmp_path / "locomo.json").write_text(json.dumps([sample]))

    def run(arguments):
        team.main([str(path), *arguments.split()])
        rows = [line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines()]
        return {row[0].strip(): [cell.strip() for cell in row[1:]] for row in rows if row}

    return run


def test_the_load_is_measured_through_a_crash(run):
    figures = run("--users 4 --memories 5 --workers 1 --seconds 4")
    assert float(figures["p95, ms"][-1]) >= float(figures["p50, ms"][-1]) > 0
    assert figures["lost writes"] == ["0"]
    assert "0" not in figures["acknowledged writes"] + figures["failed calls"]


def test_recall_is_scored_on_both_stores(run):
    assert run("--recall")["recall@5"] == ["1.000", "1.000"]
