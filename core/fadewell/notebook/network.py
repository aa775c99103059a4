"""A picture of the graph, small enough to read."""

import heapq
import math
from itertools import product
from textwrap import wrap
from typing import TYPE_CHECKING

import numpy as np

from fadewell.calls import checks
from fadewell.notebook.style import (
    ACCENT,
    AS_TEXT,
    INK,
    LEVEL_COLOURS,
    MUTED,
    add_legend,
    canvas,
    one_line,
)
from fadewell.user import UserMemory

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes

Places = dict[str, tuple[float, float]]

_LABEL_WIDTH = 21
_MOST_MEMORIES = 100
_CELLS_PER_NODE = 1.8
_EDGE_STYLES = {
    "supersedes": (ACCENT, "-"),
    "conversation": (MUTED, "-"),
    "similar": ("#3f9cab", ":"),
    "mentions": ("#c9cdd4", "-"),
}


def plot_graph(memory: UserMemory, limit: int = 20, *, ax: "Axes | None" = None) -> "Axes":
    """The `limit` strongest memories, coloured by level, and the names that join them."""
    limit, whole = checks.whole(limit, "limit", 1, _MOST_MEMORIES), memory.graph()
    strengths = {node: s for node, s in whole.nodes(data="strength") if s is not None}
    shown = heapq.nlargest(limit, strengths, key=strengths.__getitem__)
    graph = _around(whole, shown)
    side = math.ceil(math.sqrt(_CELLS_PER_NODE * len(graph))) or 1
    is_all = len(shown) == len(strengths)
    title = "Memories" if is_all else f"The {limit} strongest of {len(strengths):,} memories"
    ax = canvas(
        ax, f"{title} and their links", (max(6, 1.3 * side + 1.8), max(3, 0.8 * side + 0.4))
    )
    places = _lay_out(graph, side)
    _draw_edges(ax, graph, places)
    _draw_nodes(ax, graph, places)
    ax.margins(0.1)
    ax.set_axis_off()
    add_legend(ax)
    return ax


def _around(whole: "nx.MultiDiGraph", memories: list[str]) -> "nx.Graph":
    """These memories, the names that several of them mention, and one edge for each pair."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from((node, whole.nodes[node]) for node in memories)
    edges = list(whole.out_edges(memories, data="type"))
    for kind in _EDGE_STYLES:  # The most telling kind comes first, and stays.
        for start, end, _ in (edge for edge in edges if edge[2] == kind):
            joins = kind == "mentions" and len(set(whole.pred[end]).intersection(memories)) > 1
            if joins or (end in graph and not graph.has_edge(start, end)):
                graph.add_node(end, **whole.nodes[end])
                graph.add_edge(start, end, type=kind)
    return graph


def _lay_out(graph: "nx.Graph", side: int) -> Places:
    """Springs pull linked nodes together, and a staggered grid keeps their labels apart."""
    import networkx as nx

    sprung = nx.spring_layout(graph, seed=0, iterations=200)
    ranks = np.array(list(sprung.values())).reshape(-1, 2).argsort(axis=0).argsort(axis=0)
    wishes = dict(zip(sprung, (ranks * (side - 1) / max(1, len(ranks) - 1)).tolist(), strict=True))
    free = [(x + y % 2 / 2, float(y)) for x, y in product(range(side), repeat=2)]
    places = {}
    for node in sorted(graph, key=graph.degree, reverse=True):
        distances = [math.dist(cell, wishes[node]) for cell in free]
        places[node] = free.pop(distances.index(min(distances)))
    return places


def _draw_edges(ax: "Axes", graph: "nx.Graph", places: Places) -> None:
    """Edges bend, so that on a grid they do not run through the nodes between their ends."""
    along = np.linspace(0, 1, 20)[:, None]
    for start, end, kind in graph.edges(data="type"):
        origin, step = np.array(places[start]), np.subtract(places[end], places[start])
        bend = 0.4 * along * (1 - along) * (step[::-1] * (1, -1))
        colour, dashes = _EDGE_STYLES[kind]
        line = (origin + along * step + bend).T
        ax.plot(*line, dashes, color=colour, lw=1.2, label=kind, zorder=1)


def _draw_nodes(ax: "Axes", graph: "nx.Graph", places: Places) -> None:
    for node, data in graph.nodes(data=True):
        level = data.get("level")
        colour, marker, size = (LEVEL_COLOURS[level], "o", 150) if level else (INK, "D", 35)
        ax.scatter(*places[node], size, colour, marker=marker, label=level or "name", zorder=3)
        ax.annotate(
            _label(data["text"]),
            places[node],
            (0, -9),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=7.5,
            color=MUTED if data.get("state") == "superseded" else INK,
            fontweight="normal" if level else "bold",
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
            **AS_TEXT,
        )


def _label(text: str) -> str:
    """Two lines at most, which is what a cell of the grid holds."""
    first, *rest = wrap(one_line(text, 3 * _LABEL_WIDTH), _LABEL_WIDTH) or [""]
    return f"{first}\n{one_line(' '.join(rest), _LABEL_WIDTH)}".strip()
