import re

from tests.transfer import exports
from tests.transfer.exports import save


def test_a_dry_run_prints_what_it_finds_and_makes_no_store(cli, home, tmp_path):
    shown = cli("import", save(exports.SLACK, tmp_path / "slack.zip"), "--dry-run", "--me", "Ben")
    assert re.search(
        r"format +slack.*users +default \(3\).*speakers +Ben \(2\), Mara \(1\).*threads +1"
        r".*dates +2024-02-13.*Mara: I live in Oslo",
        shown,
        re.DOTALL,
    )
    assert not home.exists()


def test_a_dump_goes_to_its_own_users(cli, tmp_path):
    path = save(exports.MEM0, tmp_path)
    assert cli.run("import", path, "--user", "ana").code == 2
    assert cli.json("import", path)["users"] == {"ana": 1, "ben": 2}
    assert cli.texts("--user", "ana") == ["Is allergic to peanuts"]
