"""Each app's export, read as it is downloaded."""

from datetime import UTC, datetime

import pytest

from fadewell import InvalidInputError, Note
from tests.transfer import exports
from tests.transfer.exports import save

NOON = datetime.fromtimestamp(exports.NOON, UTC)
HOMES = ["Mara: I live in Oslo.", "Ben: I live in Lima."]
CASES = {
    "chatgpt": (
        exports.CHATGPT,
        ["user: whats this café", "assistant: It is in Lisbon.", "user: Thanks."],
    ),
    "claude": (
        exports.CLAUDE,
        [
            *("user: rye or café?", "assistant: Rye.", "user: ok"),
            *("Ana bakes for a living.", "The oven is electric."),
        ],
    ),
    "claude-code": (
        exports.CLAUDE_CODE,
        [
            *("user: use tabs in café.py", "assistant: Tabs it is."),
            *("user: lint first", "user: and no semicolons"),
        ],
    ),
    "open-webui": (exports.OPEN_WEBUI, ["user: café shuts when", "assistant: At six."]),
    "slack": (
        exports.SLACK,
        [*HOMES, "Ben: @Mara do *not* book the café (https://a.example) & co"],
    ),
    "discord": (exports.DISCORD, [*HOMES, "Ben: do **not** book the café :sad:"]),
    "discord csv": (exports.DISCORD_CSV, [*HOMES, "Ben: do not book the café"]),
    "discord package": (exports.DISCORD_PACKAGE, ["Mara: hi @5", "Mara: a café!"]),
    "telegram": (
        exports.TELEGRAM,
        [*HOMES, "Ben: do not book the café", "Ben (forwarded): I live in Rome."],
    ),
    "telegram account": (
        exports.TELEGRAM_ACCOUNT,
        [*HOMES, "Ben: do not book the café", "Ben (forwarded): I live in Rome."],
    ),
    "whatsapp": (exports.WHATSAPP, [*HOMES, "Ben: do not book the café: it is shut"]),
    "whatsapp iphone": (exports.WHATSAPP_IPHONE, [*HOMES, "Ben: do not book"]),
}


def said(memories):
    return [" ".join((f"{m.speaker}: " * bool(m.speaker) + m.text).split()) for m in memories]


def own_words(user):
    return [entry.text.rstrip(".") for entry in user.profile()]


@pytest.mark.parametrize("case", CASES)
def test_an_export_gives_what_was_said_and_no_more(bank, ana, tmp_path, case):
    files, expected = CASES[case]
    report = bank.import_file(save(files, tmp_path / "export.zip"), "ana")
    assert (report.format, report.added) == (case.split()[0], len(expected))
    assert said(ana.memories()) == expected
    assert ana.memories()[0].at == NOON
    assert bank.import_file(save(files, tmp_path / "export"), "ana").added == 0


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_an_export_reads_the_same_as_windows_saves_it(bank, tmp_path, case, encoding):
    files = CASES[case][0]
    clean = bank.import_file(save(files, tmp_path / "a.zip"), "ana", dry_run=True)
    texts = {name: exports.text_of(files[name]).replace("\n", "\r\n") for name in files}
    if encoding == "cp1252" and any(max(text) > "\xff" for text in texts.values()):
        encoding = "utf-16"
    saved = save({name: text.encode(encoding) for name, text in texts.items()}, tmp_path / "b.zip")
    report = bank.import_file(saved, "ana", dry_run=True)
    assert (report.samples, report.skipped) == (clean.samples, clean.skipped)


def test_only_the_one_named_is_the_user_even_on_a_second_import(bank, tmp_path):
    path, mara = save(exports.SLACK, tmp_path / "slack.zip"), bank.user("mara")
    assert "--me: Ben, Mara" in bank.import_file(path, "mara").warnings[0]
    assert own_words(mara) == []
    ids = [memory.id for memory in mara.memories()]
    assert bank.import_file(path, "mara", me="@ben").added == 2
    assert own_words(mara) == ["I live in Lima"]
    assert sorted(memory.id for memory in mara.memories()) == sorted(ids)
    assert bank.import_file(path, "mara", me="U2").added == 0
    with pytest.raises(InvalidInputError, match=r"nobody here is called 'Zoe'.* Ben, Mara"):
        bank.import_file(path, "mara", me="Zoe")


def test_a_name_makes_nobody_the_user(bank, ana, tmp_path):
    table = "speaker,text\nme,I live in Oslo.\nAna,I live in Lima.\n"
    bank.import_file(save({"chat.csv": table}, tmp_path), "ana")
    assert own_words(ana) == []
    assert [memory.outdated for memory in ana.memories()] == [(), ()]


def test_two_people_of_one_name_stay_apart(bank, ana, tmp_path):
    users = [{"id": id, "real_name": "Sam"} for id in ("U1", "U2")]
    path = save(exports.SLACK | {"users.json": users}, tmp_path / "slack")
    with pytest.raises(InvalidInputError, match=r"could be Sam or Sam \(U2\).* U1, U2"):
        bank.import_file(path, "ana", me="Sam")
    bank.import_file(path, "ana", me="U1")
    assert own_words(ana) == ["I live in Oslo"]
    assert said(ana.memories())[:2] == ["Sam: I live in Oslo.", "Sam (U2): I live in Lima."]


