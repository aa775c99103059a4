"""Breadth-first expansion from the best matches, over the edges near them."""

from typing import TYPE_CHECKING

from fadewell.storage.ledger import Book

if TYPE_CHECKING:
    import networkx as nx

Reach = dict[int, float]  # For each memory, how much of a match flows to it.

_DEPTH = 2
_FRONTIER = 6
_MOST_REACHED = 12
_MOST_ARRIVING_EDGES = 60
_SECOND_STEP = 0.7
_LEAST_FLOW = 0.12


def expand(book: Book, matches: dict[int, float]) -> Reach:
    """A match flows along each edge in proportion to its weight, for two steps.

    Only the edges at the frontier are read, so the graph's size does not matter.
    """
    import networkx as nx

    graph = nx.MultiGraph()
    reach: Reach = {}
    frontier = {memory: match for memory, match in matches.items() if match > _LEAST_FLOW}
    visited: set[int] = set()
    for _ in range(_DEPTH):
        if not frontier:
            break
        visited |= frontier.keys()
        for edge in book.edges.around(list(frontier), _MOST_ARRIVING_EDGES):
            graph.add_edge(edge.source, edge.target, edge.kind, weight=edge.weight)
        for source, target, weight in _leaving(graph, frontier):
            flow = frontier[source] * weight
            if flow > max(_LEAST_FLOW, reach.get(target, 0), matches.get(target, 0)):
                reach[target] = flow
        fresh = _strongest({m: flow for m, flow in reach.items() if m not in visited}, _FRONTIER)
        frontier = {memory: flow * _SECOND_STEP for memory, flow in fresh.items()}
    return _strongest(reach, _MOST_REACHED)


def _leaving(graph: "nx.MultiGraph", frontier: Reach) -> list[tuple[int, int, float]]:
    return [
        edge for memory in frontier if memory in graph for edge in graph.edges(memory, "weight")
    ]


def _strongest(flows: Reach, count: int) -> Reach:
    return dict(sorted(flows.items(), key=lambda item: (-item[1], item[0]))[:count])
