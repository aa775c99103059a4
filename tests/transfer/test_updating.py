"""Notes that are imported again after their files have changed."""

import pytest

from fadewell import InvalidInputError
from tests.transfer.exports import save

NOTES = {"notes.md": "- I live in Oslo.\n- My gate sticks.", "work/Ben.md": "- Likes tea"}
ALL = ["Ben: Likes tea", "I live in Oslo.", "My gate sticks."]


@pytest.fixture
def folder(bank, tmp_path):
    bank.import_file(folder := save(NOTES, tmp_path / "vault"), "ana")
    return folder


def holding(user):
    return sorted(memory.text for memory in user.memories())


def test_a_changed_line_and_a_deleted_file_stop_holding_until_they_return(bank, ana, folder):
    (folder / "notes.md").write_text("- I live in Lima.\n- My gate sticks.")
    (folder / "work/Ben.md").unlink()
    report = bank.import_file(folder, "ana")
    assert (report.added, report.unchanged, report.ended) == (1, 1, 2)
    assert holding(ana) == ["I live in Lima.", "My gate sticks."]
    assert "Oslo" not in ana.context("Where do I live?").text
    assert {m.reason for m in ana.memories(state="superseded")} == {"no longer in its file"}
    assert bank.import_file(folder, "ana").ended == 0
    bank.import_file(save(NOTES, folder), "ana")
    assert holding(ana) == ALL
    assert [entry.text for entry in ana.profile() if "live" in entry.text] == ["I live in Oslo"]
    assert bank.check() == []


def test_a_line_holds_again_when_the_one_that_outdated_it_goes(bank, ana, tmp_path):
    for text in ("I live in Oslo.\nI moved to Lima.", "I live in Oslo."):
        bank.import_file(save({"2024-02-13.txt": text}, tmp_path), "ana")
    assert holding(ana) == ["I live in Oslo."]


def test_only_the_files_that_were_read_or_are_gone_count(bank, ana, folder, tmp_path):
    bank.import_file(save({"notes.md": "The van is blue."}, tmp_path), "ana")
    assert bank.import_file(folder / "notes.md", "ana").ended == 0
    (folder / "work/Ben.md").write_bytes(b"\0\1\2\xff\0")
    (folder / "a.csv").write_text("text\nThe shed leaks.")
    assert bank.import_file(folder, "ana").ended == 0
    assert bank.import_file(folder, "ana", format="csv").ended == 0
    assert len(holding(ana)) == 5


def test_the_users_own_changes_stand(bank, ana, folder):
    ids = {memory.text: memory.id for memory in ana.memories()}
    ana.update(ids["My gate sticks."], text="My gate is mended.")
    ana.forget(ids["Ben: Likes tea"])
    (folder / "notes.md").write_text("- My van is blue.")
    assert bank.import_file(folder, "ana").ended == 1
    ana.restore(ids["I live in Oslo."])
    bank.import_file(folder, "ana")
    assert holding(ana) == ["I live in Oslo.", "My gate is mended.", "My van is blue."]


def test_a_folder_is_followed_when_it_moves_or_is_downloaded_again(bank, ana, folder, tmp_path):
    moved = folder.rename(tmp_path / "moved")
    (moved / "work/Ben.md").unlink()
    assert bank.import_file(moved, "ana").ended == 1
    bank.import_file(save(NOTES, tmp_path / "a.zip"), "ana")
    bank.import_file(save(NOTES | {"work/Ben.md": "- Likes rum"}, tmp_path / "a (1).zip"), "ana")
    assert holding(ana) == ["Ben: Likes rum", *ALL[1:]]


def test_a_folder_or_table_with_nothing_in_common_is_another_one(bank, ana, folder, tmp_path):
    for name in NOTES:
        (folder / name).unlink()
    assert bank.import_file(save({"Cy.md": "Plays chess."}, folder), "ana").ended == 0
    tables = ["text\nThe van is blue.", "text\nThe shed leaks.\nBuy nails.", "text\nBuy nails."]
    ended = [bank.import_file(save({"a.csv": each}, tmp_path), "ana").ended for each in tables]
    assert ended == [0, 0, 1]


def test_uploads_that_are_saved_under_one_name_end_nothing(bank, ana, tmp_path):
    uploads = ["I keep bees.\nI row.\nI am coeliac.", "I play the oboe.", "I play the harp."]
    paths = (save({"upload.txt": each}, tmp_path) for each in uploads)
    reports = [bank.import_file(path, "ana") for path in paths]
    assert [report.ended for report in reports] == [0, 0, 1]
    assert reports[1].warnings[0].startswith("3 earlier note(s) from this path still hold")


@pytest.mark.parametrize("now", ["- I play the oboe.", "# Notes\n", ""])
def test_the_users_own_notes_may_be_wholly_rewritten(bank, ana, tmp_path, now):
    bank.import_file(save({"notes.md": "- I keep bees.\n- I row.\n- I knit."}, tmp_path), "ana")
    assert bank.import_file(save({"notes.md": now}, tmp_path), "ana").ended == 3
    assert holding(ana) == (["I play the oboe."] if "oboe" in now else [])


def test_an_emptied_folder_ends_its_notes_until_they_return(bank, ana, folder, tmp_path):
    bank.import_file(save({"van.md": "It is blue."}, tmp_path), "ana")
    (folder / "work/Ben.md").unlink()
    (folder / "notes.md").write_bytes(b"\0\1\2\xff\0")
    with pytest.raises(InvalidInputError, match="Left out notes"):
        bank.import_file(folder, "ana")
    (folder / "notes.md").unlink()
    assert bank.import_file(folder, "ana").ended == 3
    assert holding(ana) == ["van: It is blue."]
    with pytest.raises(InvalidInputError, match="no file in it"):
        bank.import_file(folder, "ana")
    bank.import_file(save(NOTES, folder), "ana")
    assert holding(ana) == [*ALL, "van: It is blue."]


def test_an_export_keeps_each_notes_file(bank, folder, tmp_path):
    bank.export(tmp_path / "all.jsonl")
    assert bank.import_file(tmp_path / "all.jsonl", "ben").added == 3
    (folder / "work/Ben.md").unlink()
    assert bank.import_file(folder, "ben").ended == 1
    assert holding(bank.user("ana")) == ALL


def test_a_line_that_was_also_remembered_outlasts_its_file(bank, ana, folder):
    ana.remember("My gate sticks.")
    (folder / "notes.md").write_text("- I live in Oslo.")
    assert bank.import_file(folder, "ana").ended == 0 and holding(ana) == ALL
