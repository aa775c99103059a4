import os
from datetime import UTC, datetime

import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import InvalidInputError
from fadewell.transfer.detecting import MAX_FILE_BYTES
from fadewell.transfer.formats.moments import to_moment

TABLE = """\
text,date,tags,priority,pinned,room
"The café shuts at six, or earlier.",2024-02-01,"town, food",8,yes,
Zoë’s spare key is under the fern.,2024-02-13,,,,hall
"""
NOTES = [
    ("The café shuts at six, or earlier.", "2024-02-01", ("town", "food"), 8, True, {}),
    ("Zoë’s spare key is under the fern.", "2024-02-13", (), 5, False, {"room": "hall"}),
]


@pytest.fixture
def load(bank, tmp_path):
    def load(content, name="notes.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return bank.import_file(tmp_path / name, "ana", **options)

    return load


def dated(first, second):
    return TABLE.replace("2024-02-01", first).replace("2024-02-13", second)


SAVED_AS = {
    "clean": TABLE,
    "bom": TABLE.encode("utf-8-sig"),
    "utf-16": TABLE.encode("utf-16"),
    "utf-32": TABLE.encode("utf-32"),
    "windows-1252": TABLE.encode("cp1252"),
    "crlf": TABLE.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + TABLE.replace(",", ";").replace("; ", ", ").replace('"', ""),
    "tabs": TABLE.replace(",", "\t").replace("\t ", ", "),
    "other headers": TABLE.replace("text,date,tags", " NOTE ,Created At (UTC),Labels"),
    "blank rows": "\n" + TABLE.replace("\n", "\n,,,,,\n\n"),
    "title": "Notes,,,,,\nSaved in March\n" + TABLE,
    "title with a known name": "Notes\n" + TABLE,
    "code fence": f"```csv\n{TABLE}```\n",
    "day first": dated("01/02/2024", "13/02/2024"),
    "month first": dated("2/1/24", "2/13/24"),
    "month names": dated("1 Feb 2024", '"Tuesday, February 13th, 2024"'),
    "other languages": dated("1er février 2024", "13. Februar 2024"),
    "end-of-file mark": TABLE + "\x1a",
    "spreadsheet days": dated("45323", "45335"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(load, ana, content):
    assert load(content).added == 2
    assert [
        (m.text, str(m.at.date()), m.tags, m.priority, m.pinned, m.metadata) for m in ana.memories()
    ] == NOTES
    assert load(TABLE).added == 0


def test_importing_twice_changes_nothing(load, ana, clock):
    table = "note\nMy desk is on floor 2.\nMy desk is on floor 5.\nWell, the gate sticks.\n"
    load(table)
    clock.advance(5)
    before = ana.memories()
    assert [m.text for m in before] == ["My desk is on floor 5.", "Well, the gate sticks."]
    assert load(table).unchanged == 3
    assert ana.memories() == before


def test_a_change_back_survives_paging(open_bank, tmp_path):
    bank = open_bank(embedder=WordEmbedder(), writing={"profile": False})
    first, second = "My desk is on floor 2.", "My desk is on floor 5."
    full_page = [first, *["Thanks."] * 254, second]
    (path := tmp_path / "notes.csv").write_text("\n".join(["Notes", "text", *full_page, first]))
    steps = []
    report = bank.import_file(path, "ana", progress=lambda *step: steps.append(step))
    assert [m.text for m in bank.user("ana").memories()] == ["Thanks.", first]
    assert steps == [(256, 257), (257, 257)]
    assert report.warnings == ["The header is on line 2. All above it was left out."]
    assert bank.import_file(path, "ana").added == 0


def test_an_ambiguous_date_needs_an_order(load, ana):
    table = dated("01/02/2024", "03/04/2024")
    with pytest.raises(InvalidInputError, match=r"line 2: '01/02/2024' could be .* dmy or mdy"):
        load(table)
    load(table, date_order="mdy")
    assert str(ana.memories()[0].at.date()) == "2024-01-02"


@pytest.mark.parametrize(("second", "day"), [("03.04.2024", "02-01"), ("03.24.2024", "01-02")])
def test_full_stops_put_the_day_first_unless_a_date_shows_otherwise(load, ana, second, day):
    load(dated("01.02.2024", second))
    assert str(ana.memories()[0].at.date()) == f"2024-{day}"


def test_a_title_with_a_comma_is_no_header(load, ana):
    load("Notes, March\ntext\nThe gate sticks.\n")
    assert [m.text for m in ana.memories()] == ["The gate sticks."]


@pytest.mark.parametrize(
    "written",
    [
        "2024-02-01T14:30:00Z",
        "2024/02/01 2:30 PM",
        "1.2.2024 15:30 CET",
        "202402011430",
        "Thu Feb 01 2024 16:30:00 GMT+0200 (Eastern European Time)",
        "2024年2月1日 14:30",
        1_706_797_800,
        "1706797800000",
        "01-Feb-24 14:30",
        "1 de febrero de 2024 14:30",
    ],
)
def test_spellings_of_one_moment(written):
    assert to_moment(written, "dmy") == datetime(2024, 2, 1, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (dated("13/02/2024", "02/13/2024"), "line 3: .* another order"),
        (dated("2024-02-01", "2024-02-30"), "line 3: '2024-02-30' is not"),
        (dated("2024-02-01", "2024/13/02"), "line 3: '2024/13/02' is not"),
        (dated("2024-02-01", "Feb 2024"), "line 3: 'Feb 2024' is not a whole date"),
        (dated("2024-02-01", "2024-02-13 09:00 IST"), "line 3"),
        (TABLE + "Late,,,11\n", "line 4: priority must be"),
        (TABLE + "Late,,,,maybe\n", "line 4: pinned must be"),
        (TABLE + '"Never closed,,\nNext,,\n', "line 4: this row cannot be read"),
        (TABLE + "One, two,,,,,hall\n", "line 4: this row has 7 cells"),
        ("size,colour\n1,red\n", "no header names the column"),
        (TABLE.encode("utf-16-be"), "pass its `encoding`"),
        ("text\nПривет\n".encode("cp1251"), "pass its `encoding`"),
        (b"PK\x03\x04", "Unpack it"),
        ("text\n", "no notes or messages"),
        ("text,Text\none,two\n", "line 1: two columns"),
    ],
    ids=range(15),
)
def test_a_broken_table_imports_nothing(load, bank, content, message):
    with pytest.raises(InvalidInputError, match=f"notes.csv.*{message}.*Nothing was imported"):
        load(content)
    assert bank.users() == []


def test_a_stated_encoding_and_format_are_used(load, ana):
    load("text\nПривет\n".encode("cp1251"), "notes.dat", encoding="cp1251", format="csv")
    assert ana.memories()[0].text == "Привет"


def test_another_code_page_that_passes_for_windows_1252_gets_a_warning(load):
    table = "text\nMieszkam w Łodzi.\n".encode("cp1250")
    assert "`encoding`" in load(table, dry_run=True).warnings[0]
    stated = load(table, dry_run=True, encoding="cp1250")
    assert (stated.samples, stated.warnings) == (["Mieszkam w Łodzi."], [])


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize(
    ("encoding", "word"), [("utf-8", "東😀é"), ("utf-16", "東😀é"), ("cp1252", "Zoë’s café ")]
)
def test_a_large_file_may_show_its_encoding_late(load, encoding, word, shift):
    padding = " " * (1_100_000 + shift)
    log = f'{padding}[{{"text": "{word}"}}, {{"other": "{word * 200_000}"}}]'
    report = load(log.encode(encoding), "notes.json", dry_run=True)
    assert (report.encoding, report.samples) == (encoding, [word.strip()])


def test_a_stray_byte_far_into_a_file_is_refused(load):
    with pytest.raises(InvalidInputError, match=r"not all of it is utf-8.*`encoding`"):
        load(TABLE.encode() + b"\n" * 1_100_000 + b"Caf\xe9\n")


def test_json_notes_read_like_a_table(load, ana):
    load('[{"text": "The gate sticks.", "tags": ["home"], "kind": "Failure"}]', "notes.json")
    assert [(m.tags, m.kind) for m in ana.memories()] == [(("home",), "failure")]


def test_markdown_gives_paragraphs_and_items_under_their_headings(load, ana):
    code = "```sh\n# not a heading\n\nmake\n```"
    load(
        f"---\ntitle: Me\n---\n# Home\n\nThe gate sticks.\n\n## Allergies\n\n- peanuts\n"
        f"- I react to nickel\n\n<!-- toc -->\n\n---\n\nWork\n====\n{code}\n",
        "notes.md",
    )
    assert [(m.text, m.tags) for m in ana.memories()] == [
        ("The gate sticks.", ("Home",)),
        ("Allergies: peanuts", ("Home", "Allergies")),
        ("I react to nickel", ("Home", "Allergies")),
        (f"Work:\n{code}", ("Work",)),
    ]


def test_plain_text_gives_lines_and_wrapped_paragraphs(load, ana):
    wrapped = "The boiler was serviced in spring by a man who said that\nthe valve was worn."
    load(f"buy stamps\ncall Mara\n\n{wrapped}\n* Water the fern.\n", "notes.txt")
    assert [m.text for m in ana.memories()] == [
        *("buy stamps", "call Mara", wrapped.replace("\n", " "), "Water the fern.")
    ]


def test_what_cannot_be_imported_is_refused_unread(bank, tmp_path):
    (tmp_path / "notes.txt").write_text("Hello.")
    (tmp_path / "notes.xyz").write_text("Hello.")
    os.mkfifo(tmp_path / "pipe.txt")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    refusals = {
        "huge.txt": "limit",
        "pipe.txt": "not a file",
        "gone": "No such",
        "notes.xyz": "format",
    }
    for name, message in refusals.items():
        with pytest.raises(InvalidInputError, match=message):
            bank.import_file(tmp_path / name, "ana")
    with pytest.raises(InvalidInputError, match="Name a user"):
        bank.import_file(tmp_path / "notes.txt")
