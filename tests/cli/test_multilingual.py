import tomllib

import pytest

from fadewell_cli.setup import multilingual, settings

SPANISH = "Mi hermana es alérgica al marisco."


def model_in(home):
    return tomllib.loads((home / "config.toml").read_text())["embedding"]["model"]


def test_doctor_suggests_the_model_only_to_a_store_that_needs_it(cli):
    cli("remember", "The spare key is under the blue pot.")
    assert "multilingual" not in cli("doctor")
    cli("remember", SPANISH)
    assert "1 of the newest 2 memories of 'default' are not in English" in cli("doctor")


def test_init_offers_the_model_and_converts_a_store_to_it(cli, home):
    assert "fadewell init --multilingual" in cli.run("init").err
    assert "--multilingual" not in cli.run("init", "--no-multilingual").err
    cli("remember", SPANISH)
    cli("remember", "The spare key is under the blue pot.")
    cli("init", "--multilingual")
    assert model_in(home) == multilingual.MULTILINGUAL_EMBEDDER
    assert SPANISH in cli("search", "who cannot eat shellfish?").splitlines()[0]


def test_a_yes_at_the_terminal_changes_nothing_if_the_model_will_not_load(
    cli, home, monkeypatch, tmp_path
):
    (broken := tmp_path / "broken").mkdir()
    monkeypatch.setattr(multilingual, "MULTILINGUAL_EMBEDDER", str(broken))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: True)
    result = cli.run("init")
    assert result.code != 0
    assert "The config is unchanged" in result.err
    assert model_in(home) != multilingual.MULTILINGUAL_EMBEDDER


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_setting_the_model_keeps_the_rest_of_the_file(tmp_path, encoding):
    text = '# Mío.\r\n[embedding]\r\nmodel = "old"  # Small.\r\n'
    (path := tmp_path / "config.toml").write_bytes(text.encode(encoding))
    settings.set_value(path, "embedding", "model", "new")
    assert path.read_bytes() == text.replace("old", "new").encode(encoding)
