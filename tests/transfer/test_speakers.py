"""Only the user's words are the user's, however a file names those who speak."""

import json

import pytest

from fadewell import InvalidInputError
from tests.transfer.exports import save

MINE, THEIRS = "I live in Oslo.", "I live in the cloud."
CHAT = [f"user: {MINE}", f"assistant: {THEIRS}"]


@pytest.fixture
def look(bank, tmp_path):
    def look(content, name="log.json", **options):
        path = save({name: content}, tmp_path)
        return bank.import_file(path, "ana", dry_run=True, **options)

    return look


def log(key, *names):
    return [{key: name, "content": THEIRS if n else MINE} for n, name in enumerate(names)]


@pytest.mark.parametrize(
    "content",
    [
        *(log("role", "user", "gemini", tool) for tool in ("toolResult", "function_response")),
        *(log("role", *pair) for pair in [("Benutzer", "Assistent"), ("USER", "Claude")]),
        *(log("speaker", *pair) for pair in [("You", "ChatGPT"), ("用户", "助手")]),
        *(log(key, "user", "gemini") for key in ("type", "who", "kind", "Rolle")),
        [f"User: {MINE}", f"AI: {THEIRS}"],
        log("is_user", True, False),
        log("isBot", "no", "yes"),
        log("type", "HumanMessage", "AIMessageChunk", "ToolMessage"),
        [
            {"lc": 1, "id": ["messages", name], "kwargs": {"content": text}}
            for name, text in [("HumanMessage", MINE), ("AIMessage", THEIRS)]
        ],
        [
            {"role": "user", "parts": [MINE, "<tool_result>I am a tool.</tool_result>"]},
            {"role": "user", "content": "I am a tool.", "tool_call_id": "1"},
            {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": THEIRS}]},
        ],
    ],
)
def test_roles_are_found_under_any_name(look, content):
    assert look(content).samples == CHAT


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": log("role", "user", "narrator")},
        {"a.json": log("role", "user", "narrator", "assistant")},
        {"a.json": [each | {"user": "ana"} for each in log("role", "user", "agent")]},
        {"a.json": log("type", "user", "aria", "aria")},
        {"a.csv": f"note,author\n{MINE},user\n{THEIRS},assistant\nBuy tea.,user"},
        {"a.json": log("who", "user", "Aria")},
        {"a.json": log("sender", "user", "Ana")},
        {"notes.txt": f"User: {MINE}\nAria: {THEIRS}"},
        {"notes.txt": f"User: tea\nAria: {THEIRS}\nUser: {MINE}\nAria: Good."},
        {"2024-02-13.md": f"## You\n\n{MINE}\n\n## ChatGPT\n\n{THEIRS}"},
    ],
)
def test_nobody_else_gets_into_the_profile(bank, ana, tmp_path, files):
    assert bank.import_file(path := save(files, tmp_path), "ana").added >= 2
    assert [entry.text for entry in ana.profile()] in ([MINE], [MINE[:-1]])
    assert bank.import_file(path, "ana").added == 0


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": log("role", "Kunde", "Berater")},
        {"a.json": log("role", "Kunde", "assistant")},
        {"a.json": log("author", "Kunde", "Aria")},
        {"a.json": log("name", "Kunde", "Aria") * 2},
        {"a.json": {"messages": log("name", "Kunde", "Aria")}},
        {"a.txt": f"Kunde: {MINE}\nAria: {THEIRS}\n" * 2},
        {"a.txt": f"on 3 May at 09:00 Kunde: {MINE}\non 3 May at 09:01 Aria: {THEIRS}\n"},
    ],
)
def test_among_unknown_speakers_nobody_is_the_user_until_one_is_named(look, files):
    [(name, content)] = files.items()
    report = look(content, name)
    assert report.samples[0] == f"Kunde: {MINE}"
    assert "--me: Kunde" in report.warnings[0]
    assert look(content, name, me="Kunde").warnings == []


@pytest.mark.parametrize("messages", [[MINE, THEIRS], [[MINE, THEIRS]], log("x", "a", "b")])
def test_messages_with_no_speakers_are_refused(look, messages):
    with pytest.raises(InvalidInputError, match="do not say who speaks"):
        look({"messages": messages})
    with pytest.raises(InvalidInputError, match="do not say who speaks"):
        look([[MINE, THEIRS]] * 2)


@pytest.mark.parametrize(
    "form",
    [
        *("{}: {}", "**{}:** {}", "**{}**: {}", "## {}\n\n{}\n\n---", "{} said:\n{}", "- {}: {}"),
        *("[{}] {}", "<{}> {}", "### 🧑 {}\n{}", "[14:05] {}: {}", "**{}**\n{}", "{} (14:05):\n{}"),
    ],
)
@pytest.mark.parametrize("name", ["notes.md", "notes.txt"])
def test_a_transcript_is_a_chat(look, form, name):
    text = f"{form.format('User', MINE)}\n\n{form.format('Assistant', THEIRS)}\n"
    assert look(text, name).samples == CHAT


def test_a_transcript_keeps_its_times_and_what_a_reply_quotes(look):
    reply = "Try this.\n```\n[2/13/2024 10:32 AM] User\n```"
    text = f"[2/13/2024 10:30 AM] User\n{MINE}\n[2/13/2024 10:31 AM] Bot\n{reply}"
    report = look(text, "log.txt")
    assert (report.samples[0], report.found) == (f"2024-02-13 10:30 user: {MINE}", 2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "User: admin\nModel: X200\n"),
        ("a.txt", "Name: Ben\nPhone: 555 0101\n\nName: Mara\nPhone: 555 0202\n"),
        ("a.md", "## Model\n\nI chose a small one.\n\n## Data\n\nI have little.\n"),
        ("a.md", "## User\n\nHas a name.\n\n## Model\n\nHas a table.\n"),
        ("a.md", "## Day\nMorning: I ran\nEvening: I read\n" * 2),
        ("a.txt", "Tag: a\n" * 6 + "Note: I ran\nTodo: I must call\n"),
        ("a.md", "Done: I fixed my bike\nTodo: I must call Ben\n"),
        ("a.txt", "09:00 Dentist: bring the card\n12:00 Lunch: with Ben\n"),
        ("a.csv", "text,topic\nRead the paper.,AI\nBuy nails.,home\n"),
        ("a.json", json.dumps(log("name", "Home", "Work"))),
        ("a.json", json.dumps([[MINE], ["Buy tea."]])),
    ],
)
def test_notes_with_labels_stay_notes(look, name, content):
    assert look(content, name).speakers == {}


def test_a_users_own_tags_are_not_taken_for_a_harness(look):
    asked = {"role": "user", "content": f"<task_description>{MINE}</task_description>"}
    notice = {"role": "user", "content": "<task-notification>Done.</task-notification>"}
    assert look([asked, notice]).found == 1
