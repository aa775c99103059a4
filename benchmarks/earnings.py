"""What each signal of the ranker earns on the untuned parts: the recall that is lost without it."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.assistants import longmemeval, memora, prefeval
from benchmarks.dataset import splits
from benchmarks.options import parser_for
from benchmarks.report import print_table
from benchmarks.scoring import Figures
from benchmarks.tune import Example, from_history, from_locomo
from fadewell.recall.search.ranker import LinearRanker

_SETS = {"longmemeval": longmemeval, "memora": memora, "prefeval": prefeval}
_FIRST = 5


def earnings(examples: Sequence[Example]) -> Figures:
    """Recall counts the first five hits, or as many as a question has evidence."""
    parts = [LinearRanker().rank(each.pool).parts for each in examples]

    def recall(without: str | None) -> float:
        totals = (sum(v for name, v in each.items() if name != without) for each in parts)
        return fmean(
            e.shares[np.argsort(-total)[: max(_FIRST, np.count_nonzero(e.shares))]].sum()
            for e, total in zip(examples, totals, strict=True)
        )

    whole = recall(None)
    return {"recall with all": whole} | {name: whole - recall(name) for name in parts[0]}


def main() -> None:
    parser = parser_for("earnings", __doc__)
    for name in _SETS:
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    held = splits(args.conversations)["held-out"]
    columns = {"locomo": earnings([each for c in held for each in from_locomo(c)])}
    for name, data in _SETS.items():
        histories = (h for h in data.histories(getattr(args, name)) if not h.is_tuning)
        columns[name] = earnings([each for h in histories for each in from_history(h)])
    print_table("Signal", columns, "{:.3f}".format)


if __name__ == "__main__":
    main()
