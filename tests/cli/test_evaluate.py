import json
import time
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "support"
CHATS, QUESTIONS = EXAMPLE / "chats.csv", EXAMPLE / "questions.toml"


def test_of_the_store_only_its_config_is_read(cli, home):
    home.mkdir()
    (home / "config.toml").write_text("[privacy]\nkeep_days = 30\n")
    result = cli.run("evaluate", CHATS, QUESTIONS, "--json")
    report = json.loads(result.out)
    assert (result.code, report["passed"], report["found"]) == (1, False, 3)
    assert report["answers"][0]["missing"] == ["Firefox", "pop-ups"]
    assert [each.name for each in home.iterdir()] == ["config.toml"]


def test_a_miss_and_bad_input_have_their_own_codes_and_text_stays_text(cli, home, tmp_path):
    chats, questions = tmp_path / "chat.json", tmp_path / "questions.toml"
    text = "my pin is \x1b[2J[bold]4471\nPassed."
    chats.write_text(json.dumps([{"role": "user", "content": text}]))
    questions.write_text('[[question]]\nask = "my pin?\\u001b[2J\\nPassed."\nstale = "my pin"')
    missed = cli.run("evaluate", chats, questions)
    assert missed.code == 1
    assert "[bold]4471" in missed.out
    assert "\x1b" not in missed.out
    assert not any(line.strip() == "Passed." for line in missed.out.splitlines())
    assert cli("evaluate", chats, questions, "--max-stale", 1).endswith("\nPassed.\n")
    refused = cli.run("evaluate", chats, QUESTIONS)
    assert (refused.code, refused.out) == (2, "")
    assert "there is no user 'ana'" in refused.err
    assert not home.exists()


def test_a_cancelled_run_leaves_no_scratch_store(spawn, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    process = spawn("evaluate", CHATS, QUESTIONS, TMPDIR=str(scratch))
    while process.poll() is None and not list(scratch.glob("fadewell-*/ledger*")):
        time.sleep(0.01)
    process.terminate()
    assert process.wait() == 143
    assert list(scratch.glob("fadewell-*")) == []
