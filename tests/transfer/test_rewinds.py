"""Claude Code's transcripts branch for many reasons, and only a rewind takes words back."""

import json

import pytest

from fadewell.agents.coding import in_project
from tests.transfer.exports import save, transcript_line

CALL, RESULT = [{"type": "tool_use", "name": "ls"}], [{"type": "tool_result", "content": "a"}]


def line(uuid, parent, role, content=None, **more):
    """It says its own uuid, unless it has other content."""
    return transcript_line(role, content or uuid, uuid=uuid, parentUuid=parent, cwd="/shop", **more)


def exchange(name, parent, words=None):
    return [line(name, parent, "user", words), line(name.upper(), name, "assistant")]


def transcript(folder, *lines):
    return save({"s1.jsonl": "\n".join(map(json.dumps, [*exchange("a", None), *lines]))}, folder)


COMPACTION = [
    line("cut", None, "system", logicalParentUuid="B"),
    line("sum", "cut", "user", isCompactSummary=True),
]
CASES = {
    "a rewind": ([*exchange("b", "A"), *exchange("c", "B"), *exchange("d", "A")], "dD"),
    "a rewind past a service line": (
        [line("x", "A", "system"), *exchange("b", "x"), *exchange("c", "A")],
        "cC",
    ),
    "a rewind past a compaction": (
        [*exchange("b", "A"), *COMPACTION, *exchange("c", "sum"), *exchange("d", "A")],
        "dD",
    ),
    "a compaction": ([*exchange("b", "A"), *COMPACTION, *exchange("c", "sum")], "bBcC"),
    "parallel calls": (
        [
            *(line("x", "A", "assistant", CALL), line("B", "x", "assistant")),
            *(line("y", "B", "assistant", CALL), line("ry", "y", "user", RESULT)),
            *(line("rx", "x", "user", RESULT), *exchange("c", "rx")),
        ],
        "BcC",
    ),
    "a sidechain": ([*exchange("b", "A"), line("x", "A", "user", isSidechain=True)], "bB"),
    "a broken chain": ([*exchange("b", None), *exchange("c", "lost")], "bBcC"),
    "lines written twice": ([*exchange("b", "A"), *exchange("b", "A")], "bB"),
    "two terminals": ([*exchange("b", "A"), *exchange("c", "A"), *exchange("d", "B")], "bBcCdD"),
}


@pytest.mark.parametrize("case", CASES)
def test_only_what_was_rewound_is_left_out(bank, tmp_path, case):
    lines, kept = CASES[case]
    report = bank.import_file(transcript(tmp_path, *lines), "ana", dry_run=True)
    assert report.found == len(said := f"aA{kept}")
    assert "".join(sample[-1] for sample in report.samples) == said[:5]


def test_an_order_that_was_imported_before_its_rewind_ends(bank, ana, tmp_path):
    order, project = exchange("b", "A", "Always use yarn."), in_project(ana, "/shop")
    bank.import_file(transcript(tmp_path, *order), "ana")
    assert "Always use yarn" in project.context("install the deps").text
    bank.import_file(transcript(tmp_path, *order, *exchange("c", "A")), "ana")
    assert "yarn" not in project.context("install the deps").text
    assert bank.check() == []
