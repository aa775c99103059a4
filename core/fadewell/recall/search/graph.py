"""Breadth-first expansion from the best matches, over the edges near them."""

from fadewell.recall.tuning import LEAST_FLOW, SECOND_STEP
from fadewell.storage.ledger import Tables

Reach = dict[int, float]  # For each memory, how much of a match flows to it.

_DEPTH = 2
_FRONTIER = 3
_MOST_REACHED = 10
_MOST_ARRIVING_EDGES = 40


def expand(tables: Tables, matches: dict[int, float]) -> Reach:
    """A match flows along each edge in proportion to its weight, for two steps.

    Only the edges near the matches are read, so the graph's size does not matter.
    """
    reach: Reach = {}
    frontier = matches
    visited: set[int] = set()
    for _ in range(_DEPTH):
        frontier = {memory: flow for memory, flow in frontier.items() if flow > LEAST_FLOW}
        if not frontier:
            break
        visited |= frontier.keys()
        weakest = LEAST_FLOW / max(frontier.values())
        for edge in tables.edges.around(list(frontier), _MOST_ARRIVING_EDGES, weakest):
            for start, end in ((edge.source, edge.target), (edge.target, edge.source)):
                flow = frontier.get(start, 0) * edge.weight
                if flow > max(LEAST_FLOW, reach.get(end, 0), matches.get(end, 0)):
                    reach[end] = flow
        fresh = _strongest({m: flow for m, flow in reach.items() if m not in visited}, _FRONTIER)
        frontier = {memory: flow * SECOND_STEP for memory, flow in fresh.items()}
    return _strongest(reach, _MOST_REACHED)


def _strongest(flows: Reach, count: int) -> Reach:
    return dict(sorted(flows.items(), key=lambda item: (-item[1], item[0]))[:count])
