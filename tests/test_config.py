import pytest

from fadewell import Config, ConfigError, InvalidInputError, MemoryBank


def write(folder, text, encoding="utf-8"):
    (folder / "config.toml").write_text(text, encoding)


@pytest.mark.parametrize("wrap", [dict, Config])
def test_code_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch, wrap):
    write(tmp_path, "[fidelity]\nfloor = 0.01\nfull_threshold = 0.7\nessence_threshold = 0.1\n")
    monkeypatch.setenv("FADEWELL_FIDELITY__FLOOR", "0.02")
    monkeypatch.setenv("FADEWELL_FIDELITY__FULL_THRESHOLD", "0.8")
    monkeypatch.setenv("FADEWELL_SEARCH__WITHOUT", '["graph"]')
    with MemoryBank(tmp_path, config=wrap(fidelity={"floor": 0.03})) as bank:
        fidelity = bank.config.fidelity
    assert (fidelity.floor, fidelity.full_threshold, fidelity.essence_threshold) == (0.03, 0.8, 0.1)
    assert bank.config.search.without == ("graph",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    write(tmp_path, "[forgetting.rates]\r\nfact = 0.5\r\n", encoding)
    with MemoryBank(tmp_path / "store", config=tmp_path / "config.toml") as bank:
        assert bank.config.forgetting.rates.fact == 0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[fidelity\n", "line 1"),
        ("[fidelity]\nflor = 0.1\n", "fidelity: flor: no such setting"),
        ("[fidelity]\nfloor = 7\n", "floor"),
        ("[fidelity]\nsummary_threshold = 0.9\n", "full_threshold > summary_threshold"),
        ('[fidelity]\nessence_generator = "llm"\n', "needs a model"),
        ("fidelity = 3\n", "fidelity"),
    ],
)
def test_a_broken_file_is_named_with_its_fault_and_nothing_is_created(tmp_path, text, cause):
    write(tmp_path, text)
    with pytest.raises(ConfigError, match=cause) as raised:
        MemoryBank(tmp_path)
    assert "config.toml" in str(raised.value)
    assert [path.name for path in tmp_path.iterdir()] == ["config.toml"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("FADEWELL_FIDELTY__FLOOR", "hush", "fidelty: no such setting"),
        ("FADEWELL_GRAPH__PASWORD", "hush", "graph: pasword: no such setting"),
        ("FADEWELL_FORGETTING__RATES__FACT", "hush", "forgetting: rates: fact"),
        ("FADEWELL_FORGETTING__RATES", "hush", "forgetting: rates"),
        ("FADEWELL_SEARCH__WITHOUT", "[hush", "search: without: write a list"),
        ("FADEWELL_GRAPH__URL", "bolt://ana:hush@db", "graph: url"),
    ],
)
def test_a_bad_variable_is_named_and_its_value_is_not(tmp_path, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=cause) as raised:
        MemoryBank(tmp_path)
    assert "hush" not in str(raised.value)


def test_other_variables_are_no_settings(open_bank, monkeypatch):
    for name in ("USER", "MCP_TOKEN", "STORAGE", "LLM"):
        monkeypatch.setenv(f"FADEWELL_{name}", "/something/else")
    assert open_bank().config == Config()


@pytest.mark.parametrize("password", ["1234", "[1]", "null"])
def test_a_password_is_taken_as_written(open_bank, monkeypatch, password):
    monkeypatch.setenv("FADEWELL_GRAPH__PASSWORD", password)
    assert open_bank().config.graph.password.get_secret_value() == password
    assert Config().graph.password is None


def test_code_can_unset_what_the_environment_sets(open_bank, monkeypatch):
    monkeypatch.setenv("FADEWELL_ZONE", "Asia/Tokyo")
    assert open_bank(zone=None).config.zone is None


def test_with_no_location_the_bank_opens_fadewell_home(tmp_path):
    with MemoryBank() as bank:
        assert bank.folder == tmp_path / "home"


@pytest.mark.parametrize("location", ["", "mysql://host/db", 3])
def test_a_location_is_a_folder_or_a_postgres_url(location):
    with pytest.raises(InvalidInputError, match="folder"):
        MemoryBank(location)
