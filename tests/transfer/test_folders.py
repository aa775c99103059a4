"""Folders and zips, large files, dry runs and interruptions."""

import json
import zipfile

import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import InvalidInputError
from tests.transfer import exports
from tests.transfer.exports import save


@pytest.fixture
def look(bank):
    return lambda path, **options: bank.import_file(path, "ana", dry_run=True, **options)


def test_a_dry_run_tells_what_is_there_and_stores_nothing(open_bank, tmp_path):
    bank = open_bank(embedder=(embedder := WordEmbedder()))
    path = save(exports.SLACK, tmp_path / "slack.zip")
    report = bank.import_file(path, "ana", me="Ben", dry_run=True)
    assert (report.format, report.found, report.skipped, report.added) == ("slack", 3, 2, 0)
    assert (report.users, report.speakers, report.threads) == ({"ana": 3}, {"Ben": 2, "Mara": 1}, 1)
    assert (report.last - report.first).seconds == 3
    assert report.samples[0] == "2024-02-13 12:00 Mara: I live in Oslo."
    assert bank.users() == embedder.embedded == []


def test_a_dry_run_of_an_export(bank, ana, tmp_path):
    ana.remember("The gate sticks.")
    bank.export(tmp_path / "all.jsonl")
    report = bank.import_file(tmp_path / "all.jsonl", dry_run=True)
    assert (report.users, report.samples) == ({"ana": 1}, ["2025-01-06 09:00 The gate sticks."])


def test_a_folder_reads_what_it_can_and_names_the_rest(look, tmp_path):
    files = {"a.md": "The gate sticks.", "b.csv": "size\n1\n", "c.pdf": "%PDF-", **exports.DISCORD}
    folder = save(files, tmp_path / "mixed")
    (tmp_path / "private.md").write_text("Outside the folder.")
    (folder / "link.md").symlink_to(tmp_path / "private.md")
    report = look(folder, me="Ben")
    assert (report.found, report.left_out) == (4, ["b.csv", "c.pdf"])
    assert "c.pdf" in report.warnings[0]
    assert report.warnings[1].startswith("Left out b.csv, line 1: no header")
    assert look(folder, format="markdown").found == 1


def test_an_export_in_several_zips_is_read_whole(look, tmp_path):
    parts = {
        f"{name}.zip": save({name: exports.CLAUDE[name]}, tmp_path / "part.zip").read_bytes()
        for name in exports.CLAUDE
    }
    assert look(save(parts, tmp_path / "all.zip")).found == 5
    assert look(save(parts, tmp_path / "all")).found == 5


def test_nothing_in_a_zip_is_written_anywhere(bank, tmp_path):
    (tmp_path / "downloads").mkdir()
    files = {"../out.md": "The gate sticks.", str(tmp_path / "rooted.md"): "The van is blue."}
    assert bank.import_file(save(files, tmp_path / "downloads/a.zip"), "ana").added == 2
    assert not list(tmp_path.rglob("*.md"))


def test_a_zip_beyond_the_limits_is_refused_unread(look, tmp_path, monkeypatch):
    with pytest.raises(InvalidInputError, match="unpacks to 51,000,000 bytes"):
        look(save({"notes.txt": b" " * 51_000_000}, tmp_path / "padded.zip"))
    monkeypatch.setattr("fadewell.transfer.files.MAX_ZIP_ENTRIES", 2)
    with pytest.raises(InvalidInputError, match="over 2 entries"):
        look(save(exports.SLACK, tmp_path / "slack.zip"))


def test_a_zip_that_cannot_be_read_says_why(look, tmp_path):
    path = save(exports.SLACK, tmp_path / "a.zip")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InvalidInputError, match="damaged or cut short"):
        look(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("notes.txt", "Hello.")
    with pytest.raises(InvalidInputError, match="packed in a rare way"):
        look(path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"messages.html": "<html>", "a.css": ""}, "Export the chat again as JSON"),
        ({"[Content_Types].xml": "", "a.txt": "Hi"}, "binary document"),
        ({"conversations.json": json.dumps(exports.OPEN_WEBUI["chat-export.json"])[:-9]}, "broken"),
    ],
)
def test_what_would_be_a_guess_is_refused(look, tmp_path, files, message):
    with pytest.raises(InvalidInputError, match=message):
        look(save(files, tmp_path / "a.zip"))


def test_notes_by_several_people_get_a_warning(look, tmp_path):
    table = "author,note\nMara,The gate sticks\nBen,The van is blue\n"
    assert "speaker" in look(save({"a.csv": table}, tmp_path)).warnings[0]


def test_keys_are_masked_in_cells_and_samples(bank, ana, look, tmp_path):
    table = f"text,password\nThe API key is {exports.KEY},hunter" + "22\n"
    bank.import_file(save({"notes.csv": table}, tmp_path), "ana")
    [note] = ana.memories()
    assert (note.text, note.metadata) == ("The API key is [secret]", {"password": "[secret]"})
    log = [{"role": "user", "content": f"token: {exports.KEY}"}]
    assert look(save({"log.json": log}, tmp_path)).samples == ["user: token: [secret]"]


def test_an_export_survives_half_an_emoji_and_a_damaged_record(look, tmp_path):
    text = json.dumps([exports.chatgpt_conversation("c", ["\udc00 😀 \\ud83d"]), {"id": "d"}, 7])
    report = look(save({"conversations.json": text}, tmp_path))
    assert report.samples == ["2024-02-13 12:00 user: \ufffd 😀 \\ud83d"]
    assert report.skipped == len(report.warnings) == 2
    with pytest.raises(InvalidInputError, match="cut short"):
        look(save({"conversations.json": text[:-8]}, tmp_path))


def test_an_interrupted_import_goes_on_where_it_stopped(bank, ana, tmp_path):
    def interrupt(done, total):
        assert (done, total) == (2, 3)
        raise KeyboardInterrupt

    path = save(exports.CHATGPT, tmp_path / "export.zip")
    with pytest.raises(KeyboardInterrupt):
        bank.import_file(path, "ana", progress=interrupt)
    report = bank.import_file(path, "ana")
    assert (report.added, report.unchanged, len(ana.memories())) == (1, 2, 3)


def test_the_days_of_a_channel_are_one_thread_and_one_page(bank, tmp_path):
    later = {"general/2024-02-14.json": [exports.slack_message("U1", "ok", 86_400)]}
    steps = []
    path = save(exports.SLACK | later, tmp_path / "slack.zip")
    report = bank.import_file(path, "ana", progress=lambda *step: steps.append(step))
    assert (report.threads, steps) == (1, [(4, 4)])


def test_a_large_import_leaves_the_index_for_later(open_bank, tmp_path, monkeypatch):
    monkeypatch.setattr("fadewell.transfer.importing.BULK_FROM", 3)
    monkeypatch.setattr("fadewell.storage.vectors.index.BULK_WINDOW", 1)
    bank = open_bank(storage={"exact_up_to": 1, "index_batch": 1})
    report = bank.import_file(save(exports.CHATGPT, tmp_path / "export.zip"), "ana")
    bank.flush()
    assert "fadewell reindex" in report.warnings[-1]
    assert not (bank.folder / "chroma").exists()
    assert bank.user("ana").search("Lisbon")[0].memory.text == "It is in Lisbon."
    bank.reindex()
    assert (bank.folder / "chroma").exists()
    assert bank.check() == []
