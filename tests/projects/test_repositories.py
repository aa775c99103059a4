import shutil
import subprocess

import pytest

from fadewell import MemoryBank
from fadewell.agents.coding import in_project


def namespace(person, folder):
    return in_project(person, folder).namespace


def test_clones_by_any_protocol_are_one_project(ana, repository, shop):
    urls = ["https://ana:key@example.com/Ana/shop/", "ssh://git@example.com:22/ana/shop.git"]
    clones = [repository(f"clone{n}", url) for n, url in enumerate(urls)]
    assert {namespace(ana, each) for each in [*clones, shop / "gone/src"]} == {namespace(ana, shop)}
    assert namespace(ana, shop).startswith("project:shop-")
    other = repository("other/shop", "git@example.com:ben/shop")
    assert namespace(ana, other) != namespace(ana, shop)


@pytest.mark.skipif(not shutil.which("git"), reason="needs Git")
def test_worktrees_and_local_clones_of_real_git_are_one_project(ana, tmp_path):
    def git(*words):
        who = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *who, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init", "a")
    git("init", "b")
    git("-C", "a", "commit", "--allow-empty", "-m", "Start")
    git("-C", "a", "worktree", "add", "../tree")
    git("clone", "a", "copy")
    a, tree, copy, b = (namespace(ana, tmp_path / name) for name in ("a", "tree", "copy", "b"))
    assert a == tree == copy != b


def test_a_project_keeps_its_memory_when_it_gains_a_remote(bank, ana, repository, tmp_path):
    (first := in_project(ana, repository("new"))).remember("The port is 4000.")
    url = "git@example.com:ana/new"
    assert namespace(ana, repository("new", url)) == first.namespace
    assert namespace(ana, repository("new", "git@example.com:ana/other")) != first.namespace
    bank.export(tmp_path / "all.jsonl")
    with MemoryBank(tmp_path / "moved") as moved:
        moved.import_file(tmp_path / "all.jsonl")
        assert namespace(moved.user("ana"), repository("clone", url)) == first.namespace


def test_a_token_in_a_remotes_query_is_no_part_of_the_name(ana, repository, shop):
    clone = repository("clone", "https://example.com/ana/shop.git?token=s3cret")
    assert namespace(ana, clone) == namespace(ana, shop)
