"""Retrieval quality on LoCoMo: Fadewell beside its peers, each in its own environment."""

import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

from benchmarks import jobs, worker
from benchmarks.cache import code_digest, digest
from benchmarks.dataset import queries_of, splits, turns_of
from benchmarks.options import add_systems, parser_for
from benchmarks.plot import plot_evidence
from benchmarks.report import print_setups, print_shares
from benchmarks.scoring import BUDGETS, Figures, average, score
from benchmarks.systems import SYSTEMS, WORK, System
from fadewell_cli.locomo import Conversation


def main() -> None:
    parser = parser_for("peers", __doc__)
    add_systems(parser)
    parser.add_argument("--plot", type=Path, default=WORK / "evidence.png")
    args = parser.parse_args()
    systems = [SYSTEMS[name] for name in args.systems]
    print_setups(systems)
    results = {system.name: _evaluate(system, args.conversations) for system in systems}
    tables = {
        split: {name: figures[split] for name, figures in results.items()}
        for split in splits(args.conversations)
    }
    for split, columns in tables.items():
        print_shares(f"Conversations: {split}", columns)
    plot_evidence(tables["all"], args.plot)


def _evaluate(system: System, conversations: Sequence[Conversation]) -> dict[str, Figures]:
    scores = {c.name: score(c, _answers(system, c)) for c in conversations}
    return {
        split: average(figures for member in members for figures in scores[member.name])
        for split, members in splits(conversations).items()
    }


def _answers(system: System, conversation: Conversation) -> list[jobs.Answer]:
    """Cached until the system's version, set-up or code changes, or the conversation does."""
    threads, queries = turns_of(conversation), queries_of(conversation)
    path = WORK / "answers" / system.name / f"{digest(threads, queries, BUDGETS)}.json"
    version = system.describe() + code_digest(system)
    cached = json.loads(path.read_bytes()) if path.exists() else {}
    if cached.get("version") == version:
        return cast(list[jobs.Answer], cached["answers"])
    print(f"{system.name}: {conversation.name}", file=sys.stderr)
    answers = worker.run(
        system, partial(jobs.ask_afresh, system.adapter, threads, queries, BUDGETS)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": version, "answers": answers}))
    return answers


if __name__ == "__main__":
    main()
