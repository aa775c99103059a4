import json
import os
import subprocess
import sys

import pytest

ESCAPES = "\x1b]0;title\x07\x1b[2J \x9b31m \u202e [bold red]x[/] :smile:\rm000000000000  forged"


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from fadewell_cli import main;"
        "assert not any(main(words) for words in ([], ['--help'], ['search', '-h']));"
        "assert not {'fadewell', 'numpy', 'rich.console'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "remember" in done.stdout


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["remind"], 2, "No such command"),
        (["remember"], 2, "Missing argument"),
        (["remember", " "], 2, "empty"),
        (["remember", "x", "--kind", "rumour"], 2, "strategy"),
        (["remember", "x", "--priority", "11"], 2, "from 0 to 10"),
        (["remember", "x", "--user", ""], 2, "empty"),
        (["list", "--since", "01/02/2024"], 2, "YYYY-MM-DD"),
        (["context", "--budget", "-1"], 2, "budget"),
        (["update", "m1"], 2, "new text"),
        (["forget"], 2, "--thread"),
        (["mcp", "--port", "0"], 2, "--http"),
        (["recall", "m1"], 3, "m1"),
        (["forget", "--thread", "none"], 3, "none"),
        (["stats", "--config", "absent.toml"], 4, "absent.toml"),
        (["stats", "--store", __file__], 6, "test_terminal.py"),
        (["stats", "postgresql://ana:hunter2@db/x"], 2, "ana:***@db"),
        (["stats", "--config", "postgresql://ana:hunter2@db/x"], 4, "ana:***@db"),
        (["stats", "host=db password=hunter2"], 2, "password=***"),
    ],
)
def test_an_error_is_one_line_with_its_own_code(cli, home_bank, words, code, cause):
    result = cli.run(*words)
    assert (result.code, result.out) == (code, "")
    [line] = result.err.splitlines()
    assert cause in line
    assert "hunter2" not in line
    assert cli.texts() == []


def test_a_changed_model_and_a_missing_extra_have_their_codes(cli, open_bank, home, monkeypatch):
    open_bank(home, embedder=Constant()).user("default").remember("The van is blue.")
    assert cli.run("search", "van").code == 5
    assert "fadewell reindex" in cli.run("doctor", "--fix").out
    assert cli.json("reindex") == {"reembedded": 1}
    assert "The van is blue." in cli("search", "van")

    monkeypatch.delitem(sys.modules, "fadewell_mcp", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    code, _, err = cli.run("mcp")
    assert code == 7
    assert "fadewell[mcp]" in err


class Constant:
    def embed_documents(self, texts):
        return [[1.0, 0.0] for _ in texts]

    def embed_query(self, text):
        return [1.0, 0.0]


def test_stored_text_cannot_steer_the_terminal(cli):
    id = cli.json("remember", ESCAPES, "--tag", ESCAPES)["id"]
    for words in (["list"], ["search", "title"], ["context"], ["recall", id], ["history", id]):
        out = cli(*words)
        assert "[bold red]x[/] :smile:" in out
        assert all(line.isprintable() for line in out.split("\n"))
        assert "\nm000000000000" not in out
    assert cli.texts() == [ESCAPES]


def test_a_cp1252_console_gets_escapes_and_exact_json(home_bank, spawn):
    home_bank.user("default").remember("Café on Đường số 5")
    plain, exact = (spawn("list", *flag, PYTHONIOENCODING="cp1252") for flag in ([], ["--json"]))
    assert "Café on \\u0110" in plain.communicate()[0].decode("cp1252")
    assert json.loads(exact.communicate()[0])[0]["text"] == "Café on Đường số 5"


def test_a_closed_pipe_ends_the_command_quietly(home_bank, spawn):
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("stats", stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b""
    assert process.returncode == 141
