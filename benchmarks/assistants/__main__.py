"""Recall on long chats with an assistant, on the untuned part of a data set or on the other."""

import argparse
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.assistants import (
    answering,
    longmemeval,
    memora,
    needs,
    prefeval,
    realmem,
    technical,
)
from benchmarks.options import add_rebuild, positive
from benchmarks.report import print_shares
from benchmarks.scoring import average
from benchmarks.worker import use_bundled_tokenizer

_SETS = {
    "longmemeval": longmemeval,
    "memora": memora,
    "prefeval": prefeval,
    "needs": needs,
    "technical": technical,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.assistants", description=__doc__)
    parser.add_argument("set", choices=[*_SETS, "realmem"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--tuning", action="store_true", help="score the part that was tuned on")
    parser.add_argument("--first", type=positive, help="only so many histories")
    parser.add_argument("--systems", nargs="+", choices=answering.SYSTEMS, default=["fadewell"])
    add_rebuild(parser)
    args = parser.parse_args(arguments)
    use_bundled_tokenizer()
    if args.set == "realmem":
        projects = [p for p in realmem.projects(args.file) if p.is_tuning == args.tuning]
        found = [figures for project in projects for figures in realmem.play(project)]
        print_shares(f"realmem, {len(found)} turns", {"fadewell": average(found)})
        return
    data = _SETS[args.set]
    chosen = (h for h in data.histories(args.file) if h.is_tuning == args.tuning)
    histories = list(islice(chosen, args.first))
    questions = [question for history in histories for question in history.questions]
    systems = answering.SYSTEMS | {"fadewell": partial(answering.fadewell, rebuild=args.rebuild)}
    columns = {}
    for name in args.systems:
        answers = [answer for each in systems[name](histories, data.BUDGETS) for answer in each]
        columns[name] = average(q.score(a) for q, a in zip(questions, answers, strict=True))
    print_shares(f"{args.set}, {len(questions)} questions", columns)


if __name__ == "__main__":
    main()
