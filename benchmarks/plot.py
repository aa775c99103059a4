"""Draw evidence against budget."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from benchmarks.report import Columns
from benchmarks.scoring import BUDGETS, evidence_in
from benchmarks.systems import FADEWELL, SYSTEMS

# The vector-only peers lie on one curve, so their markers are hollow and differ in size.
_PEER_MARKERS = (("s", 6), ("D", 10), ("^", 7), ("o", 6), ("+", 6))


def plot_evidence(figures: Columns, path: Path) -> None:
    figure = Figure(figsize=(7.5, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    for name, shares in figures.items():
        evidence = [shares[evidence_in(budget)] for budget in BUDGETS]
        axes.plot(BUDGETS, evidence, label=name, **_style(name))
    axes.set(
        title="LoCoMo evidence that reaches the prompt",
        xlabel="Token budget (cl100k_base)",
        ylabel="Share of evidence turns shown whole",
        xticks=BUDGETS,
        ylim=(0, 1),
    )
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def _style(name: str) -> dict[str, Any]:
    """A system looks the same whichever others are drawn."""
    position = list(SYSTEMS).index(name)
    if name == FADEWELL.name:
        return {"color": f"C{position}", "marker": "o", "linewidth": 2.5}
    marker, size = _PEER_MARKERS[(position - 1) % len(_PEER_MARKERS)]
    return {"color": f"C{position}", "marker": marker, "ms": size, "mfc": "none", "linewidth": 1.2}
