"""What WhatsApp, Telegram and Messenger write beside people's words, and Claude's links."""

import pytest

from fadewell import InvalidInputError
from tests.transfer import exports
from tests.transfer.exports import save

OPENINGS = {
    "de": "Nachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.",
    "fi": "Viestit ja puhelut ovat päästä päähän salattuja.",
}


@pytest.fixture
def look(bank, tmp_path):
    def look(files, name="export", **options):
        return bank.import_file(save(files, tmp_path / name), "ana", dry_run=True, **options)

    return look


def iphone(*lines):
    """A "^" stands for the invisible mark."""
    stamped = (
        f"{'^' * line.startswith('^')}[13.02.24, 12:00:{n:02}] {line.removeprefix('^')}"
        for n, line in enumerate(lines)
    )
    return {"_chat.txt": "\r\n".join(stamped).replace("^", "\u200e")}


def words(report):
    return [sample.split(" ", 2)[2] for sample in report.samples]


@pytest.mark.parametrize(
    "line",
    [
        *("Ben: ^Ich wohne in Köln.", "Ben: ^ok", "Ben: ^Bis morgen", "^Ben: Bis morgen"),
        *("^Ben: ^Ich wohne jetzt in Köln", "^Ben: Ruf an: ^+49 171 555", "Ben: Hallo ^Mara"),
        *("Ben: ^@\u2068Mara\u2069 kommst du?", "Ben: Salz weggelassen", "Ben: ^Ja, ^kommst du?"),
    ],
)
def test_a_mark_drops_no_message(look, line):
    report = look(iphone(f"Ben: ^{OPENINGS['de']}", "Mara: Hallo", line))
    assert words(report) == [
        "Mara: Hallo",
        line.translate(dict.fromkeys(map(ord, "^\u2068\u2069"))),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        *(["^Ben: ^Bild weggelassen"], ["Ben: ^Bild weggelassen"], ["Ben: Bild weggelassen"]),
        *(["^Ben: ^kuva jätetty pois", "Ben: ^kuva jätetty pois"], ["^Ben: ^图像已忽略"]),
        ["^Ben: ^لم يتم إدراج الصورة"] * 2,
        ["^Ben: ^<liite: 00000003-PHOTO.jpg>", "^Ben: a.key • ^3 sivua ^dokumentti jätetty pois"],
        ["Ben: ^Äänipuhelu. ^2 min", "Ben: ^KYSELY:\nMilloin?\n^VAIHTOEHTO: nyt (1 ääni)"],
        ["Ben: ^Ben poistui", "Perhe: ^Loit tämän ryhmän", *["Ben: ^Viesti poistettiin."] * 2],
        ["Ben: ^Sijainti: https://maps.google.com/?q=60.1,24.9"],
    ],
)
def test_the_apps_own_lines_are_no_memories(look, lines):
    said = ["Mara: Hei ^<Muokattu>", "^Ben: Katso ^video jätetty pois"]
    report = look(iphone(f"Perhe: ^{OPENINGS['fi']}", *said, *lines))
    assert words(report) == ["Mara: Hei", "Ben: Katso"]


def plain(text):
    return {"type": "plain", "text": text}


def test_a_rich_message_is_read(bank, ana, tmp_path):
    link = {"type": "text_link", "href": "https://a.example", "text": plain("Oslo.")}
    blocks = [
        {"type": "paragraph", "text": {"type": "concat", "text": [plain("I live in "), link]}},
        {"type": "quote", "text": plain("I am vegan."), "caption": {"type": "empty"}},
        {"type": "thinking", "text": plain("Hm.")},
        {"type": "list", "items": [{"task_state": "checked", "text": plain("tent")}]},
        {"type": "table", "rows": [{"cells": [{"text": plain("a")}, {"text": plain("b")}]}]},
        {"type": "new", "blocks": [{"type": "photo", "caption": {"text": plain("The view")}}]},
    ]
    message = exports.telegram_message("Ana", "") | {"rich_message": {"blocks": blocks}}
    chat = exports.TELEGRAM_CHAT | {"messages": [message]}
    bank.import_file(save({"result.json": chat}, tmp_path), "ana", me="Ana")
    [turn] = ana.memories()
    assert turn.text == "I live in Oslo.\n> I am vegan.\n\n- [x] tent\na | b\nThe view"
    assert turn.metadata["links"] == ["https://a.example"]


def meta(name, second, text, **more):
    message = {"sender_name": name, "content": text}
    garbled = {key: value.encode().decode("latin-1") for key, value in message.items()}
    return garbled | {"timestamp_ms": (exports.NOON + second) * 1_000} | more


def part(*messages):
    return {"messages": messages, "title": "Ben", "thread_path": "inbox/ben_1"}


INBOX = "your_facebook_activity/messages/inbox/ben_1"
MESSENGER = {
    f"{INBOX}/message_1.json": part(
        meta("Ben", 9, "Ben hat einen Anhang gesendet.", share={"link": "https://a.example"}),
        meta("Ben", 8, "Der Anruf ist beendet.", call_duration=0),
        meta("Ben", 7, "Reacted 😀 to your message "),
        meta("Zoë", 2, "I moved to Tromsø 😀"),
    ),
    f"{INBOX}/message_2.json": part(meta("Ben", 1, "voilà"), meta("Ben", 1, "and")),
    f"{INBOX}/message_10.json": part(meta("Zoë", 0, "I live in Oslo.")),
    "your_facebook_activity/posts/a.json": [{"text": "I am no message."}],
}


def test_messenger_is_read_in_order_with_its_letters_mended(look):
    report = look(MESSENGER, "facebook.zip", me="Zoë")
    assert (report.format, report.threads, report.skipped) == ("messenger", 1, 3)
    assert words(report) == [
        *("Zoë: I live in Oslo.", "Ben: and", "Ben: voilà", "Zoë: I moved to Tromsø 😀")
    ]
    with pytest.raises(InvalidInputError, match=r"message_2\.json, line 1: .*cut short"):
        look(MESSENGER | {f"{INBOX}/message_2.json": '{"messages": ['})


def test_messengers_encrypted_chats_are_read(look):
    message = {"senderName": "Zoë", "timestamp": exports.NOON * 1_000, "type": "text"}
    messages = [message | {"text": "café"}, message | {"text": "Unsent", "isUnsent": True}]
    chat = {"participants": ["Zoë"], "threadName": "Zoë_1", "messages": messages}
    assert words(look({"Zoë_1.json": chat})) == ["Zoë: café"]


def test_claudes_list_of_links_says_what_to_download(bank, look, tmp_path):
    listed = [
        {"category": name, "filename": f"{name}-000.zip", "export_url": "https://a.example/key"}
        for name in ("projects", "conversations")
    ]
    manifest = {"manifest-1.json": {"instructions": "Download each.", "data_files": listed}}
    for path, format in [(".", None), (".", "claude"), ("downloads", None)]:
        with pytest.raises(
            InvalidInputError, match=r"export_url of conversations-000\.zip"
        ) as told:
            bank.import_file(save(manifest, tmp_path / path), "ana", format=format)
        assert "a.example" not in str(told.value)
    chats = save({"conversations.json": exports.CLAUDE["conversations.json"]}, tmp_path / "c.zip")
    report = look(manifest | {"conversations-000.zip": chats.read_bytes()})
    assert (report.format, report.found, report.warnings) == ("claude", 3, [])
