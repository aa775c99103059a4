import sys

from fadewell_cli.setup.clients import known_clients

FILE = "Claude/claude_desktop_config.json"


def test_claude_desktop_on_macos_ignores_xdg(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    monkeypatch.setattr(sys, "platform", "darwin")
    found = known_clients()["claude-desktop"].config
    assert found == tmp_path / "Library/Application Support" / FILE


def test_the_msix_build_of_claude_desktop_has_its_own_file(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "win32")
    assert "Packages" not in known_clients()["claude-desktop"].config.parts
    first, used = (tmp_path / f"Packages/Claude_{id}/LocalCache/Roaming" / FILE for id in "ab")
    first.parents[2].mkdir(parents=True)
    assert known_clients()["claude-desktop"].config == first
    used.parent.mkdir(parents=True)
    used.touch()
    assert known_clients()["claude-desktop"].config == used
