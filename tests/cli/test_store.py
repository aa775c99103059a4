import re
import signal
from datetime import UTC, datetime
from urllib.request import urlopen

import networkx as nx
import pytest

from fadewell import MemoryBank, SimulatedClock


def test_export_and_import_keep_every_user(cli, tmp_path):
    cli("remember", "The van is blue.", "-u", "ana", "--pin")
    cli("remember", "The shed is red.", "-u", "ben", "-n", "farm")
    file, copy = tmp_path / "all.jsonl", ["--store", tmp_path / "copy"]
    assert cli.json("export", file)["exported"] == 2
    assert cli.json("import", file, *copy)["added"] == 2
    assert cli.json("import", file, *copy)["added"] == 0
    assert cli.json("list", "-u", "ana", *copy) == cli.json("list", "-u", "ana")
    assert cli.texts("-u", "ben", "-n", "farm", *copy) == ["The shed is red."]
    assert "Exported 1 memory" in cli("export", file, "-u", "ana")


def test_notes_go_to_the_default_user_once_their_dates_are_clear(cli, tmp_path):
    file = tmp_path / "notes.csv"
    file.write_bytes("Text;Date\r\nCafé opened;01/02/2024\r\n".encode("cp1252"))
    code, _, err = cli.run("import", file)
    assert code == 2
    assert "line 2" in err
    assert re.search(r"added +1", cli("import", file, "--date-order", "dmy"))
    [memory] = cli.json("list")
    assert (memory["text"], memory["at"][:10]) == ("Café opened", "2024-02-01")


def test_indexed_code_is_found_in_its_namespace(cli, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "tax.py").write_text('\n\ndef add_vat(price):\n    """Add value added tax."""\n')
    (project / ".env").write_text("KEY=1")
    namespace = cli.json("index", project)["namespace"]
    assert "tax.py:3" in cli("search", "where is tax added?", "-n", namespace)
    (project / "menu.md").write_bytes("# Menu\n\nThe café opens at nine.".encode("cp1252"))
    assert "Warning: menu.md: The text was read as Windows-1252" in cli("index", project)
    again = cli("index", project)
    assert re.search(r"added +0", again)
    assert f"--namespace {namespace}" in again
    assert cli.texts() == []


def test_the_graph_is_written_in_both_formats(cli, tmp_path):
    id = cli.json("remember", "I live in Hanoi.")["id"]
    cli("graph", tmp_path / "g.graphml")
    assert id in nx.read_graphml(tmp_path / "g.graphml")
    assert len(cli.json("graph", tmp_path / "neo", "--format", "neo4j")["files"]) == 2


def test_a_backup_opens_as_a_store(cli, tmp_path):
    cli("remember", "The van is blue.")
    cli("backup", tmp_path / "copy")
    assert cli.texts("--store", tmp_path / "copy") == ["The van is blue."]
    assert cli.run("backup", tmp_path / "copy").code == 2


@pytest.mark.parametrize("command", ["backup", "export"])
def test_a_mistyped_store_is_not_copied_as_an_empty_one(cli, tmp_path, command):
    assert cli.run(command, tmp_path / "copy", "--store", tmp_path / "typo").code == 6
    assert list(tmp_path.iterdir()) == []


def test_consolidate_prunes_unless_it_is_a_dry_run(cli, home):
    with MemoryBank(home, SimulatedClock(datetime(2020, 1, 1, tzinfo=UTC))) as bank:
        bank.user("default").remember("The van is blue.")
    assert cli.json("consolidate", "--dry-run")["pruned"] == 1
    assert cli.texts("--state", "dormant") == []
    assert re.search(r"pruned +1", cli("consolidate"))
    assert cli.texts("--state", "dormant") == ["The van is blue."]


def test_the_dashboard_serves_until_interrupted(home_bank, spawn):
    process = spawn("dashboard", "--port", 0)
    address = re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline().decode())[0]
    with urlopen(address, timeout=60) as page:
        assert b"Fadewell" in page.read()
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
