from pathlib import Path

from fadewell.reading import trained

OLD_EXPORT = Path(__file__).parents[1] / "fixtures" / "format-1-profile.jsonl"
EXPECTED = {
    "cant do dairy",
    "I'm allergic to bee stings",
    "my knees are shot",
    "I work at Norvik Marine",
    "User has a pacemaker",
}


def profile_of(bank):
    bank.flush()
    return {entry.text for entry in bank.user("ana").profile()}


def test_old_turns_gain_entries_and_lose_false_ones_and_the_users_changes_stay(bank, ana):
    bank.import_file(OLD_EXPORT)

    assert profile_of(bank) == EXPECTED
    assert all(entry.topic and not entry.outdated for entry in ana.profile())
    assert [memory.outdated for memory in ana.memories() if memory.outdated] == [
        ("I work at Norvik",)  # It was corrected.
    ]
    assert "Hanoi" not in ana.context("Do I live in Hanoi?").text


def test_a_forgotten_entry_stays_so_after_an_export_and_a_newer_reader(
    bank, ana, open_bank, tmp_path, monkeypatch
):
    bank.import_file(OLD_EXPORT)
    bank.flush()
    ana.forget(
        *(entry.id for entry in ana.profile() if "dairy" in entry.text or "work" in entry.text)
    )
    bank.export(tmp_path / "export.jsonl")

    monkeypatch.setattr(trained, "READER_VERSION", trained.READER_VERSION + 1)
    newer = open_bank(tmp_path / "newer")
    newer.import_file(tmp_path / "export.jsonl")
    assert profile_of(newer) == EXPECTED - {"cant do dairy", "I work at Norvik Marine"}
