"""The trials of `python -m benchmarks.stress`, at a small size."""

from benchmarks.stress import crowd, kills, sharing, sizes


def faults(trial, figures):
    return {name: figures[name] for name in trial.FAULTS if figures[name]}


def test_no_acknowledged_write_is_lost_to_a_kill(tmp_path):
    figures = kills.run(tmp_path, 12)
    assert figures["kills"] == 12
    assert figures["writes acknowledged"] >= 11
    assert not faults(kills, figures)


def test_four_processes_of_four_threads_share_a_store(folder):
    assert not faults(sharing, sharing.run(folder, rounds=3))


def test_more_users_than_open_collections_share_a_process(folder):
    figures = crowd.run(folder, users=60, indexed=40)
    assert figures["Chroma collections"] == 40
    assert figures["most open files"] < 40 * 4
    assert not faults(crowd, figures)


def test_a_long_text_takes_little_memory(tmp_path):
    measured = sizes.run(tmp_path, [12_000])
    assert len(measured) == 2
    assert all(figures["added peak MB"] < 300 for figures in measured.values())
