import json
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import spacy

from fadewell import Config
from fadewell_cli.options import Scope
from fadewell_cli.setup.clients import known_clients, server_entry
from tests.hub_server import HubServer

OTHERS = {"theme": "Đêm \ud83d", "mcpServers": {"other": {"command": "npx"}}, "ratio": 1.0}


@pytest.fixture(autouse=True)
def user_home(monkeypatch, tmp_path):
    for name in ("CLAUDE_CONFIG_DIR", "CLINE_MCP_SETTINGS_PATH", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "ana"))
    return tmp_path / "ana"


@pytest.fixture(scope="module")
def server():
    with HubServer() as server:
        yield server


@pytest.fixture(autouse=True)
def download(monkeypatch, server):
    """Stands in for spaCy's download, and fails unless a test says otherwise."""
    run = Mock(side_effect=subprocess.CalledProcessError(1, "spacy"))
    stand_in = SimpleNamespace(**vars(subprocess) | {"run": run})
    monkeypatch.setattr("fadewell_cli.setup.models.subprocess", stand_in)
    monkeypatch.setattr("spacy.about.__compatibility__", server.url)
    return run


@pytest.fixture
def cursor(user_home):
    (user_home / ".cursor").mkdir(parents=True)
    return user_home / ".cursor/mcp.json"


def test_init_creates_the_store_and_only_prints_the_rest(cli, home):
    out = cli("init")
    assert Config(**tomllib.loads((home / "config.toml").read_text())) == Config()
    for client in known_clients().values():
        assert str(client.config) in out
        assert client.rules_place in out
        assert not client.config.exists()
    assert all(word in out for word in ("mcpServers", "`context`", "`remember`", "`update`"))

    (home / "config.toml").write_text("# Mine.\n")
    assert "alwaysApply: true" in cli("init", "--client", "cursor")
    assert (home / "config.toml").read_text() == "# Mine.\n"


def test_init_installs_a_missing_spacy_model_once(cli, download, monkeypatch, tmp_path):
    def install(command, **_):
        (tmp_path / "site/new_model").mkdir()
        (tmp_path / "site/new_model/__init__.py").touch()
        return subprocess.CompletedProcess(command, 0)

    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("FADEWELL_WRITING__SPACY_MODEL", "new_model")
    monkeypatch.setattr("spacy.load", lambda name, **_: find_spec(name) and spacy.blank("en"))
    download.side_effect = install
    assert [cli.json("init")["problems"] for _ in range(2)] == [[], []]
    [call] = download.call_args_list
    assert call.args[0][-3:] == ["spacy", "download", "new_model"]
    assert call.kwargs["env"]["UV_PYTHON"] == sys.executable


@pytest.mark.parametrize(
    "failure", [subprocess.CalledProcessError(1, "spacy"), subprocess.TimeoutExpired("spacy", 1)]
)
def test_init_names_a_spacy_model_that_it_cannot_fetch(cli, download, monkeypatch, failure):
    monkeypatch.setenv("FADEWELL_WRITING__SPACY_MODEL", "no_such_model")
    download.side_effect = failure
    code, _, err = cli.run("init")
    assert code == 0
    assert "download failed" in err
    assert "spacy download no_such_model" in err


def test_merging_keeps_the_rest_and_a_backup(cli, cursor, home):
    cursor.write_text(original := json.dumps(OTHERS, indent=4))
    cursor.chmod(0o640)
    merge = ["init", "--client", "cursor", "--merge", "--user", "ana"]
    assert cli.json(*merge)["backup"] == f"{cursor}.bak"

    merged = json.loads(cursor.read_bytes())
    entry = merged["mcpServers"].pop("fadewell")
    assert merged == OTHERS
    assert entry["command"] == sys.executable
    assert entry["args"][-5:] == ["mcp", "--store", str(home), "--user", "ana"]
    assert cursor.stat().st_mode & 0o777 == 0o640

    assert not cli.json(*merge)["merged"]
    assert cli.json(*merge, "-n", "work")["backup"] == f"{cursor}.bak1"
    assert cursor.with_name("mcp.json.bak").read_text() == original


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_merging_follows_a_link_and_keeps_the_layout(cli, cursor, tmp_path, encoding):
    real = tmp_path / "dotfiles.json"
    text = '{\r\n\t"mcpServers": {"fadewell": {"command": "old", "env": {"A": "é"}}}\r\n}'
    real.write_bytes(text.encode(encoding))
    cursor.symlink_to(real)
    cli("init", "--client", "cursor", "--merge")
    assert cursor.is_symlink()
    assert real.read_bytes().startswith(b'{\r\n\t"mcpServers"')
    entry = json.loads(real.read_bytes())["mcpServers"]["fadewell"]
    assert (entry["command"], entry["env"]) == (sys.executable, {"A": "é"})


def test_a_missing_config_is_created(cli, tmp_path):
    file = tmp_path / "new/mcp.json"
    assert cli.json("init", "--client", "cline", "--merge", "--client-config", file)["merged"]
    assert list(json.loads(file.read_bytes())["mcpServers"]) == ["fadewell"]


@pytest.mark.parametrize(
    "broken",
    [b'{"a": 1,}', b"// mine\n{}", b"[]", b'{"mcpServers": []}', b'{"a": 1, "a": 2}', b'"\xe9"'],
)
def test_a_broken_config_is_left_alone(cli, cursor, broken):
    cursor.write_bytes(broken)
    code, _, err = cli.run("init", "--client", "cursor", "--merge")
    assert code == 4
    assert str(cursor) in err
    assert cursor.read_bytes() == broken
    assert list(cursor.parent.iterdir()) == [cursor]


@pytest.mark.skipif(sys.platform != "linux", reason="The folders of Linux")
def test_where_clients_keep_their_servers(user_home):
    places = {
        name: client.config.relative_to(user_home) for name, client in known_clients().items()
    }
    assert {name: str(place) for name, place in places.items()} == {
        "claude-code": ".claude.json",
        "claude-desktop": ".config/Claude/claude_desktop_config.json",
        "cursor": ".cursor/mcp.json",
        "cline": ".cline/data/settings/cline_mcp_settings.json",
    }
    folder = user_home / ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings"
    folder.mkdir(parents=True)
    (folder / "cline_mcp_settings.json").touch()
    assert known_clients()["cline"].config.parent == folder


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:hunter2@db/x?sslmode=require",
        "postgresql://ana:hun?t#er2@db/x?sslmode=require",
        "postgresql://ana@db/x?password=hunter2&sslmode=require",
    ],
)
def test_the_entry_holds_no_database_password(url):
    assert "postgresql://ana@db/x?sslmode=require" in server_entry(Scope(store=url))["args"]


def test_a_named_config_that_is_absent_gets_the_defaults(cli, home, tmp_path):
    cli("init", "--config", named := tmp_path / "own.toml")
    assert Config(**tomllib.loads(named.read_text())) == Config()
    assert not (home / "config.toml").exists()
