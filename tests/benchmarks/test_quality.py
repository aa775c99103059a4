import pytest

from benchmarks import cache, quality


@pytest.fixture
def run(locomo_file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cache, "WORK", tmp_path)

    def run(*arguments):
        quality.main([str(locomo_file), *arguments])
        return capsys.readouterr()

    return run


def first_figure(table, name):
    return next(float(row.split("|")[2]) for row in table.splitlines() if name in row)


def test_fadewell_is_scored_and_read_side_settings_reuse_its_stores(run):
    first = run("--budgets", "700")
    assert "writing 4 memories" in first.err
    for name in ("recall@5", "evidence in 700", "answer hit in 700", "top 5 summaries"):
        assert first_figure(first.out, name) == 1
    assert "writing" not in run("--budgets", "--set", 'search.without=["graph"]').err
    assert "writing" in run("--budgets", "--set", "forgetting.enabled=false").err


def test_an_unknown_setting_is_named(run):
    with pytest.raises(SystemExit, match="colour: no such setting"):
        run("--set", "fidelity.colour=red")


def test_an_unknown_conversation_lists_the_choices(run, capsys):
    with pytest.raises(SystemExit):
        run("--only", "conv-1")
    assert "all, tuning, conv-26" in capsys.readouterr().err
