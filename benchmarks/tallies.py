"""Counting the outcomes of cases, for the benchmarks whose sets have a `tune` and a `held` half."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.report import print_table

Case = dict[str, Any]


class Result(NamedTuple):
    figure: str
    counts: bool
    is_wanted: bool
    case: object


def read_cases(folder: str, name: str, half: str) -> list[Case]:
    path = Path(__file__).parent / "cases" / folder / f"{name}.{half}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def parse(
    parser: argparse.ArgumentParser, sets: Sequence[str], default: Sequence[str]
) -> argparse.Namespace:
    parser.add_argument("half", choices=["held", "tune"])
    parser.add_argument("--sets", nargs="+", choices=sets, default=default)
    parser.add_argument("--misses", action="store_true", help="print what failed, for `tune`")
    args = parser.parse_args()
    if args.misses and args.half == "held":
        parser.error("the held half is only scored, so that nothing is tuned to it")
    return args


def print_tallies(title: str, results: Iterable[Result], *, with_misses: bool) -> None:
    figures: dict[str, list[bool]] = {}
    for result in results:
        figures.setdefault(result.figure, []).append(result.counts)
        if with_misses and result.case and result.counts != result.is_wanted:
            print(f"{result.figure}: {result.case}")
    columns = {
        "count": {name: sum(found) for name, found in figures.items()},
        "of": {name: len(found) for name, found in figures.items()},
        "%": {name: 100 * sum(found) / len(found) for name, found in figures.items()},
    }
    print_table(title, columns, "{:.0f}".format)
