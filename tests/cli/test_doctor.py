import tomllib

import pytest

from fadewell import Config, Note
from fadewell.config import load_config

MINE = "# Réglages\n[forgetting]\nprune = 'delete'  # for good\n\n[llm]\ntimeout = 5"


@pytest.mark.parametrize(
    "original",
    [
        MINE.encode(),
        MINE.replace("\n", "\r\n").encode("utf-8-sig"),
        MINE.encode("utf-16"),
        b"forgetting = {prune = 'delete'}\nllm.timeout = 5\n",
        b"forgetting.prune = 'delete'\nllm.timeout = 5\n",
    ],
)
def test_fix_adds_sections_and_keeps_every_byte(cli, home, original):
    home.mkdir()
    (file := home / "config.toml").write_bytes(original)
    assert "[fidelity]" in cli.json("doctor")["notes"][0]
    assert file.read_bytes() == original

    assert "[fidelity]" in cli.json("doctor", "--fix")["fixed"][0]
    assert file.read_bytes().startswith(original)
    assert load_config(file, None) == Config(forgetting={"prune": "delete"}, llm={"timeout": 5})
    assert cli.json("doctor", "--fix") == {"fixed": [], "notes": [], "problems": []}


def test_only_fix_creates_a_store(cli, home):
    code, out, _ = cli.run("doctor")
    assert code == 1
    assert "fadewell init" in out
    assert not home.exists()
    assert "in order" in cli("doctor", "--fix")
    sections = Config.model_fields.keys() - {"zone", "topics"}
    assert tomllib.loads((home / "config.toml").read_text()).keys() == sections


@pytest.mark.parametrize(
    ("text", "cause"), [("[fidelity\n", "line 1"), ("[fidelity]\nflor = 0\n", "flor")]
)
def test_a_broken_config_is_reported_and_left_alone(cli, home, text, cause):
    home.mkdir()
    (home / "config.toml").write_text(text)
    code, out, _ = cli.run("doctor", "--fix")
    assert code == 1
    assert cause in out
    assert (home / "config.toml").read_text() == text


def test_fix_repairs_the_index(cli, home, open_bank, monkeypatch):
    monkeypatch.setenv("FADEWELL_STORAGE__EXACT_UP_TO", "0")
    with open_bank(home) as bank:
        bank.user("default").add_notes(Note(f"Locker {n} holds ropes.") for n in range(3))
        bank.reindex()
    (home / "chroma/chroma.sqlite3").write_bytes(b"no database" * 1000)

    code, out, _ = cli.run("doctor")
    assert code == 1
    assert "Problem: " in out
    assert "Rebuilt the vector index" in cli("doctor", "--fix")
    assert cli.json("doctor")["problems"] == []
