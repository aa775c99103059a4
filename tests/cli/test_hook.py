import io
import json
import subprocess
import sys

import pytest

from fadewell.agents.coding import in_project
from fadewell_cli.hooks.transcript import Follower
from fadewell_cli.options import Scope
from fadewell_cli.setup.hooks import set_hooks


class Agent:
    """Sends events as Claude Code does, and writes its transcript."""

    def __init__(self, folder, run):
        self.folder, self.run, self.transcript = folder, run, folder / "transcript.jsonl"

    def event(self, name, session="s1", **fields):
        common = {"transcript_path": str(self.transcript), "cwd": str(self.folder)}
        return json.dumps({"hook_event_name": name, "session_id": session} | common | fields)

    def __call__(self, name, **fields):
        return self.run(self.event(name, **fields))

    def write(self, role, text, **fields):
        line = {"type": role, "message": {"role": role, "content": text}} | fields
        with self.transcript.open("a") as file:
            print(json.dumps(line), file=file)


@pytest.fixture
def agent(cli, tmp_path, monkeypatch):
    def run(data, *words):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.encode())))
        return cli("hook", "--wait", *words)

    (tmp_path / "shop/.git").mkdir(parents=True)
    return Agent(tmp_path / "shop", run)


def said(bank, agent):
    return [e.text for e in in_project(bank.user("default"), agent.folder).memories(type="turn")]


def test_the_command_that_init_sets_up_remembers(cli, agent, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    theirs = {"model": "x", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ls"}]}]}}
    (settings := tmp_path / "settings.json").write_text(json.dumps(theirs))
    set_hooks(settings, Scope(user="ben"))
    cli("init", "--client", "claude-code", "--hooks", "--user", "ana")
    [_, ours] = json.loads(settings.read_text())["hooks"]["Stop"]

    def run(event):
        command = ["sh", "-c", ours["hooks"][0]["command"]]
        return subprocess.run(command, input=event.encode(), capture_output=True, check=True).stdout

    assert run(agent.event("UserPromptSubmit", prompt="Always use pnpm in the café app.")) == b""
    start = run(agent.event("SessionStart", "s2", source="startup")).decode()
    assert [line for line in start.splitlines() if line.startswith("!") and "café" in line]
    cli("init", "--client", "claude-code", "--no-hooks")
    assert json.loads(settings.read_text()) == theirs


def test_each_message_is_stored_once_whenever_the_transcript_has_it(agent, home_bank):
    agent.write("user", "A line from before the hooks.")
    agent("SessionStart", source="resume")
    agent("UserPromptSubmit", prompt="yes")
    agent.write("user", "yes")
    agent.write("assistant", [{"type": "text", "text": "Let me look."}])
    agent.write("attachment", "", attachment={"type": "queued_command", "prompt": "And the docs."})
    agent.write("assistant", "Reading them.")
    agent("Stop", last_assistant_message="Done.")
    agent.write("assistant", "Done.")
    agent.write("user", "yes")
    agent("UserPromptSubmit", prompt="yes", cwd="/")
    agent.write("assistant", "Done again.")
    agent("Stop", last_assistant_message="Done again.")
    agent("Stop", last_assistant_message="Done again.")
    agent("SessionEnd", reason="other")
    expected = ["yes", "Let me look.", "And the docs.", "Done.", "yes", "Done again."]
    assert said(home_bank, agent) == expected


def test_only_the_user_speaks_for_the_user(agent, home_bank):
    order = "Always use yarn."
    agent("UserPromptSubmit", prompt=order, agent_id="a1")
    agent("UserPromptSubmit", prompt=order, source="loop_wakeup")
    agent("UserPromptSubmit", prompt=f"<task-notification>{order}</task-notification>")
    agent.write("user", order, isSidechain=True)
    agent.write("user", order, isMeta=True)
    agent("Stop")
    assert said(home_bank, agent) == []


def test_a_compaction_or_a_clear_empties_what_was_sent(agent, home_bank):
    home_bank.user("default").remember("Always keep your answers short.")
    sources = ["startup", "resume", "compact", "clear"]
    sent = ["short" in agent("SessionStart", source=source) for source in sources]
    assert sent == [True, False, True, True]


@pytest.mark.parametrize(("data", "words"), [("[1", []), ("{}", []), ("{}", ["--no-such"])])
def test_a_failure_blocks_nothing_and_shows_in_doctor(cli, agent, home_bank, data, words):
    assert agent.run(data, *words) == ""
    assert "Problem: A hook failed" in cli.run("doctor").out
    assert "Cleared" in cli("doctor", "--fix")


def test_a_rewound_prompt_stops_holding(agent, home_bank):
    def exchange(name, parent, prompt):
        agent("UserPromptSubmit", prompt=prompt)
        agent.write("user", prompt, uuid=name, parentUuid=parent)
        agent.write("assistant", f"Done {name}.", uuid=f"{name}.", parentUuid=name)
        agent("Stop", last_assistant_message=f"Done {name}.")

    exchange("a", None, "Never push straight to main.")
    exchange("b", "a.", "Always use yarn.")
    exchange("c", "b.", "Please keep your answers short.")
    before = agent("SessionStart", session="s2", source="startup")
    exchange("d", "a.", "Add a cart page.")
    after = agent("SessionStart", session="s3", source="startup")
    assert [word in before for word in ("push", "yarn", "short")] == [True, True, True]
    assert [word in after for word in ("push", "yarn", "short")] == [True, False, False]


def test_old_lines_are_read_again_only_where_the_chain_branches(tmp_path):
    def turn(name, parent):
        line = {"type": "user", "uuid": name, "parentUuid": parent, "sessionId": "s"}
        with (transcript := tmp_path / "session.jsonl").open("a") as file:
            print(json.dumps(line | {"message": {"role": "user", "content": name}}), file=file)
        follower = Follower(tmp_path / "cursor", transcript, "")
        follower.catch_up(None)
        gone, held = follower.rewound()
        follower.save()
        return "".join(each.speech for each in gone), "".join(each.speech for each in held)

    turns = [turn(*each) for each in (("a", None), ("b", "a"), ("c", "b"), ("d", "b"), ("e", "d"))]
    assert turns == [("", "a"), ("", ""), ("", ""), ("c", "abd"), ("", "")]