@pytest.mark.parametrize(
    "opening",
    [
        *("13.02.24, 14:05 - ", "[13.2.2024 klo 14.05.00] ", "13/2/24 2:05 p. m. - "),
        *("2024/2/13 下午2:05 - ", "[2024-02-13, 2:05:00 PM] ", "13-02-2024 14:05 - "),
        *("13.02.24, 2:05 nachm. - ", "13/02/2024 à 14:05 - ", "[14:05, 2/13/2024] "),
        *("13.02.24 14:05:00: ", "\u200f١٣/٢/٢٠٢٤، ٢:٠٥ م - "),
    ],
)
def test_whatsapp_in_the_phones_language(bank, tmp_path, opening):
    path = save({"chat.txt": f"{opening}Mara: Hello: you"}, tmp_path)
    assert bank.import_file(path, "ana", dry_run=True).samples == [
        "2024-02-13 14:05 Mara: Hello: you"
    ]


def test_a_quotation_on_telegram_is_not_the_senders_own(bank, ana, tmp_path):
    text = [{"type": "blockquote", "text": "I live in Lima."}, "no way. I live in Oslo."]
    chat = exports.TELEGRAM_CHAT | {"messages": [exports.telegram_message("Ana", text)]}
    bank.import_file(save({"result.json": chat}, tmp_path), "ana", me="Ana")
    assert own_words(ana) == ["I live in Oslo"]


def test_whatsapp_says_when_it_has_to_guess_the_date_order(bank, tmp_path):
    path = save({"chat.txt": "01/02/2024, 09:00 - A: Hi\n02/02/2024, 09:00 - B: Ho"}, tmp_path)
    assert "was read as 2024-02-01" in bank.import_file(path, "ana", dry_run=True).warnings[0]
    stated = bank.import_file(path, "ana", dry_run=True, date_order="mdy", me="A")
    assert (str(stated.first.date()), stated.warnings) == ("2024-01-02", [])


def test_a_time_with_no_zone_is_the_users_and_a_move_adds_nothing(open_bank, tmp_path):
    path, tokyo = save(exports.WHATSAPP, tmp_path), open_bank(zone="Asia/Tokyo")
    assert tokyo.import_file(path, "ana").first == NOON.replace(hour=3)
    assert open_bank(zone="America/Lima").import_file(path, "ana").added == 0


def test_a_vault_keeps_dates_and_subjects_and_masks_keys(bank, ana, tmp_path):
    report = bank.import_file(save(exports.VAULT, tmp_path / "vault"), "ana")
    assert (report.format, report.skipped, report.warnings) == ("obsidian", 2, [])
    assert [(m.text, str(m.at.date()), m.tags) for m in ana.memories()] == [
        ("Met Mara at the café.", "2023-11-02", ()),
        *(
            (f"Ben: {text}", "2025-01-06", ())
            for text in ("Phone is 555 0202.", "API key:", "[secret]")
        ),
        ("Mara: Phone is 555 0101.", "2023-05-01", ("friend",)),
    ]
    assert bank.import_file(save(exports.VAULT, tmp_path / "vault.zip"), "ana").added == 0


@pytest.mark.parametrize("line", ["Phone is 555 {}", "Lives in {}.", "She works at {}.", "Age: {}"])
def test_one_file_never_outdates_another(bank, ana, tmp_path, line):
    values = {"Mara": "41", "Ben": "52", "work/Sam": "Oslo", "home/Sam": "Lima"}
    files = {
        f"{name}.md": "# Ben Roy\n" * (name == "Ben") + "- " + line.format(value)
        for name, value in values.items()
    }
    bank.import_file(save(files, tmp_path / "people"), "ana")
    assert [memory.outdated for memory in ana.memories()] == [()] * 4
    assert ana.profile() == []


@pytest.mark.parametrize("names", ["Ravi.md Lena.md", "Ravi.txt Lena.txt", "ravi.md lena.txt"])
@pytest.mark.parametrize("one_at_a_time", [True, False])
def test_notes_take_their_file_as_subject_however_they_come(
    bank, ana, tmp_path, names, one_at_a_time
):
    files = {name: f"- Phone is 555 010{n}" for n, name in enumerate(names.split())}
    save(files | {"photo.png": b""}, folder := tmp_path / "people")
    alone = [folder / name for name in files]
    first, second = (alone, [folder]) if one_at_a_time else ([folder], alone)
    assert sum(bank.import_file(path, "ana").added for path in first) == 2
    assert sorted((m.text.capitalize(), m.outdated) for m in ana.memories()) == [
        ("Lena: phone is 555 0101", ()),
        ("Ravi: phone is 555 0100", ()),
    ]
    assert ana.profile() == []
    assert sum(bank.import_file(path, "ana").added for path in second) == 0


