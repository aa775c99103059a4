"""The sessions of coding agents."""

import json

import pytest

from fadewell.agents.coding import in_project
from tests.transfer import exports
from tests.transfer.exports import STAMP, save

ASKED, ANSWERED, FOLDER = "use tabs in café.py", "Tabs it is.", "/home/ana/shop"
CONTEXT = f"<environment_context>\n<cwd>{FOLDER}</cwd>\n</environment_context>"


def lines(*values):
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values) + "\n"


def codex(sort, **payload):
    return {"timestamp": STAMP, "type": sort, "payload": payload}


def item(role, *texts):
    blocks = [{"type": "input_text", "text": text} for text in texts]
    return codex("response_item", type="message", role=role, content=blocks)


def event(sort, text):
    return codex("event_msg", type=sort, message=text)


def completed(sort, text):
    done = {"type": sort, "content": [{"type": "Text", "text": text}]}
    return codex("event_msg", type="item_completed", item=done)


def gemini(id, sort, content, **more):
    return {"id": id, "timestamp": STAMP, "type": sort, "content": content} | more


META = codex("session_meta", id="s1", cwd=FOLDER, source="cli")
ADDED = [
    item("developer", "I am the sandbox."),
    item(
        "user", "# AGENTS.md instructions for /a\n<INSTRUCTIONS>I use vim</INSTRUCTIONS>", CONTEXT
    ),
    codex("response_item", type="function_call_output", output="I am a tool."),
]
IN_EDITOR = (
    f"# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\n{ASKED}"
)
ROLLOUT = lines(
    *(META, *ADDED, item("user", IN_EDITOR), event("user_message", IN_EDITOR)),
    *(event("agent_message", ANSWERED), item("assistant", ANSWERED)),
    *(item("user", "Warning: use the patch tool."), event("user_message", "no, spaces")),
    *(item("assistant", "Spaces."), codex("event_msg", type="thread_rolled_back", num_turns=1)),
)
HEAD = {"sessionId": "s1", "projectHash": "0a", "startTime": STAMP}
TOLD = f"<session_context>\n- **Workspace Directories:**\n  - {FOLDER}\n</session_context>"
GEMINI = HEAD | {
    "messages": [
        gemini("1", "user", "/model pro"),
        gemini("2", "user", f"{ASKED}\n--- Content from referenced files ---\nI am a file."),
        gemini("3", "info", "I am a notice."),
        gemini("4", "gemini", ANSWERED, thoughts=[{"description": "Hm."}]),
    ]
}
GEMINI_LINES = lines(
    *(HEAD, {"$set": {"messages": [gemini("0", "user", [{"text": TOLD}])]}}),
    gemini("1", "user", [{"text": "I am a command's prompt."}], displayContent=[{"text": ASKED}]),
    *(gemini("2", "gemini", ""), gemini("2", "gemini", ANSWERED), {"$set": {"summary": "Tabs"}}),
    gemini("3", "user", [{"functionResponse": {"response": {"output": "I am a tool."}}}]),
    *(gemini("4", "user", "no, spaces"), gemini("5", "gemini", "Spaces."), {"$rewindTo": "4"}),
    {"$set": {"messages": [gemini("6", "gemini", ANSWERED)]}},
)
ROLLOUT_PATH = "sessions/2024/02/13/rollout-1.jsonl"
CASES = {
    "codex": {
        ROLLOUT_PATH: ROLLOUT,
        "sessions/2024/02/14/rollout-fork.jsonl": lines(codex("session_meta", id="s2")) + ROLLOUT,
        "sessions/2024/02/14/rollout-helper.jsonl": lines(
            codex("session_meta", id="s3", source={"subagent": "review"}), item("user", "I ask.")
        ),
        "history.jsonl": lines({"session_id": "s1", "ts": exports.NOON, "text": ASKED}),
    },
    "codex completed items": {
        ROLLOUT_PATH: lines(
            META, *ADDED, completed("UserMessage", ASKED), completed("AgentMessage", ANSWERED)
        )
    },
    "codex bare items": {
        ROLLOUT_PATH: lines(
            *({"id": "s1", "timestamp": STAMP, "instructions": None}, {"record_type": "state"}),
            *(e["payload"] for e in [*ADDED, item("user", ASKED), item("assistant", ANSWERED)]),
        )
    },
    "gemini-cli": {
        "tmp/shop/chats/session-1.json": GEMINI,
        "tmp/shop/.project_root": FOLDER,
        "tmp/shop/logs.json": [{"sessionId": "s1", "type": "user", "message": ASKED}],
    },
    "gemini-cli lines": {
        "chats/session-1.jsonl": GEMINI_LINES,
        "chats/s1/2.jsonl": lines(HEAD | {"kind": "subagent"}, gemini("1", "user", "I ask.")),
    },
}


@pytest.mark.parametrize("case", CASES)
def test_a_session_gives_what_was_typed_and_answered_with_its_folder(bank, ana, tmp_path, case):
    report = bank.import_file(folder := save(CASES[case], tmp_path / "agent"), "ana")
    assert (report.format, report.warnings) == (case.split()[0], [])
    project = in_project(ana, FOLDER)
    assert [(m.role, m.text, m.thread, m.metadata) for m in project.memories()] == [
        ("user", ASKED, "s1", {"folder": FOLDER}),
        ("assistant", ANSWERED, "s1", {"folder": FOLDER}),
    ]
    assert bank.import_file(folder, "ana").added == 0


@pytest.mark.parametrize("text", [ROLLOUT, GEMINI_LINES], ids=["codex", "gemini-cli"])
def test_a_running_session_loses_only_its_last_line(bank, tmp_path, text):
    report = bank.import_file(save({"a.jsonl": text + '{"ty'}, tmp_path), "ana", dry_run=True)
    assert (report.found, len(report.warnings)) == (2, 1)
