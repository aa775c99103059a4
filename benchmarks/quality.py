"""Fadewell's retrieval quality on LoCoMo, in this environment, with any settings changed."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from benchmarks import jobs
from benchmarks.adapters import Thread
from benchmarks.cache import built_store, scratch_copy
from benchmarks.dataset import CATEGORIES, queries_of, questions_of, splits, summaries_of, turns_of
from benchmarks.options import add_rebuild, parser_for, positive
from benchmarks.report import print_shares
from benchmarks.scoring import BUDGETS, Figures, average, score, score_summaries
from benchmarks.systems import FADEWELL
from benchmarks.worker import use_bundled_tokenizer
from fadewell.errors import FadewellError
from fadewell_cli.locomo import Conversation

_READ_SIDE_SECTIONS = ("search.", "context.")


@dataclass(frozen=True)
class Experiment:
    """One configuration. Experiments that differ only in how they read share their stores."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    budgets: Sequence[int] = BUDGETS
    rebuild: bool = False

    def figures(self, conversation: Conversation) -> list[Figures]:
        """For each question, its figures on the turns and under YourMemory's protocol."""
        queries = queries_of(conversation)
        answers = self.ask(turns_of(conversation), queries, self.budgets)
        on_turns = score(conversation, answers, self.budgets)
        if not (summaries := summaries_of(conversation)):
            return on_turns
        on_summaries = score_summaries(conversation, self.ask(summaries, queries, budgets=()))
        return [first | second for first, second in zip(on_turns, on_summaries, strict=True)]

    def ask(
        self, threads: list[Thread], queries: Sequence[str], budgets: Sequence[int]
    ) -> list[jobs.Answer]:
        use_bundled_tokenizer()
        with scratch_copy(self.store(threads)) as copy:
            return jobs.ask(_configured(copy, self.settings), queries, budgets)

    def store(self, threads: list[Thread]) -> jobs.Store:
        writing = {k: v for k, v in self.settings.items() if not k.startswith(_READ_SIDE_SECTIONS)}
        return built_store(
            FADEWELL,
            threads,
            lambda empty: jobs.fill(_configured(empty, writing), threads),
            variant=writing,
            rebuild=self.rebuild,
        )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    args = parser.parse_args(arguments)
    groups = splits(args.conversations) | {c.name: [c] for c in args.conversations}
    if not (chosen := groups.get(args.only)):
        parser.error(f"--only takes one of: {', '.join(name for name in groups if groups[name])}")
    experiment = Experiment(dict(args.set), args.budgets, args.rebuild)
    try:
        scores = {conversation.name: experiment.figures(conversation) for conversation in chosen}
    except FadewellError as error:
        raise SystemExit(str(error)) from error
    shown = splits(chosen) if args.only == "all" else {args.only: chosen}
    columns = {
        name: average(f for c in group for f in scores[c.name]) for name, group in shown.items()
    }
    print_shares("Conversations", columns)
    print_shares("Kind of question", _by_category(chosen, scores))


def _parser() -> argparse.ArgumentParser:
    parser = parser_for("quality", __doc__)
    add_rebuild(parser)
    parser.add_argument("--only", default="all", help="tuning, held-out or a conversation's name")
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        type=_setting,
        default=[],
        metavar="SECTION.KEY=VALUE",
        help="a value is JSON or plain text: forgetting.enabled=false 'search.without=[\"graph\"]'",
    )
    parser.add_argument(
        "--budgets",
        nargs="*",
        type=positive,
        default=BUDGETS,
        help="give none to score only search",
    )
    return parser


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals or "." not in key:
        raise argparse.ArgumentTypeError(f"write {text!r} as section.key=value")
    try:
        return key, json.loads(value)
    except json.JSONDecodeError:
        return key, value


def _configured(store: jobs.Store, settings: Mapping[str, Any]) -> jobs.Store:
    config: dict[str, Any] = {}
    for dotted, value in settings.items():
        *sections, key = dotted.split(".")
        reduce(lambda table, name: table.setdefault(name, {}), sections, config)[key] = value
    return replace(store, options={"config": config, "cached": "embedding" not in config})


def _by_category(
    conversations: Sequence[Conversation], scores: Mapping[str, list[Figures]]
) -> dict[str, Figures]:
    asked = [
        pair for c in conversations for pair in zip(questions_of(c), scores[c.name], strict=True)
    ]
    return {
        name: average(figures for question, figures in asked if question.category == category)
        for category, name in CATEGORIES.items()
    }


if __name__ == "__main__":
    main()