def test_a_line_that_two_files_share_is_kept_for_each(bank, ana, tmp_path):
    for name in ("My notes (2).md", "Ravi.md", "Ravi (1).md", "Lena.md"):
        (tmp_path / name).write_text("- Likes tea")
        bank.import_file(tmp_path / name, "ana")
    assert said(ana.memories()) == ["Likes tea", "Ravi: Likes tea", "Lena: Likes tea"]


def test_a_note_that_was_stored_without_its_subject_stays_forgotten(bank, ana, tmp_path):
    ana.forget(ana.add_notes([Note("Ask Mara.", at=NOON)], once=True)[0].id)
    (tmp_path / "Ravi.md").write_text(f"---\ndate: {NOON.isoformat()}\n---\nAsk [[Mara]].")
    assert bank.import_file(tmp_path / "Ravi.md", "ana").added == 0


@pytest.mark.parametrize(
    "files",
    [
        exports.MEM0,
        {"notes.csv": "User ID,text\nana,Is allergic to peanuts\nben,Has asthma\n"},
        {"log.csv": "user_id,role,text\nana,user,Is allergic to peanuts\nben,user,Has asthma\n"},
    ],
)
def test_each_row_goes_to_its_own_user(bank, tmp_path, files):
    path = save(files, tmp_path)
    with pytest.raises(InvalidInputError, match=r"2 users \(ana, ben\).*Nothing was imported"):
        bank.import_file(path, "ana")
    assert bank.users() == []
    bank.import_file(path, default_user="someone")
    kept = {
        u.user_id: [m.text for m in u.memories() if m.role != "assistant"] for u in bank.users()
    }
    assert kept == {"ana": ["Is allergic to peanuts"], "ben": ["Has asthma"]}


def test_mem0_keeps_its_labels_and_one_user_can_be_renamed(bank, ana, tmp_path):
    memory = exports.mem0_memory(
        "u7", "Has a cold", categories=["health"], agent_id="nurse", expiration_date="2030-01-01"
    )
    assert bank.import_file(save({"m.json": [memory]}, tmp_path), "ana").format == "mem0"
    [kept] = ana.memories()
    assert (kept.at, kept.tags, kept.expires.year) == (NOON, ("health",), 2030)
    assert kept.metadata == {"agent_id": "nurse", "mem0_id": "Has a col"}


@pytest.mark.parametrize(
    ("name", "row"),
    [
        *(("chat.csv", "{},{},,"), ("chat.csv", '"{}","{}"'), ("chat.csv", "{};{};")),
        *(("chat.txt", '"{},{}"'), ("chat.txt", "{}\t{}"), ("chat.txt", "{},{},,")),
        ("chat.txt", "{},{}\r\n,"),
    ],
)
def test_whatsapp_as_a_spreadsheet_saves_it(bank, tmp_path, name, row):
    text = "\r\n".join(row.format("13/02/2024", f" 14:05 - {line}") for line in HOMES)
    report = bank.import_file(save({name: text}, tmp_path), "ana", dry_run=True)
    assert report.samples == [f"2024-02-13 14:05 {line}" for line in HOMES]


@pytest.mark.parametrize("line", ['Ben "Bo" Li: hi, you,', "Ben: i use node.js (mostly)"])
def test_whatsapp_takes_no_message_for_a_notice(bank, tmp_path, line):
    text = f'13/02/2024, 14:05 - {line}\n13/02/2024, 14:06 - Ben renamed "a" to "b: c"'
    report = bank.import_file(save({"_chat.txt": text}, tmp_path), "ana", dry_run=True)
    assert report.samples == [f"2024-02-13 14:05 {line}"]


def test_a_diary_with_times_is_no_whatsapp_chat(bank, tmp_path):
    text = "2024-02-13 09:30 - Dentist: bring the card\n2024-02-14 18:00 - Ran 5 km"
    report = bank.import_file(save({"diary.txt": text}, tmp_path), "ana", dry_run=True)
    assert (report.format, report.found) == ("text", 2)


def test_a_messengers_senders_are_speakers(bank, tmp_path):
    message = {"sender_name": "Ben", "timestamp_ms": exports.NOON * 1_000, "content": "Hi."}
    path = save({"message_1.json": {"messages": [message]}}, tmp_path)
    assert bank.import_file(path, "ana", dry_run=True).samples == ["2024-02-13 12:00 Ben: Hi."]


def test_notes_that_were_stored_as_written_are_not_added_again(open_bank, tmp_path):
    bank = open_bank(zone="America/Lima")
    ana, line = bank.user("ana"), f"Ask [[Mara]] for the token: {exports.KEY}"
    written = [Note(line), Note("The gate sticks.", at=NOON, metadata={"user_id": "ana"})]
    ana.forget(ana.add_notes(written, once=True)[1].id)
    table = "note,date,user_id\nThe gate sticks.,2024-02-13 12:00,ana"
    for name, text in {"2024-02-13.md": line, "notes.txt": line, "notes.csv": table}.items():
        report = bank.import_file(save({name: text}, tmp_path), "ana")
        assert (report.added, report.unchanged) == (0, 1)
