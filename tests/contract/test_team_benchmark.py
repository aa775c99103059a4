import json
from contextlib import nullcontext

import pytest

from benchmarks import team
from benchmarks.cloning import clone_users
from fadewell import Note, Turn
from tests.servers import run_sql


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
    assert figures["lost writes"] == figures["turns without passages after a flush"] == ["0"]
    assert "0" not in figures["acknowledged writes"] + figures["failed calls"]


def test_recall_is_scored_on_both_stores(run):
    assert run("--recall")["recall@5"] == ["1.000", "1.000"]


def test_a_clone_has_all_of_its_models_rows(url, open_bank):
    bank = open_bank(url)
    ana = bank.user("ana")
    ana.add_turns([Turn("Ana", "I am allergic to peanuts. Marta knows.", role="user")], "trip")
    ana.add_notes([Note("I live in Hanoi."), Note("I live in Paris.")], once=True)
    bank.consolidate()
    tables = run_sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'fadewell'")
    cloned = {name for (name,) in tables} - {"store", "migrations", "classifiers"}

    def sizes():
        return {n: run_sql(url, f"SELECT count(*) FROM fadewell.{n}")[0][0] for n in cloned}

    doubled = {name: 2 * size for name, size in sizes().items()}
    clone_users(url, 1)
    assert sizes() == doubled
    clone = bank.users()[1]
    assert [entry.text for entry in clone.profile()] == [entry.text for entry in ana.profile()]
    assert clone.remember("I live in Rome.").action == "superseded"
