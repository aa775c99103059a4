"""What tables and plots share: the colours of the levels, and text cut to size."""

from typing import TYPE_CHECKING, Any

from fadewell.errors import require
from fadewell.records import Level

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK = "#1f2a37"
MUTED = "#6b7280"
ACCENT = "#d9730d"
LEVEL_COLOURS: dict[str, str] = {
    Level.FULL: "#3f9cab",
    Level.SUMMARY: "#8cc7c4",
    Level.ESSENCE: "#ecd9a0",
    Level.GHOST: "#d5d8de",
}

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # Or "$5 to $9" is a formula.


def one_line(text: str, limit: int) -> str:
    """The start of a text, with nothing in it that a font cannot draw or a page cannot encode."""
    line = " ".join("".join(c if _is_shown(c) else " " for c in text[: 4 * limit]).split())
    is_whole = len(line) <= limit and len(text) <= 4 * limit
    return line if is_whole else line[: limit - 1].rstrip() + "…"


def _is_shown(character: str) -> bool:
    return character.isprintable() or character in "\u200c\u200d"  # These two shape words.


def canvas(ax: "Axes | None", title: str, size: tuple[float, float] = (8, 3.4)) -> "Axes":
    """The caller's axes, or new ones, in the house style."""
    if ax is None:
        pyplot = require("matplotlib.pyplot", "notebook")
        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.set_title(title, loc="left", fontsize=11, **AS_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def add_legend(ax: "Axes") -> None:
    """Beside the plot, where it hides nothing, and with each label once."""
    handles, labels = ax.get_legend_handles_labels()
    if found := dict(zip(labels, handles, strict=True)):
        order = [level for level in LEVEL_COLOURS if level in found]
        order += [label for label in found if label not in LEVEL_COLOURS]
        entries = [found[label] for label in order]
        ax.legend(entries, order, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
