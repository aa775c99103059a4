"""What each part of Fadewell earns, measured by turning it off."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from benchmarks.cases import chats, fidelity, graph, year
from benchmarks.dataset import queries_of, turns_of
from benchmarks.options import parser_for
from benchmarks.quality import Experiment
from benchmarks.report import Columns, print_shares
from benchmarks.scoring import average, score
from fadewell_cli.locomo import Conversation

_ABLATIONS = {
    "all": {},
    **{
        f"no {part}": {"search.without": [part]}
        for part in ("vectors", "keywords", "graph", "conversation", "dates")
    },
    "no decay": {"forgetting.enabled": False},
}
_RERANKED = {"reranked": {"search.reranker": "cross-encoder/ms-marco-MiniLM-L6-v2"}}


def _recall(variants: Mapping[str, Any], conversations: Sequence[Conversation]) -> Columns:
    return {
        name: average(
            figures
            for c in conversations
            for figures in score(c, Experiment(settings).ask(turns_of(c), queries_of(c), ()), ())
        )
        for name, settings in variants.items()
    }


def _chats(_: Sequence[Conversation]) -> Columns:
    return {
        f"{name}{label}": chats.measure(name, without)
        for name in ("assistant", "messy")
        for label, without in (("", ()), (", vectors alone", chats.PLAIN_VECTORS))
    }


_TABLES: dict[str, Callable[[Sequence[Conversation]], Columns]] = {
    "ranking": partial(_recall, _ABLATIONS),
    "reranker": partial(_recall, _RERANKED),
    "graph": lambda _: {"graph": graph.measure(), "no graph": graph.measure(["graph"])},
    "chats": _chats,
    "fidelity": lambda conversations: {
        "levels": fidelity.measure(conversations, levels=True),
        "whole only": fidelity.measure(conversations, levels=False),
    },
    "year": lambda _: {
        "forgetting": year.measure(forgetting=True),
        "no forgetting": year.measure(forgetting=False),
    },
}


def main() -> None:
    parser = parser_for("parts", __doc__)
    parser.add_argument("--only", nargs="+", choices=_TABLES, default=list(_TABLES))
    args = parser.parse_args()
    for name in args.only:
        print_shares(name, _TABLES[name](args.conversations))


if __name__ == "__main__":
    main()
